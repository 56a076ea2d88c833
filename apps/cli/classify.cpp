// sbcformer classify: names what image files, or a camera's frames, show.
#include <fmt/core.h>

#include "apps/cli/batch.h"
#include "apps/cli/commands.h"
#include "apps/cli/model_choice.h"
#include "apps/cli/output.h"
#include "apps/cli/prediction_printer.h"
#include "apps/cli/stopwatch.h"
#include "apps/cli/stream.h"

namespace sbcformer::cli {
namespace {

ExitStatus classify_stream(const Options& options) {
  prepare_stream();
  const ChosenModel chosen = choose_model(options);
  PredictionPrinter printer(options, choose_labels(*chosen.model, options));
  Context context(chosen.model, requested_threads(options));
  if (options.format == Format::kText) print_message(describe(chosen, options));
  if (!chosen.caveat.empty()) print_message(chosen.caveat);

  const Stopwatch stopwatch;
  const StreamCounts counts = read_stream(options, [&](const Frame& frame) {
    Prediction prediction{.error = frame.damage};
    try {
      if (frame.damage.empty()) {
        const std::span logits = context.run_encoded(frame.bytes);
        prediction.logits.assign(logits.begin(), logits.end());
      }
    } catch (const Exception& error) {
      prediction.error = error.what();
    }
    printer.print(frame, prediction);
    return prediction.error.empty();
  });

  const double seconds = stopwatch.milliseconds() / 1000;
  print_message(fmt::format("{} classified, {} damaged and {} dropped in {:.2f} s, {:.1f} frames/s",
                            counts.classified, counts.damaged, counts.dropped, seconds,
                            static_cast<double>(counts.classified) / seconds));
  if (counts.attachments > 0) {
    print_message(
        fmt::format("passed over {} attached to a photo, such as its preview", counts.attachments));
  }
  if (!counts.stall.empty()) print_message(counts.stall);
  return counts.damaged == 0 && counts.stall.empty() ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

ExitStatus classify_files(const Options& options) {
  const ChosenModel chosen = choose_model(options);
  PredictionPrinter printer(options, choose_labels(*chosen.model, options));

  const bool as_text = options.format == Format::kText;
  if (as_text) print_line(describe(chosen, options));
  if (!chosen.caveat.empty()) (as_text ? print_line : print_message)(chosen.caveat);

  const Stopwatch stopwatch;
  const auto [done, failed, skipped] =
      predict_all(chosen.model, options.paths, requested_threads(options), Keep::kLogitsOnly,
                  [&](const Prediction& prediction) { printer.print(prediction); });

  if (done + failed + skipped > 1) {
    const double seconds = stopwatch.milliseconds() / 1000;
    print_message(fmt::format("{} classified and {} failed in {:.2f} s, {:.1f} images/s{}", done,
                              failed, seconds, static_cast<double>(done) / seconds,
                              skipped > 0 ? fmt::format("; {} skipped", skipped) : ""));
  }
  return failed == 0 ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace

ExitStatus classify(const Options& options) {
  return options.paths.front() == "-" ? classify_stream(options) : classify_files(options);
}

}  // namespace sbcformer::cli
