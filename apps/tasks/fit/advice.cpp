#include "apps/tasks/fit/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace sbcformer::tasks {

std::vector<std::string> advice_for(const Json& report, const ChosenModel& chosen) {
  constexpr double kGoodScore = 0.8;
  constexpr int kEnoughPhotos = 30;
  if (report["top1"].is_null())
    return {"Add photos of other scenes to each class, so that some can be held out for a score."};
  if (report["top1"] >= kGoodScore) return {};

  const Json& classes = report["by_class"];
  const auto least = [&](const auto& measure) {
    return *std::min_element(
        classes.begin(), classes.end(),
        [&](const Json& one, const Json& other) { return measure(one) < measure(other); });
  };
  const Json smallest = least([](const Json& score) { return score["images"].get<int>(); });
  const Json weakest = least(
      [](const Json& score) { return score["top1"].is_null() ? 2 : score["top1"].get<double>(); });
  std::vector<std::string> advice;
  if (smallest["images"] < kEnoughPhotos) {
    advice.push_back(fmt::format("Add photos, to {} a class or more: '{}' has {}.", kEnoughPhotos,
                                 smallest["label"].get<std::string>(), smallest["images"].dump()));
  }
  advice.push_back(fmt::format(
      "Look through '{}', the weakest class, for photos that are misfiled or show little of it.",
      weakest["label"].get<std::string>()));
  advice.emplace_back(
      "If the subjects are small, learn from crops: 'sbcformer sort' and 'watch --save' make "
      "them.");
  if (chosen.model->variant_name() == "XS")
    advice.emplace_back(
        "Start from a larger model with --model, such as the authors' SBCFormer-B.");
  advice.emplace_back(
      "Merge classes that look alike, or train the whole network with './run train'.");
  return advice;
}

}  // namespace sbcformer::tasks
