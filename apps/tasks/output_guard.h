// Keeps a command from writing over a file that it reads, or over one of another kind.
#pragma once

#include <filesystem>
#include <initializer_list>

namespace sbcformer::tasks {

enum class OutputKind { kModel, kReport, kGallery };

// Throws Error unless `output` is absent, empty, or an earlier one of its kind that is no input.
void check_output(const std::filesystem::path& output, OutputKind kind,
                  std::initializer_list<std::filesystem::path> inputs);

}  // namespace sbcformer::tasks
