#include "apps/tasks/class_folders.h"

#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

#include "apps/tasks/escape.h"
#include "apps/tasks/inputs.h"
#include "apps/tasks/label_folders.h"
#include "apps/tasks/subjects.h"
#include "runtime/base/error.h"
#include "runtime/checkpoint/imagenet_classes.h"

namespace sbcformer::tasks {
namespace {

namespace fs = std::filesystem;

using Names = std::span<const std::string>;

std::string mapped(const std::string& name, utf8proc_uint8_t* (*map)(const utf8proc_uint8_t*)) {
  const std::unique_ptr<void, decltype(&std::free)> text(
      map(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str())), &std::free);
  return text ? static_cast<const char*>(text.get()) : name;
}

std::optional<std::size_t> number_in(const std::string& name) {
  const std::size_t number = std::strtoul(name.c_str(), nullptr, 10);
  return std::to_string(number) == name ? std::optional(number) : std::nullopt;
}

std::vector<std::string> numerals(std::size_t first, std::size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) names.push_back(std::to_string(first + names.size()));
  return names;
}

// PyTorch's ImageFolder, which the authors' code uses, puts 10 before 2. Other loaders count.
void refuse_two_orders(const fs::path& root, Names names, std::size_t classes) {
  // The authors' code makes 1000 classes for any number of folders. A few of ImageNet's, by their
  // numbers, would not run from 0 or 1.
  const std::size_t count = classes == kImagenetClasses ? std::min(names.size(), classes) : classes;
  const std::size_t first = names.size() == count && names[0] == "1" ? 1 : 0;
  const std::vector<std::string> counted = numerals(first, count);
  std::vector<std::string> sorted = counted;
  std::ranges::sort(sorted);
  bool differ = false;
  for (const std::string& name : names) {
    if (!std::ranges::binary_search(sorted, name)) return;
    differ |= sorted[number_in(name).value_or(first) - first] != name;
  }
  if (!differ) return;
  const std::size_t last = first + classes - 1;
  const std::string rest = count < classes ? fmt::format("; seq {} {}", first + count, last) : "";
  throw Error(
      "{0}: the subfolders are numbers and the model's classes have no names, so their order is "
      "ambiguous: as text ({1}, ...), which the authors' loader uses, or by number ({2}, ...). "
      "Choose with --labels FILE, after '(seq {3} {4} | LC_ALL=C sort{5}) > FILE' for the first or "
      "'seq {3} {6} > FILE' for the second",
      root.string(), fmt::join(std::span(sorted).first(4), ", "),
      fmt::join(std::span(counted).first(4), ", "), first, counted.back(), rest, last);
}

class LabelIndex {
 public:
  LabelIndex(Names labels, bool takes_numbers) : classes_(takes_numbers ? labels.size() : 0) {
    for (std::size_t index = 0; index < labels.size(); ++index) {
      exact_[composed(labels[index])].push_back(index);
      loose_[loosely(labels[index])].push_back(index);
    }
  }

  [[nodiscard]] std::vector<std::size_t> classes_named(const std::string& name, bool by_id) const {
    if (const auto found = exact_.find(composed(name)); found != exact_.end()) return found->second;
    if (const auto number = number_in(name); number && *number < classes_) return {*number};
    if (const auto found = loose_.find(loosely(name)); found != loose_.end()) return found->second;
    const std::optional<std::string> label = by_id ? imagenet_label_of(name) : std::nullopt;
    return label ? classes_named(*label, false) : std::vector<std::size_t>();
  }

  [[nodiscard]] std::size_t class_named(const std::string& name) const {
    const std::vector<std::size_t> matches = classes_named(name, true);
    if (matches.empty()) {
      throw Error(
          "the subfolder '{}' is not among the labels, though others are; 'info --model FILE' "
          "lists them",
          name);
    }
    if (matches.size() > 1) {
      throw Error("the subfolder '{}' matches {} classes; tell them apart with --labels FILE", name,
                  matches.size());
    }
    return matches[0];
  }

 private:
  std::unordered_map<std::string, std::vector<std::size_t>> exact_;
  std::unordered_map<std::string, std::vector<std::size_t>> loose_;
  std::size_t classes_;  // That a number can stand for.
};

std::vector<Entry> checked_entries(const fs::path& root) try {
  std::vector<Entry> entries = entries_of(root);
  std::map<FileId, std::string> seen;
  for (const Entry& entry : entries) {
    if (!entry.skipped.empty()) continue;
    const fs::path path = root / entry.name;
    if (const std::string problem = link_problem(path); !problem.empty()) {
      throw Error("{}: {}", path.string(), problem);
    }
    const std::optional<FileId> id = folder_id(path);
    if (!id) {
      throw Error("{}: this photo has no class; move it into the subfolder of its class",
                  path.string());
    }
    if (fs::is_symlink(path) && holds(path, root)) {
      throw Error("{}: this link holds all the classes, so it cannot be one", path.string());
    }
    if (const auto [other, is_new] = seen.emplace(*id, entry.name); !is_new) {
      throw Error("{}: it is the same folder as '{}', so it cannot be another class", path.string(),
                  other->second);
    }
  }
  return entries;
} catch (const fs::filesystem_error& error) {
  throw Error("{}: cannot read the folder: {}", root.string(), error.code().message());
}

