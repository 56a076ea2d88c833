#include "apps/tasks/sort/sorter.h"

#include "apps/tasks/html.h"
#include "apps/tasks/label_folders.h"
#include "apps/tasks/sort/video_finder.h"
#include "runtime/image/capture_time.h"

namespace sbcformer::tasks {
namespace {

namespace fs = std::filesystem;

void set_taken(Json& row, std::chrono::sys_seconds clock, std::string_view zone,
               std::string_view from) {
  row["taken"] = date_text(clock).append(zone);
  row["taken_from"] = from;
}

void set_taken(Json& row, WallTime time, std::string_view from) {
  set_taken(row, std::chrono::floor<std::chrono::seconds>(time), "Z", from);
}

void fail(SortItem& item, std::string error) {
  item.row["error"] = item.input.error = std::move(error);
}

}  // namespace

Sorter::Sorter(const ChosenModel& chosen, const SortOptions& options)
    : chosen_(chosen),
      options_(options),
      shelves_(options.into, options.link),
      subjects_(options.into) {
  subjects_.mark();
}

void Sorter::prepare(SortItem& item) try {
  const std::string& path = item.input.path;
  item.row = {{"input", path}};
  for (const char* key : {"label", "probability", "unknown", "taken", "taken_from", "destination",
                          "new", "guess", "box", "error"}) {
    item.row[key] = nullptr;
  }
  if (!item.input.error.empty()) return fail(item, item.input.error);
  set_taken(item.row, wall_time(modified(path)), "file");
  if (item.input.is_video) return;

  const ImageFile file(path);
  Shot shot(file.bytes());
  if (const auto taken = capture_time_of(file.bytes())) {
    set_taken(item.row, taken->clock, taken->zone, "exif");
    shot.seconds = Seconds(taken->clock.time_since_epoch()).count();
  }
  shot.lend = [path](const auto& use) { use(ImageFile(path).bytes()); };
  item.shot = std::move(shot);
} catch (const Error& error) {
  fail(item, error.what());
}

void Sorter::sort(SortItem& item, Shots shots, std::size_t index, Finder& finder,
                  const std::function<void()>& check) try {
  if (!item.input.error.empty()) return;
  if (item.shot) return shelve(item, finder.find({shots, index}));
  const VideoFinding found = find_in_video(item.input.path, finder, check);
  if (found.created) set_taken(item.row, *found.created, "video");
  if (!found.damage.empty()) item.remark = "it is damaged, and sorted by the rest: " + found.damage;
  shelve(item, found.finding);
} catch (const Exception& error) {
  fail(item, error.what());
}

void Sorter::shelve(SortItem& item, const Finding& finding) {
  const Sighting& sighting = finding.sighting;
  const std::string& guess = chosen_.labels()[sighting.top.index];
  const double probability = sighting.top.probability;
  const bool is_empty = finding.is_empty;
  const bool is_known = sighting.is_known() && probability >= options_.threshold;
  const std::string_view label = is_empty ? kEmptyLabel : is_known ? guess : kUnknownLabel;

  const fs::path source = item.input.path;
  if (item.shot && !is_empty && sighting.square != item.shot->middle())
    subjects_.record(ImageFile(source).bytes(), sighting.square);
  const auto [file, is_new] =
      shelves_.place(source, source.lexically_relative(options_.folder), label);

  item.row.update({{"label", label},
                   {"probability", is_empty ? Json() : Json(probability)},
                   {"unknown", !is_empty && !is_known},
                   {"destination", file.string()},
                   {"new", is_new},
                   {"guess", is_empty ? Json() : Json(guess)}});
  if (const auto& box = finding.box) item.row["box"] = {box->x, box->y, box->width, box->height};
  // What is most like a known thing is least certainly unknown.
  item.certainty = is_empty ? -finding.stray_cells : is_known ? probability : -sighting.familiarity;
  if (options_.report.empty()) return;
  const std::string caption = is_empty   ? ""
                              : is_known ? percent(probability)
                                         : fmt::format("perhaps {}", guess);
  std::string taken =
      item.row["taken"].get<std::string>().substr(0, std::size("2027-01-02T11:38") - 1);
  std::ranges::replace(taken, 'T', ' ');
  item.thumbnail = {data_url(sighting.crop.pixels()), file.lexically_relative(options_.into),
                    caption, taken};
}

}  // namespace sbcformer::tasks
