#include "autotune/wide/device.h"

#include <csignal>
#include <fstream>

namespace sbcformer::autotune {
namespace {

constexpr int kSshFailed = 255;

// One connection carries the program and then the requests, so a password is asked for only once.
std::vector<std::string> command_for(const std::string& host, std::uintmax_t timer_bytes) {
  const std::string script = fmt::format(
      R"(sh -c 'f=$(mktemp) && trap "rm -f \"$f\"" EXIT && trap "exit 1" HUP INT TERM && )"
      R"(head -c {} >"$f" && chmod u+x "$f" && "$f"')",
      timer_bytes);
  if (host.empty()) return {"sh", "-c", script};
  return {"ssh", "-T", "-o", "ServerAliveInterval=30", "--", host, script};
}

}  // namespace

Device::Device(const std::string& host, const std::filesystem::path& timer)
    : process_(command_for(host, std::filesystem::file_size(timer))) {
  std::ifstream file(timer, std::ios::binary);
  process_.write(std::string(std::istreambuf_iterator<char>(file), {}));
  // A login script may print something first.
  while (const std::optional<std::string> line = process_.read_line()) {
    const auto hello = nlohmann::json::parse(*line, nullptr, /*allow_exceptions=*/false);
    if (!hello.contains("libraries")) continue;
    greeting_ = hello;
    return;
  }
  if (process_.finish() == kSshFailed) throw Error("ssh cannot reach {}", host);
  throw Error("the timer does not start on {}. Is --preset right for it?",
              host.empty() ? "this machine" : host);
}

std::optional<nlohmann::json> Device::ask(const nlohmann::json& request) {
  process_.write(request.dump() + '\n');
  if (const std::optional<std::string> line = process_.read_line())
    return nlohmann::json::parse(*line);
  const int status = process_.finish();
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGALRM}) {
    if (status == 128 + signal) return {};
  }
  throw Error("the {} ended with status {}. The same command goes on from here",
              status == kSshFailed ? "connection" : "timer", status);
}

}  // namespace sbcformer::autotune
