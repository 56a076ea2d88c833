// Bytes as text, for pictures in a page and numbers in a model's metadata.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sbcformer {

std::string to_base64(std::string_view bytes);

// None if it holds any other letter.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace sbcformer
