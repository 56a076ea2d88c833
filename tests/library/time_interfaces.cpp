// Prints the median milliseconds of one kind of call, for time_interfaces.py:
//   time_interfaces c|c++ tensor|file|bytes|pixels FILE WIDTH HEIGHT THREADS RUNS
#include <sbcformer/sbcformer.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <map>
#include <sbcformer/sbcformer.hpp>

#include "apps/tasks/stopwatch.h"
#include "samples.h"

namespace {

constexpr int kWarmUpRuns = 10;

using Calls = std::map<std::string, std::function<void()>>;

void check(sbcformer_status status) {
  if (status != SBCFORMER_OK) throw std::runtime_error(sbcformer_last_error());
}

void print_median(const std::function<void()>& run, const std::function<void()>& read, int runs) {
  std::vector<double> times;
  for (int index = -std::min(runs, kWarmUpRuns); index < runs; ++index) {
    const sbcformer::tasks::Stopwatch stopwatch;
    run();
    read();
    if (index >= 0) times.push_back(stopwatch.milliseconds());
  }
  std::ranges::sort(times);
  std::printf("%f\n", times.at(times.size() / 2));
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const char* file = words.at(2).c_str();
  const int width = std::stoi(words.at(3));
  const int height = std::stoi(words.at(4));
  const int threads = std::stoi(words.at(5));
  const int runs = std::stoi(words.at(6));
  const std::vector<std::uint8_t> bytes = bytes_of(file);
  const std::vector<float> tensor = random_tensor(1);

  if (words[0] == "c++") {
    sbcformer::Context cpp(sbcformer::Model::load(kPlantModel, "auto", sbcformer::Precision::kInt8),
                           threads);
    const Calls calls{{"tensor", [&] { cpp.run(tensor); }},
                      {"file", [&] { cpp.run_file(file); }},
                      {"bytes", [&] { cpp.run_encoded(bytes); }},
                      {"pixels", [&] { cpp.run_pixels({bytes.data(), width, height}); }}};
    print_median(calls.at(words[1]), [&] { std::ignore = cpp.top(); }, runs);
    return 0;
  }
  sbcformer_model* model = nullptr;
  sbcformer_context* c = nullptr;
  check(sbcformer_model_load(kPlantModel, nullptr, "int8", nullptr, &model));
  check(sbcformer_context_create(model, threads, &c));
  const Calls calls{
      {"tensor", [&] { check(sbcformer_run_tensor(c, tensor.data(), tensor.size())); }},
      {"file", [&] { check(sbcformer_run_file(c, file)); }},
      {"bytes", [&] { check(sbcformer_run_encoded(c, bytes.data(), bytes.size())); }},
      {"pixels",
       [&] { check(sbcformer_run_pixels(c, bytes.data(), width, height, 0, SBCFORMER_RGB)); }}};
  std::array<sbcformer_guess, 5> top{};
  size_t count = 0;
  const auto read = [&] { check(sbcformer_result_top(c, top.data(), top.size(), &count)); };
  print_median(calls.at(words[1]), read, runs);
  sbcformer_context_free(c);
  sbcformer_model_free(model);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
