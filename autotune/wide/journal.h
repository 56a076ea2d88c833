// Every request to the device with its answer. The search depends on nothing else, so one that was
// interrupted repeats the same requests, and gets these answers until it reaches new ground.
#pragma once

#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>

namespace sbcformer::autotune {

class Journal {
 public:
  explicit Journal(std::filesystem::path file) : file_(std::move(file)) {
    std::ifstream earlier(file_);
    for (std::string line; std::getline(earlier, line) && !earlier.eof();) lines_.push_back(line);
  }

  [[nodiscard]] std::size_t replayed() const { return replayed_; }

  nlohmann::json answer(const nlohmann::json& request, const std::function<nlohmann::json()>& ask) {
    if (!lines_.empty()) {
      const auto pair = nlohmann::json::parse(lines_.front(), nullptr, /*allow_exceptions=*/false);
      if (pair.is_array() && pair.size() == 2 && pair[0] == request) {
        kept_bytes_ += lines_.front().size() + 1;
        lines_.pop_front();
        ++replayed_;
        return pair[1];
      }
      lines_.clear();
    }
    nlohmann::json response = ask();
    if (!stream_.is_open()) {
      stream_.exceptions(std::ios::failbit | std::ios::badbit);
      stream_.open(file_, std::ios::app);
      std::filesystem::resize_file(file_, kept_bytes_);
    }
    stream_ << nlohmann::json::array({request, response}) << std::endl;
    return response;
  }

 private:
  std::filesystem::path file_;
  std::deque<std::string> lines_;
  std::size_t kept_bytes_ = 0;
  std::size_t replayed_ = 0;
  std::ofstream stream_;
};

}  // namespace sbcformer::autotune
