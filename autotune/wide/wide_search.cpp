#include "autotune/wide/wide_search.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "autotune/report.h"
#include "autotune/search.h"
#include "runtime/base/atomic_file.h"

namespace sbcformer::autotune {
namespace {

using nlohmann::json;
using schedules::Entry;
using schedules::ParameterFile;

void say(const std::string& line) {
  show_status("");
  fmt::print(stderr, "{}\n", line);
}

// Always starts from the hand-written entries, so that one machine's winners do not steer the
// search on the next.
class WideSearch {
 public:
  WideSearch(const ParameterFile& file, const Library& library, RemoteBench& bench)
      : file_(file), bench_(bench) {
    if (file["banding"].is_object()) by_hand_.banding = schedules::banding_from(file["banding"]);
    if (by_hand_.banding && library.shared_bytes >= 0)
      by_hand_.banding->shared_bytes = library.shared_bytes;
    for (const Entry& entry : file["kernels"]) {
      by_hand_.kernels.push_back({file.parameters_of(entry).shape(), remember(entry)});
    }
    group_layers();
  }

  [[nodiscard]] const Tuning& by_hand() const { return by_hand_; }
  [[nodiscard]] const Tuning& start() const { return start_; }

  // Varies each group's best entry so far.
  void run_round(Search& search, const json& grids) {
    std::vector<Group> groups = groups_;
    std::vector<Entry> offered;
    for (std::size_t index = 0; index < groups.size(); ++index) {
      Group& group = groups[index];
      group.entry = search.best().kernels[index].entry;
      if (group.entry != groups_[index].entry) offered.push_back(entries_.at(group.entry));
      for (const Entry& varied : file_.variations(entries_.at(group.entry), grids)) {
        const std::string name = remember(varied);
        if (name == group.entry || !fits_any(varied, group)) continue;
        group.rivals.push_back(name);
        offered.push_back(varied);
      }
    }
    bench_.offer(offered);
    const std::vector<LayerChoices> layers = bench_.layers(search.best());
    for (Group& group : groups) {
      std::erase_if(group.rivals, [&](const std::string& rival) {  // It did not compile.
        return std::ranges::none_of(group.layers, [&](std::size_t layer) {
          return std::ranges::count(layers[layer].fitting, rival) > 0;
        });
      });
    }
    search.improve_kernels(groups);
  }

  // One winner a line. A hand-written entry is repeated only where a later winner would hide it.
  [[nodiscard]] std::string winners(const Tuning& best) const {
    std::vector<std::string> lines;
    std::vector<Entry> later;
    for (std::size_t index = groups_.size(); index-- > 0;) {
      const LayerShape& shape = groups_[index].shape;
      Entry entry = entries_.at(best.kernels[index].entry);
      const bool hidden = std::ranges::any_of(later, [&](const Entry& other) {
        return other["operation"] == entry["operation"] &&
               file_.parameters_of(other).shape().covers(shape);
      });
      if (best.kernels[index].entry == groups_[index].entry && !hidden) continue;
      entry["side"] = shape.side;
      later.push_back(entry);
      nlohmann::ordered_json line{{"operation", entry["operation"]}, {"side", shape.side}};
      line.update(entry);
      lines.insert(lines.begin(), "\n    " + line.dump());
    }
    return fmt::format("{{\n{}  \"kernels\": [{}\n  ]\n}}\n",
                       best.banding != by_hand_.banding
                           ? "  \"banding\": " + json(best.banding.value()).dump() + ",\n"
                           : "",
                       fmt::join(lines, ","));
  }

 private:
  std::string remember(const Entry& entry) {
    return entries_.emplace(file_.name_of(entry), entry).first->first;
  }

  // A group is an entry's layers of one side, in all variants. Each has a choice at the front of
  // the tuning, in the file's order, and a layer that this does not fit falls to those behind.
  void group_layers() {
    layers_ = bench_.layers(by_hand_);
    start_ = by_hand_;
    for (const KernelChoice& choice : by_hand_.kernels) {
      std::map<int, Group> by_side;
      for (std::size_t index = 0; index < layers_.size(); ++index) {
        if (layers_[index].entry != choice.entry) continue;
        const int side = layers_[index].shape.side;
        const Group empty{{side, choice.shape.depth, choice.shape.channels}, {}, choice.entry};
        by_side.emplace(side, empty).first->second.layers.push_back(index);
      }
      for (const auto& [side, group] : by_side) {
        start_.kernels.insert(start_.kernels.begin() + std::ssize(groups_),
                              {group.shape, group.entry});
        groups_.push_back(group);
      }
    }
  }

  [[nodiscard]] bool fits_any(const Entry& entry, const Group& group) const {
    const int panel = file_.parameters_of(entry).panel;
    return !entry.contains("exact_panels") ||
           std::ranges::any_of(group.layers, [&](std::size_t at) {
             return layers_[at].shape.channels % panel == 0;
           });
  }

  const ParameterFile& file_;
  RemoteBench& bench_;
  std::map<std::string, Entry> entries_;
  Tuning by_hand_;
  Tuning start_;
  std::vector<LayerChoices> layers_;
  std::vector<Group> groups_;
};

}  // namespace

void search_library(const Workshop& workshop, const Greeting& device, const Job& job,
                    const WideOptions& options) {
  const ParameterFile file(workshop.recipe(job.library).first);
  const json rounds =
      options.rounds.empty() ? file["search"] : schedules::read_json(options.rounds);
  for (const json& grids : rounds) file.check_grids(grids);
  const std::filesystem::path path = options.output / (job.library.name + ".json");
  AtomicFile output(path);
  RemoteBench bench(workshop, device, job);
  WideSearch wide(file, job.library, bench);

  std::string step;
  Search search(bench, wide.start(),
                {.trial_seconds = options.trial_seconds,
                 .on_trial = [&](const std::string& what) { show_status(step + ": " + what); },
                 .on_outcome = say});
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    say(step = fmt::format("{}, round {} of {}", job.library.name, round + 1, rounds.size()));
    wide.run_round(search, rounds[round]);
  }
  if (const std::optional<Banding>& banding = wide.by_hand().banding) {
    say(step = job.library.name + ", banding");
    search.improve_banding(*banding, /*keeps_cache=*/job.library.shared_bytes >= 0);
  }

  const Comparison times = search.finish({}, wide.by_hand());
  if (!times.fault.empty()) throw Error("the last check failed: {}", times.fault);
  show_status("");
  fmt::print("{}: before is the hand-written parameters\n{}\n", job.library.name,
             layer_table(bench.layers(wide.by_hand()), bench.layers(search.best()), times));
  const bool gained = search.best() != Tuning{};
  if (!gained && std::filesystem::exists(path)) return say("nothing beats the present build");
  // With no winners, the file records that the search was made.
  output.write(
      fmt::format("// Written by ./run autotune for {}, with threads={} on {}:\n// {} than the "
                  "hand-written entries.\n{}",
                  fmt::join(job.variants, ", "), job.threads, json(device.cpu).dump(),
                  gained ? fmt::format("{:.1f}% faster", 100 * -std::expm1(times.log_ratio))
                         : "nothing is faster",
                  wide.winners(gained ? search.best() : wide.start())));
  output.commit();
  say("wrote " + path.string());
}

}  // namespace sbcformer::autotune
