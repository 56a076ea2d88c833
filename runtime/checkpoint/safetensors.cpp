#include "runtime/checkpoint/safetensors.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "runtime/base/error.h"
#include "runtime/checkpoint/model_limits.h"
#include "runtime/checkpoint/tensor_names.h"

namespace sbcformer {
namespace {

using nlohmann::json;

constexpr std::uint64_t kLengthFieldBytes = 8;

// The JSON library's own way to limit depth, a callback, takes quadratic time.
void check_nesting(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (letter == '\\') ++i;
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else if ((letter == '[' || letter == '{') && ++depth > kMaxHeaderNesting) {
      throw Error("the header nests deeper than the limit of {} levels", kMaxHeaderNesting);
    }
  }
}

// A discarded value if the text is not JSON.
json parse_json(std::string_view text) {
  check_nesting(text);
  return json::parse(text, nullptr, /*allow_exceptions=*/false);
}

std::vector<std::int64_t> whole_numbers(const std::string& name, const json& entry,
                                        const char* key) {
  const auto is_whole = [](const json& number) {
    return number.is_number_unsigned() &&
           number.get<std::uint64_t>() <= std::uint64_t{std::numeric_limits<std::int64_t>::max()};
  };
  const auto list = entry.find(key);
  if (list == entry.end() || !list->is_array() ||
      !std::all_of(list->begin(), list->end(), is_whole)) {
    throw Error("tensor {}: '{}' is not a list of whole numbers", name, key);
  }
  return list->get<std::vector<std::int64_t>>();
}

StoredTensor parse_tensor(const std::string& name, const json& entry, std::uint64_t data_offset,
                          std::uint64_t file_bytes) {
  const auto dtype = entry.find("dtype");
  if (dtype == entry.end() || !dtype->is_string()) throw Error("tensor {} has no dtype", name);
  StoredTensor tensor{dtype->get<std::string>(), whole_numbers(name, entry, "shape"), 1};
  for (const std::int64_t extent : tensor.shape) {
    if (__builtin_mul_overflow(tensor.elements, extent, &tensor.elements)) {
      throw Error("tensor {} has an impossibly large shape", name);
    }
  }

  const auto offsets = whole_numbers(name, entry, "data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1]) {
    throw Error("tensor {}: 'data_offsets' is not a start and an end", name);
  }
  tensor.offset = data_offset + offsets[0];
  tensor.bytes = offsets[1] - offsets[0];
  if (tensor.offset + tensor.bytes > file_bytes) {
    throw Error("the file is cut off: tensor {} ends past the end of it", name);
  }
  return tensor;
}

// The format wants each byte in exactly one tensor. Anything else means that offsets are wrong.
void check_layout(const ModelContents& contents, std::uint64_t data_offset,
                  std::uint64_t file_bytes) {
  std::vector<std::tuple<std::uint64_t, std::uint64_t, std::string_view>> places;
  places.reserve(contents.tensors.size());
  for (const auto& [name, tensor] : contents.tensors) {
    places.emplace_back(tensor.offset, tensor.bytes, name);
  }
  std::ranges::sort(places);
  std::uint64_t end = data_offset;
  std::uint64_t used = data_offset;
  std::string_view last;
  for (const auto& [offset, bytes, name] : places) {
    if (offset < end) throw Error("it is damaged: the tensors {} and {} overlap", last, name);
    end = offset + bytes;
    used += bytes;
    last = name;
  }
  if (used != file_bytes) {
    throw Error("it is damaged: {} of its bytes belong to no tensor", file_bytes - used);
  }
}

void check_format_version(const json& entries) {
  const auto metadata = entries.find("__metadata__");
  if (metadata == entries.end()) return;
  const auto version = metadata->find(kFormatKey);
  if (version != metadata->end() && *version != std::to_string(kFormatVersion)) {
    throw Error(
        "its format version is {:.20}, and this sbcformer reads only {}; install a newer one",
        version->dump(), kFormatVersion);
  }
}

std::vector<std::string> parse_labels(const json& metadata) {
  const auto text = metadata.find("labels");
  if (text == metadata.end()) return {};
  const json labels = text->is_string() ? parse_json(text->get_ref<const std::string&>()) : json();
  const auto is_string = [](const json& label) { return label.is_string(); };
  if (!labels.is_array() || !std::all_of(labels.begin(), labels.end(), is_string)) {
    throw Error("'labels' in the metadata is not a string that holds a JSON array of strings");
  }
  auto names = labels.get<std::vector<std::string>>();
  // Another tool may have put names in, and kept the mark.
  bool unnamed = metadata.contains(kUnnamedKey);
  for (std::size_t i = 0; unnamed && i < names.size(); ++i) unnamed = names[i] == std::to_string(i);
  return unnamed ? std::vector<std::string>() : names;
}

}  // namespace

std::string read_safetensors_header(const ReadOnlyFile& file) {
  std::uint64_t length = 0;
  file.read(0, std::as_writable_bytes(std::span(&length, 1)));
  if (length > kMaxHeaderBytes) {
    throw Error("the header is larger than the limit of {} MiB", kMaxHeaderBytes >> 20);
  }
  return file.read(kLengthFieldBytes, length);
}

// The header's length is far below 2^32, and the format makes the header begin with a brace.
bool is_safetensors(std::string_view start) {
  return start.size() > kLengthFieldBytes && start.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
}

ModelContents read_safetensors(const ReadOnlyFile& file) {
  const std::string text = read_safetensors_header(file);
  const json entries = parse_json(text);
  if (!entries.is_object()) throw Error("the header is damaged: it is not a JSON object");
  check_format_version(entries);
  const std::uint64_t file_bytes = file.size();
  ModelContents contents;
  for (const auto& [name, entry] : entries.get_ref<const json::object_t&>()) {
    if (name == "__metadata__") {
      contents.labels = parse_labels(entry);
      if (const auto taught = entry.find(kTaughtKey); taught != entry.end()) {
        contents.taught = taught->is_string() ? taught->get<std::string>() : taught->dump();
      }
    } else {
      check_tensor_count(contents.tensors.size() + 1);
      contents.tensors.emplace(
          name, parse_tensor(name, entry, kLengthFieldBytes + text.size(), file_bytes));
    }
  }
  check_layout(contents, kLengthFieldBytes + text.size(), file_bytes);
  contents.remark = keep_network(contents.tensors);
  return contents;
}

}  // namespace sbcformer
