#include "apps/tasks/child_process.h"
#include "apps/tasks/stopwatch.h"
#include "apps/tasks/watch/receivers.h"

namespace sbcformer::tasks {
namespace {

constexpr int kMostSeconds = 60;

class Program final : public Receiver {
 public:
  explicit Program(std::string name) : name_(std::move(name)) {}

  bool deliver(const Notice& notice, const Abandoned& abandoned) override {
    // What it prints must not get among the results.
    ChildProcess child({name_}, {file_holding(notice.event + "\n").get(), STDERR_FILENO});
    for (const Stopwatch stopwatch; stopwatch.milliseconds() < 1000 * kMostSeconds;) {
      const std::optional<int> status = child.wait(std::chrono::milliseconds(100));
      if (status == 0) return true;
      if (status) throw Error("it ended with status {}", *status);
      if (abandoned()) return false;
    }
    throw Error("it was stopped after {} seconds", kMostSeconds);
  }

 private:
  std::string name_;
};

}  // namespace

std::unique_ptr<Receiver> program_receiver(const std::string& program) {
  if (!is_program(program)) {
    throw Error(
        "--exec: '{}' is no program that can be run. No shell reads it, so put any arguments in an "
        "executable script, and give its path, such as ./alert.sh",
        program);
  }
  return std::make_unique<Program>(program);
}

}  // namespace sbcformer::tasks
