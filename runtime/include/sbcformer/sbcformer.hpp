// The C++20 interface of sbcformer. Whatever can fail throws sbcformer::Exception.
//
// No std::shared_ptr enters or leaves the library, since its layout follows the compiler's target:
// Raspberry Pi OS compiles for ARMv6, where it holds a mutex. Those that take or give one are
// inline and hidden, so that each side has its own.
#pragma once

#include <any>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types.hpp"

namespace sbcformer {

// Such as "0.1.0".
const char* version() noexcept;

// $SBCFORMER_MODEL, else what `sbcformer convert --default` installed for this user, else the
// starter that came with the library. That is a small model of ImageNet's 1000 classes.
std::filesystem::path default_model_file();

// A network's weights, folded and packed for one target. Immutable, so threads can share it.
class Model {
 public:
  // `target` is "auto" or a name that `sbcformer info` lists. `profile` is a tuning profile,
  // "none", or empty for $SBCFORMER_PROFILE, else the one that `sbcformer tune` saved, if any.
  [[gnu::visibility("hidden")]] static std::shared_ptr<const Model> load(
      const std::filesystem::path& file = default_model_file(), std::string_view target = "auto",
      Precision precision = Precision::kFp32, const std::filesystem::path& profile = {}) {
    return open(file, target, precision, profile);
  }
  ~Model();

  // One for each class. If the file names none: ImageNet's for 1000 classes, else the numbers.
  [[nodiscard]] const std::vector<std::string>& labels() const;
  // "XS", "S", "B" or "L".
  [[nodiscard]] std::string_view variant_name() const;
  // Never "auto".
  [[nodiscard]] std::string_view target() const;
  [[nodiscard]] Precision precision() const;
  [[nodiscard]] bool runs_on_gpu() const;
  // The profile whose schedules are in use, or empty.
  [[nodiscard]] const std::string& profile() const;
  // One line that says why a profile was ignored, or empty. The library prints nothing by itself.
  [[nodiscard]] const std::string& profile_warning() const;
  // The cores that the process may use, or fewer if the profile says so.
  [[nodiscard]] int default_threads() const;

 private:
  friend class Context;
  friend struct Internals;
  struct State;

  explicit Model(std::unique_ptr<State> state);
  static std::unique_ptr<const Model> open(const std::filesystem::path& file,
                                           std::string_view target, Precision precision,
                                           const std::filesystem::path& profile);

  std::unique_ptr<State> state_;
};

struct Guess {
  std::size_t index = 0;  // Into Model::labels().
  double probability = 0;
};

// The likeliest classes by softmax, at most `count`. The lower index wins a tie. A single logit
// gives its sigmoid.
std::vector<Guess> top_classes(std::span<const float> logits, std::size_t count = 5);

// A stage's output, laid out as height, width, channel.
struct StageMap {
  std::span<const float> values;
  int side = 0;
  int channels = 0;
};

// What one caller needs to run a model: memory, and threads or a GPU's stream. One thread at a
// time may use a context. On a CPU it goes on working in a forked child.
class Context {
 public:
  static constexpr std::size_t kTensorSize = std::size_t{224} * 224 * 3;

  // Zero threads means the model's default_threads().
  [[gnu::visibility("hidden")]] explicit Context(const std::shared_ptr<const Model>& model,
                                                 int threads = 0)
      : Context(model.get(), model, threads) {}
  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  // Each returns the logits. All results stay valid until the next run.
  std::span<const float> run_file(const std::filesystem::path& file);
  std::span<const float> run_encoded(std::span<const std::uint8_t> bytes);
  std::span<const float> run_pixels(const Pixels& pixels);
  // Takes the normalised crop, kTensorSize floats laid out as height, width, channel.
  // Refuses pixels that are not normalised. Allocates nothing.
  std::span<const float> run(std::span<const float> tensor);
  // Does not check the values. NaN and infinity can give finite but meaningless logits.
  std::span<const float> run_unchecked(std::span<const float> tensor);

  // The results of the last run. They throw if it failed.
  [[nodiscard]] std::span<const float> logits() const;
  [[nodiscard]] std::vector<Guess> top(std::size_t count = 5) const;
  // Whether the image seems to be of none of the classes.
  [[nodiscard]] bool unknown();
  // What the head takes.
  [[nodiscard]] std::span<const float> embedding();
  // Stage 0, 1 or 2, of side 28, 14 or 7.
  [[nodiscard]] StageMap stage_map(int stage) const;
  // Whether later runs copy the stage maps out. At first they do not.
  void keep_stage_maps(bool keep = true) noexcept;

  [[nodiscard]] int threads() const noexcept;

 private:
  friend struct Internals;
  struct State;

  Context(const Model* model, std::any owner, int threads);

  std::unique_ptr<State> state_;
};

}  // namespace sbcformer
