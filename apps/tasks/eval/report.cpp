#include "apps/tasks/eval/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "apps/tasks/html.h"

namespace sbcformer::tasks {
namespace {

constexpr std::size_t kClassesShown = 25;  // More are folded away, or left out of the matrix.
constexpr std::size_t kGuessesListed = 3;
constexpr std::size_t kMapSide = 100;
constexpr int kMapShades = 5;

struct Cell {
  std::size_t true_class;
  std::size_t guess;
  std::size_t count;
};

// Appends a row's mistakes, to be sorted by `commonest_first`.
void add_cells(std::size_t true_class, const Confusion::Row& row, std::vector<Cell>& cells) {
  for (const auto& [guess, count] : row.taken_for) cells.push_back({true_class, guess, count});
}

void commonest_first(std::vector<Cell>& cells) {
  std::ranges::stable_sort(cells, std::greater(), &Cell::count);
}

class Page {
 public:
  explicit Page(const Findings& findings) : findings_(findings), rows_(findings.confusion.rows()) {
    html = page_start(kEvaluationTitle, findings.folder, findings.model);
    add_figures();
    if (rows_.empty()) return;
    add(R"(<nav><a href="#classes">Accuracy by class</a><a href="#matrix">Confusion matrix</a>)"
        R"(<a href="#mistakes">Most confident mistakes</a></nav>)");
    add_classes();
    add_confusion();
    add_mistakes();
  }

  std::string html;

 private:
  template <typename... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    html += fmt::format(format, std::forward<Args>(args)...);
  }

  // <bdi> keeps a right-to-left label from reordering the numbers beside it.
  [[nodiscard]] std::string label(std::size_t index) const {
    return "<bdi>" + for_html(findings_.labels[index]) + "</bdi>";
  }

  void add_figures() {
    const Json& figures = findings_.figures;
    const auto add_figure = [&](const auto& value, std::string_view title) {
      add("<div><b>{}</b> {}</div>", value, title);
    };
    add("\n<div class=\"figures\">");
    if (!rows_.empty()) {
      double sum = 0;
      for (const auto& [index, row] : rows_) sum += row.accuracy();
      add_figure(percent(figures["top1"]), "right (top-1)");
      if (findings_.labels.size() > 5) add_figure(percent(figures["top5"]), "in the top 5");
      add_figure(percent(sum / static_cast<double>(rows_.size())), "mean of the classes");
      if (figures.contains("agreement")) add_figure(percent(figures["agreement"]), "same as fp32");
    }
    if (!figures["set_aside"].is_null()) {
      add_figure(percent(figures["set_aside"]), "of the unknown set aside");
      if (!rows_.empty()) add_figure(percent(figures["kept"]), "of the others kept");
    }
    add_figure(figures["images"].dump(), "photos evaluated");
    if (figures["failed"] != 0) add_figure(figures["failed"].dump(), "failed, and left out");
    add("</div>");
    if (figures["matched_by"] == "order") {
      add("<p>No subfolder is named after a label, so they were taken in sorted order.</p>");
    }
  }

  void add_classes() {
    std::vector<std::size_t> order;
    order.reserve(rows_.size());
    for (const auto& [index, row] : rows_) order.push_back(index);
    std::ranges::stable_sort(order, {},
                             [&](std::size_t index) { return rows_.at(index).accuracy(); });
    add("\n<h2 id=\"classes\">Accuracy by class</h2><p>The weakest first.");
    if (rows_.size() < findings_.labels.size()) {
      add(" The folder has photos of {} of the {} classes.", rows_.size(), findings_.labels.size());
    }
    add(R"(</p><table class="classes"><thead><tr><th>Class<th>Right<th><th>Photos)"
        "<th>Most often taken for<tbody>");
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
      if (rank == kClassesShown) {
        add(R"(</table><details><summary>{} more</summary><table class="classes">)",
            order.size() - rank);
      }
      add_class(order[rank]);
    }
    add("</table>{}", order.size() > kClassesShown ? "</details>" : "");
  }

  void add_class(std::size_t index) {
    const Confusion::Row& row = rows_.at(index);
    // The map's axes have only the numbers.
    const bool numbered = findings_.labels.size() > kClassesShown;
    add("\n<tr><th>{}{}", label(index), numbered ? fmt::format(" <small>#{}</small>", index) : "");
    add(R"(<td>{0}<td><i style="--a:{0}"></i><td>{1} of {2}<td>)", percent(row.accuracy()),
        row.right, row.images);
    std::vector<Cell> cells;
    add_cells(index, row, cells);
    commonest_first(cells);
    for (std::size_t i = 0; i < std::min(cells.size(), kGuessesListed); ++i) {
      add("{}{}&nbsp;({})", i > 0 ? " · " : "", label(cells[i].guess), cells[i].count);
    }
    if (cells.size() > kGuessesListed) add(" · {}&nbsp;more", cells.size() - kGuessesListed);
  }

  void add_confusion() {
    std::vector<Cell> cells;
    std::set<std::size_t> involved;
    for (const auto& [index, row] : rows_) {
      add_cells(index, row, cells);
      involved.insert(index);
    }
    for (const Cell& cell : cells) involved.insert(cell.guess);
    add("\n<h2 id=\"matrix\">Confusion matrix</h2><p>A row is the true class and a column is the "
        "model's answer. Right answers are blue, on the diagonal, and mistakes are orange.</p>");
    if (involved.size() <= kClassesShown) {
      return add_matrix({involved.begin(), involved.end()}, /*is_part=*/false);
    }

    add_map();
    commonest_first(cells);
    std::vector<std::size_t> chosen;  // Classes that are confused come to lie side by side.
    for (const Cell& cell : cells) {
      if (chosen.size() + 2 > kClassesShown) break;
      for (const std::size_t index : {cell.true_class, cell.guess}) {
        if (std::ranges::count(chosen, index) == 0) chosen.push_back(index);
      }
    }
    if (chosen.empty()) return;
    add("<p>The {} classes of the commonest mistakes:</p>", chosen.size());
    add_matrix(chosen, /*is_part=*/true);
  }

