// Runs a model over image files, with all threads busy and the results in order.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/tasks/chosen_model.h"
#include "apps/tasks/listener.h"
#include "apps/tasks/subjects.h"
#include "runtime/image/crop.h"
#include "runtime/image/sketch.h"

namespace sbcformer::tasks {

// What a Prediction holds besides the logits. A GPU must send the embedding separately.
enum class Keep { kLogitsOnly, kCrop, kEmbedding };

struct Prediction {
  std::string path;
  std::string error;  // If this is set, there are no logits.
  std::vector<float> logits;
  double decode_ms = 0;
  double network_ms = 0;
  std::shared_ptr<const Crop> crop;
  std::vector<float> embedding;
  std::optional<Sketch> sketch;                   // With the embedding.
  std::optional<std::chrono::sys_seconds> taken;  // Likewise, if the photo says.
  bool unknown = false;
  bool skipped = false;  // See Input.
};

using PredictionSink = std::function<void(const Prediction&)>;

struct BatchCounts {
  std::size_t done = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
};

// Names each input of `paths` (see Inputs) that fails or is skipped. Calls `sink` for all but the
// skipped ones, in order, from one thread at a time. While it runs, no new input is started.
BatchCounts predict_all(const ChosenModel& chosen, std::span<const std::string> paths, Keep keep,
                        Listener& listener, const PredictionSink& sink,
                        const Subjects* subjects = nullptr);

}  // namespace sbcformer::tasks
