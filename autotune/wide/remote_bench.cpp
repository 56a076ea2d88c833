#include "autotune/wide/remote_bench.h"

#include "autotune/report.h"

namespace sbcformer::autotune {

namespace fs = std::filesystem;
using nlohmann::json;

fs::path Workshop::make(const std::string& program) const {
  run_quietly({"cmake", "--build", build, "--target", program});
  return build / "bin" / program;
}

std::pair<fs::path, std::string> Workshop::recipe(const Library& library) const {
  const json own = schedules::read_json(kernels / "libraries.json").at(library.name);
  return {own.at("parameters").get<std::string>(), own.at("halide_target")};
}

RemoteBench::RemoteBench(Workshop workshop, const Greeting& device, Job job)
    : workshop_(std::move(workshop)),
      job_(std::move(job)),
      setting_(fmt::format("{} {}", workshop_.host, device.cpu)),
      journal_(workshop_.journal(job_.library)) {}

void RemoteBench::offer(std::vector<schedules::Entry> entries) {
  entries_ = std::move(entries);
  device_.reset();
}

std::vector<LayerChoices> RemoteBench::layers(const Tuning& tuning) {
  const json answer = ask({{"layers", tuning}});
  if (answer.is_null()) throw Error("the timer crashed");
  return answer;
}

Comparison RemoteBench::compare(const Trial& trial) {
  const json answer = ask({{"compare", trial}});
  return answer.is_null() ? Comparison{.fault = "it crashed"} : answer.get<Comparison>();
}

// Null for a crash.
json RemoteBench::ask(json request) {
  request["job"] = job_;
  // Answers go stale when the library is generated anew.
  const auto generated = fs::last_write_time(workshop_.kernels / (job_.library.name + ".a"));
  const json key{request, setting_, generated.time_since_epoch().count(),
                 std::hash<json>()(entries_)};
  return journal_.answer(key, [&] {
    if (!std::exchange(has_asked_, true) && journal_.replayed() > 0) {
      show_status("");
      fmt::print(stderr, "resuming after {} recorded steps\n", journal_.replayed());
    }
    if (!device_) start_timer();
    const std::optional<json> answer = device_.value().ask(request);
    if (!answer) device_.reset();
    return answer.value_or(nullptr);
  });
}

void RemoteBench::start_timer() {
  const fs::path folder = workshop_.build / "autotune";
  const auto [parameters, halide_target] = workshop_.recipe(job_.library);
  std::ofstream(folder / "trials.json") << json{{"kernels", entries_}};
  show_status("");
  run_quietly({workshop_.kernels / "sbcformer-generate", parameters, "trials", halide_target,
               folder, folder / "trials.json"});
  show_status("linking and sending the timer");
  device_.emplace(workshop_.host, workshop_.make("sbcformer-trial-timer"));
}

}  // namespace sbcformer::autotune
