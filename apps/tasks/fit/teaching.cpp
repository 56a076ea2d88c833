#include "apps/tasks/fit/teaching.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace sbcformer::tasks {
namespace {

using Eigen::VectorXf;

constexpr Eigen::Index kFewestFirstClasses = 100;  // Fewer describe too little of the world.
// A tenth may be lost, and new photos differ a little more than those that were held out.
constexpr double kShareLost = 0.075;
constexpr std::size_t kMostPerClass = 500;  // More would not move a mean.

// The photos of a class that are described, summed by scene.
struct Scenes {
  std::vector<std::pair<std::size_t, VectorXf>> photos;  // With their scenes.
  std::map<std::size_t, VectorXf> sums;
  VectorXf total;

  Scenes(const Taught& taught, std::span<const Example> examples, bool whole_scenes)
      : total(VectorXf::Zero(taught.centres.cols())) {
    const std::size_t step = (examples.size() - 1) / kMostPerClass + 1;
    for (std::size_t i = 0; i < examples.size(); i += step) {
      const auto& [scene, description] = photos.emplace_back(
          whole_scenes ? examples[i].scene : i, taught.description(examples[i].embedding));
      sums.try_emplace(scene, VectorXf::Zero(total.size())).first->second += description;
      total += description;
    }
  }

  // To the mean of the other scenes.
  [[nodiscard]] float nearness(std::size_t scene, const VectorXf& description) const {
    return (total - sums.at(scene)).normalized().dot(description);
  }

  // A varied class reaches further than a uniform one. The root tempers an estimate from few
  // photos.
  [[nodiscard]] float reach() const {
    if (sums.size() < 2) return 1;
    float sum = 0;
    for (const auto& [scene, description] : photos) sum += nearness(scene, description);
    return 1 / std::sqrt(std::max(sum / static_cast<float>(photos.size()), 0.1F));
  }
};

std::vector<std::span<const Example>> by_class(std::span<const Example> examples) {
  std::vector<std::span<const Example>> classes;
  while (!examples.empty()) {
    const auto end = std::ranges::upper_bound(examples, examples[0].label, {}, &Example::label);
    classes.emplace_back(examples.begin(), end);
    examples = examples.subspan(classes.back().size());
  }
  return classes;
}

}  // namespace

Taught untaught(const Model& model, const TensorSource& tensors, std::size_t classes) {
  const Shape head = *tensors.shape("head.weight");
  Taught taught{.first_head = Taught::Rows(0, head[1])};
  if (const Taught* earlier = Internals::taught(model)) {
    taught.first_head = earlier->first_head;
    taught.first_bias = earlier->first_bias;
  } else if (head[0] >= kFewestFirstClasses && head[0] <= Taught::kMostRows) {
    taught.first_head.resize(head[0], head[1]);
    taught.first_bias.resize(head[0]);
    tensors.read("head.weight", 0, std::span(taught.first_head.data(), taught.first_head.size()));
    tensors.read("head.bias", 0, std::span(taught.first_bias.data(), taught.first_bias.size()));
  }
  taught.centres.setZero(static_cast<Eigen::Index>(classes), taught.first_head.rows() + head[1]);
  // As it will be read back.
  return Taught::from_text(taught.text(), static_cast<int>(head[1]));
}

void teach(Taught& taught, std::span<const Example> examples) {
  const auto classes = by_class(examples);
  const bool whole_scenes =
      std::ranges::count(examples, 0U, &Example::scene) < std::ssize(examples);
  for (Eigen::Index label = 0; label < std::ssize(classes); ++label) {
    const Scenes scenes(taught, classes[label], whole_scenes);
    taught.centres.row(label) = scenes.reach() * scenes.total.normalized();
  }

  std::vector<float> held_out;
  for (Eigen::Index label = 0; label < std::ssize(classes); ++label) {
    const Scenes scenes(taught, classes[label], whole_scenes);
    if (scenes.sums.size() < 2) continue;
    const float reach = scenes.reach();
    for (const auto& [scene, description] : scenes.photos) {
      VectorXf nearness = taught.centres * description;
      nearness[label] = reach * scenes.nearness(scene, description);
      held_out.push_back(nearness.maxCoeff());
    }
  }
  if (held_out.empty()) return;
  std::ranges::sort(held_out);
  // A new photo is as likely to fall below the least of n as into any other of the n + 1 gaps.
  const double place = kShareLost * static_cast<double>(held_out.size() + 1);
  const double threshold =
      place < 1 ? held_out[0] * (1 + place) / 2 : held_out[static_cast<std::size_t>(place) - 1];
  taught.threshold = std::max(static_cast<float>(threshold), 1e-3F);
}

}  // namespace sbcformer::tasks
