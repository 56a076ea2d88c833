// The jobs as the Python module calls them, through libsbcformer.so. Only standard types cross, and
// no std::shared_ptr: see sbcformer.hpp. This is not installed, and may change in any release.
#pragma once

#include "apps/tasks/convert_model.h"
#include "apps/tasks/labels_file.h"
#include "apps/tasks/listener.h"
#include "apps/tasks/sort/options.h"
#include "apps/tasks/watch/options.h"
#include "runtime/include/sbcformer/sbcformer.hpp"

namespace sbcformer::tasks {
class Watch;
}

namespace sbcformer::tasks::exported {

// As a ChosenModel.
struct Settings {
  const Model* model = nullptr;
  std::filesystem::path file;
  std::filesystem::path profile;
  int threads = 0;
  std::vector<std::string> renamed;
};

// Its file and its caveat.
std::pair<std::filesystem::path, std::string_view> default_model();

struct Answer {
  std::string path;
  std::string error;
  std::vector<Guess> top;
  bool unknown = false;
};

std::vector<Answer> classify(const Settings& settings, const std::string& path, std::size_t top,
                             Listener& listener);

// Both return their report as JSON.
std::string fit(const Settings& settings, const std::filesystem::path& folder,
                const std::filesystem::path& output, Listener& listener);
std::string evaluate(const Settings& settings, const std::filesystem::path& folder,
                     const std::filesystem::path& page, Listener& listener);

// With its names exactly, which JSON may not hold.
struct Row {
  std::string json;
  std::string input;
  std::string destination;
};

std::vector<Row> sort(const Settings& settings, const SortOptions& options, Listener& listener);

class Watching {
 public:
  Watching(const Settings& settings, const WatchOptions& options, Listener& listener);
  ~Watching();

  // As Watch::step, with the events as JSON. None once it is over; then it throws if it failed.
  std::optional<std::vector<std::string>> step(bool stop, Listener& listener);

 private:
  std::unique_ptr<Watch> watch_;
};

struct FoundPhoto {
  std::string path;
  std::string label;
  std::string error;  // Why it will give no image, if that shows without reading it.
};

// What `fit` would read or, unless `by_class`, what `classify` would.
std::vector<FoundPhoto> find_photos(const std::string& folder, bool by_class, Listener& listener);

// As tasks::find_scenes, from the Sketch::Cells of each class's photos, one after another.
std::vector<std::vector<std::size_t>> find_scenes(std::span<const std::string_view> classes);

}  // namespace sbcformer::tasks::exported
