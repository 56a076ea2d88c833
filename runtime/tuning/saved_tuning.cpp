#include "runtime/tuning/saved_tuning.h"

#include <fstream>

#include "runtime/tuning/machine.h"
#include "runtime/user_folders.h"

namespace sbcformer {
namespace {

namespace fs = std::filesystem;

fs::path cached_profile() {
  return user_file("XDG_CACHE_HOME", ".cache", "profile.json");
}

// At most one byte more than a profile may have.
std::string read_start(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) throw Error("{}", error.message());
  std::string text(std::min<std::uintmax_t>(size, kMaxProfileBytes + 1), '\0');
  if (!std::ifstream(file).read(text.data(), std::ssize(text))) throw Error("it cannot be read");
  return text;
}

Profile parse_own(std::string_view text) {
  Profile profile = parse_profile(text);
  if (const std::string cpu = cpu_name(); profile.cpu != cpu)
    throw Error("it is for another CPU ({:.200}; this is {})", profile.cpu, cpu);
  if (const std::string build = build_name(); profile.build != build)
    throw Error("it is for another build ({:.200}; this is {})", profile.build, build);
  return profile;
}

}  // namespace

fs::path profile_path(const fs::path& named) {
  const fs::path file = named.empty() ? path_in_variable("SBCFORMER_PROFILE") : named;
  if (file == kNoProfile) return {};
  return file.empty() ? cached_profile() : file;
}

std::string tuning_key(const Variant& variant, const KernelTable& table, Precision precision) {
  return fmt::format("{} {} {}", variant.name, table.target, name_of(precision));
}

SavedTuning find_tuning(const fs::path& named, const std::string& key, const KernelTable& table) {
  const fs::path file = profile_path(named);
  const bool asked_for = !named.empty() || file != cached_profile();
  std::error_code unreachable;
  if (file.empty() || (!asked_for && !fs::exists(file, unreachable))) return {};
  try {
    const Profile profile = parse_own(read_start(file));
    const auto found = profile.tunings.find(key);
    if (found == profile.tunings.end()) {
      if (asked_for) throw Error("it has no tuning for {}", key);
      return {};
    }
    const TunedTable checked(table, found->second);
    return {found->second, file};
  } catch (const Error& error) {
    return {.warning = fmt::format("ignoring the profile {}: {}", file.string(), error.what())};
  }
}

Profile profile_to_update(const fs::path& file) {
  std::error_code absent;
  const std::string text = fs::is_regular_file(file, absent) ? read_start(file) : "";
  if (file != cached_profile() && !may_be_profile(text))
    throw Error("{} is not a tuning profile, so it is left as it is", file.string());
  try {
    return parse_own(text);
  } catch (const Error&) {
    return {cpu_name(), build_name()};
  }
}

}  // namespace sbcformer
