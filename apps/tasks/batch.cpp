#include "apps/tasks/batch.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <optional>

#include "apps/tasks/inputs.h"
#include "apps/tasks/stopwatch.h"
#include "runtime/base/error.h"
#include "runtime/image/capture_time.h"
#include "runtime/image/crop.h"

namespace sbcformer::tasks {
namespace {

// How far the workers may run ahead of a slow image. It bounds the results held in memory.
constexpr std::size_t kResultsAheadPerWorker = 32;

// Hands inputs to workers, and passes their results on in the inputs' order.
class OrderedQueue {
 public:
  struct Job {
    Input input;
    std::optional<Prediction> result;
  };

  OrderedQueue(std::span<const std::string> paths, std::size_t capacity, const PredictionSink& sink)
      : inputs_(paths), capacity_(capacity), sink_(sink) {}

  // Null when there is no more to do.
  Job* take() {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return cancelled_ || jobs_.size() < capacity_; });
    std::optional<Input> input = cancelled_ ? std::nullopt : inputs_.next();
    return input ? &jobs_.emplace_back(Job{std::move(*input)}) : nullptr;
  }

  void finish(Job& job, Prediction prediction) {
    const std::lock_guard lock(mutex_);
    job.result = std::move(prediction);
    for (; !jobs_.empty() && jobs_.front().result; jobs_.pop_front()) sink_(*jobs_.front().result);
    has_room_.notify_all();
  }

  void cancel() {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
    has_room_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_room_;
  Inputs inputs_;
  std::deque<Job> jobs_;  // A deque's elements stay in place as its ends change.
  std::size_t capacity_;
  const PredictionSink& sink_;
  bool cancelled_ = false;
};

// A context that workers can take turns on.
class SharedContext {
 public:
  SharedContext(const std::shared_ptr<const Model>& model, int threads)
      : context_(model, threads) {}

  void run(std::span<const float> input, Keep keep, Prediction& prediction) {
    const std::lock_guard lock(mutex_);
    const Stopwatch stopwatch;
    const std::span<const float> logits = context_.run_unchecked(input);
    prediction.network_ms = stopwatch.milliseconds();
    prediction.logits.assign(logits.begin(), logits.end());
    prediction.unknown = context_.unknown();
    if (keep != Keep::kEmbedding) return;
    const std::span<const float> embedding = context_.embedding();
    prediction.embedding.assign(embedding.begin(), embedding.end());
  }

 private:
  std::mutex mutex_;
  Context context_;
};

class Worker {
 public:
  Worker(SharedContext& context, Keep keep, const Subjects* subjects)
      : context_(context), keep_(keep), subjects_(subjects) {}

  Prediction predict(const Input& input) {
    Prediction prediction{.path = input.path, .error = input.error, .skipped = input.skipped};
    if (!input.error.empty()) return prediction;
    try {
      const Stopwatch stopwatch;
      read(prediction);
      normalize(*crop_, normalized_);
      prediction.decode_ms = stopwatch.milliseconds();
      context_.run(normalized_, keep_, prediction);
      if (keep_ == Keep::kCrop) prediction.crop = std::make_shared<const Crop>(*crop_);
      if (keep_ == Keep::kEmbedding) prediction.sketch.emplace(*crop_);
    } catch (const Error& error) {
      prediction.error = error.what();
    }
    return prediction;
  }

 private:
  void read(Prediction& prediction) {
    const ImageFile file(prediction.path);
    subjects_ != nullptr ? subjects_->crop(file.bytes(), *crop_)
                         : crop_encoded(file.bytes(), *crop_);
    if (keep_ != Keep::kEmbedding) return;
    if (const auto taken = capture_time_of(file.bytes())) prediction.taken = taken->clock;
  }

  SharedContext& context_;
  Keep keep_;
  const Subjects* subjects_;
  std::unique_ptr<Crop> crop_ = std::make_unique<Crop>();
  std::vector<float> normalized_ = std::vector<float>(kInputSize);
};

void work(OrderedQueue& queue, SharedContext& context, Keep keep, const Subjects* subjects) try {
  Worker worker(context, keep, subjects);
  while (OrderedQueue::Job* job = queue.take()) queue.finish(*job, worker.predict(job->input));
} catch (...) {
  queue.cancel();  // The others would wait for this worker's result for ever.
  throw;
}

}  // namespace

// Whole images side by side beat splitting each one: decoding is serial, and there are no barriers.
// Threads go into a context only when there are fewer images than threads.
BatchCounts predict_all(const ChosenModel& chosen, std::span<const std::string> paths, Keep keep,
                        Listener& listener, const PredictionSink& sink, const Subjects* subjects) {
  const int threads = chosen.threads_for_all();
  const int workers = std::max(1, static_cast<int>(count_inputs(paths, threads)));
  std::deque<SharedContext> contexts;
  for (int i = 0; i < (chosen.model->runs_on_gpu() ? 1 : workers); ++i) {
    contexts.emplace_back(chosen.model,
                          std::min((threads + i) / workers, chosen.threads_for_one()));
  }

  BatchCounts counts;
  listener.begin(paths);
  const PredictionSink report = [&](const Prediction& prediction) {
    listener.pause();
    if (!prediction.error.empty()) {
      listener.say(prediction.path + (prediction.skipped ? ": skipped: " : ": ") +
                   prediction.error);
    }
    ++(prediction.skipped         ? counts.skipped
       : prediction.error.empty() ? counts.done
                                  : counts.failed);
    if (!prediction.skipped) sink(prediction);
    listener.advance(counts.done + counts.failed);
  };
  OrderedQueue queue(paths, workers * kResultsAheadPerWorker, report);
  std::vector<std::future<void>> others;
  for (int i = 1; i < workers; ++i) {
    others.push_back(std::async(std::launch::async, work, std::ref(queue),
                                std::ref(contexts[i % contexts.size()]), keep, subjects));
  }
  work(queue, contexts.front(), keep, subjects);
  for (std::future<void>& other : others) other.get();
  listener.pause();
  return counts;
}

}  // namespace sbcformer::tasks
