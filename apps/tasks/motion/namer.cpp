#include "apps/tasks/motion/namer.h"

#include <numeric>

#include "apps/tasks/subjects.h"

namespace sbcformer::tasks {

double Sighting::likeness(const Sighting& other) const {
  const auto product = [](const Sighting& one, const Sighting& another) {
    return std::inner_product(one.embedding.begin(), one.embedding.end(), another.embedding.begin(),
                              0.0);
  };
  return product(*this, other) / std::sqrt(product(*this, *this) * product(other, other));
}

Box square_around(const Box& box, Size frame) {
  const int short_side = std::min(frame.width, frame.height);
  const int side = std::min(std::max({long_side(box) * 6 / 5, short_side / 8, 32}), short_side);
  return placed({side, side}, centre_of(box), all_of(frame));
}

Sighting Namer::look(Bytes encoded, const Box& square) {
  Sighting sighting{square, square_picture(encoded, square)};
  const std::span logits = context_.run_pixels(sighting.crop.pixels());
  sighting.logits.assign(logits.begin(), logits.end());
  const std::span embedding = context_.embedding();
  sighting.embedding.assign(embedding.begin(), embedding.end());
  sighting.top = context_.top(1)[0];
  sighting.familiarity = Internals::familiarity(context_);
  return sighting;
}

}  // namespace sbcformer::tasks
