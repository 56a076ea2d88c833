// What `watch` is asked to do. Only standard types, since Python fills it in too.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace sbcformer::tasks {

struct WatchOptions {
  std::string source;
  double fps = 10;        // The most frames a second that are looked at.
  double source_fps = 0;  // Zero if unknown.
  std::optional<double> timeout;

  std::vector<std::string> wanted;   // Labels. None for all.
  std::vector<std::string> zones;    // Each as "X,Y,WIDTH,HEIGHT".
  std::vector<std::string> ignored;  // Such areas, or labels.
  double threshold = 0;

  std::filesystem::path save;
  double save_megabytes = 1000;
  std::string program;
  std::string broker;
  std::string name = "camera";
};

}  // namespace sbcformer::tasks
