// The folder that photos are sorted into. Nothing in it is ever replaced or removed.
#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

namespace sbcformer::tasks {

// What ends the whole job, as a full disk does. A source that cannot be read throws Error.
struct ShelvingFailure : std::exception {
  explicit ShelvingFailure(std::string text) : message(std::move(text)) {}
  [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }

  std::string message;
};

// Threads may share it.
class Shelves {
 public:
  struct Placed {
    std::filesystem::path file;
    bool is_new = false;
  };

  // Throws Error.
  Shelves(std::filesystem::path folder, bool links);

  // If a file of this name and these bytes lies anywhere in the folder, it stays there, since the
  // user may have moved it. `relative` is its path within the source.
  Placed place(const std::filesystem::path& source, const std::filesystem::path& relative,
               std::string_view label);

 private:
  [[nodiscard]] std::vector<std::filesystem::path> files_named(const std::string& name);
  [[nodiscard]] bool stands_for(const std::filesystem::path& file,
                                const std::filesystem::path& source) const;
  [[nodiscard]] bool put(const std::filesystem::path& source,
                         const std::filesystem::path& file) const;

  std::filesystem::path folder_;
  bool links_;
  std::mutex mutex_;
  std::unordered_multimap<std::string, std::string> folders_;  // By the names of their files.
};

}  // namespace sbcformer::tasks
