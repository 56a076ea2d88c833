// A network's weights, folded and packed for one target. Immutable, so threads can share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/model/tensor_source.h"
#include "runtime/model/variant.h"
#include "runtime/precision.h"

namespace sbcformer {

class Backend;
class TunedTable;
struct Program;

class Model {
 public:
  // `target` is "auto" or a name from targets(). `profile` is a tuning profile, "none", or empty
  // for the one that `tune` saved on this machine, if any. These throw Error.
  static std::shared_ptr<const Model> load(const std::filesystem::path& file,
                                           std::string_view target = "auto",
                                           Precision precision = Precision::kFp32,
                                           const std::filesystem::path& profile = {});
  // A 1000-class model on the golden outputs' formula weights, for benchmarks and tests.
  static std::shared_ptr<const Model> from_formula(const Variant& variant,
                                                   std::string_view target = "auto",
                                                   Precision precision = Precision::kFp32,
                                                   const std::filesystem::path& profile = "none");

  Model(const TensorSource& tensors, std::string_view target,
        Precision precision = Precision::kFp32, const std::filesystem::path& profile = "none");
  ~Model();

  [[nodiscard]] const Variant& variant() const { return variant_; }
  // One for each class; the class numbers if the source names none.
  [[nodiscard]] const std::vector<std::string>& labels() const { return labels_; }
  // Never "auto".
  [[nodiscard]] std::string_view target() const { return target_; }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] bool runs_on_gpu() const { return runs_on_gpu_; }
  // The profile whose schedules are in use, or empty.
  [[nodiscard]] const std::string& profile() const { return profile_; }
  // One line that says why a profile was ignored, or empty.
  [[nodiscard]] const std::string& profile_warning() const { return profile_warning_; }
  // What a context takes unless told: the available cores, or fewer if the profile says so.
  [[nodiscard]] int default_threads() const;
  [[nodiscard]] std::int64_t multiply_adds() const;
  [[nodiscard]] std::size_t packed_bytes() const;

 private:
  friend class Context;

  Variant variant_{};
  std::vector<std::string> labels_;
  Precision precision_;
  std::string_view target_;
  bool runs_on_gpu_ = false;
  std::string profile_;
  std::string profile_warning_;
  int tuned_threads_ = 0;
  std::unique_ptr<const TunedTable> kernels_;
  std::unique_ptr<const Program> program_;
  std::unique_ptr<const Backend> backend_;
};

}  // namespace sbcformer
