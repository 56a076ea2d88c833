#include "apps/cli/board.h"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>

#include "apps/tasks/escape.h"

namespace sbcformer::cli {
namespace {

// The firmware's flags: bits 0 to 3 for now, and bits 16 to 19 for any time since boot.
constexpr std::array kThrottlingCauses{"under-voltage", "clock capped", "throttled",
                                       "soft temperature limit"};
constexpr int kSinceBootShift = 16;

// The kernel gives clocks in kHz and temperatures in thousandths of a degree.
Json read_thousandths(const char* file) {
  double value = 0;
  return std::ifstream(file) >> value ? Json(value / 1000) : Json();
}

// The kernel's own file for these flags is deprecated, and reading it logs a stack trace.
Json read_throttling_flags() {
  // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed.
  std::FILE* pipe = popen("vcgencmd get_throttled 2>/dev/null", "r");
  if (pipe == nullptr) return {};
  unsigned flags = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): 20 bits cannot overflow.
  const bool answered = std::fscanf(pipe, "throttled=%x", &flags) == 1;
  pclose(pipe);
  return answered ? Json(flags) : Json();
}

std::string causes_text(unsigned flags) {
  std::vector<std::string_view> causes;
  for (std::size_t bit = 0; bit < kThrottlingCauses.size(); ++bit) {
    if ((flags >> bit & 1) != 0) causes.emplace_back(kThrottlingCauses[bit]);
  }
  return causes.empty() ? "none" : fmt::to_string(fmt::join(causes, ", "));
}

std::string throttling_text(const Json& reading) {
  if (reading.is_null()) return "unknown ('vcgencmd get_throttled' gave no answer)";
  const auto flags = reading.get<unsigned>();
  return fmt::format("{:#x} (now: {}; since boot: {})", flags, causes_text(flags),
                     causes_text(flags >> kSinceBootShift));
}

std::string reading_text(const Json& reading, std::string_view unit) {
  return reading.is_null() ? "unknown" : fmt::format("{:.0f} {}", reading.get<double>(), unit);
}

}  // namespace

Json board_report() {
  std::string name;
  if (!std::getline(std::ifstream("/proc/device-tree/model"), name, '\0')) return Json::object();
  return {{"board", name},
          {"program_bits", 8 * sizeof(void*)},
          {"clock_mhz", read_thousandths("/sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq")},
          {"temperature_c", read_thousandths("/sys/class/thermal/thermal_zone0/temp")},
          {"throttling_flags", read_throttling_flags()}};
}

void print_board_as_text(const Json& report) {
  print_line(fmt::format(
      "Board: {}, {}-bit program\nClock: {}\nTemperature: {}\nThrottling: {}",
      for_terminal(report["board"].get<std::string>()), report["program_bits"].get<int>(),
      reading_text(report["clock_mhz"], "MHz"), reading_text(report["temperature_c"], "C"),
      throttling_text(report["throttling_flags"])));
}

}  // namespace sbcformer::cli
