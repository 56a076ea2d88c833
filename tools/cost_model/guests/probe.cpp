// Runs one inference for the model to time, with the product's own plan, threads and kernels.
//
//   sbcformer-probe VARIANT THREADS PRECISION [TUNING]
//
// TUNING is JSON, as in a profile. It prints "MULTIPLY_ADDS PACKED_BYTES SECONDS NAME" for each
// layer.
#include <fmt/format.h>

#include "runtime/checkpoint/formula.h"
#include "runtime/cpu/cpu_backend.h"
#include "runtime/kernels/instruction_sets.h"
#include "runtime/network/network.h"
#include "runtime/tuning/tuning_json.h"
#include "tools/cost_model/guests/marks.h"

namespace sbcformer::cost_model {
namespace {

// No branch or address of a kernel depends on a value, and zeros are the quickest to emulate.
struct ZeroTensors : TensorSource {
  [[nodiscard]] std::optional<Shape> shape(const std::string& /*name*/) const override {
    return {};
  }
  void read(const std::string& /*name*/, std::size_t /*first*/,
            std::span<float> values) const override {
    std::ranges::fill(values, 0.0F);
  }
};

void probe(std::span<char*> arguments) {
  if (arguments.size() < 3 || arguments.size() > 4)
    throw Error("usage: sbcformer-probe VARIANT THREADS PRECISION [TUNING]");
  const TunedTable tuned(
      best_cpu_kernels(precision_named(arguments[2])),
      arguments.size() > 3 ? nlohmann::json::parse(arguments[3]).get<Tuning>() : Tuning{});
  const Program program =
      describe_network(variant_named(arguments[0]), kFormulaClasses, tuned.table());
  const auto backend = make_cpu_backend(program, ZeroTensors());
  const auto executor = backend->make_executor(std::stoi(arguments[1]));
  const std::vector<float> input(kInputSize);
  std::vector<double> seconds;
  for (const Mark mark : {kRehearse, kStart}) {
    sbcformer_mark(mark);
    seconds = executor->time_layers(input);
  }
  sbcformer_mark(kStop);
  for (std::size_t index = 0; index < seconds.size(); ++index) {
    const Layer& layer = program.layers[index];
    fmt::print("{} {} {} {}\n", layer.multiply_adds,
               (layer.end_of_weights() - layer.first_weight) * sizeof(float), seconds[index],
               layer.name);
  }
}

}  // namespace
}  // namespace sbcformer::cost_model

int main(int argc, char** argv) {
  try {
    sbcformer::cost_model::probe(std::span(argv, argc).subspan(1));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