  void add_matrix(const std::vector<std::size_t>& classes, bool is_part) {
    const auto add_heading = [&](std::size_t index) {
      add(R"(<th title="{}">{})", for_html(findings_.labels[index]), label(index));
    };
    add(R"(<div class="scroll" tabindex="0"><table class="matrix"><thead><tr><th>)");
    for (const std::size_t index : classes) add_heading(index);
    add("{}<tbody>", is_part ? "<th><bdi><em>all the rest</em></bdi>" : "");
    for (const std::size_t index : classes) {
      if (!rows_.contains(index)) continue;
      const Confusion::Row& row = rows_.at(index);
      std::size_t rest = row.images;
      const auto add_cell = [&](std::size_t count, bool is_right) {
        rest -= count;
        if (count == 0) return add("<td>");
        add(R"(<td{} style="--s:{:.2f}">{})", is_right ? R"( class="right")" : "",
            static_cast<double>(count) / static_cast<double>(row.images), count);
      };
      add("\n<tr>");
      add_heading(index);
      for (const std::size_t guess : classes) {
        const std::size_t wrong = row.taken_for.contains(guess) ? row.taken_for.at(guess) : 0;
        add_cell(guess == index ? row.right : wrong, guess == index);
      }
      if (is_part) add_cell(rest, false);
    }
    add("</table></div>");
  }

  // The whole matrix as a picture, in blocks of classes so that its size is bounded.
  void add_map() {
    const std::size_t classes = findings_.labels.size();
    const std::size_t block = (classes + kMapSide - 1) / kMapSide;
    const std::size_t side = (classes + block - 1) / block;
    std::vector<std::size_t> right(side);
    std::vector<std::size_t> wrong(side * side);
    for (const auto& [index, row] : rows_) {
      right[index / block] += row.right;
      for (const auto& [guess, count] : row.taken_for) {
        wrong[index / block * side + guess / block] += count;
      }
    }
    add("<p>All {} classes by their numbers{}. A stronger colour means more photos.</p>", classes,
        block > 1 ? fmt::format(", {} to a square. A square on the diagonal has its right answers "
                                "above and its mistakes below",
                                block)
                  : "");
    add(R"svg(<svg viewBox="-8 -5 108 105" role="img" aria-label="The whole confusion matrix">)svg"
        R"(<rect width="100" height="100"/>)");
    for (std::size_t tick = 0; tick < side; tick += side / 5) {
      add(R"(<text x="{0:.1f}" y="-1.2">{1}</text><text x="-1" y="{0:.1f}" dy="2.2" text-anchor="end">{1}</text>)",
          100.0 * tick / side, tick * block);
    }
    add(R"svg(<g transform="scale({:.4f}) translate(0 .5)">)svg", 100.0 / side);
    add_squares(wrong, "",
                [&](std::size_t i) { return fmt::format("M{} {}h1", i % side, i / side); });
    add_squares(right,
                block > 1
                    ? R"svg( class="right" stroke-width=".5" transform="translate(0 -.25)")svg"
                    : R"( class="right")",
                [](std::size_t i) { return fmt::format("M{0} {0}h1", i); });
    add("</g></svg>");
  }

  void add_squares(std::span<const std::size_t> counts, std::string_view attributes,
                   const auto& stroke) {
    const auto most = static_cast<double>(std::ranges::max(counts));
    std::array<std::string, kMapShades> paths;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] == 0) continue;
      const double share = std::sqrt(static_cast<double>(counts[i]) / most);
      paths.at(std::lround(share * (kMapShades - 1))) += stroke(i);
    }
    for (int shade = 0; shade < kMapShades; ++shade) {
      add("\n<path{} opacity=\"{:.2f}\" d=\"{}\"/>", attributes, (shade + 1.0) / kMapShades,
          paths[shade]);
    }
  }

  void add_mistakes() {
    const std::vector<Mistake>& mistakes = findings_.confusion.mistakes();
    std::size_t all = 0;
    for (const auto& [index, row] : rows_) all += row.images - row.right;
    add("\n<h2 id=\"mistakes\">Most confident mistakes</h2>");
    if (all == 0) return add("<p>There were no mistakes.</p>\n");
    add("<p>{} of {}, cropped as the model saw them. Look for photos that are in the wrong folder, "
        "and for subjects that the crop cuts off.</p><div class=\"mistakes\">",
        mistakes.size(), all);
    for (const Mistake& mistake : mistakes) {
      const auto name = std::filesystem::path(mistake.path).lexically_relative(findings_.folder);
      add("\n<figure><img alt=\"\" src=\"{}\"><figcaption>taken for <b>{}</b>&nbsp;({})<br>filed "
          "as {}"
          "<small><bdi>{}</bdi></small></figcaption></figure>",
          data_url({mistake.crop->data(), kInputSide, kInputSide}), label(mistake.guess),
          percent(mistake.probability), label(mistake.true_class), for_html(name.string()));
    }
    add("</div>\n");
  }

  const Findings& findings_;
  const std::map<std::size_t, Confusion::Row>& rows_;
};

}  // namespace

std::string report_page(const Findings& findings) {
  return Page(findings).html;
}

}  // namespace sbcformer::tasks
