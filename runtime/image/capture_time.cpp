#include "runtime/image/capture_time.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "runtime/image/exif.h"
#include "runtime/image/format.h"

namespace sbcformer {
namespace {

using namespace std::chrono;  // NOLINT(google-build-using-namespace): this file is about dates

// Year, month, day, hour, minute and second.
std::optional<sys_seconds> date_from(const std::array<unsigned, 6>& numbers) {
  const auto [years, months, days, hour, minute, second] = numbers;
  if (years < 1900 || years > 2200 || months > 12 || days > 31) return std::nullopt;
  const year_month_day date{year(static_cast<int>(years)), month(months), day(days)};
  if (!date.ok() || hour > 23 || minute > 59 || second > 60) return std::nullopt;
  return sys_days(date) + hours(hour) + minutes(minute) + seconds(second);
}

Bytes contents_of(const Exif& exif, ExifTag tag) {
  for (ExifContent* directory : {exif->ifd[EXIF_IFD_EXIF], exif->ifd[EXIF_IFD_0]}) {
    const ExifEntry* entry = exif_content_get_entry(directory, tag);
    if (entry != nullptr && entry->data != nullptr) return {entry->data, entry->size};
  }
  return {};
}

std::optional<CaptureTime> stated_time(const Exif& exif, ExifTag tag, ExifTag zone_tag) {
  const auto clock = parse_date(std::string(as_text(contents_of(exif, tag))));
  if (!clock) return std::nullopt;
  std::string zone(as_text(contents_of(exif, zone_tag)).substr(0, 6));
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const bool is_zone = std::ranges::count_if(zone, is_digit) == 4 && zone.size() == 6 &&
                       (zone[0] == '+' || zone[0] == '-') && zone[3] == ':';
  return CaptureTime{*clock, is_zone ? zone : ""};
}

// Reconyx's RapidFire and first HyperFire cameras keep it only in their maker note, in 16-bit
// words.
std::optional<CaptureTime> reconyx_time(Bytes note) {
  constexpr std::size_t kFirstWord = 11;
  constexpr std::array<std::size_t, 6> kPlaces{5, 3, 4, 2, 1, 0};
  if (!as_text(note).starts_with("\x01\xf1") || note.size() < 2 * (kFirstWord + kPlaces.size()))
    return std::nullopt;
  for (const int low : {0, 1}) {  // Some firmware writes these words in the other byte order.
    std::array<unsigned, 6> numbers{};
    std::ranges::transform(kPlaces, numbers.begin(), [&](std::size_t place) {
      const Bytes word = note.subspan(2 * (kFirstWord + place), 2);
      return word[low] | word[1 - low] << 8;
    });
    if (const auto clock = date_from(numbers)) return CaptureTime{*clock};
  }
  return std::nullopt;
}

}  // namespace

std::optional<sys_seconds> parse_date(const std::string& text) {
  std::istringstream stream(text);
  std::array<unsigned, 6> numbers{};
  for (unsigned& number : numbers) {
    if (!(stream >> number)) return std::nullopt;
    stream.ignore();
  }
  return date_from(numbers);
}

std::optional<CaptureTime> capture_time_from_exif(Bytes exif) {
  if (exif.empty()) return std::nullopt;
  const Exif data = parse_exif(exif);
  // The last is when the file was changed, which a camera that writes no other does only once.
  for (const auto& time :
       {stated_time(data, EXIF_TAG_DATE_TIME_ORIGINAL, EXIF_TAG_OFFSET_TIME_ORIGINAL),
        stated_time(data, EXIF_TAG_DATE_TIME_DIGITIZED, EXIF_TAG_OFFSET_TIME_DIGITIZED),
        reconyx_time(contents_of(data, EXIF_TAG_MAKER_NOTE)),
        stated_time(data, EXIF_TAG_DATE_TIME, EXIF_TAG_OFFSET_TIME)}) {
    if (time) return time;
  }
  return std::nullopt;
}

std::optional<CaptureTime> capture_time_of(Bytes encoded) {
  const DecoderFactory open = decoder_for(encoded);
  if (open != open_jpeg && open != open_png && open != open_webp) return std::nullopt;
  return capture_time_from_exif(open(encoded)->exif());
}

}  // namespace sbcformer
