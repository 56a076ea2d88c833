#include "apps/cli/class_folders.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "apps/cli/inputs.h"
#include "runtime/error.h"
#include "runtime/model/imagenet_classes.h"

namespace sbcformer::cli {
namespace {

namespace fs = std::filesystem;

// A model without labels has numbered classes, even if their count has earned it ImageNet's names.
std::string label_for_number(const std::string& name, std::span<const std::string> labels) {
  static const std::vector<std::string> kImagenet = imagenet_labels();
  const std::size_t number = std::strtoul(name.c_str(), nullptr, 10);
  const bool is_class = number < labels.size() && std::to_string(number) == name;
  return is_class && std::ranges::equal(labels, kImagenet) ? labels[number] : name;
}

// The name itself, unless it is only the number or the WordNet id of a label.
std::string label_for(const std::string& name, std::span<const std::string> labels) {
  if (std::ranges::count(labels, name) > 0) return name;
  return imagenet_label_of(name).value_or(label_for_number(name, labels));
}

std::size_t class_named(const std::string& name, std::span<const std::string> labels) {
  const std::string label = label_for(name, labels);
  const auto matches = std::ranges::count(labels, label);
  if (matches == 0) {
    throw Error(
        "the subfolder '{}' is not among the labels, though others are; 'info --model FILE' lists "
        "them",
        name);
  }
  if (matches > 1) {
    throw Error("the subfolder '{}' matches {} classes; tell them apart with --labels FILE", name,
                matches);
  }
  return std::ranges::find(labels, label) - labels.begin();
}

}  // namespace

std::string composed(const std::string& name) {
  const std::unique_ptr<void, decltype(&std::free)> text(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str())), &std::free);
  return text ? static_cast<const char*>(text.get()) : name;
}

std::vector<std::string> class_names(const fs::path& root) try {
  std::vector<std::string> names = wanted_names(root);
  std::ranges::sort(names);
  if (names.empty()) throw Error("{}: there must be one subfolder a class", root.string());
  for (const std::string& name : names) {
    if (!fs::is_directory(root / name)) {
      throw Error("{}: this photo has no class; move it into the subfolder of its class",
                  (root / name).string());
    }
    if (fs::is_symlink(root / name) && holds(root / name, root)) {
      throw Error("{}: this link holds all the classes, so it cannot be one",
                  (root / name).string());
    }
  }
  return names;
} catch (const fs::filesystem_error& error) {
  throw Error("{}: cannot read the folder: {}", root.string(), error.code().message());
}

ClassFolders::ClassFolders(fs::path root, std::vector<std::string> labels)
    : root_(std::move(root)) {
  std::ranges::transform(labels, labels.begin(), composed);
  const std::vector<std::string> names = class_names(root_);
  // A full set of WordNet ids goes by order, which holds however the labels are spelt.
  matched_by_name_ = std::ranges::any_of(names, [&](const std::string& folder) {
    const std::string name = composed(folder);
    return std::ranges::count(labels, names.size() == labels.size() ? label_for_number(name, labels)
                                                                    : label_for(name, labels)) > 0;
  });
  if (!matched_by_name_ && names.size() != labels.size()) {
    throw Error(
        "{}: no subfolder is named after a label, and {} subfolders cannot stand for {} classes in "
        "order; rename them, or pass --labels FILE",
        root_.string(), names.size(), labels.size());
  }
  for (const std::string& name : names) {
    classes_[name] = matched_by_name_ ? class_named(composed(name), labels) : paths_.size();
    paths_.push_back((root_ / name).string());
  }
}

std::size_t ClassFolders::class_of(const fs::path& photo) const {
  return classes_.at(photo.lexically_relative(root_).begin()->string());
}

}  // namespace sbcformer::cli
