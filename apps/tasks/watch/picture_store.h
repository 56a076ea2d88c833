// Keeps the visits' pictures under a limit of size.
#pragma once

#include <deque>
#include <filesystem>

#include "apps/tasks/watch/evidence.h"

namespace sbcformer::tasks {

// A picture's name ends in a checksum of its folder and of the rest of its name. So one that the
// user has moved or renamed is no longer the store's own, and is neither counted nor removed.
// Everything throws Error.
class PictureStore {
 public:
  struct Saved {
    std::filesystem::path picture;
    std::filesystem::path crop;
  };

  PictureStore(std::filesystem::path folder, std::uint64_t most_bytes);

  Saved save(const Look& look, std::string_view label, std::uint64_t id);
  // Puts a better look in the place of an earlier one, as far as that is still there.
  void improve(Saved& saved, const Look& look, std::string_view label);

 private:
  struct Own {
    std::filesystem::path file;
    std::uint64_t bytes;
  };

  [[nodiscard]] std::filesystem::path path_for(std::string_view folder,
                                               std::string_view stem) const;
  void write(const std::filesystem::path& file, std::string_view jpeg, bool replaces);
  void forget(const std::filesystem::path& file);

  std::filesystem::path folder_;
  std::uint64_t most_bytes_;
  std::uint64_t bytes_ = 0;
  std::deque<Own> own_;  // The oldest first.
};

}  // namespace sbcformer::tasks
