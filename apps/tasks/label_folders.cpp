#include "apps/tasks/label_folders.h"

#include "apps/tasks/folder_entries.h"
#include "runtime/base/error.h"

namespace sbcformer::tasks {

std::string folder_for(std::string_view label) {
  constexpr std::size_t kLongest = 200;
  std::string name(shortened(label, kLongest));
  for (char& letter : name) {
    const bool is_control = static_cast<unsigned char>(letter) < ' ';
    if (is_control || std::string_view("/\\:*?\"<>|").contains(letter)) letter = '_';
  }
  if (name.empty() || is_hidden(name)) name.insert(0, "_");
  if (name.ends_with('.') || name.ends_with(' ')) name += '_';
  return name;
}

std::string_view shortened(std::string_view text, std::size_t bytes) {
  while (bytes > 0 && bytes < text.size() && (text[bytes] & 0xC0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw Error("cannot make the folder {}: {}", folder.string(), error.message());
}

}  // namespace sbcformer::tasks
