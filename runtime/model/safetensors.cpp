#include "runtime/model/safetensors.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "runtime/error.h"
#include "runtime/model/finite.h"
#include "runtime/model/safetensors_header.h"

namespace sbcformer {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(off_t) == 8);

// Values are checked and converted while the cache still holds them.
constexpr std::size_t kChunkElements = 16384;
constexpr std::uint64_t kLengthFieldBytes = 8;

[[noreturn]] void throw_errno() {
  throw Error("{}", std::generic_category().message(errno));
}

class ReadOnlyFile {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  explicit ReadOnlyFile(const std::filesystem::path& path)
      : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) throw_errno();
  }
  ReadOnlyFile(const ReadOnlyFile&) = delete;
  ReadOnlyFile& operator=(const ReadOnlyFile&) = delete;
  ~ReadOnlyFile() { close(descriptor_); }

  [[nodiscard]] std::uint64_t size() const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0) throw_errno();
    if (S_ISDIR(status.st_mode)) throw Error("this is a folder, not a model file");
    if (!S_ISREG(status.st_mode)) throw Error("a model must be a file, not a pipe or a device");
    return status.st_size;
  }

  template <typename T>
  void read(std::uint64_t offset, std::span<T> values) const {
    for (auto rest = std::as_writable_bytes(values); !rest.empty();) {
      const ssize_t count = TEMP_FAILURE_RETRY(
          pread(descriptor_, rest.data(), rest.size(), static_cast<off_t>(offset)));
      if (count < 0) throw_errno();
      if (count == 0) throw Error("the file is cut off");
      rest = rest.subspan(count);
      offset += count;
    }
  }

 private:
  int descriptor_;
};

// Names what people pass by mistake, from a file's first bytes.
std::string_view describe_other_format(std::string_view start) {
  if (start.empty()) return "the file is empty";
  if (start.starts_with("PK\3\4") || start.starts_with("\x80\2")) {
    return "this looks like a PyTorch checkpoint or a zip archive, not a safetensors file";
  }
  if (start.starts_with("version https://git-lfs")) {
    return "this is a Git LFS pointer, not the model; fetch it with 'git lfs pull'";
  }
  const std::size_t first_letter = start.find_first_not_of(" \t\r\n");
  if (first_letter != std::string_view::npos && start[first_letter] == '<') {
    return "this is an HTML page, not the model; the download probably failed";
  }
  return "this is not a safetensors file";
}

std::string read_header_text(const ReadOnlyFile& file, std::uint64_t file_bytes) {
  std::string start(std::min<std::uint64_t>(file_bytes, 64), '\0');
  file.read(0, std::span(start));
  // The length is far below 2^32, and the format makes the header begin with a brace.
  constexpr std::string_view kSignature("\0\0\0\0{", 5);
  if (start.size() <= kLengthFieldBytes || start.compare(4, kSignature.size(), kSignature) != 0) {
    throw Error("{}", describe_other_format(start));
  }

  std::uint64_t length = 0;
  std::memcpy(&length, start.data(), sizeof length);
  if (length > kMaxHeaderBytes) {
    throw Error("the header is larger than the limit of {} MiB", kMaxHeaderBytes >> 20);
  }
  std::string text(length, '\0');
  file.read(kLengthFieldBytes, std::span(text));
  return text;
}

// These loops have no branches, so that the compiler vectorises them for any processor.

float widen_bf16(std::uint32_t bits) {
  return std::bit_cast<float>(bits << 16);
}

// A subnormal is made by subtracting two normal floats, since subnormal operands are slow.
float widen_finite_f16(std::uint32_t bits) {
  constexpr std::uint32_t kExponentStep = 1 << 23;
  constexpr float kSmallestNormal = 0x1p-14F;
  const std::uint32_t normal = ((bits & 0x7FFF) << 13) + (127 - 15) * kExponentStep;
  const auto subnormal =
      std::bit_cast<std::uint32_t>(std::bit_cast<float>(normal + kExponentStep) - kSmallestNormal);
  const std::uint32_t is_subnormal = -static_cast<std::uint32_t>((bits & 0x7C00) == 0);
  return std::bit_cast<float>((subnormal & is_subnormal) | (normal & ~is_subnormal) |
                              ((bits & 0x8000) << 16));
}

