// The page of `sort --report`: thumbnails by label, the least certain first.
#pragma once

#include <map>
#include <string>

namespace sbcformer::tasks {

class Gallery {
 public:
  struct Thumbnail {
    std::string url;
    std::string name;
    std::string caption;
    std::string taken;
  };

  // Past a limit, the most certain of the fullest label make way.
  void add(const std::string& label, double certainty, Thumbnail thumbnail);

  [[nodiscard]] std::string page(std::string_view folder, std::string_view into,
                                 std::string_view model, std::size_t failed) const;

 private:
  struct Shelf {
    std::size_t count = 0;
    std::multimap<double, Thumbnail> shown;
  };

  std::map<std::string, Shelf> shelves_;
  std::size_t shown_ = 0;
};

}  // namespace sbcformer::tasks
