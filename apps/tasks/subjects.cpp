#include "apps/tasks/subjects.h"

#include <zlib.h>

#include <fstream>
#include <sstream>

#include "apps/tasks/descriptor.h"

namespace sbcformer::tasks {

Picture square_picture(Bytes encoded, const Box& square) {
  return picture_of(encoded, [&](Size whole) {
    if (std::min({square.x, square.y, square.width - 1, square.height - 1}) < 0 ||
        square.width > whole.width - square.x || square.height > whole.height - square.y) {
      throw Error("the square to look at lies outside the picture");
    }
    return View{square, {kResizedSide, kResizedSide}};
  });
}

// A line has a checksum, a size, a square and a full stop. An interruption may have cut one short.
Subjects::Subjects(const std::filesystem::path& folder) : file_(folder / kFile) {
  std::ifstream stream(file_);
  for (std::string line; std::getline(stream, line);) {
    std::istringstream words(line);
    Key key;
    Box box;
    char stop = 0;
    words >> key.first >> key.second >> box.x >> box.y >> box.width >> box.height >> stop;
    if (stop == '.') squares_[key] = box;
  }
}

void Subjects::record(Bytes encoded, const Box& square) {
  const Key key(checksum_of(encoded), encoded.size());
  const std::lock_guard lock(mutex_);
  if (std::exchange(squares_[key], square) == square) return;
  append(fmt::format("\n{} {} {} {} {} {} .", key.first, key.second, square.x, square.y,
                     square.width, square.height));
}

void Subjects::append(std::string_view text) const {
  std::ofstream stream(file_, std::ios::app);
  if (!(stream << text << std::flush)) throw system_failure("cannot write " + file_.string());
}

void Subjects::crop(Bytes encoded, Crop& crop) const {
  const auto found =
      squares_.empty() ? squares_.end() : squares_.find({checksum_of(encoded), encoded.size()});
  if (found == squares_.end()) return crop_encoded(encoded, crop);
  crop_pixels(square_picture(encoded, found->second).pixels(), crop);
}

std::uint32_t checksum_of(Bytes bytes, std::uint32_t so_far) {
  return crc32_z(so_far, bytes.data(), bytes.size());
}

}  // namespace sbcformer::tasks
