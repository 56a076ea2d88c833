// Writes a file so that readers, and a power cut, find either the old one or all of the new one.
#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <string_view>

namespace sbcformer {

// Everything throws Error. Without commit(), nothing is left behind.
class AtomicFile {
 public:
  // Fails at once if the folder cannot be written, so construct it before long work.
  explicit AtomicFile(const std::filesystem::path& file);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  // If so, even a kill leaves nothing. Else a hidden file stays, so write only after long work.
  [[nodiscard]] bool draft_is_unnamed() const { return draft_is_unnamed_; }

  // Fails now if the disk lacks room. Call it first, with the size of the whole file.
  void reserve(std::uint64_t bytes);
  void write(std::string_view bytes);
  // Writes over the first bytes so far.
  void rewrite_start(std::string_view bytes);
  // Waits until all so far is on the disk, which leaves commit() less to wait for.
  void flush();
  void commit();
  // Unlike commit(), it replaces nothing: false means that the name is taken.
  [[nodiscard]] bool commit_as_new();
  // Call it after the last write.
  void set_modified(const timespec& time);

 private:
  bool open_draft(const std::filesystem::path& path, int flags);
  void name_draft();
  void sync_folder() const;
  void check(bool succeeded) const;

  std::filesystem::path file_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
  bool draft_is_unnamed_ = false;
};

}  // namespace sbcformer
