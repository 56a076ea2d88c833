#include "apps/cli/prediction_printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/cli/terminal.h"
#include "apps/tasks/escape.h"

namespace sbcformer::cli {

PredictionPrinter::PredictionPrinter(const Options& options, std::vector<std::string> labels)
    : options_(options), labels_(std::move(labels)) {}

void PredictionPrinter::print(const Prediction& prediction) {
  switch (options_.format) {
    case Format::kText:
      return print_as_text(prediction);
    case Format::kJson:
      return print_as_json({{"input", prediction.path}}, prediction);
    case Format::kCsv:
      return print_as_csv(prediction);
  }
}

void PredictionPrinter::print(const Frame& frame, const Prediction& prediction) {
  if (!prediction.error.empty()) {
    print_message(fmt::format("frame {}: {}", frame.index, prediction.error));
  }
  const Json start{{"input", "-"},
                   {"frame", frame.index},
                   {"time", utc_text(frame.time)},
                   {"seconds", to_milliseconds(frame.seconds)}};
  switch (options_.format) {
    case Format::kText:
      return print_frame_as_text(frame, prediction);
    case Format::kJson:
      return print_as_json(start, prediction);
    case Format::kCsv:
      return print_frame_as_csv(start, prediction);
  }
}

std::vector<Guess> PredictionPrinter::top_guesses(const std::vector<float>& logits) const {
  return top_classes(logits, options_.top);
}

Json PredictionPrinter::to_json(const Guess& guess) const {
  return {
      {"index", guess.index}, {"label", labels_[guess.index]}, {"probability", guess.probability}};
}

void PredictionPrinter::print_as_text(const Prediction& prediction) const {
  if (!prediction.error.empty()) return;
  std::string text =
      fmt::format("\n{}  (decode {:.1f} ms, network {:.1f} ms)", for_terminal(prediction.path),
                  prediction.decode_ms, prediction.network_ms);
  for (const Guess& guess : top_guesses(prediction.logits)) {
    text += fmt::format("\n{:7.1f}%  {}  {}", 100 * guess.probability, bar(guess.probability),
                        for_terminal(labels_[guess.index]));
    if (options_.logits) text += fmt::format("  (logit {:.4f})", prediction.logits[guess.index]);
  }
  print_line(prediction.unknown ? text + "\n    unknown: it may well be none of these" : text);
}

void PredictionPrinter::print_as_json(Json object, const Prediction& prediction) const {
  add_exact_name(object, "input");
  if (prediction.error.empty()) {
    for (const Guess& guess : top_guesses(prediction.logits)) {
      object["top"].push_back(to_json(guess));
    }
    object["unknown"] = prediction.unknown;
    if (options_.logits) object["logits"] = prediction.logits;
  } else {
    object["error"] = prediction.error;
  }
  print_json(object);
}

void PredictionPrinter::print_as_csv(const Prediction& prediction) {
  Json row{{"input", prediction.path}};
  for (const char* key : {"rank", "index", "label", "probability", "error"}) row[key] = nullptr;
  if (options_.logits) row["logit"] = nullptr;
  row["unknown"] = prediction.error.empty() ? Json(prediction.unknown) : Json();
  if (!prediction.error.empty()) {
    row["error"] = prediction.error;
    return table_.print_row(row);
  }
  int rank = 0;
  for (const Guess& guess : top_guesses(prediction.logits)) {
    row["rank"] = ++rank;
    row.update(to_json(guess));
    if (options_.logits) row["logit"] = prediction.logits[guess.index];
    table_.print_row(row);
  }
}

void PredictionPrinter::print_frame_as_text(const Frame& frame,
                                            const Prediction& prediction) const {
  if (!prediction.error.empty()) return;
  std::string line = fmt::format("frame {}  {}", frame.index, utc_text(frame.time));
  for (const Guess& guess : top_guesses(prediction.logits)) {
    line +=
        fmt::format("  {:.1f}% {}", 100 * guess.probability, for_terminal(labels_[guess.index]));
    if (options_.logits) line += fmt::format(" (logit {:.4f})", prediction.logits[guess.index]);
  }
  print_line(prediction.unknown ? line + "  (unknown)" : line);
}

// One row, in which the columns of the second label are index_2, label_2 and so on.
void PredictionPrinter::print_frame_as_csv(Json row, const Prediction& prediction) {
  const bool failed = !prediction.error.empty();
  const std::vector<Guess> guesses =
      failed ? std::vector<Guess>(std::min<std::size_t>(options_.top, labels_.size()))
             : top_guesses(prediction.logits);
  for (std::size_t rank = 1; rank <= guesses.size(); ++rank) {
    const Guess& guess = guesses[rank - 1];
    Json cells = to_json(guess);
    if (options_.logits) cells["logit"] = failed ? 0 : prediction.logits[guess.index];
    for (const auto& cell : cells.items()) {
      row[rank == 1 ? cell.key() : fmt::format("{}_{}", cell.key(), rank)] =
          failed ? Json() : cell.value();
    }
  }
  row["error"] = failed ? Json(prediction.error) : Json();
  row["unknown"] = failed ? Json() : Json(prediction.unknown);
  table_.print_row(row);
}

}  // namespace sbcformer::cli
