// A library's parameter file, as the generator and the wide search both read it. No Halide here.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "schedules/parameters.h"

namespace sbcformer::schedules {

// One kernel: its operation, its shape, and the values that differ from the file's defaults.
using Entry = nlohmann::json;

// JSON with comments. Throws std::runtime_error, which names the file.
nlohmann::json read_json(const std::filesystem::path& file);

class ParameterFile {
 public:
  explicit ParameterFile(const std::filesystem::path& file) : json_(read_json(file)) {}

  // A top-level key's value, or an empty list.
  [[nodiscard]] nlohmann::json operator[](const char* key) const;

  [[nodiscard]] Parameters parameters_of(const Entry& entry) const;
  // As in Kernel::entry.
  [[nodiscard]] std::string name_of(const Entry& entry) const;

  // A grid has a list of values for each of some parameters, and stands for all their combinations.
  // It is for the matrix products, or for the operations that it lists under "for".
  [[nodiscard]] std::vector<Entry> variations(const Entry& entry,
                                              const nlohmann::json& grids) const;

  // `entries` without repeats. If the target adds to sums in place, a dense_add brings its twin.
  [[nodiscard]] std::vector<Entry> completed(const std::vector<Entry>& entries) const;

 private:
  nlohmann::json json_;
};

// Whether the entry multiplies a map of many channels by a matrix, which is where the time goes.
bool is_product(const Entry& entry);

}  // namespace sbcformer::schedules
