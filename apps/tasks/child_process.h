// Runs another program, without a shell.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "apps/tasks/descriptor.h"

namespace sbcformer::tasks {

// They may hold passwords, so no child inherits them.
inline constexpr const char* kSourceVariable = "SBCFORMER_SOURCE";
inline constexpr const char* kMqttPasswordVariable = "SBCFORMER_MQTT_PASSWORD";

// Everything throws Error.
struct Pipe {
  Pipe();

  Descriptor from;  // Reading does not wait.
  Descriptor into;
};

// A file that is only in memory, for a child to read in its own time.
Descriptor file_holding(std::string_view text);

// Whether it is a path to a program, or the name of one on $PATH.
bool is_program(const std::string& name);

// It leads its own process group, so Ctrl-C reaches only us.
class ChildProcess {
 public:
  // `files` become the child's descriptors 0, 1, 2 and so on.
  ChildProcess(const std::vector<std::string>& arguments, const std::vector<int>& files);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  // If it still runs, it is killed with its group.
  ~ChildProcess();

  // Its exit status as a shell gives it, or none if it still runs after this long.
  std::optional<int> wait(std::chrono::milliseconds longest);

 private:
  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace sbcformer::tasks
