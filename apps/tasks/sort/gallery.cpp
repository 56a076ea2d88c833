#include "apps/tasks/sort/gallery.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "apps/tasks/html.h"
#include "apps/tasks/label_folders.h"

namespace sbcformer::tasks {

void Gallery::add(const std::string& label, double certainty, Thumbnail thumbnail) {
  constexpr std::size_t kMostShown = 2000;  // About 25 MB.
  Shelf& shelf = shelves_[label];
  ++shelf.count;
  shelf.shown.emplace(certainty, std::move(thumbnail));
  if (shown_ < kMostShown) {
    ++shown_;
    return;
  }
  auto& fullest = std::ranges::max_element(shelves_, {}, [](const auto& entry) {
                    return entry.second.shown.size();
                  })->second.shown;
  fullest.erase(std::prev(fullest.end()));
}

std::string Gallery::page(std::string_view folder, std::string_view into, std::string_view model,
                          std::size_t failed) const {
  std::vector<const decltype(shelves_)::value_type*> order;
  order.reserve(shelves_.size());
  for (const auto& entry : shelves_) order.push_back(&entry);
  std::ranges::stable_sort(order, std::greater(), [](auto* entry) {
    return entry->first == kEmptyLabel ? 0 : entry->second.count;
  });

  std::string html = page_start(kSortingTitle, folder, model);
  html += fmt::format(
      "\n<p>Each picture is what the network saw, the least certain first. Move the "
      "mistakes to their folders in <b><bdi>{}</bdi></b>, and run <code>sbcformer fit</code> on "
      "it.",
      for_html(into));
  if (failed > 0) html += fmt::format(" Not sorted, since they could not be read: {}.", failed);
  html += "</p><nav>";
  for (int number = 0; const auto* entry : order) {
    html += fmt::format(R"(<a href="#label{}"><bdi>{}</bdi>&nbsp;({})</a>)", ++number,
                        for_html(entry->first), entry->second.count);
  }
  html += "</nav>";
  for (int number = 0; const auto* entry : order) {
    const auto& [count, shown] = entry->second;
    html += fmt::format("\n<h2 id=\"label{}\"><bdi>{}</bdi></h2><p>{}</p><div class=\"mistakes\">",
                        ++number, for_html(entry->first),
                        shown.size() < count
                            ? fmt::format("The {} least certain of {}", shown.size(), count)
                            : fmt::format("{} in all", count));
    for (const auto& [certainty, thumbnail] : shown) {
      html += fmt::format(
          "\n<figure><img alt=\"\" loading=\"lazy\" src=\"{}\"><figcaption><bdi>{}</bdi>"
          "<small>{}</small><small><bdi>{}</bdi></small></figcaption></figure>",
          thumbnail.url, for_html(thumbnail.caption), thumbnail.taken, for_html(thumbnail.name));
    }
    html += "</div>";
  }
  return html + "\n";
}

}  // namespace sbcformer::tasks
