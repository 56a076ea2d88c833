// The machine being tuned: this one, or one that ssh reaches. It needs only a shell and coreutils.
#pragma once

#include <filesystem>
#include <optional>

#include "autotune/wide/process.h"
#include "autotune/wide/protocol.h"

namespace sbcformer::autotune {

// A timer at work there. It deletes itself when the connection ends.
class Device {
 public:
  // `host` is ssh's destination, or empty. Throws Error.
  Device(const std::string& host, const std::filesystem::path& timer);

  [[nodiscard]] const Greeting& greeting() const { return greeting_; }
  // Nothing if the timer crashed. Throws Error if the connection broke.
  std::optional<nlohmann::json> ask(const nlohmann::json& request);

 private:
  Process process_;
  Greeting greeting_;
};

}  // namespace sbcformer::autotune
