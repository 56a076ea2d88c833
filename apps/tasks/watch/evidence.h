// The network's best looks at one visitor, and what they add up to.
#pragma once

#include <memory>

#include "apps/tasks/frame.h"
#include "apps/tasks/watch/interest.h"

namespace sbcformer::tasks {

struct Look {
  std::shared_ptr<const Frame> frame;
  Box box;                  // In pixels.
  bool is_cut_off = false;  // By the frame's edge.
  Sighting sighting;
  Verdict verdict;

  [[nodiscard]] double worth() const;
};

class Evidence {
 public:
  void add(Look look);

  // The best look of the label that most looks agree on. One look alone names a visitor only if
  // there were hardly any others; else it is unknown. None before the first look.
  [[nodiscard]] std::optional<Look> conclusion() const;
  [[nodiscard]] int looks() const { return looks_; }

 private:
  std::vector<Look> best_;  // Best first.
  int looks_ = 0;
};

}  // namespace sbcformer::tasks
