#include "runtime/model/safetensors_header.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "runtime/error.h"

namespace sbcformer {
namespace {

using nlohmann::json;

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

StoredTensor parse_tensor(const std::string& name, const json& entry, std::uint64_t data_bytes) {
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
  tensor.offset = offsets[0];
  tensor.bytes = offsets[1] - offsets[0];
  if (tensor.offset + tensor.bytes > data_bytes) {
    throw Error("the file is cut off: tensor {} ends past the end of it", name);
  }
  return tensor;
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
  return labels.get<std::vector<std::string>>();
}

}  // namespace

SafetensorsHeader parse_safetensors_header(std::string_view text, std::uint64_t data_bytes) {
  const json entries = parse_json(text);
  if (!entries.is_object()) throw Error("the header is damaged: it is not a JSON object");
  check_format_version(entries);
  SafetensorsHeader header;
  for (const auto& [name, entry] : entries.get_ref<const json::object_t&>()) {
    if (name == "__metadata__") {
      header.labels = parse_labels(entry);
    } else {
      header.tensors.emplace(name, parse_tensor(name, entry, data_bytes));
    }
  }
  return header;
}

}  // namespace sbcformer
