#include "schedules/parameter_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "runtime/model/variant.h"

namespace sbcformer::schedules {

using nlohmann::json;

json read_json(const std::filesystem::path& file) try {
  std::ifstream stream(file);
  if (!stream) throw std::runtime_error("cannot read " + file.string());
  return json::parse(stream, nullptr, true, /*ignore_comments=*/true);
} catch (const json::exception& error) {
  throw std::runtime_error(fmt::format("{}: {}", file.string(), error.what()));
}

json ParameterFile::operator[](const char* key) const {
  return json_.value(key, json::array());
}

Parameters ParameterFile::parameters_of(const Entry& entry) const {
  json values = json_.at("defaults");
  values.update(entry);
  values.erase("operation");
  return {entry.at("operation"),
          {values.value("side", 0), values.value("depth", 0), values.value("channels", 0)},
          values};
}

std::string ParameterFile::name_of(const Entry& entry) const {
  const Parameters parameters = parameters_of(entry);
  std::string name = (parameters.is_int8() ? "int8 " : "") + parameters.operation;
  for (const auto& [key, value] : parameters.values) {
    if (value != json_["defaults"].value(key, -1)) name += fmt::format(" {}={}", key, value);
  }
  return name;
}

std::vector<Entry> ParameterFile::variations(const Entry& entry, const json& grids) const {
  std::vector<Entry> all;
  for (json grid : grids) {
    const bool applies = grid.contains("for")
                             ? std::ranges::count(grid["for"], entry.at("operation")) > 0
                             : is_product(entry);
    if (!applies) continue;
    grid.erase("for");
    std::vector<Entry> combinations{entry};
    for (const auto& axis : grid.items()) {
      for (const Entry& partial : std::exchange(combinations, {})) {
        for (const json& value : axis.value())
          combinations.emplace_back(partial)[axis.key()] = value;
      }
    }
    for (Entry& varied : combinations) {
      const Parameters parameters = parameters_of(varied);
      const int panel = parameters["panel"];
      if (panel != parameters_of(entry)["panel"]) {
        // A padded panel would spill into the map beside this one, where two are concatenated.
        if (panel <= 0 || parameters.shape.channels % panel != 0) continue;
        varied["exact_panels"] = 1;
      }
      all.push_back(varied);
    }
  }
  return all;
}

std::vector<Entry> ParameterFile::completed(const std::vector<Entry>& entries) const {
  std::vector<Entry> all;
  std::set<std::string> names;
  const auto add = [&](const Entry& entry) {
    if (names.insert(name_of(entry)).second) all.push_back(entry);
  };
  for (Entry entry : entries) {
    add(entry);
    // In place, a tile must not overlap the one before it.
    if (entry["operation"] == "dense_add" && json_.value("accumulates", false) &&
        kTokenSide % std::max(parameters_of(entry)["tile_pixels"], 1) == 0) {
      entry["operation"] = "dense_accumulate";
      add(entry);
    }
  }
  return all;
}

bool is_product(const Entry& entry) {
  const std::string operation = entry.at("operation");
  return (operation.find("dense") != std::string::npos || operation.starts_with("convolve") ||
          operation == "expand") &&
         entry.value("side", 0) != 1 && entry.value("depth", 0) != 3;
}

}  // namespace sbcformer::schedules
