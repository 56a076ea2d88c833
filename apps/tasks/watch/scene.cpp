#include "apps/tasks/watch/scene.h"

#include <utility>

namespace sbcformer::tasks {
namespace {

// In seconds.
constexpr double kWarmUp = 1;             // Until the noise is known.
constexpr double kLongestBreak = 120;     // After more, the background is learnt anew.
constexpr double kShortestVisit = 0.15;   // Snow and insects pass sooner.
constexpr double kRareFrames = 0.6;       // Apart.
constexpr double kOffshootsTrial = 1.5;   // A part of an animal rejoins it sooner.
constexpr double kBetweenLooks = 0.25;    // At first.
constexpr double kLongestDoubt = 2.5;     // By then it is reported, with whatever name it has.
constexpr double kLongestTrial = 5;       // What is no visitor by then becomes background.
constexpr double kLongestRest = 5 * 60;   // So does a visitor that does not stir,
constexpr double kLongestStay = 30 * 60;  // or that keeps to one spot.

constexpr int kFewestIfFaint = 5;     // Frames.
constexpr int kMostLooksAtFrame = 2;  // So that a crowd does not hold the camera up.

}  // namespace

std::vector<Visit> Scene::see(const std::shared_ptr<const Frame>& frame, const Picture& cells) {
  std::vector<Visit> visits;
  step_ = frame->seconds - now_;
  if (cells.whole != whole_ || step_ < 0 || step_ > kLongestBreak) visits = close();
  frame_ = frame;
  now_ = frame->seconds;
  if (!background_) begin(cells, now_);

  Flags flags = background_->compare(cells, patches_);
  for (const Box& box : ignored_) flags.fill(box, 0);
  tracker_.update(now_ - began_ < kWarmUp ? std::vector<Region>() : regions_in(std::move(flags)),
                  now_);

  std::vector<std::pair<Track*, Record*>> due;
  for (Track& track : tracker_.tracks) {
    Record& record = record_of(track);
    if (track.seen == now_) record.last = frame;
    if (background_->was_relearnt()) {
      record.identity.note_new_light();
      record.last_look = record.next_look = 0;
    }
    if (is_due(track, record)) due.emplace_back(&track, &record);
  }
  std::ranges::stable_sort(due, {}, [](const auto& pair) { return pair.second->next_look; });
  due.resize(std::min<std::size_t>(due.size(), kMostLooksAtFrame));
  for (const auto& [track, record] : due) look_at(*track, *record);

  patches_.clear();
  for (Track& track : tracker_.tracks) {
    Record& record = records_.at(track.serial);
    if (const auto learning = learning_under(track, record))
      patches_.push_back({track.region.box, *learning});
    report(track, record, visits);
    if (track.is_over) records_.erase(track.serial);
  }
  background_->learn(now_, patches_);
  remember(frame);
  return visits;
}

std::vector<Visit> Scene::close() {
  std::vector<Visit> visits;
  for (Track& track : tracker_.tracks) {
    if (!std::exchange(track.is_over, true)) report(track, records_.at(track.serial), visits);
  }
  background_.reset();
  patches_.clear();
  records_.clear();
  earlier_.clear();
  return visits;
}

// An offshoot is compared with the time before its parent began to move.
Scene::Record& Scene::record_of(const Track& track) {
  if (const auto found = records_.find(track.serial); found != records_.end()) return found->second;
  const auto parent = records_.find(track.parent);
  const Earlier& earlier =
      parent != records_.end() ? parent->second.identity.earlier : earlier_.front();
  return records_.emplace(track.serial, Record{Identity(earlier)}).first->second;
}

void Scene::begin(const Picture& cells, double seconds) {
  whole_ = cells.whole;
  grid_ = cells.size;
  began_ = seconds;
  zones_.clear();
  ignored_.clear();
  for (const Area& area : interest_.zones) zones_.push_back(area.within(whole_));
  // A change shows in the detail of the cells around it too.
  for (const Area& area : interest_.ignored_areas)
    ignored_.push_back(grown(rescaled(area.within(whole_), whole_, grid_), 2));
  background_.emplace(cells, seconds);
  earlier_ = {{frame_}};
}

// The first is one to two seconds old, so whatever is just arriving is not in it.
void Scene::remember(const std::shared_ptr<const Frame>& frame) {
  if (background_->was_relearnt()) earlier_.clear();  // In another light, all would look new.
  if (!earlier_.empty() && now_ - earlier_.back().frame->seconds < 1) return;
  Earlier& earlier = earlier_.emplace_back(Earlier{frame});
  for (const Track& track : tracker_.tracks) {
    if (track.is_visitor) earlier.visitors.push_back(track.region.box);
  }
  if (earlier_.size() > 2) earlier_.pop_front();
}

Box Scene::in_pixels(const Track& track) const {
  return track.region.in_pixels(grid_, whole_);
}

bool Scene::is_due(const Track& track, const Record& record) const {
  if (track.seen < now_ || track.is_over) return false;
  const bool has_come_to_rest =
      track.is_visitor && track.is_resting() && record.last_look <= track.moved + Track::kToRest;
  if (now_ < record.next_look && !has_come_to_rest) return false;
  // Another look at a still picture would show the same.
  if (track.is_visitor && record.evidence.looks() >= 3 &&
      record.last_look > track.moved + Track::kToRest)
    return false;
  if (track.is_crowded && record.id != 0) return false;
  const Point centre = centre_of(in_pixels(track));
  const auto holds = [&](const Box& zone) {
    return centre.x >= zone.x && centre.x <= zone.right() && centre.y >= zone.y &&
           centre.y <= zone.bottom();
  };
  if (!zones_.empty() && std::ranges::none_of(zones_, holds)) return false;
  if (track.is_visitor) return true;
  // Where frames are rare, one may be all that it shows in.
  const double age = now_ - track.born + (step_ > kRareFrames ? step_ : 0);
  if (track.is_crowded || age < (track.parent != 0 ? kOffshootsTrial : kShortestVisit))
    return false;
  if (track.has_travelled) return track.region.is_solid() || track.frames >= kFewestIfFaint;
  return track.region.is_solid() && !track.region.is_vacated &&
         (track.has_stirred || track.parent != 0);
}

void Scene::look_at(Track& track, Record& record) {
  const Box box = in_pixels(track);
  Sighting sighting = namer_.look(frame_->bytes, square_around(box, whole_));
  record.last_look = now_;
  std::vector<const Sighting*> visitors;
  for (const auto& [serial, other] : records_) {
    if (const Sighting* fullest = other.identity.fullest()) visitors.push_back(fullest);
  }
  switch (record.identity.check(track, sighting, visitors, namer_)) {
    case Identity::Holds::kNothingNew:
      record.next_look = now_ + kBetweenLooks * std::min(++record.dismissals, 16);
      return;
    case Identity::Holds::kGround:
      record.is_ground = true;
      return;
    case Identity::Holds::kAnother:
      track.is_over = true;  // The next frame starts another.
      return;
    case Identity::Holds::kVisitor:
      break;
  }
  track.is_visitor = true;
  const Verdict verdict = interest_.judge(sighting);
  const bool is_cut_off = overlap(box, grown(all_of(whole_), -1)) != box;
  record.evidence.add({frame_, box, is_cut_off, std::move(sighting), verdict});
  // The longer it stays, the less another look will add.
  record.next_look =
      now_ + std::clamp((now_ - track.born) / 4, kBetweenLooks, 5.0) * (record.id != 0 ? 2 : 1) -
      0.01;
}

std::optional<Learning> Scene::learning_under(Track& track, const Record& record) const {
  if (track.is_over) return std::nullopt;
  const double still = now_ - track.moved;
  const bool is_left_behind = track.region.is_vacated && track.seen == now_ && !track.is_crowded &&
                              !track.is_visitor && track.is_resting();
  if (is_left_behind || record.is_ground || still > kLongestRest ||
      now_ - track.settled > kLongestStay) {
    track.is_over = true;
    return Learning::kAtOnce;
  }
  if (track.is_visitor) return Learning::kNone;
  const bool is_on_trial = record.dismissals < 3 && now_ - track.settled < kLongestTrial;
  if (!is_on_trial) return std::nullopt;
  // Its own arrival would pass for flicker, and hide it.
  const bool is_likely = record.dismissals == 0 && track.region.is_solid();
  return is_likely ? Learning::kNone : Learning::kOnlyFlicker;
}

void Scene::report(const Track& track, Record& record, std::vector<Visit>& visits) {
  const bool may_begin = record.id == 0 && (record.last_look == now_ || track.is_over ||
                                            now_ - track.born > kLongestDoubt);
  if (!may_begin && !track.is_over) return;
  const std::optional<Look> look = record.evidence.conclusion();
  if (!look) return;
  if (record.id == 0) {
    const bool is_sure =
        look->verdict.known && record.evidence.looks() >= (look->is_cut_off ? 5 : 2);
    const bool is_time = is_sure || track.is_over || now_ - track.born > kLongestDoubt;
    if (!look->verdict.counts || !is_time) return;
    record.id = ++ids_;
    visits.push_back({record.id, *look, track.born});
  }
  if (track.is_over)
    visits.push_back({record.id, *look, track.born, record.last, in_pixels(track)});
}

}  // namespace sbcformer::tasks
