#include "runtime/checkpoint/safetensors_writer.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runtime/base/error.h"
#include "runtime/checkpoint/model_limits.h"
#include "runtime/checkpoint/safetensors.h"

namespace sbcformer {
namespace {

using nlohmann::json;

constexpr std::uint64_t kChunkElements = 65536;

template <typename T>
std::string_view bytes_of(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::string encode_labels(std::span<const std::string> labels) {
  std::string text;
  for (const std::string& label : labels) {
    try {
      text += text.empty() ? '[' : ',';
      text += json(label).dump();
    } catch (const json::type_error&) {
      throw Error("the label '{}' is not UTF-8 text", label);
    }
  }
  return text + "]";
}

std::string header_text(std::span<const TensorSpec> table, std::span<const std::string> labels,
                        std::string_view taught) {
  json header;
  header["__metadata__"][kFormatKey] = std::to_string(kFormatVersion);
  std::vector<std::string> numbers;
  if (labels.empty()) {
    header["__metadata__"][kUnnamedKey] = "true";
    while (std::ssize(numbers) < table.back().shape[0])
      numbers.push_back(std::to_string(numbers.size()));
  }
  header["__metadata__"]["labels"] = encode_labels(labels.empty() ? numbers : labels);
  if (!taught.empty()) header["__metadata__"][kTaughtKey] = taught;
  std::uint64_t offset = 0;
  for (const TensorSpec& spec : table) {
    const std::uint64_t end = offset + elements_of(spec.shape) * sizeof(float);
    header[spec.name] = {{"dtype", "F32"}, {"shape", spec.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // Aligns the data for readers that map it.
  if (text.size() > kMaxHeaderBytes) {
    throw Error("the labels make the header larger than the limit of {} MiB",
                kMaxHeaderBytes >> 20);
  }
  return text;
}

}  // namespace

std::string safetensors_header(std::span<const TensorSpec> table,
                               std::span<const std::string> labels, std::string_view taught) {
  const std::string header = header_text(table, labels, taught);
  const std::uint64_t length = header.size();
  return std::string(bytes_of(std::span(&length, 1))) + header;
}

void write_values(AtomicFile& file, std::span<const float> values) {
  file.write(bytes_of(values));
}

void write_tensors(AtomicFile& file, std::span<const TensorSpec> tensors,
                   const TensorSource& source) {
  std::vector<float> chunk;
  for (const TensorSpec& spec : tensors) {
    const std::uint64_t elements = elements_of(spec.shape);
    for (std::uint64_t first = 0; first < elements; first += chunk.size()) {
      chunk.resize(std::min(kChunkElements, elements - first));
      source.read(spec.name, first, chunk);
      write_values(file, chunk);
    }
  }
}

}  // namespace sbcformer
