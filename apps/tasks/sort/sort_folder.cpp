#include "apps/tasks/sort/sort_folder.h"

#include <atomic>
#include <deque>
#include <future>

#include "apps/tasks/html.h"
#include "apps/tasks/output_guard.h"
#include "apps/tasks/sort/sorter.h"
#include "runtime/base/atomic_file.h"

namespace sbcformer::tasks {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kItemsPerWorker = 16;  // In one round.

struct Cancelled : std::exception {};

void check_folders(const SortOptions& options) {
  if (!folder_id(options.folder))
    throw Error("{}: there is no such folder", options.folder.string());
  std::error_code ignored;
  const fs::path into = fs::weakly_canonical(fs::absolute(options.into, ignored), ignored);
  fs::path existing = into;
  while (existing.has_relative_path() && !fs::exists(existing, ignored))
    existing = existing.parent_path();
  if (holds(options.folder, existing) || (existing == into && holds(into, options.folder))) {
    throw Error("{} and {} must lie apart, so that the source is never changed",
                options.folder.string(), options.into.string());
  }
  if (!options.report.empty() &&
      holds(options.folder, fs::absolute(options.report, ignored).parent_path())) {
    throw Error("{}: the report must lie outside the source, which is never changed",
                options.report.string());
  }
}

class Job {
 public:
  Job(const ChosenModel& chosen, const SortOptions& options, Listener& listener,
      const std::function<void(const Json&)>& sink)
      : options_(options), listener_(listener), sink_(sink), sorter_(chosen, options) {
    const int workers = chosen.model->runs_on_gpu() ? 1 : chosen.threads_for_all();
    for (int i = 0; i < workers; ++i) finders_.emplace_back(chosen, !options.report.empty());
  }

  // A round reads ahead by the neighbours that its last photo needs, and keeps those of the next.
  void run() {
    const std::string folder = options_.folder.string();
    Inputs inputs({&folder, 1}, /*with_videos=*/true);
    listener_.begin({&folder, 1});
    for (bool has_more = true; has_more;) {
      const std::size_t prepared = items_.size();
      while (has_more &&
             items_.size() < done_ + Comparison::kReach + kItemsPerWorker * finders_.size()) {
        const std::optional<Input> input = inputs.next();
        has_more = input.has_value();
        if (input) admit(*input);
      }
      in_parallel(prepared, items_.size(),
                  [&](std::size_t at, Finder&) { Sorter::prepare(items_[at]); });
      const std::size_t end = items_.size() - (has_more ? Comparison::kReach : 0);
      in_parallel(done_, end, std::bind_front(&Job::sort_item, this));
      while (done_ < end) report(items_[done_++]);
      for (; done_ > Comparison::kReach; --done_) items_.pop_front();
    }
    listener_.pause();
  }

  SortCounts counts;
  Gallery gallery;

 private:
  void admit(const Input& input) {
    if (input.path == options_.folder.string()) throw Error("{}: {}", input.path, input.error);
    if (!input.skipped) return items_.push_back({input});
    listener_.say(fmt::format("{}: skipped: {}", input.path, input.error));
    ++counts.skipped;
  }

  // Only the caller's thread speaks to the listener, which may end the job.
  void in_parallel(std::size_t begin, std::size_t end,
                   const std::function<void(std::size_t, Finder&)>& work) {
    std::atomic<std::size_t> next = begin;
    std::vector<std::future<void>> workers;
    const auto serve = [&](Finder& finder) {
      try {
        for (std::size_t at = next++; at < end && !cancelled_; at = next++) work(at, finder);
      } catch (const Cancelled&) {
        return;
      } catch (const std::exception& error) {
        cancelled_ = true;
        throw Error("{}", error.what());
      }
    };
    try {
      for (Finder& finder : finders_)
        workers.push_back(std::async(std::launch::async, serve, std::ref(finder)));
      for (std::future<void>& worker : workers) {
        while (worker.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) {
          listener_.pause();
          listener_.advance(counts.done + counts.failed);
        }
        worker.get();
      }
    } catch (...) {
      cancelled_ = true;
      workers.clear();
      throw;
    }
  }

  void sort_item(std::size_t index, Finder& finder) {
    const fs::path folder = fs::path(items_[index].input.path).parent_path();
    std::vector<const Shot*> shots;
    shots.reserve(items_.size());
    for (const SortItem& item : items_) {
      const bool is_beside = item.shot && fs::path(item.input.path).parent_path() == folder;
      shots.push_back(is_beside ? &*item.shot : nullptr);
    }
    sorter_.sort(items_[index], shots, index, finder, [&] {
      if (cancelled_) throw Cancelled();
    });
  }

  void report(SortItem& item) {
    listener_.pause();
    for (const std::string& message : {item.input.error, item.remark}) {
      if (!message.empty()) listener_.say(item.input.path + ": " + message);
    }
    ++(item.input.error.empty() ? counts.done : counts.failed);
    if (item.input.error.empty()) {
      const auto label = item.row["label"].get<std::string>();
      ++counts.by_label[label];
      if (item.row["new"] == false) ++counts.already_there;
      if (!options_.report.empty()) gallery.add(label, item.certainty, std::move(item.thumbnail));
    }
    sink_(item.row);
    listener_.advance(counts.done + counts.failed);
  }

  const SortOptions& options_;
  Listener& listener_;
  const std::function<void(const Json&)>& sink_;
  Sorter sorter_;
  std::deque<Finder> finders_;
  std::deque<SortItem> items_;
  std::size_t done_ = 0;  // Of those.
  std::atomic<bool> cancelled_ = false;
};

}  // namespace

SortCounts sort_folder(const ChosenModel& chosen, const SortOptions& options, Listener& listener,
                       const std::function<void(const Json& row)>& sink) {
  check_folders(options);
  check_output(options.report, OutputKind::kGallery, {chosen.file, chosen.labels_file});
  Job job(chosen, options, listener, sink);
  std::optional<AtomicFile> page;
  if (!options.report.empty()) page.emplace(options.report);
  job.run();
  if (page) {
    page->write(job.gallery.page(options.folder.string(), options.into.string(), describe(chosen),
                                 job.counts.failed));
    listener.about_to_commit();
    page->commit();
  }
  return job.counts;
}

}  // namespace sbcformer::tasks
