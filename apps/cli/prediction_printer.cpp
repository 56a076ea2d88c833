#include "apps/cli/prediction_printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "apps/cli/escape.h"
#include "apps/cli/progress_bar.h"

namespace sbcformer::cli {

PredictionPrinter::PredictionPrinter(const Options& options, std::vector<std::string> labels)
    : options_(options), labels_(std::move(labels)) {}

void PredictionPrinter::print(const Prediction& prediction) {
  if (!prediction.error.empty()) print_message(prediction.path + ": " + prediction.error);
  switch (options_.format) {
    case Format::kText:
      return print_as_text(prediction);
    case Format::kJson:
      return print_as_json(prediction);
    case Format::kCsv:
      return print_as_csv(prediction);
  }
}

// Softmax, likeliest first. The lower index wins a tie.
std::vector<PredictionPrinter::Guess> PredictionPrinter::top_guesses(
    const std::vector<float>& logits) const {
  const double largest = *std::ranges::max_element(logits);
  std::vector<Guess> guesses(logits.size());
  double total = 0;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    guesses[i] = {i, std::exp(logits[i] - largest)};
    total += guesses[i].probability;
  }
  const auto last = guesses.begin() + std::min<std::ptrdiff_t>(options_.top, std::ssize(guesses));
  std::ranges::partial_sort(guesses, last, {}, [&](const Guess& guess) {
    return std::pair(-logits[guess.index], guess.index);
  });
  guesses.erase(last, guesses.end());
  for (Guess& guess : guesses) guess.probability /= total;
  return guesses;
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
  print_line(text);
}

void PredictionPrinter::print_as_json(const Prediction& prediction) const {
  Json object{{"input", prediction.path}};
  // JSON has no way to hold such a name.
  if (!is_utf8(prediction.path)) {
    const std::vector<unsigned char> bytes(prediction.path.begin(), prediction.path.end());
    object["input_hex"] = fmt::format("{:02x}", fmt::join(bytes, ""));
  }
  if (prediction.error.empty()) {
    for (const Guess& guess : top_guesses(prediction.logits)) {
      object["top"].push_back(to_json(guess));
    }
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

}  // namespace sbcformer::cli
