// Times as the results show them.
#pragma once

#include <chrono>
#include <cmath>
#include <filesystem>
#include <string>

namespace sbcformer::tasks {

using WallTime = std::chrono::system_clock::time_point;
using Seconds = std::chrono::duration<double>;

// Such as 2027-01-02T11:38:09, in UTC and without a zone.
std::string date_text(std::chrono::sys_seconds time);
// Such as 2027-01-02T11:38:09.120Z.
std::string utc_text(WallTime time);

inline double to_milliseconds(double seconds) {
  return std::round(seconds * 1000) / 1000;
}

// Throws Error.
timespec modified(const std::filesystem::path& file);
WallTime wall_time(const timespec& time);

}  // namespace sbcformer::tasks
