// When a photo was taken, by the camera's clock.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "runtime/image/byte_reader.h"

namespace sbcformer {

struct CaptureTime {
  std::chrono::sys_seconds clock;  // What the clock showed, as if that were UTC.
  std::string zone;                // Such as "+02:00". Few cameras know it.
};

// From a date such as "2020:03:16 10:00:00", with any letters between the numbers.
std::optional<std::chrono::sys_seconds> parse_date(const std::string& text);

// None if the block is damaged or has no date.
std::optional<CaptureTime> capture_time_from_exif(Bytes exif);
// Throws Error if the file's header is damaged.
std::optional<CaptureTime> capture_time_of(Bytes encoded);

}  // namespace sbcformer
