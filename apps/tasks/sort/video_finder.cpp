#include "apps/tasks/sort/video_finder.h"

#include <deque>

#include "apps/tasks/stopwatch.h"
#include "apps/tasks/video/ffmpeg_run.h"
#include "apps/tasks/video/frame_source.h"

namespace sbcformer::tasks {
namespace {

constexpr int kWidest = 1280;
constexpr std::size_t kReach = 10;  // Frames are held whole, so fewer than photos have.
constexpr double kFewestSamples = 12;
constexpr double kLongestGap = 1;
constexpr double kGapWithoutDuration = 0.4;
constexpr double kMostSilenceMs = 60'000;

Shot shot_of(Frame frame) {
  Shot shot(frame.bytes);
  shot.seconds = frame.seconds;
  shot.lend = [bytes = std::move(frame.bytes)](const auto& use) { use(bytes); };
  return shot;
}

// Holds only as many frames as one needs for neighbours.
class Samples {
 public:
  explicit Samples(Finder& finder) : finder_(finder) {}

  void add(Shot shot) {
    shots_.push_back(std::move(shot));
    if (shots_.size() - done_ > kReach) judge_next();
    if (done_ <= kReach) return;
    shots_.pop_front();
    --done_;
  }

  [[nodiscard]] bool empty() const { return shots_.empty(); }

  Finding conclusion() {
    while (done_ < shots_.size()) judge_next();
    if (best_ && best_->sighting.is_known()) return std::move(*best_);
    const std::size_t middle = shots_.size() / 2;
    keep(finder_.find(compared(middle)));
    return std::move(*best_);
  }

 private:
  [[nodiscard]] Comparison compared(std::size_t index) const {
    std::vector<const Shot*> all;
    all.reserve(shots_.size());
    for (const Shot& shot : shots_) all.push_back(&shot);
    return {all, index};
  }

  void judge_next() {
    if (auto change = finder_.find_change(compared(done_))) keep(std::move(*change));
    ++done_;
  }

  void keep(Finding finding) {
    if (!best_ || finding.rank() > best_->rank()) best_ = std::move(finding);
  }

  Finder& finder_;
  std::deque<Shot> shots_;
  std::size_t done_ = 0;
  std::optional<Finding> best_;
};

}  // namespace

VideoFinding find_in_video(const std::filesystem::path& file, Finder& finder,
                           const std::function<void()>& check) {
  FfmpegInput input = file_input(file);
  input.widest = kWidest;
  const auto [seconds, created] = probe(file);
  FfmpegRun run(input,
                seconds ? std::min(*seconds / kFewestSamples, kLongestGap) : kGapWithoutDuration);
  Samples samples(finder);
  for (Stopwatch silence; !run.exit_status(); check()) {
    if (std::optional<Frame> frame = run.next(FrameSource::kLongestWait)) {
      samples.add(shot_of(std::move(*frame)));
      silence = {};
    }
    if (silence.milliseconds() > kMostSilenceMs) throw Error("ffmpeg has stopped sending frames");
  }
  std::string damage = run.take_complaints();
  if (damage.empty() && run.exit_status() != 0)
    damage = fmt::format("status {}", *run.exit_status());
  if (samples.empty()) throw Error("ffmpeg finds no frames in it: {}", damage);
  VideoFinding found{samples.conclusion(), created, damage};
  found.finding.box.reset();  // It would not say of which frame.
  return found;
}

}  // namespace sbcformer::tasks
