#include "apps/tasks/eval/html.h"

#include <fmt/core.h>

#include "apps/tasks/escape.h"

#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>

namespace sbcformer::tasks {
namespace {

constexpr int kJpegQuality = 70;

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view group = bytes.substr(first, 3);
    unsigned bits = 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      bits |= static_cast<unsigned char>(group[i]) << (16 - 8 * i);
    }
    for (std::size_t i = 0; i < 4; ++i) {
      text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
    }
  }
  return text;
}

}  // namespace

std::string for_html(std::string_view text) {
  std::string result;
  for (const char letter : for_terminal(text)) {
    const bool is_markup = std::string_view("&<>\"'").contains(letter);
    result += is_markup ? fmt::format("&#{:d};", letter) : std::string(1, letter);
  }
  return result;
}

std::string data_url(const Crop& crop) {
  std::string jpeg;
  const auto append = [](void* to, void* bytes, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), size);
  };
  stbi_write_jpg_to_func(append, &jpeg, kInputSide, kInputSide, 3, crop.data(), kJpegQuality);
  return "data:image/jpeg;base64," + base64(jpeg);
}

}  // namespace sbcformer::tasks
