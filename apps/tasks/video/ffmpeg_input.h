// How the ffmpeg program is told what to read.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "apps/tasks/dates.h"

namespace sbcformer::tasks {

struct FfmpegInput {
  std::string name;                    // For messages.
  std::vector<std::string> arguments;  // Up to -i and its value.
  std::string script;                  // For ffmpeg's standard input.
  std::vector<std::string> secrets;    // What its messages must not repeat.
  bool is_live = false;
  std::optional<WallTime> began;  // Of a recording.
  int widest = 0;                 // Wider frames are shrunk to this, unless it is zero.
};

// All throw Error if ffmpeg is not installed. `fps`, unless zero, replaces the file's clock.
FfmpegInput file_input(const std::filesystem::path& file, double fps = 0);
FfmpegInput device_input(const std::filesystem::path& device);
FfmpegInput network_input(const std::string& address);

struct VideoFacts {
  std::optional<double> seconds;
  std::optional<WallTime> created;
};

// Nothing, for a file that ffmpeg will refuse with a reason.
VideoFacts probe(const std::filesystem::path& file);

}  // namespace sbcformer::tasks
