#include "runtime/tuning/profile.h"

#include "runtime/tuning/tuning_json.h"

namespace sbcformer {
namespace {

using nlohmann::json;

constexpr const char* kVersionKey = "sbcformer_profile";
constexpr int kVersion = 1;

json parse(std::string_view text) {
  const auto limit_depth = [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
    constexpr int kMaxDepth = 16;
    if (depth > kMaxDepth) throw Error("it is nested more than {} deep", kMaxDepth);
    return true;
  };
  return json::parse(text, limit_depth);
}

}  // namespace

Profile parse_profile(std::string_view text) try {
  if (text.size() > kMaxProfileBytes) throw Error("it is larger than 1 MiB");
  const json file = parse(text);
  if (!file.contains(kVersionKey)) throw Error("it is not a tuning profile");
  if (const int version = count_at(file, kVersionKey); version != kVersion)
    throw Error("it has format version {}, and this build reads {}", version, kVersion);
  return {file.at("cpu"), file.at("build"), file.at("tunings")};
} catch (const json::parse_error& error) {
  throw Error("it is damaged: not UTF-8 JSON at byte {}", error.byte);
} catch (const json::exception& error) {
  const std::string_view reason = error.what();
  throw Error("it is damaged:{:.200}", reason.substr(reason.find(']') + 1));
}

std::string format_profile(const Profile& profile) {
  const nlohmann::ordered_json file{{kVersionKey, kVersion},
                                    {"cpu", profile.cpu},
                                    {"build", profile.build},
                                    {"tunings", json(profile.tunings)}};
  return file.dump(1) + '\n';
}

bool may_be_profile(std::string_view text) {
  const std::string key = fmt::format("\"{}\":", kVersionKey);
  return text.empty() || (text.size() <= kMaxProfileBytes && text.contains(key));
}

}  // namespace sbcformer
