// Which labels and which parts of the frame count.
#pragma once

#include <array>
#include <set>

#include "apps/tasks/motion/namer.h"
#include "apps/tasks/watch/options.h"

namespace sbcformer::tasks {

// In pixels or, if no number is above one, in shares of the frame.
class Area {
 public:
  // None unless the text is four numbers with commas between them.
  static std::optional<Area> from(const std::string& text);

  // Throws Error if nothing of it is in the frame.
  [[nodiscard]] Box within(Size frame) const;

 private:
  std::string text_;
  std::array<double, 4> numbers_{};
};

struct Verdict {
  std::string label;
  double probability = 0;
  bool known = false;
  bool counts = false;
};

class Interest {
 public:
  // Throws Error for a label that the model lacks, and for an area that is none.
  Interest(const WatchOptions& options, const ChosenModel& chosen);

  [[nodiscard]] Verdict judge(const Sighting& sighting) const;

  std::vector<Area> zones;
  std::vector<Area> ignored_areas;

 private:
  // Several classes that a name such as "dog" stands for, or one class.
  struct Kind {
    std::string name;
    std::set<std::size_t> classes;
  };

  [[nodiscard]] Kind kind_named(const std::string& name, std::string_view option) const;

  const std::vector<std::string>& labels_;
  double threshold_;
  std::vector<Kind> groups_;
  std::vector<bool> wanted_;  // By class.
  bool wants_unknown_;
};

}  // namespace sbcformer::tasks
