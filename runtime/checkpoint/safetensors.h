// Model files in the safetensors format: a JSON table of contents, then the values.
#pragma once

#include <string_view>

#include "runtime/checkpoint/stored_tensors.h"

namespace sbcformer {

// It rises only when an earlier reader would give wrong answers. Files need not carry it.
inline constexpr const char* kFormatKey = "sbcformer_format";
inline constexpr int kFormatVersion = 1;
// Marks labels that are only the classes' numbers, so that they claim no order of folders.
inline constexpr const char* kUnnamedKey = "unnamed_classes";
// What `fit` has learnt of its classes' looks. A reader that ignores it gives the same logits.
inline constexpr const char* kTaughtKey = "sbcformer_taught";

bool is_safetensors(std::string_view start);

// Its JSON, unparsed. Throws Error.
std::string read_safetensors_header(const ReadOnlyFile& file);

// Reads and checks the header. Every tensor of the result lies within the file. Throws Error.
ModelContents read_safetensors(const ReadOnlyFile& file);

}  // namespace sbcformer
