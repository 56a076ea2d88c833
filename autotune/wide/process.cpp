#include "autotune/wide/process.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <utility>

#include "runtime/base/error.h"

namespace sbcformer::autotune {

Process::Process(std::vector<std::string> command) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("cannot run {}: {}", command.front(), std::strerror(errno));
  std::vector<char*> words(command.size() + 1);
  for (std::size_t index = 0; index < command.size(); ++index) words[index] = command[index].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  const int error = posix_spawnp(&child_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (error == 0) return;
  close(socket_);
  throw Error("cannot run {}: {}", command.front(), std::strerror(error));
}

void Process::write(std::string_view bytes) const {
  for (ssize_t sent = 0; sent >= 0 && sent < std::ssize(bytes);) {
    bytes.remove_prefix(sent);
    sent = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }
}

std::optional<std::string> Process::read_line() {
  std::array<char, 1 << 14> block{};
  while (!unread_.contains('\n')) {
    const ssize_t count = read(socket_, block.data(), block.size());
    if (count <= 0) return {};
    unread_.append(block.data(), count);
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

int Process::finish() {
  if (socket_ >= 0) {
    close(std::exchange(socket_, -1));
    waitpid(child_, &status_, 0);
  }
  return WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_);
}

void run_quietly(const std::vector<std::string>& command) {
  Process process(command);
  std::string output;
  while (const auto line = process.read_line()) output += '\n' + *line;
  if (process.finish() != 0) throw Error("{} failed{}", command.front(), output);
}

}  // namespace sbcformer::autotune
