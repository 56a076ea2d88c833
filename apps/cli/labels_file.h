// Class names from a text file: UTF-8, one a line, in the order of the classes.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace sbcformer::cli {

// Throws Error unless there is one name for each class.
std::vector<std::string> read_labels(const std::string& file, std::size_t classes);

}  // namespace sbcformer::cli
