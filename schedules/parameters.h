// One kernel's entry in a target's parameter file.
#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "schedules/kernel_table.h"

namespace sbcformer::schedules {

struct Parameters {
  std::string operation;
  LayerShape shape;
  std::map<std::string, int> values;

  [[nodiscard]] bool is_int8() const { return values.contains("group"); }

  [[nodiscard]] int operator[](const std::string& name) const {
    const auto found = values.find(name);
    if (found == values.end()) throw std::runtime_error(operation + " needs the parameter " + name);
    return found->second;
  }

  [[nodiscard]] int value_or(const std::string& name, int otherwise) const {
    return values.contains(name) ? values.at(name) : otherwise;
  }
};

}  // namespace sbcformer::schedules
