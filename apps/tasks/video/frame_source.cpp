#include "apps/tasks/video/frame_source.h"

#include <sys/stat.h>

#include "apps/tasks/address.h"
#include "apps/tasks/folder_entries.h"
#include "apps/tasks/video/ffmpeg_source.h"
#include "apps/tasks/video/mjpeg_source.h"
#include "runtime/image/format.h"

namespace sbcformer::tasks {
namespace {

namespace fs = std::filesystem;

// A capture may begin with HTTP's headers, or in the middle of a frame.
bool is_motion_jpeg(const Descriptor& file, const fs::path& name) {
  std::string start(kSignatureBytes, '\0');
  start.resize(std::max<ssize_t>(pread(file.get(), start.data(), start.size(), 0), 0));
  return video_container(as_bytes(start)).empty() &&
         (start.starts_with(kJpegStart) || start.starts_with("--") || is_named_motion_jpeg(name));
}

WallTime time_of_undated(const fs::path& file, Listener& listener) {
  listener.say("the recording has no date, so 'time' counts from when its file was last changed");
  return wall_time(modified(file));
}

std::unique_ptr<FrameSource> open_file(const fs::path& name, const Sampling& sampling,
                                       Listener& listener) {
  struct stat status{};
  if (stat(name.c_str(), &status) != 0) throw system_failure("cannot read it");
  if (S_ISDIR(status.st_mode)) throw Error("it is a folder; 'sbcformer sort' takes those");
  if (S_ISCHR(status.st_mode)) return std::make_unique<FfmpegSource>(device_input(name), sampling);
  Descriptor file(open(name.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "cannot read it");
  if (!S_ISREG(status.st_mode))
    return std::make_unique<MjpegSource>(std::move(file), name, sampling, std::nullopt);
  if (is_motion_jpeg(file, name)) {
    return std::make_unique<MjpegSource>(std::move(file), name, sampling,
                                         time_of_undated(name, listener));
  }
  FfmpegInput input = file_input(name, sampling.source_fps);
  const std::optional<WallTime> created = probe(name).created;
  input.began = created ? *created : time_of_undated(name, listener);
  return std::make_unique<FfmpegSource>(std::move(input), sampling);
}

}  // namespace

std::unique_ptr<FrameSource> open_source(const std::string& name, const Sampling& sampling,
                                         Listener& listener) {
  if (is_address(name)) return std::make_unique<FfmpegSource>(network_input(name), sampling);
  if (name != "-") {
    try {
      return open_file(name, sampling, listener);
    } catch (const Error& error) {
      throw Error("{}: {}", may_hold_password(name) ? "the source" : name, error.what());
    }
  }
  if (isatty(STDIN_FILENO) != 0) {
    throw Error("standard input is a terminal; pipe a camera's Motion JPEG into it");
  }
  Descriptor input(dup(STDIN_FILENO), "cannot read standard input");
  std::optional<WallTime> began;
  if (struct stat status{}; fstat(input.get(), &status) == 0 && S_ISREG(status.st_mode))
    began = time_of_undated("/dev/stdin", listener);
  return std::make_unique<MjpegSource>(std::move(input), "standard input", sampling, began);
}

}  // namespace sbcformer::tasks
