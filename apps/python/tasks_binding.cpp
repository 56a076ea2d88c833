// The part of sbcformer._native that runs whole jobs.
#include <chrono>
#include <thread>

#include "apps/python/binding.h"
#include "apps/tasks/exported.h"

namespace sbcformer {
namespace {

namespace exported = tasks::exported;
using Clock = std::chrono::steady_clock;

// Keeps the messages, since only the caller's thread may speak to Python, and hears Ctrl-C there.
class Collector final : public tasks::Listener {
 public:
  struct Interrupted : std::exception {};

  void say(std::string_view message) override { messages.emplace_back(message); }

  void advance(std::size_t /*images_done*/) override {
    if (std::this_thread::get_id() == caller_ && Clock::now() >= next_look_) about_to_commit();
  }

  void about_to_commit() override {
    take_gil(state_);
    const bool interrupted = PyErr_CheckSignals() != 0;
    PyEval_SaveThread();
    if (interrupted) throw Interrupted();
    next_look_ = Clock::now() + std::chrono::milliseconds(100);
  }

  std::vector<std::string> messages;

 private:
  std::thread::id caller_ = std::this_thread::get_id();
  PyThreadState* state_ = PyThreadState_Get();
  Clock::time_point next_look_;
};

// Gives the job's result. Its messages are appended to `messages`, also if it fails.
template <typename Job>
auto run(nb::list messages, const Job& job) {
  Collector collector;
  std::invoke_result_t<Job, Collector&> result;
  std::exception_ptr failure;
  try {
    without_gil([&] { result = job(collector); });
  } catch (const Collector::Interrupted&) {
    throw nb::python_error();
  } catch (const Exception&) {
    failure = std::current_exception();
  }
  for (const std::string& message : collector.messages) messages.append(text_of(message));
  if (failure) std::rethrow_exception(failure);
  return result;
}

nb::object name_of(const std::string& path) {
  return nb::steal(PyUnicode_DecodeFSDefaultAndSize(path.data(), std::ssize(path)));
}

nb::list classify(const exported::Settings& settings, const fs::path& path, std::size_t top,
                  const nb::list& messages) {
  const auto job = [&](Collector& to) { return exported::classify(settings, path, top, to); };
  nb::list answers;
  for (const exported::Answer& answer : run(messages, job)) {
    nb::list guesses;
    for (const Guess& guess : answer.top) guesses.append(std::pair(guess.index, guess.probability));
    answers.append(
        nb::make_tuple(name_of(answer.path), guesses, text_of(answer.error), answer.unknown));
  }
  return answers;
}

nb::list sort(const exported::Settings& settings, const fs::path& folder, const fs::path& into,
              const fs::path& page, bool link, double threshold, const nb::list& messages) {
  const tasks::SortOptions options{folder, into, page, link, threshold};
  nb::list rows;
  for (const auto& row :
       run(messages, [&](Collector& to) { return exported::sort(settings, options, to); }))
    rows.append(nb::make_tuple(row.json, name_of(row.input), name_of(row.destination)));
  return rows;
}

void bind_watch(nb::module_& module) {
  using exported::Watching;
  using Texts = const std::vector<std::string>&;
  nb::class_<Watching>(module, "Watching")
      .def(
          "__init__",
          [](Watching* self, const exported::Settings& settings, const fs::path& source, double fps,
             double source_fps, std::optional<double> timeout, Texts wanted, Texts zones,
             Texts ignored, double threshold, const fs::path& save, double megabytes,
             const fs::path& program, const std::string& broker, const std::string& name,
             const nb::list& messages) {
            const tasks::WatchOptions options{source,  fps,     source_fps, timeout, wanted,
                                              zones,   ignored, threshold,  save,    megabytes,
                                              program, broker,  name};
            run(messages,
                [&](Collector& to) { return new (self) Watching(settings, options, to); });
          },
          nb::keep_alive<1, 2>())
      .def("step", [](Watching& self, bool stop, const nb::list& messages) {
        return run(messages, [&](Collector& to) { return self.step(stop, to); });
      });
}

nb::list find_photos(const fs::path& folder, bool by_class, const nb::list& messages) {
  const auto job = [&](Collector& to) { return exported::find_photos(folder, by_class, to); };
  nb::list photos;
  for (const exported::FoundPhoto& photo : run(messages, job)) {
    photos.append(nb::make_tuple(name_of(photo.path), photo.label, text_of(photo.error)));
  }
  return photos;
}

template <auto kJob>
std::string report(const exported::Settings& settings, const fs::path& folder,
                   const fs::path& output, const nb::list& messages) {
  return run(messages, [&](Collector& to) { return kJob(settings, folder, output, to); });
}

nb::tuple convert(const fs::path& checkpoint, const fs::path& output, const fs::path& labels) {
  tasks::Converted made;
  without_gil([&] { made = tasks::convert_model(checkpoint, output, labels); });
  return nb::make_tuple(made.variant, made.labels, made.has_own_labels, text_of(made.remark));
}

}  // namespace

void bind_tasks(nb::module_& module) {
  nb::class_<exported::Settings>(module, "Tasks")
      .def(
          "__init__",
          [](exported::Settings* self, const LoadedModel& model, const fs::path& file,
             const fs::path& profile, int threads, const std::vector<std::string>& renamed) {
            new (self) exported::Settings{model.shared.get(), file, profile, threads, renamed};
          },
          nb::keep_alive<1, 2>())
      .def("classify", classify)
      .def("sort", sort)
      .def("fit", report<exported::fit>)
      .def("evaluate", report<exported::evaluate>);
  bind_watch(module);
  module.def("default_model", exported::default_model);
  module.def("find_photos", find_photos);
  module.def("find_scenes", [](const std::vector<nb::bytes>& classes) {
    std::vector<std::string_view> views;
    views.reserve(classes.size());
    for (const nb::bytes& cells : classes) views.emplace_back(cells.c_str(), cells.size());
    return exported::find_scenes(views);
  });
  module.def("convert", convert);
  module.def("read_labels", [](const fs::path& file, std::size_t classes) {
    return tasks::read_labels(file, classes);
  });
}

}  // namespace sbcformer
