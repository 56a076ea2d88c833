#include "apps/tasks/dates.h"

#include <fmt/chrono.h>
#include <sys/stat.h>

#include "apps/tasks/descriptor.h"

namespace sbcformer::tasks {

using std::chrono::system_clock;

std::string date_text(std::chrono::sys_seconds time) {
  return fmt::format("{:%FT%T}", fmt::gmtime(system_clock::to_time_t(time)));
}

std::string utc_text(WallTime time) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{}.{:03}Z", date_text(second),
                     std::chrono::floor<std::chrono::milliseconds>(time - second).count());
}

timespec modified(const std::filesystem::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) throw system_failure("cannot read the file");
  return status.st_mtim;
}

WallTime wall_time(const timespec& time) {
  return system_clock::from_time_t(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace sbcformer::tasks
