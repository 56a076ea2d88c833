#include "apps/tasks/watch/watch.h"

#include <bit>
#include <nlohmann/json.hpp>

#include "apps/tasks/address.h"
#include "apps/tasks/label_folders.h"
#include "apps/tasks/watch/receivers.h"

namespace sbcformer::tasks {
namespace {

constexpr double kPatienceAfterStopMs = 2000;
constexpr double kLongestBlindMs = 120'000;  // A visit ends if the camera is lost for longer.

std::string_view label_of(const Verdict& verdict) {
  return verdict.known ? verdict.label : kUnknownLabel;
}

}  // namespace

Watch::Watch(ChosenModel chosen, const WatchOptions& options, Listener& listener)
    : chosen_(std::move(chosen)), interest_(options, chosen_), scene_(chosen_, interest_) {
  std::unique_ptr<Receiver> program;
  std::unique_ptr<Receiver> broker;
  if (!options.program.empty()) program = program_receiver(options.program);
  if (!options.broker.empty()) broker = mqtt_receiver(options.broker, options.name);
  // A little under a period, since no camera is punctual.
  source_ = open_source(options.source, {0.9 / options.fps, options.source_fps, options.timeout},
                        listener);
  if (!options.save.empty())
    store_.emplace(options.save, static_cast<std::uint64_t>(options.save_megabytes * 1e6));
  if (program) outboxes_.emplace_back(options.program, std::move(program));
  if (broker) outboxes_.emplace_back(Address(options.broker).shown(), std::move(broker));
}

std::vector<Json> Watch::step(Listener& listener) {
  for (Outbox& outbox : outboxes_) outbox.report(listener);
  if (!source_) {
    wait_for_receivers(listener);
    return {};
  }
  std::vector<Visit> visits;
  try {
    if (!since_stop_) visits = read_frame(listener);
  } catch (const Exception& error) {
    outcome_.failure = error.what();
  }
  outcome_.frames = source_->frames;
  if (source_->ended && outcome_.frames == 1)
    outcome_.failure = "the source is a single picture; 'sbcformer classify' takes those";
  if (since_stop_ || source_->ended || !outcome_.failure.empty()) source_.reset();
  if (!source_ || (visits.empty() && since_frame_.milliseconds() > kLongestBlindMs))
    std::ranges::move(scene_.close(), std::back_inserter(visits));
  std::vector<Json> events;
  events.reserve(visits.size());
  for (const Visit& visit : visits) events.push_back(announce(visit, listener));
  return events;
}

void Watch::stop() {
  if (!since_stop_) since_stop_.emplace();
}

std::vector<Visit> Watch::read_frame(Listener& listener) {
  std::optional<Frame> frame = source_->next(listener);
  if (!frame) return {};
  since_frame_ = {};
  Picture cells;
  try {
    if (!frame->damage.empty()) throw Error("{}", frame->damage);
    cells = cells_of(frame->bytes);
  } catch (const Error& error) {
    note_damage(*frame, error.what(), listener);
    return {};
  }
  return scene_.see(std::make_shared<const Frame>(std::move(*frame)), cells);
}

// A bad cable would fill the log.
void Watch::note_damage(const Frame& frame, std::string_view damage, Listener& listener) {
  constexpr std::uint64_t kAlwaysNamed = 8;
  const std::uint64_t count = ++outcome_.damaged;
  if (count > kAlwaysNamed && !std::has_single_bit(count)) return;
  listener.say(fmt::format("frame {}: {}{}", frame.index, damage,
                           count < kAlwaysNamed ? "" : fmt::format(" ({} damaged so far)", count)));
}

Json Watch::announce(const Visit& visit, Listener& listener) {
  Present& present = present_[visit.id];
  if (!visit.last) ++outcome_.visits;
  // A visitor keeps its name, unless it had none, or got it when only a part of it showed.
  const Verdict& latest = visit.look.verdict;
  const bool is_renamed =
      latest.known && latest.counts && (!present.verdict.known || present.was_cut_off);
  if (!visit.last || is_renamed || label_of(latest) == label_of(present.verdict))
    present.verdict = latest;
  present.was_cut_off = visit.look.is_cut_off;
  save(visit, present, listener);

  const Frame& frame = visit.last ? *visit.last : *visit.look.frame;
  const Box& box = visit.last ? visit.last_box : visit.look.box;
  const Verdict& verdict = present.verdict;
  Json event{{"event", visit.last ? "end" : "start"},
             {"id", visit.id},
             {"label", label_of(verdict)},
             {"probability", verdict.probability},
             {"unknown", !verdict.known},
             {"guess", verdict.label},
             {"frame", frame.index},
             {"seconds", to_milliseconds(frame.seconds)},
             {"time", utc_text(frame.time)},
             {"box", {box.x, box.y, box.width, box.height}},
             {"picture", present.saved ? Json(present.saved->picture.string()) : Json()},
             {"crop", present.saved ? Json(present.saved->crop.string()) : Json()},
             {"arrived", to_milliseconds(visit.arrived)}};
  if (visit.last) event["duration"] = to_milliseconds(frame.seconds - visit.arrived);
  if (!visit.last || visit.id == outcome_.visits) last_label_ = label_of(verdict);
  if (visit.last) present_.erase(visit.id);

  const Json state{{"visitors", present_.size()}, {"label", last_label_}};
  for (Outbox& outbox : outboxes_) outbox.post({json_text(event), json_text(state)});
  return event;
}

// An alert matters more than its picture.
void Watch::save(const Visit& visit, Present& present, Listener& listener) try {
  if (!store_) return;
  const std::uint64_t earlier = std::exchange(present.frame, visit.look.frame->index);
  if (!visit.last) {
    present.saved = store_->save(visit.look, label_of(present.verdict), visit.id);
  } else if (present.saved && earlier != present.frame) {
    store_->improve(*present.saved, visit.look, label_of(present.verdict));
  }
} catch (const Error& error) {
  ++outcome_.unsaved;
  listener.say(error.what());
}

void Watch::wait_for_receivers(Listener& listener) {
  const bool is_late = since_stop_ && since_stop_->milliseconds() > kPatienceAfterStopMs;
  if (!is_late && std::ranges::count_if(outboxes_, &Outbox::is_done) < std::ssize(outboxes_)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return;
  }
  for (Outbox& outbox : outboxes_) {
    outcome_.undelivered += outbox.close();
    outbox.report(listener);
  }
  outboxes_.clear();
  if (outcome_.undelivered > 0)
    listener.say(fmt::format("{} events were not delivered", outcome_.undelivered));
  is_over_ = true;
}

}  // namespace sbcformer::tasks
