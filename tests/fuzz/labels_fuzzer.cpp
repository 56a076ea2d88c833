// Reads a label file for three classes. What it accepts must be fit to store in a model.
// Sources: apps/tasks/label_layouts.cpp apps/tasks/labels_file.cpp apps/tasks/escape.cpp
#include <nlohmann/json.hpp>

#include "apps/tasks/labels_file.h"
#include "runtime/base/error.h"
#include "tests/fuzz/memory_file.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const auto labels = sbcformer::tasks::read_labels(sbcformer::memory_file(data, size), 3);
  for (const std::string& label : labels) {
    // dump() throws for anything but UTF-8.
    if (nlohmann::json(label).dump() == "\"\"") std::abort();
  }
  return 0;
} catch (const sbcformer::Error&) {
  return 0;
}
