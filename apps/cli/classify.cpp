// sbcformer classify: names what image files show.
#include <fmt/core.h>

#include "apps/cli/batch.h"
#include "apps/cli/commands.h"
#include "apps/cli/model_choice.h"
#include "apps/cli/output.h"
#include "apps/cli/prediction_printer.h"
#include "apps/cli/progress_bar.h"
#include "apps/cli/stopwatch.h"

namespace sbcformer::cli {

ExitStatus classify(const Options& options) {
  const ChosenModel chosen = choose_model(options);
  PredictionPrinter printer(options, choose_labels(*chosen.model, options));

  const bool as_text = options.format == Format::kText;
  if (as_text) print_line(describe(chosen, options));
  if (!chosen.caveat.empty()) (as_text ? print_line : print_message)(chosen.caveat);

  std::size_t done = 0;
  std::size_t failed = 0;
  const ProgressBar progress(options.paths);
  const Stopwatch stopwatch;
  predict_all(chosen.model, options.paths, options.threads, [&](const Prediction& prediction) {
    progress.clear();
    printer.print(prediction);
    if (!prediction.error.empty()) ++failed;
    progress.show(++done);
  });

  if (done > 1) {
    const double seconds = stopwatch.milliseconds() / 1000;
    progress.clear();
    print_message(fmt::format("{} classified and {} failed in {:.2f} s, {:.1f} images/s",
                              done - failed, failed, seconds,
                              static_cast<double>(done - failed) / seconds));
  }
  return failed == 0 ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace sbcformer::cli
