#include "apps/tasks/watch/picture_store.h"

#include "apps/tasks/jpeg_writer.h"
#include "apps/tasks/label_folders.h"
#include "apps/tasks/subjects.h"
#include "runtime/base/atomic_file.h"
#include "runtime/image/frame_splitter.h"

namespace sbcformer::tasks {
namespace {

namespace fs = std::filesystem;

constexpr int kQuality = 90;

std::string stem_of(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(0, name.rfind('-'));
}

// A camera's own JPEG is kept as it is.
std::string jpeg_of_frame(const Frame& frame) {
  if (as_text(frame.bytes).starts_with(kJpegStart)) return std::string(as_text(frame.bytes));
  const auto all = [](Size whole) {
    return View{all_of(whole),
                {std::max(whole.width, kLeastViewSide), std::max(whole.height, kLeastViewSide)}};
  };
  return jpeg_of(picture_of(frame.bytes, all).pixels(), kQuality);
}

// It sorts by time, and suits FAT.
std::string stamp_of(WallTime time) {
  std::string text = date_text(std::chrono::floor<std::chrono::seconds>(time));
  std::erase(text, ':');
  return text + "Z";
}

}  // namespace

PictureStore::PictureStore(fs::path folder, std::uint64_t most_bytes) try
    : folder_(std::move(folder)), most_bytes_(most_bytes) {
  const fs::path frames = folder_ / kFramesFolder;
  make_folder(frames);
  if (!fs::exists(frames / kFramesMark) && !fs::is_empty(frames)) {
    throw Error("{}: this folder holds other files; save somewhere else", frames.string());
  }
  AtomicFile(frames / kFramesMark).commit();

  std::vector<std::pair<fs::file_time_type, Own>> found;
  for (const fs::directory_entry& label : fs::directory_iterator(folder_)) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(label, unreadable)) {
      const fs::path& file = entry.path();
      if (file == path_for(label.path().filename().string(), stem_of(file)) &&
          fs::is_regular_file(entry.symlink_status())) {
        found.push_back({entry.last_write_time(), {file, entry.file_size()}});
      }
    }
  }
  std::ranges::sort(found, {}, [](const auto& pair) { return pair.first; });
  for (auto& [time, own] : found) bytes_ += own_.emplace_back(std::move(own)).bytes;
} catch (const fs::filesystem_error& error) {
  throw Error("cannot read {}: {}", error.path1().string(), error.code().message());
}

fs::path PictureStore::path_for(std::string_view folder, std::string_view stem) const {
  const std::uint32_t checksum = checksum_of(as_bytes(stem), checksum_of(as_bytes(folder)));
  return folder_ / folder / fmt::format("{}-{:08x}.jpg", stem, checksum);
}

PictureStore::Saved PictureStore::save(const Look& look, std::string_view label, std::uint64_t id) {
  const std::string folder = folder_for(label);
  const auto is_taken = [](const fs::path& file) {
    std::error_code ignored;
    return fs::exists(fs::symlink_status(file, ignored));
  };
  Saved saved;
  for (int again = 0; again == 0 || is_taken(saved.picture) || is_taken(saved.crop); ++again) {
    const std::string stem = fmt::format("{}-{}{}", stamp_of(look.frame->time), id,
                                         again == 0 ? "" : fmt::format(".{}", again));
    saved = {path_for(kFramesFolder, stem),
             path_for(folder == kFramesFolder ? "frames_" : folder, stem)};
  }
  write(saved.picture, jpeg_of_frame(*look.frame), false);
  write(saved.crop, jpeg_of(look.sighting.crop.pixels(), kQuality), false);
  return saved;
}

void PictureStore::improve(Saved& saved, const Look& look, std::string_view label) {
  std::error_code ignored;
  if (!fs::exists(saved.picture, ignored) || !fs::exists(saved.crop, ignored)) return;
  write(saved.picture, jpeg_of_frame(*look.frame), true);
  const std::string folder = folder_for(label);
  const fs::path crop = path_for(folder == kFramesFolder ? "frames_" : folder, stem_of(saved.crop));
  write(crop, jpeg_of(look.sighting.crop.pixels(), kQuality), crop == saved.crop);
  if (crop == saved.crop) return;
  forget(saved.crop);
  fs::remove(std::exchange(saved.crop, crop), ignored);
}

// Room is made first, in case the limit is all that the disk has. The newest picture stays, so that
// a visit has both of its own.
void PictureStore::write(const fs::path& file, std::string_view jpeg, bool replaces) {
  if (replaces) forget(file);
  while (own_.size() > 1 && bytes_ + jpeg.size() > most_bytes_) {
    std::error_code error;
    fs::remove(own_.front().file, error);
    const Own oldest = std::move(own_.front());
    own_.pop_front();
    bytes_ -= oldest.bytes;
    if (error) throw Error("cannot remove {}: {}", oldest.file.string(), error.message());
  }
  make_folder(file.parent_path());
  AtomicFile output(file);
  output.write(jpeg);
  if (replaces) {
    output.commit();
  } else if (!output.commit_as_new()) {
    throw Error("cannot write {}: there is a file of that name", file.string());
  }
  bytes_ += own_.emplace_back(Own{file, jpeg.size()}).bytes;
}

void PictureStore::forget(const fs::path& file) {
  const auto found =
      std::find_if(own_.rbegin(), own_.rend(), [&](const Own& own) { return own.file == file; });
  if (found == own_.rend()) return;
  bytes_ -= found->bytes;
  own_.erase(std::prev(found.base()));
}

}  // namespace sbcformer::tasks