// The chunk readers return whether every value is finite.

bool read_f32(const ReadOnlyFile& file, std::uint64_t offset, std::span<float> values) {
  file.read(offset, values);
  return all_finite(values);
}

template <float (*Widen)(std::uint32_t), std::uint16_t kExponentMask>
bool read_16_bit(const ReadOnlyFile& file, std::uint64_t offset, std::span<float> values) {
  std::array<std::uint16_t, kChunkElements> buffer;
  const auto stored = std::span(buffer).first(values.size());
  file.read(offset, stored);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = Widen(stored[i]);
  return all_finite(stored, kExponentMask);
}

struct Encoding {
  std::string_view dtype;
  std::uint64_t element_bytes;
  bool (*read_chunk)(const ReadOnlyFile&, std::uint64_t offset, std::span<float>);
};

constexpr std::array<Encoding, 3> kEncodings{{
    {"F32", 4, read_f32},
    {"F16", 2, read_16_bit<widen_finite_f16, 0x7C00>},
    {"BF16", 2, read_16_bit<widen_bf16, 0x7F80>},
}};

class SafetensorsFile final : public TensorSource {
 public:
  explicit SafetensorsFile(const std::filesystem::path& path) : file_(path) {
    const std::uint64_t file_bytes = file_.size();
    const std::string text = read_header_text(file_, file_bytes);
    data_offset_ = kLengthFieldBytes + text.size();
    header_ = parse_safetensors_header(text, file_bytes - data_offset_);
  }

  [[nodiscard]] std::optional<Shape> shape(const std::string& name) const override {
    const auto found = header_.tensors.find(name);
    if (found == header_.tensors.end()) return std::nullopt;
    return found->second.shape;
  }

  void read(const std::string& name, std::size_t first, std::span<float> values) const override {
    const auto found = header_.tensors.find(name);
    if (found == header_.tensors.end()) throw Error("tensor {} is missing", name);
    try {
      read_values(found->second, first, values);
    } catch (const Error& error) {
      throw Error("tensor {}: {}", name, error.what());
    }
  }

  [[nodiscard]] std::vector<std::string> labels() const override { return header_.labels; }

 private:
  void read_values(const StoredTensor& tensor, std::uint64_t first, std::span<float> values) const {
    const auto* encoding = std::find_if(kEncodings.begin(), kEncodings.end(),
                                        [&](const auto& it) { return it.dtype == tensor.dtype; });
    if (encoding == kEncodings.end()) {
      throw Error("its type is {}, not F32, F16 or BF16", tensor.dtype);
    }
    const std::uint64_t element_bytes = encoding->element_bytes;
    if (tensor.bytes % element_bytes != 0 || tensor.bytes / element_bytes != tensor.elements) {
      throw Error("{} bytes are not {} {} values", tensor.bytes, tensor.elements, tensor.dtype);
    }
    if (first > tensor.elements || values.size() > tensor.elements - first) {
      throw Error("it has only {} values", tensor.elements);
    }
    for (std::size_t done = 0; done < values.size(); done += kChunkElements) {
      const std::uint64_t offset = data_offset_ + tensor.offset + (first + done) * element_bytes;
      const auto chunk = values.subspan(done, std::min(kChunkElements, values.size() - done));
      if (!encoding->read_chunk(file_, offset, chunk)) {
        throw Error("it holds a value that is not finite (NaN or infinity)");
      }
    }
  }

  ReadOnlyFile file_;
  std::uint64_t data_offset_ = 0;
  SafetensorsHeader header_;
};

}  // namespace

std::unique_ptr<TensorSource> open_safetensors(const std::filesystem::path& file) {
  return std::make_unique<SafetensorsFile>(file);
}

}  // namespace sbcformer
