#include "runtime/checkpoint/model_file.h"

#include <algorithm>
#include <array>

#include "runtime/base/error.h"
#include "runtime/checkpoint/model_limits.h"
#include "runtime/checkpoint/safetensors.h"
#include "runtime/checkpoint/torch_checkpoint.h"

namespace sbcformer {
namespace {

using namespace std::string_view_literals;

// Names what people pass by mistake, from a file's first bytes.
std::string_view describe_other_format(std::string_view start) {
  constexpr auto kLegacyMagic = "\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19"sv;
  constexpr std::array kCompressors{"\x1F\x8B"sv, "BZh"sv, "\xFD\x37zXZ"sv, "\x28\xB5\x2F\xFD"sv,
                                    "7z\xBC\xAF"sv};
  if (start.empty()) return "the file is empty";
  if (start.contains(kLegacyMagic)) {
    return "this is PyTorch's format from before version 1.6; save it again with a later PyTorch: "
           "torch.save(torch.load('old.pth', 'cpu', weights_only=False), 'new.pth'), which runs "
           "any code in the file";
  }
  if (start.size() > 2 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5) {
    return "this is a plain Python pickle; save the state dict with torch.save";
  }
  if (start.size() > 2 && start[0] == '\x08' && start[2] == '\x12') {
    return "this looks like an ONNX file; pass the PyTorch checkpoint that it was exported from";
  }
  if (std::ranges::any_of(kCompressors, [&](auto magic) { return start.starts_with(magic); })) {
    return "this is a compressed file; unpack it first";
  }
  if (start.starts_with("version https://git-lfs")) {
    return "this is a Git LFS pointer, not the model; fetch it with 'git lfs pull'";
  }
  const std::size_t first_letter = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  if (first_letter != std::string_view::npos && start[first_letter] == '<') {
    return "this is an HTML page, not the model; the download probably failed";
  }
  return "this is not a safetensors file or a PyTorch checkpoint";
}

ModelContents read_contents(const ReadOnlyFile& file) {
  if (file.size() > kMaxModelFileBytes) {
    throw Error("the file is larger than the limit of {} GiB", kMaxModelFileBytes >> 30);
  }
  const std::string start = file.read(0, std::min<std::uint64_t>(file.size(), 256));
  if (is_safetensors(start)) return read_safetensors(file);
  if (start.starts_with("PK\3\4")) return read_torch_checkpoint(file);
  throw Error("{}", describe_other_format(start));
}

}  // namespace

std::unique_ptr<TensorSource> open_model_file(const std::filesystem::path& path) {
  ReadOnlyFile file(path);
  ModelContents contents = read_contents(file);
  return read_from(std::move(file), std::move(contents));
}

}  // namespace sbcformer
