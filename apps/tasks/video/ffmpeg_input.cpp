#include "apps/tasks/video/ffmpeg_input.h"

#include <nlohmann/json.hpp>

#include "apps/tasks/address.h"
#include "apps/tasks/child_process.h"
#include "apps/tasks/folder_entries.h"
#include "runtime/image/capture_time.h"

namespace sbcformer::tasks {
namespace {

namespace fs = std::filesystem;

FfmpegInput named(std::string name) {
  if (!is_program("ffmpeg")) {
    throw Error("this needs the ffmpeg program; install it, as with 'sudo apt install ffmpeg'");
  }
  return {std::move(name)};
}

// No name is taken for an option or a protocol, and no playlist in disguise reaches the network.
std::vector<std::string> arguments_for(const fs::path& file) {
  return {"-protocol_whitelist", "file", "-i", "file:" + file.string()};
}

// For a script of ffmpeg's concat reader.
std::string in_quotes(std::string_view text) {
  std::string result = "'";
  for (const char letter : text) result += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return result + "'";
}

}  // namespace

FfmpegInput file_input(const fs::path& file, double fps) {
  FfmpegInput input = named(file.string());
  input.arguments = arguments_for(file);
  if (fps > 0) input.arguments.insert(input.arguments.begin(), {"-r", fmt::format("{}", fps)});
  return input;
}

FfmpegInput device_input(const fs::path& device) {
  FfmpegInput input = named(device.string());
  input.arguments = {"-f", "v4l2", "-i", fs::absolute(device).string()};
  input.is_live = true;
  return input;
}

// Anyone can list a program's arguments, so the address goes through a script on its input.
FfmpegInput network_input(const std::string& address) {
  const Address parts(address);
  if (address.find_first_of("\r\n") != std::string::npos)
    throw Error("{}: the address has a line break", parts.shown());
  FfmpegInput input = named(parts.shown());
  const bool is_web = parts.scheme.starts_with("http");
  const fs::path path = parts.rest.substr(0, parts.rest.find('?'));
  input.is_live = !is_web || !is_named_video(path) || is_named_motion_jpeg(path) ||
                  path.extension() == ".flv" || path.extension() == ".h264";
  input.secrets = {address, parts.password};
  input.script =
      fmt::format("file {}\n", in_quotes(parts.scheme + address.substr(parts.scheme.size())));
  // Over UDP, lost packets would smear the picture. Motion JPEG over HTTP has no clock.
  if (parts.scheme == "rtsp") input.script += "option rtsp_flags prefer_tcp\n";
  if (is_web && input.is_live && path.extension() != ".m3u8")
    input.script += "option use_wallclock_as_timestamps 1\n";
  if (input.is_live) input.script += "option analyzeduration 1000000\n";
  input.arguments = {"-thread_type",
                     "slice",  // Threads for whole frames would hold some back.
                     "-protocol_whitelist",
                     "pipe,tcp,udp,tls,rtp,srtp,http,httpproxy,crypto,rtmp,https," + parts.scheme,
                     "-analyzeduration",
                     "100000",
                     "-f",
                     "concat",
                     "-safe",
                     "0",
                     "-i",
                     "pipe:0"};
  return input;
}

VideoFacts probe(const fs::path& file) {
  std::vector<std::string> arguments{"ffprobe",
                                     "-v",
                                     "quiet",
                                     "-of",
                                     "json",
                                     "-show_entries",
                                     "format=duration:format_tags=creation_time"};
  std::ranges::copy(arguments_for(file), std::back_inserter(arguments));
  const Descriptor output = file_holding("");
  ChildProcess(arguments, {file_holding("").get(), output.get()}).wait(std::chrono::seconds(30));
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(pread(output.get(), text.data(), text.size(), 0), 0));
  const auto found = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!found.is_object()) return {};

  VideoFacts facts;
  const auto value = [&](const char* place) {
    return found.value(nlohmann::json::json_pointer(place), std::string());
  };
  const auto seconds = nlohmann::json::parse(value("/format/duration"), nullptr, false);
  if (seconds.is_number()) facts.seconds = seconds.get<double>();
  // A camera that has no clock counts from 1904 or 1970.
  const auto created = parse_date(value("/format/tags/creation_time"));
  if (created > std::chrono::sys_days(std::chrono::year(1971) / 1 / 1)) facts.created = created;
  return facts;
}

}  // namespace sbcformer::tasks
