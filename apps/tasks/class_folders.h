// Which of a model's classes each subfolder of a labelled folder holds.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "apps/tasks/listener.h"

namespace sbcformer::tasks {

// Unicode's NFC, since a Mac stores an accent apart from its letter. What is not UTF-8 stays as is.
std::string composed(const std::string& name);
// Without case, and without what people put between words.
std::string loosely(const std::string& name);

// The subfolders of a folder that has one for each class.
struct Subfolders {
  // Names the videos that lie beside them, and those that `sort` or `watch` made and that have no
  // photos now. Throws Error if there are none, if a photo lies beside
  // them, or if one is a link that leads nowhere.
  Subfolders(std::filesystem::path folder, Listener& listener);

  // Gives the path of the one named "unknown", which is then no longer among them.
  std::optional<std::string> take_unknown();
  // Leaves that one out, unless it is one of two.
  void keep_classes_to_learn(Listener& listener);

  // The classes that they would be in a new model: their distinct names, composed. Throws Error for
  // a name that is not UTF-8, and for a subfolder without images.
  [[nodiscard]] std::vector<std::string> as_labels() const;

  std::filesystem::path root;
  std::vector<std::string> names;  // In byte order.
  std::size_t skipped = 0;
};

// Subfolders match labels by name, or by ImageNet's WordNet id. If no name matches and there is one
// for each class, they match in byte order.
class ClassFolders {
 public:
  // Unless the classes are `named`, their labels are numbers or, for 1000, ImageNet's names.
  // Throws Error rather than guess.
  ClassFolders(const Subfolders& subfolders, const std::vector<std::string>& labels, bool named);

  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }
  [[nodiscard]] bool matched_by_name() const { return matched_by_name_; }
  // `photo` is one of paths(), or at any depth under one.
  [[nodiscard]] std::size_t class_of(const std::filesystem::path& photo) const;

 private:
  std::filesystem::path root_;
  std::vector<std::string> paths_;
  std::map<std::string, std::size_t> classes_;  // By subfolder name.
  bool matched_by_name_ = false;
};

}  // namespace sbcformer::tasks
