#include "apps/tasks/motion/background.h"

#include <utility>

namespace sbcformer::tasks {
namespace {

// In seconds, how long each mean remembers.
constexpr double kStillMemory = 4;
constexpr double kRecentMemory = 0.4;
constexpr double kFlickerMemory = 10;

Plane rates_for(Size size, float usual, std::span<const Patch> patches, Learning first_held) {
  Plane rates(size, usual);
  for (const Patch& patch : patches) {
    if (patch.learning >= first_held) rates.fill(grown(patch.box, 1), 0);
  }
  return rates;
}

}  // namespace

Background::Light::Light(const Picture& cells) {
  constexpr std::size_t kEvery = 23;
  constexpr float kDark = 24;
  std::vector<float> colours;
  for (std::size_t at = 0; at < cells.bytes.size(); at += kEvery * kPixelBytes) {
    const auto [least, most] = std::ranges::minmax(std::span(&cells.bytes[at], 3));
    brightness.push_back(std::log(static_cast<float>(least + most) / 2 + kDark));
    colours.push_back(static_cast<float>(most - least) / (static_cast<float>(most) + kDark));
  }
  // A bright visitor would move the mean of a grey yard.
  const auto middle = colours.begin() + std::ssize(colours) / 2;
  std::ranges::nth_element(colours, middle);
  colourfulness = *middle;
}

Background::Background(const Picture& cells, double seconds)
    : began_(seconds),
      learnt_(seconds),
      light_(cells),
      frame_(detail_of(cells)),
      still_(frame_),
      recent_(frame_),
      flicker_(cells.size) {}

// Another exposure clips other parts, and in infrared each material has another shade.
bool Background::has_other_light(const Light& now) const {
  constexpr float kStep = 0.12F;
  const auto [duller, livelier] = std::minmax(light_.colourfulness, now.colourfulness);
  if (livelier > 2 * duller + 0.02F) return true;
  int balance = 0;
  for (std::size_t i = 0; i < now.brightness.size(); ++i) {
    const float change = now.brightness[i] - light_.brightness[i];
    if (std::abs(change) > kStep) balance += change > 0 ? 1 : -1;
  }
  return 2 * std::abs(balance) > std::ssize(now.brightness);
}

Flags Background::compare(const Picture& cells, std::span<const Patch> patches) {
  frame_ = detail_of(cells);
  Light now(cells);
  was_relearnt_ = has_other_light(now);
  if (was_relearnt_) {
    light_ = std::move(now);
    learn_detail(still_, frame_, rates_for(cells.size, 1, patches, Learning::kOnlyFlicker));
    recent_ = frame_;
  }
  return changes_in(frame_, still_, recent_, flicker_);
}

void Background::learn(double seconds, std::span<const Patch> patches) {
  const double step = seconds - std::exchange(learnt_, seconds);
  if (step <= 0) return;
  // At first, all frames so far count alike. However rare frames are, a few are remembered.
  const auto rate = [&](double memory, double fewest) {
    return static_cast<float>(
        std::max(std::min(step / memory, 1 / fewest), step / (seconds - began_ + step)));
  };
  const Size size = frame_.size;
  learn_flicker(flicker_, frame_, recent_,
                rates_for(size, rate(kFlickerMemory, 30), patches, Learning::kNone));
  learn_detail(recent_, frame_, Plane(size, rate(kRecentMemory, 1)));
  Plane rates(size, rate(kStillMemory, 4));
  for (const Learning learning : {Learning::kAtOnce, Learning::kOnlyFlicker, Learning::kNone}) {
    for (const Patch& patch : patches) {
      if (patch.learning == learning)
        rates.fill(grown(patch.box, 1), learning == Learning::kAtOnce ? 1 : 0);
    }
  }
  learn_detail(still_, frame_, rates);
}

}  // namespace sbcformer::tasks
