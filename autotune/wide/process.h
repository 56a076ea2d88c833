// A child process that reads our lines and writes its own. Its standard error is ours.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sbcformer::autotune {

class Process {
 public:
  explicit Process(std::vector<std::string> command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { finish(); }

  // A child that has ended shows in the next read.
  void write(std::string_view bytes) const;
  std::optional<std::string> read_line();
  // Closes its input and waits. Returns its status as a shell would.
  int finish();

 private:
  pid_t child_ = 0;
  int socket_ = -1;
  int status_ = 0;
  std::string unread_;
};

// Throws an Error with the command's output if it fails.
void run_quietly(const std::vector<std::string>& command);

}  // namespace sbcformer::autotune
