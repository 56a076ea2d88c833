#include "autotune/report.h"
#include "autotune/search.h"
#include "autotune/wide/wide_search.h"

namespace sbcformer::autotune {

void compare_with_adams(const Workshop& workshop, const Greeting& device, const Job& job,
                        const WideOptions& options) {
  if (job.library.is_gpu || job.library.precision != Precision::kFp32) return;
  // It schedules the plain product, against whichever form this core takes.
  Library plain = job.library;
  plain.name = plain.name.substr(0, plain.name.rfind("_paired"));
  const schedules::ParameterFile file(workshop.recipe(plain).first);
  RemoteBench bench(workshop, device, {plain, job.variants, 1});

  std::vector<Group> groups;
  std::vector<schedules::Entry> entries;
  for (const Group& group : groups_by_shape(bench.layers({}))) {
    schedules::Entry entry = group.shape;
    entry.update({{"operation", group.entry.substr(0, group.entry.find(' '))},
                  {"panel", group.shape.channels},
                  {"tile_pixels", group.shape.side * group.shape.side},
                  {"adams2019", 1}});
    if (!schedules::is_product(entry)) continue;
    groups.push_back(group);
    entries.push_back(entry);
  }
  bench.offer(entries);

  fmt::print("{}, one thread\n  ours ms  Adams ms  ratio  layers\n", job.library.name);
  const auto print_row = [](const Times& times, const std::string& name) {
    show_status("");
    fmt::print("{:9.3f} {:9.3f} {:6.2f}  {}\n", 1000 * times.before, 1000 * times.after,
               times.after / times.before, name);
  };
  Times total;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const auto [side, depth, channels] = groups[index].shape;
    const std::string name =
        fmt::format("{0} {1}x{1}, {2} to {3}", entries[index]["operation"].get<std::string>(), side,
                    depth, channels);
    show_status(name);
    // Its kernels take only whole maps.
    Trial trial{.after = {.banding = Banding{.min_rows = 2}},
                .seconds = options.trial_seconds,
                .by_layer = true};
    choose(trial.after, groups[index], file.name_of(entries[index]));
    const Comparison result = bench.compare(trial);
    if (!result.fault.empty()) {
      fmt::print("{:28}{}: {}\n", "", name, result.fault);
      continue;
    }
    Times own;
    for (const std::size_t layer : groups[index].layers) own += result.layers[layer];
    print_row(own, name);
    total += own;
  }
  print_row(total, "all that it scheduled");
}

}  // namespace sbcformer::autotune