bool is_filled_by_us(const fs::path& root) {
  std::error_code absent;
  return fs::exists(root / Subjects::kFile, absent) ||
         fs::exists(root / kFramesFolder / kFramesMark, absent);
}

// Why it has none, or empty.
std::string lack_of_photos(const std::string& folder) {
  Inputs inputs({&folder, 1});
  Input first{.skipped = true};
  while (first.skipped) first = inputs.next().value_or(Input{});
  return first.path == folder ? first.error : "";
}

}  // namespace

std::string composed(const std::string& name) {
  return mapped(name, utf8proc_NFC);
}

std::string loosely(const std::string& name) {
  std::string text = mapped(name, utf8proc_NFKC_Casefold);
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return text;
}

Subfolders::Subfolders(fs::path folder, Listener& listener) : root(std::move(folder)) {
  for (Entry& entry : checked_entries(root)) {
    if (std::error_code absent; fs::exists(root / entry.name / kFramesMark, absent)) continue;
    if (entry.skipped.empty()) {
      names.push_back(std::move(entry.name));
      continue;
    }
    listener.say(fmt::format("{}: skipped: {}", (root / entry.name).string(), entry.skipped));
    ++skipped;
  }
  // Moving the mistakes leaves such folders behind.
  if (is_filled_by_us(root)) {
    std::erase_if(names, [&](const std::string& name) {
      const std::string lack = lack_of_photos((root / name).string());
      if (!lack.empty())
        listener.say(fmt::format("{}: left out: {}", (root / name).string(), lack));
      return !lack.empty();
    });
  }
  if (names.empty()) throw Error("{}: there must be one subfolder a class", root.string());
}

std::optional<std::string> Subfolders::take_unknown() {
  const auto found = std::ranges::find(names, kUnknownLabel, loosely);
  if (found == names.end()) return std::nullopt;
  std::string path = (root / *found).string();
  names.erase(found);
  return path;
}

void Subfolders::keep_classes_to_learn(Listener& listener) {
  const bool is_one_of_two = names.size() <= 2 && !is_filled_by_us(root);
  if (const auto unknown = is_one_of_two ? std::nullopt : take_unknown())
    listener.say(*unknown + ": left out, as the photos of no class; rename it to make it one");
  if (names.empty()) throw Error("{}: there must be one subfolder a class", root.string());
}

std::vector<std::string> Subfolders::as_labels() const {
  std::vector<std::string> labels;
  for (std::set<std::string> seen; const std::string& name : names) {
    const std::string folder = (root / name).string();
    if (!is_utf8(name)) throw Error("{}: a class's name must be UTF-8; rename the folder", folder);
    if (const std::string lack = lack_of_photos(folder); !lack.empty())
      throw Error("{}: {}; each class needs photos", folder, lack);
    if (seen.insert(composed(name)).second) labels.push_back(composed(name));
  }
  return labels;
}

ClassFolders::ClassFolders(const Subfolders& subfolders, const std::vector<std::string>& labels,
                           bool named)
    : root_(subfolders.root) {
  const std::vector<std::string>& names = subfolders.names;
  const bool has_all = names.size() == labels.size();
  const bool is_imagenets = labels.size() == kImagenetClasses && labels == imagenet_labels();
  if (!named || (is_imagenets && !has_all)) refuse_two_orders(root_, names, labels.size());

  const LabelIndex index(labels, is_imagenets);
  // A full set of WordNet ids goes by order, which holds however the labels are spelt.
  const auto is_named = [&](const std::string& name) {
    return !index.classes_named(name, !has_all).empty();
  };
  // Of 01 to 17, some look like class numbers by chance.
  const bool by_chance =
      has_all && !named &&
      std::ranges::any_of(names, [](const auto& name) { return number_in(name).has_value(); }) &&
      !std::ranges::all_of(names, is_named);
  matched_by_name_ = !by_chance && std::ranges::any_of(names, is_named);
  if (!matched_by_name_ && !has_all) {
    throw Error(
        "{}: no subfolder is named after a label, and {} subfolders cannot stand for {} classes in "
        "order; rename them, or pass --labels FILE",
        root_.string(), names.size(), labels.size());
  }
  for (const std::string& name : names) {
    classes_[name] = matched_by_name_ ? index.class_named(name) : paths_.size();
    paths_.push_back((root_ / name).string());
  }
}

std::size_t ClassFolders::class_of(const fs::path& photo) const {
  return classes_.at(photo.lexically_relative(root_).begin()->string());
}

}  // namespace sbcformer::tasks
