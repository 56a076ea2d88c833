// What the project's own programs need of a Model and a Context, beyond the public interface.
#pragma once

#include <functional>

#include "runtime/base/precision.h"
#include "runtime/base/variant.h"
#include "runtime/checkpoint/tensor_source.h"
#include "runtime/include/sbcformer/sbcformer.hpp"

namespace sbcformer {

inline constexpr int kMaxThreads = 256;

struct Taught;

struct LayerTime {
  std::string name;
  std::int64_t multiply_adds = 0;
  double seconds = 0;
};

// Receives a block's output, laid out as height, width, channel, under its module's name.
using BlockObserver = std::function<void(const std::string& name, std::span<const float> values)>;

struct Internals {
  static std::unique_ptr<const Model> load(const TensorSource& tensors, std::string_view target,
                                           Precision precision = Precision::kFp32,
                                           const std::filesystem::path& profile = "none");
  static const Variant& variant(const Model& model);
  // Whether the file names its classes.
  static bool has_own_labels(const Model& model);
  // One line that says which of a file's several networks this is, or empty.
  static const std::string& remark(const Model& model);
  // Null unless `fit` made the model.
  static const Taught* taught(const Model& model);
  // Whether it tells the unknown by the looks of its classes, rather than by probability.
  static bool knows_looks(const Model& model);
  static std::int64_t multiply_adds(const Model& model);
  static std::size_t packed_bytes(const Model& model);

  // Of the last run. Below one, the image is unknown.
  static double familiarity(Context& context);
  static void forget_results(Context& context) noexcept;
  static std::vector<LayerTime> time_layers(Context& context, std::span<const float> tensor);
  static void observe_blocks(Context& context, std::span<const float> tensor,
                             const BlockObserver& observer);
};

// A 1000-class model on the golden outputs' formula weights.
std::shared_ptr<const Model> model_from_formula(const Variant& variant,
                                                std::string_view target = "auto",
                                                Precision precision = Precision::kFp32,
                                                const std::filesystem::path& profile = "none");

}  // namespace sbcformer
