// The arithmetic of boxes.
#pragma once

#include <algorithm>
#include <cmath>

#include "runtime/image/geometry.h"

namespace sbcformer::tasks {

struct Point {
  double x = 0;
  double y = 0;
};

inline double distance(Point one, Point other) {
  return std::hypot(one.x - other.x, one.y - other.y);
}

inline Point centre_of(const Box& box) {
  return {box.x + box.width / 2.0, box.y + box.height / 2.0};
}

inline int long_side(const Box& box) {
  return std::max(box.width, box.height);
}

inline double area_of(const Box& box) {
  return 1.0 * std::max(box.width, 0) * std::max(box.height, 0);
}

inline Box between(int left, int top, int right, int bottom) {
  return {left, top, right - left, bottom - top};
}

// Where they lie apart, a side is minus the gap between them.
inline Box overlap(const Box& one, const Box& other) {
  return between(std::max(one.x, other.x), std::max(one.y, other.y),
                 std::min(one.right(), other.right()), std::min(one.bottom(), other.bottom()));
}

// Negative if they overlap.
inline int gap_between(const Box& one, const Box& other) {
  const Box shared = overlap(one, other);
  return -std::min(shared.width, shared.height);
}

inline Box around_both(const Box& one, const Box& other) {
  return between(std::min(one.x, other.x), std::min(one.y, other.y),
                 std::max(one.right(), other.right()), std::max(one.bottom(), other.bottom()));
}

inline Box grown(const Box& box, int margin) {
  return {box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin};
}

inline Box all_of(Size size) {
  return {0, 0, size.width, size.height};
}

// The box of this size that is within `room`, if it fits, and as near to `centre` as it can be.
inline Box placed(Size size, Point centre, const Box& room) {
  const auto start = [](double middle, int length, int first, int space) {
    const int last = first + space - length;
    return std::clamp(static_cast<int>(std::lround(middle - length / 2.0)), std::min(first, last),
                      std::max(first, last));
  };
  return {start(centre.x, size.width, room.x, room.width),
          start(centre.y, size.height, room.y, room.height), size.width, size.height};
}

// The same part of a picture of another size, rounded outwards.
inline Box rescaled(const Box& box, Size from, Size to) {
  const auto down = [](std::int64_t at, int before, int after) {
    return static_cast<int>(at * after / before);
  };
  const auto up = [](std::int64_t at, int before, int after) {
    return static_cast<int>((at * after + before - 1) / before);
  };
  return between(down(box.x, from.width, to.width), down(box.y, from.height, to.height),
                 up(box.right(), from.width, to.width), up(box.bottom(), from.height, to.height));
}

}  // namespace sbcformer::tasks
