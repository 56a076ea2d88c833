#include "runtime/checkpoint/stored_tensors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <mutex>

#include "runtime/base/error.h"
#include "runtime/base/finite.h"

namespace sbcformer {
namespace {

static_assert(std::endian::native == std::endian::little);

// Values are checked and converted while the cache still holds them.
constexpr std::size_t kChunkElements = 16384;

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

// Copies a chunk as it is stored.
using Fetch = std::function<void(std::span<std::byte>)>;

// The chunk readers return whether every value is finite.

bool read_f32(const Fetch& fetch, std::span<float> values) {
  fetch(std::as_writable_bytes(values));
  return all_finite(values);
}

template <float (*Widen)(std::uint32_t), std::uint16_t kExponentMask>
bool read_16_bit(const Fetch& fetch, std::span<float> values) {
  std::array<std::uint16_t, kChunkElements> buffer;
  const auto stored = std::span(buffer).first(values.size());
  fetch(std::as_writable_bytes(stored));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = Widen(stored[i]);
  return all_finite(stored, kExponentMask);
}

bool read_f64(const Fetch& fetch, std::span<float> values) {
  std::vector<double> stored(values.size());
  fetch(std::as_writable_bytes(std::span(stored)));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(stored[i]);
  return all_finite(values);
}

struct Encoding {
  std::string_view dtype;
  std::uint64_t element_bytes;
  bool (*read_chunk)(const Fetch&, std::span<float>);
};

constexpr std::array<Encoding, 4> kEncodings{{
    {"F32", 4, read_f32},
    {"F16", 2, read_16_bit<widen_finite_f16, 0x7C00>},
    {"BF16", 2, read_16_bit<widen_bf16, 0x7F80>},
    {"F64", 8, read_f64},
}};

const Encoding* encoding_of(std::string_view dtype) {
  const auto* found = std::ranges::find(kEncodings, dtype, &Encoding::dtype);
  return found == kEncodings.end() ? nullptr : found;
}

// Returns the end of what it wrote.
std::byte* gather(const StoredTensor& tensor, std::size_t axis, std::size_t element_bytes,
                  const std::byte* from, std::byte* to) {
  if (axis == tensor.shape.size()) return std::copy_n(from, element_bytes, to);
  for (std::int64_t i = 0; i < tensor.shape[axis]; ++i) {
    to = gather(tensor, axis + 1, element_bytes, from + i * tensor.strides[axis] * element_bytes,
                to);
  }
  return to;
}

class StoredTensors final : public TensorSource {
 public:
  StoredTensors(ReadOnlyFile file, ModelContents contents)
      : file_(std::move(file)), contents_(std::move(contents)) {}

  [[nodiscard]] std::optional<Shape> shape(const std::string& name) const override {
    const auto found = contents_.tensors.find(name);
    if (found == contents_.tensors.end()) return std::nullopt;
    if (!found->second.problem.empty()) throw Error("tensor {}: {}", name, found->second.problem);
    return found->second.shape;
  }

  void read(const std::string& name, std::size_t first, std::span<float> values) const override {
    const auto found = contents_.tensors.find(name);
    if (found == contents_.tensors.end()) throw Error("tensor {} is missing", name);
    try {
      read_values(found->second, first, values);
    } catch (const Error& error) {
      throw Error("tensor {}: {}", name, error.what());
    }
  }

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> all;
    for (const auto& [name, tensor] : contents_.tensors) {
      if (encoding_of(tensor.dtype) != nullptr) all.push_back(name);
    }
    return all;
  }

  [[nodiscard]] std::vector<std::string> labels() const override { return contents_.labels; }
  [[nodiscard]] std::string remark() const override { return contents_.remark; }
  [[nodiscard]] std::string_view taught() const override { return contents_.taught; }

 private:
  void read_values(const StoredTensor& tensor, std::uint64_t first, std::span<float> values) const {
    if (!tensor.problem.empty()) throw Error("{}", tensor.problem);
    const Encoding* encoding = encoding_of(tensor.dtype);
    if (encoding == nullptr) throw Error("its type is {}, not F32, F16, BF16 or F64", tensor.dtype);
    const std::uint64_t element_bytes = encoding->element_bytes;
    if (tensor.strides.empty() &&
        (tensor.bytes % element_bytes != 0 || tensor.bytes / element_bytes != tensor.elements)) {
      throw Error("{} bytes are not {} {} values", tensor.bytes, tensor.elements, tensor.dtype);
    }
    if (first > tensor.elements || values.size() > tensor.elements - first) {
      throw Error("it has only {} values", tensor.elements);
    }
    for (std::size_t done = 0; done < values.size(); done += kChunkElements) {
      const auto fetch = [&](std::span<std::byte> bytes) {
        copy_row_major(tensor, (first + done) * element_bytes, bytes);
      };
      const auto chunk = values.subspan(done, std::min(kChunkElements, values.size() - done));
      if (!encoding->read_chunk(std::cref(fetch), chunk)) {
        throw Error("it holds a value that is not finite (NaN or infinity)");
      }
    }
  }

  void copy_stored(const StoredTensor& tensor, std::uint64_t first,
                   std::span<std::byte> bytes) const {
    if (!tensor.inflated) return file_.read(tensor.offset + first, bytes);
    std::memcpy(bytes.data(), tensor.inflated->data() + tensor.offset + first, bytes.size());
  }

  // Tensors are read in pieces, one after another, so the last strided one is kept in order.
  void copy_row_major(const StoredTensor& tensor, std::uint64_t first,
                      std::span<std::byte> bytes) const {
    if (tensor.strides.empty()) return copy_stored(tensor, first, bytes);
    const std::scoped_lock lock(mutex_);
    if (gathered_tensor_ != &tensor) {
      std::vector<std::byte> stored(tensor.bytes);
      copy_stored(tensor, 0, stored);
      const std::size_t element_bytes = element_bytes_of(tensor.dtype);
      gathered_.resize(tensor.elements * element_bytes);
      gather(tensor, 0, element_bytes, stored.data(), gathered_.data());
      gathered_tensor_ = &tensor;
    }
    std::memcpy(bytes.data(), gathered_.data() + first, bytes.size());
  }

  ReadOnlyFile file_;
  ModelContents contents_;
  mutable std::mutex mutex_;
  mutable const StoredTensor* gathered_tensor_ = nullptr;
  mutable std::vector<std::byte> gathered_;
};

}  // namespace

std::uint64_t element_bytes_of(std::string_view dtype) {
  const Encoding* encoding = encoding_of(dtype);
  return encoding == nullptr ? 0 : encoding->element_bytes;
}

std::unique_ptr<TensorSource> read_from(ReadOnlyFile file, ModelContents contents) {
  return std::make_unique<StoredTensors>(std::move(file), std::move(contents));
}

}  // namespace sbcformer
