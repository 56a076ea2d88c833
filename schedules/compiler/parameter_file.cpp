#include "schedules/compiler/parameter_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "runtime/base/precision.h"

namespace sbcformer::schedules {

using nlohmann::json;

namespace {

void check_keys(const json& object, const std::set<std::string>& known) {
  for (const auto& item : object.items()) {
    if (!known.contains(item.key())) throw Error("there is no key {}", item.key());
  }
}

Loops loops_named(const std::string& name) {
  const std::map<std::string, Loops> all{
      {"cpu", Loops::kCpu}, {"neon", Loops::kNeon}, {"cuda", Loops::kCuda}};
  if (!all.contains(name)) throw Error("loops must be cpu, neon or cuda, not '{}'", name);
  return all.at(name);
}

}  // namespace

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

ParameterFile::ParameterFile(const std::filesystem::path& file) : json_(read_json(file)) {
  try {
    check_keys(json_, {"loops", "precision", "banding", "accumulates", "defaults", "candidates",
                       "search", "in_fp32", "kernels"});
    blank_.loops = loops_named(json_.value("loops", ""));
    blank_.precision = precision_named(json_.value("precision", "fp32"));
    if (!json_.value("accumulates", json(false)).is_boolean())
      throw Error("accumulates must be true or false");
    banding_from((*this)["banding"]);
    for (const auto& item : json_.at("defaults").items())
      set_parameter(blank_, item.key(), item.value());
    check_entries(json_.at("kernels"));
    check_entries((*this)["in_fp32"]);
    check_grids((*this)["candidates"]);
    for (const json& round : (*this)["search"]) check_grids(round);
  } catch (const std::exception& error) {
    throw Error("{}: {}", file.string(), error.what());
  }
}

void ParameterFile::check_tuned(const json& tuned) const {
  check_keys(tuned, {"banding", "kernels"});
  check_entries(tuned.value("kernels", json::array()));
}

void ParameterFile::check_entries(const json& entries) const {
  for (const Entry& entry : entries) {
    try {
      check_complete(parameters_of(entry));
    } catch (const std::exception& error) {
      throw Error("{}: {}", entry.dump(), error.what());
    }
  }
}

void ParameterFile::check_grids(const json& grids) const {
  Parameters scratch = blank_;
  for (const json& grid : grids) {
    for (const auto& axis : grid.items()) {
      if (!axis.value().is_array()) throw Error("in a grid, {} must be a list", axis.key());
      for (const json& value : axis.value()) {
        const auto has_it = [&](const Entry& entry) { return entry["operation"] == value; };
        if (axis.key() != "for") {
          set_parameter(scratch, axis.key(), value);
        } else if (std::ranges::none_of(json_["kernels"], has_it)) {
          throw Error("a grid is for {}, which no kernel computes", value.dump());
        }
      }
    }
  }
}

Parameters ParameterFile::parameters_of(const Entry& entry) const {
  Parameters parameters = blank_;
  parameters.operation = entry.at("operation");
  for (const auto& item : entry.items()) {
    if (item.key() != "operation") set_parameter(parameters, item.key(), item.value());
  }
  return parameters;
}

json ParameterFile::in_full(const Entry& entry) const {
  json values = json_["defaults"];
  values.update(entry);
  return {values, blank_.loops, blank_.precision};
}

std::string ParameterFile::name_of(const Entry& entry) const {
  std::string name = precision() == Precision::kInt8 ? "int8 " : "";
  name += entry.at("operation");
  for (const auto& item : entry.items()) {
    if (item.key() != "operation" && item.value() != json_["defaults"].value(item.key(), -1))
      name += fmt::format(" {}={}", item.key(), item.value().dump());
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
      const int panel = parameters.panel;
      if (panel != parameters_of(entry).panel) {
        // A padded panel would spill into the map beside this one, where two are concatenated.
        if (parameters.channels % panel != 0) continue;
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
        kTokenSide % parameters_of(entry).tile_pixels == 0) {
      entry["operation"] = "dense_accumulate";
      add(entry);
    }
  }
  return all;
}

bool is_product(const Entry& entry) {
  return multiplies(entry.at("operation").get<std::string>()) && entry.value("side", 0) != 1 &&
         entry.value("depth", 0) != 3;
}

}  // namespace sbcformer::schedules
