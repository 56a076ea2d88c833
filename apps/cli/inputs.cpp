#include "apps/cli/inputs.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>

namespace sbcformer::cli {
namespace {

namespace fs = std::filesystem;

// Some cannot be decoded. They are listed so that such photos are reported, not passed over.
constexpr std::array kImageExtensions{".avif", ".bmp",  ".gif", ".heic", ".heif", ".jfif", ".jp2",
                                      ".jpe",  ".jpeg", ".jpg", ".jxl",  ".pbm",  ".pgm",  ".png",
                                      ".pnm",  ".ppm",  ".tif", ".tiff", ".webp"};

bool is_wanted(const fs::directory_entry& entry) {
  if (entry.path().filename().native().starts_with('.')) return false;
  const fs::path extension = entry.path().extension();
  const auto matches = [&](const char* known) { return strcasecmp(known, extension.c_str()) == 0; };
  std::error_code ignored;
  return std::ranges::any_of(kImageExtensions, matches) || entry.is_directory(ignored);
}

}  // namespace

std::vector<std::string> wanted_names(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (is_wanted(entry)) names.push_back(entry.path().filename().string());
  }
  std::ranges::sort(names, std::greater());
  return names;
}

std::optional<Input> Inputs::next() {
  if (auto input = next_in_open_folders()) return input;
  if (paths_.empty()) return std::nullopt;
  const std::string& path = paths_.front();
  paths_ = paths_.subspan(1);
  if (auto input = visit(path)) return input;
  return next_in_open_folders().value_or(Input{path, "there are no images in this folder"});
}

std::optional<Input> Inputs::next_in_open_folders() {
  while (!open_folders_.empty()) {
    OpenFolder& folder = open_folders_.back();
    if (folder.names.empty()) {
      open_folders_.pop_back();
      continue;
    }
    const fs::path path = fs::path(folder.path) / folder.names.back();
    folder.names.pop_back();
    if (auto input = visit(path.string())) return input;
  }
  return std::nullopt;
}

// Opens a folder, or gives anything else back as an input.
std::optional<Input> Inputs::visit(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return Input{path};
  const bool links_to_ancestor = std::ranges::any_of(open_folders_, [&](const OpenFolder& folder) {
    return fs::equivalent(folder.path, path, ignored);
  });
  try {
    if (!links_to_ancestor) open_folders_.push_back({path, wanted_names(path)});
  } catch (const fs::filesystem_error& error) {
    return Input{path, "cannot read the folder: " + error.code().message()};
  }
  return std::nullopt;
}

std::size_t count_inputs(std::span<const std::string> paths, std::size_t limit) {
  Inputs inputs(paths);
  std::size_t count = 0;
  while (count < limit && inputs.next()) ++count;
  return count;
}

}  // namespace sbcformer::cli
