#include "apps/tasks/child_process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <sstream>
#include <thread>

namespace sbcformer::tasks {
namespace {

std::vector<char*> environment_without_passwords() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    if (name != kSourceVariable && name != kMqttPasswordVariable) kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

bool can_run(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

}  // namespace

Pipe::Pipe() {
  constexpr std::string_view kFailure = "cannot make a pipe";
  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure(kFailure);
  from = {ends[0], kFailure};
  into = {ends[1], kFailure};
  fcntl(from.get(), F_SETFL, O_NONBLOCK);
}

Descriptor file_holding(std::string_view text) {
  constexpr std::string_view kFailure = "cannot make a file in memory";
  Descriptor file(memfd_create("sbcformer", MFD_CLOEXEC), kFailure);
  if (pwrite(file.get(), text.data(), text.size(), 0) != std::ssize(text))
    throw system_failure(kFailure);
  return file;
}

bool is_program(const std::string& name) {
  if (name.contains('/')) return can_run(name);
  const char* const path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (can_run(std::filesystem::path(folder) / name)) return true;
  }
  return false;
}

ChildProcess::ChildProcess(const std::vector<std::string>& arguments,
                           const std::vector<int>& files) {
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (const std::string& word : arguments) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  const std::vector<char*> environment = environment_without_passwords();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; const int file : files)
    posix_spawn_file_actions_adddup2(&actions, file, number++);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);  // We ignore it, and a child should end when we do.
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  const int failure =
      posix_spawnp(&id_, words[0], &actions, &attributes, words.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Error("cannot run {}: {}{}", arguments[0], std::generic_category().message(failure),
                failure == ENOEXEC ? "; a script must begin with a line such as #!/bin/sh" : "");
  }
}

ChildProcess::~ChildProcess() {
  if (wait({})) return;
  kill(-id_, SIGKILL);
  wait(std::chrono::seconds(1));  // A stuck driver can hold it for longer.
}

std::optional<int> ChildProcess::wait(std::chrono::milliseconds longest) {
  constexpr int kBySignal = 128;
  const auto deadline = std::chrono::steady_clock::now() + longest;
  while (!status_) {
    // It fails if the host program has collected the status, which is then unknown.
    if (int status = 0; waitpid(id_, &status, WNOHANG) != 0) {
      status_ = WIFSIGNALED(status) ? kBySignal + WTERMSIG(status) : WEXITSTATUS(status);
    } else if (std::chrono::steady_clock::now() >= deadline) {
      break;
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }
  return status_;
}

}  // namespace sbcformer::tasks
