#include "apps/tasks/html.h"

#include <fmt/core.h>

#include <algorithm>

#include "apps/tasks/escape.h"
#include "apps/tasks/jpeg_writer.h"
#include "apps/tasks/report_style.h"
#include "runtime/base/base64.h"

namespace sbcformer::tasks {

std::string page_start(std::string_view title, std::string_view folder, std::string_view model) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} {1}</title><style>{2}</style>
<h1>{0} <bdi>{1}</bdi></h1><p>{3}</p>)",
                     title, for_html(folder), kReportStyle, for_html(model));
}

bool is_page(std::string_view start, std::string_view title) {
  constexpr std::size_t kBeforeTitle = 512;
  return start.starts_with("<!DOCTYPE html>\n<html lang=\"en\"><meta charset") &&
         start.find(fmt::format("\n<title>{} ", title)) < kBeforeTitle;
}

std::string for_html(std::string_view text) {
  std::string result;
  for (const char letter : for_terminal(text)) {
    const bool is_markup = std::string_view("&<>\"'").contains(letter);
    result += is_markup ? fmt::format("&#{:d};", letter) : std::string(1, letter);
  }
  return result;
}

std::string percent(double share) {
  return fmt::format("{:.1f}%", share < 1 ? std::min(100 * share, 99.9) : 100);
}

std::string data_url(const Pixels& pixels) {
  constexpr int kQuality = 70;
  return "data:image/jpeg;base64," + to_base64(jpeg_of(pixels, kQuality));
}

}  // namespace sbcformer::tasks
