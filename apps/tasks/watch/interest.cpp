#include "apps/tasks/watch/interest.h"

#include <fmt/ranges.h>

#include <sstream>

#include "apps/tasks/class_folders.h"
#include "apps/tasks/label_folders.h"
#include "runtime/base/error.h"
#include "runtime/checkpoint/imagenet_classes.h"

namespace sbcformer::tasks {
namespace {

struct Group {
  std::string_view name;
  std::size_t first;
  std::size_t last;
};

// ImageNet has a class for each breed or species, and none for these.
constexpr auto kImagenetGroups = std::to_array<Group>({{"dog", 151, 268},
                                                       {"cat", 281, 285},
                                                       {"fox", 277, 280},
                                                       {"bear", 294, 297},
                                                       {"bird", 7, 24},
                                                       {"bird", 80, 100},
                                                       {"bird", 127, 146},
                                                       {"fish", 0, 6},
                                                       {"fish", 389, 397},
                                                       {"snake", 52, 68}});

// The classes of a group add up to this before it is named.
constexpr double kLeastOfGroup = 0.3;

}  // namespace

std::optional<Area> Area::from(const std::string& text) {
  Area area;
  area.text_ = text;
  std::istringstream words(text + ",");
  words.imbue(std::locale::classic());
  for (double& number : area.numbers_) {
    if (char comma = 0; !(words >> number >> comma) || comma != ',') return std::nullopt;
  }
  return (words >> std::ws).eof() ? std::optional(area) : std::nullopt;
}

Box Area::within(Size frame) const {
  const auto [x, y, width, height] = numbers_;
  const bool are_shares = std::ranges::max(numbers_) <= 1;
  const auto pixel = [&](double at, int side) {
    return static_cast<int>(std::lround(std::clamp(are_shares ? at * side : at, 0.0, 1.0 * side)));
  };
  const Box box = between(pixel(x, frame.width), pixel(y, frame.height),
                          pixel(x + width, frame.width), pixel(y + height, frame.height));
  if (area_of(box) == 0) {
    throw Error("the area {} covers nothing of the {}x{} frame; give X,Y,WIDTH,HEIGHT", text_,
                frame.width, frame.height);
  }
  return box;
}

Interest::Interest(const WatchOptions& options, const ChosenModel& chosen)
    : labels_(chosen.labels()),
      threshold_(options.threshold),
      wanted_(labels_.size(), options.wanted.empty()),
      wants_unknown_(options.wanted.empty()) {
  for (const std::string& text : options.zones) {
    const std::optional<Area> zone = Area::from(text);
    if (!zone) throw Error("the zone '{}' is not X,Y,WIDTH,HEIGHT", text);
    zones.push_back(*zone);
  }
  const auto choose = [&](const std::string& name, bool wanted) {
    const Kind kind = kind_named(name, wanted ? "--for" : "--ignore");
    if (loosely(name) == kUnknownLabel) wants_unknown_ = wanted;
    for (const std::size_t index : kind.classes) wanted_[index] = wanted;
    if (kind.classes.size() > 1) groups_.push_back(kind);
  };
  for (const std::string& name : options.wanted) choose(name, true);
  for (const std::string& text : options.ignored) {
    const std::optional<Area> area = Area::from(text);
    if (!area && text.contains(',') && text.find_first_not_of("0123456789., -") == text.npos)
      throw Error("the area '{}' is not X,Y,WIDTH,HEIGHT", text);
    area ? ignored_areas.push_back(*area) : choose(text, false);
  }
}

Interest::Kind Interest::kind_named(const std::string& name, std::string_view option) const {
  constexpr std::size_t kMostListed = 20;
  const std::string sought = loosely(name);
  Kind kind{sought};
  std::vector<std::string> near;
  for (std::size_t index = 0; index < labels_.size(); ++index) {
    const std::string label = loosely(labels_[index]);
    if (label == sought) kind.classes.insert(index), kind.name = labels_[index];
    if (labels_.size() <= kMostListed || (label.contains(sought) && near.size() < kMostListed))
      near.push_back(labels_[index]);
  }
  for (const auto& [group, first, last] : kImagenetGroups) {
    if (group != sought || labels_ != imagenet_labels()) continue;
    for (std::size_t index = first; index <= last; ++index) kind.classes.insert(index);
  }
  if (!kind.classes.empty() || sought == kUnknownLabel) return kind;
  throw Error("{}: the model has no label '{}'; {}", option, name,
              near.empty() ? "'sbcformer info --format json' lists them"
                           : fmt::format("it has {}", fmt::join(near, ", ")));
}

Verdict Interest::judge(const Sighting& sighting) const {
  const std::size_t top = sighting.top.index;
  Verdict verdict{labels_[top], sighting.top.probability, sighting.is_known(), wanted_[top]};
  const std::vector<Guess> guesses =
      top_classes(sighting.logits, groups_.empty() ? 0 : labels_.size());
  for (const Kind& group : groups_) {
    double sum = 0;
    for (const auto& [index, probability] : guesses)
      sum += group.classes.contains(index) ? probability : 0;
    if (sum < kLeastOfGroup || sum < verdict.probability) continue;
    // One of its classes may have been left out by name.
    const bool counts =
        group.classes.contains(top)
            ? wanted_[top]
            : std::ranges::any_of(group.classes, [&](std::size_t index) { return wanted_[index]; });
    verdict = {group.name, std::min(sum, 1.0), true, counts};
  }
  if (!verdict.known) verdict.counts = wants_unknown_;
  verdict.counts &= verdict.probability >= threshold_;
  return verdict;
}

}  // namespace sbcformer::tasks
