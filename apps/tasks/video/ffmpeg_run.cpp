#include "apps/tasks/video/ffmpeg_run.h"

#include <fmt/ranges.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "apps/tasks/address.h"
#include "runtime/image/image_limits.h"

namespace sbcformer::tasks {
namespace {

constexpr std::size_t kHeaderBytes = 32;
constexpr int kPipeBytes = 1 << 20;
constexpr std::size_t kComplaintsKept = 3;
constexpr std::size_t kMostSeen = 1000;

// It writes two lines to descriptor 3 for each frame: "frame:7 pts:280000 ...", and "MARK=1".
std::string stamp_filter(std::string_view mark) {
  return fmt::format(
      R"(metadata=add:key={0}:value=1,metadata=print:key={0}:direct=1:file='pipe\:3')", mark);
}

std::vector<std::string> arguments_for(const FfmpegInput& input, double gap) {
  // A time that is unknown or goes back selects the frame too.
  std::string filters =
      fmt::format("settb=AVTB,{},select='not(between(t-prev_selected_t,0,{:.6f}))',{}",
                  stamp_filter("seen"), gap, stamp_filter("kept"));
  if (input.widest > 0) filters += fmt::format(",scale='min(iw,{})':-1", input.widest);
  std::vector<std::string> words{"ffmpeg", "-nostdin", "-v", "error"};
  words.insert(words.end(), input.arguments.begin(), input.arguments.end());
  words.insert(words.end(), {"-map", "0:V:0", "-vf", filters, "-fps_mode", "passthrough",
                             "-enc_time_base", "1:1000000", "-pix_fmt", "rgb24", "-c:v", "ppm",
                             "-threads", "1", "-flush_packets", "1", "-f", "image2pipe", "pipe:1"});
  return words;
}

// Hands over each whole line that has arrived, and closes the pipe at its end.
void read_lines(Descriptor& pipe, std::string& held, const auto& take) {
  std::array<char, 4096> chunk{};
  for (ssize_t count = 0; pipe.get() >= 0;) {
    count = read(pipe.get(), chunk.data(), chunk.size());
    if (count < 0) return;
    if (count == 0) pipe = {};
    held.append(chunk.data(), count);
    for (std::size_t end = 0; (end = held.find('\n')) != std::string::npos; held.erase(0, end + 1))
      take(held.substr(0, end));
  }
}

}  // namespace

FfmpegRun::FfmpegRun(const FfmpegInput& input, double gap) : input_(input) {
  fcntl(pictures_.from.get(), F_SETPIPE_SZ, kPipeBytes);
  process_.emplace(arguments_for(input, gap),
                   std::vector{file_holding(input.script).get(), pictures_.into.get(),
                               errors_.into.get(), stamps_.into.get()});
  for (Pipe* pipe : {&pictures_, &errors_, &stamps_}) pipe->into = {};
}

std::optional<Frame> FfmpegRun::next(std::chrono::milliseconds longest) {
  std::array<pollfd, 3> files{
      {{pictures_.from.get(), POLLIN}, {errors_.from.get(), POLLIN}, {stamps_.from.get(), POLLIN}}};
  if (pictures_.from.get() < 0) {
    exit_status_ = process_->wait(longest);
  } else {
    poll(files.data(), files.size(), static_cast<int>(longest.count()));
  }
  const bool is_whole = read_picture();
  // A frame's stamp is written before the frame.
  read_stamps();
  read_complaints();
  if (!is_whole) return std::nullopt;
  if (kept_.empty()) throw Error("ffmpeg sent a frame without its time");
  const Stamp stamp = kept_.front();
  kept_.pop_front();
  received_ = 0;
  has_header_ = false;
  return Frame{.index = stamp.index,
               .seconds = static_cast<double>(stamp.microseconds - *first_stamp_) / 1e6,
               .bytes = std::exchange(picture_, {})};
}

// The header is read a byte at a time, so that nothing of the next frame is.
bool FfmpegRun::read_picture() {
  while (pictures_.from.get() >= 0) {
    if (!has_header_) picture_.resize(received_ + 1);
    const ssize_t count =
        read(pictures_.from.get(), &picture_[received_], picture_.size() - received_);
    if (count == 0) pictures_.from = {};
    if (count <= 0) break;
    received_ += count;
    if (has_header_ && received_ == picture_.size()) return true;
    if (has_header_ || (std::ranges::count(picture_, '\n') < 3 && received_ < kHeaderBytes))
      continue;
    std::istringstream header(std::string(picture_.begin(), picture_.end()));
    std::string signature;
    Size size;
    header >> signature >> size.width >> size.height;
    picture_.resize(received_ + 3 * pixels_in(check_image_size(size.width, size.height)));
    has_header_ = true;
  }
  return false;
}

void FfmpegRun::read_stamps() {
  read_lines(stamps_.from, stamp_text_, [&](const std::string& line) {
    if (line.starts_with("frame:")) {
      std::istringstream text(line.substr(line.find("pts:") + 4));
      if (std::int64_t stamp = 0; text >> stamp) last_stamp_ = stamp;
      if (!first_stamp_) first_stamp_ = last_stamp_;
    } else if (line.starts_with("seen")) {
      seen_.push_back({frames_++, last_stamp_});
      if (seen_.size() > kMostSeen) seen_.pop_front();
    } else if (line.starts_with("kept") && !seen_.empty()) {
      while (seen_.size() > 1 && seen_.front().microseconds != last_stamp_) seen_.pop_front();
      kept_.push_back(seen_.front());
      seen_.pop_front();
    }
  });
}

void FfmpegRun::read_complaints() {
  read_lines(errors_.from, error_text_, [&](std::string line) {
    for (const std::string& secret : input_.secrets) {
      const std::string_view shown = is_address(secret) ? input_.name : std::string_view("***");
      for (std::size_t at = 0; !secret.empty() && (at = line.find(secret, at)) != std::string::npos;
           at += shown.size()) {
        line.replace(at, secret.size(), shown);
      }
    }
    // Such as "[h264 @ 0x55d0] ", or our own names for the input.
    while (line.starts_with('[') && line.contains("] ")) line.erase(0, line.find("] ") + 2);
    for (const std::string& start : {input_.arguments.back() + ": ", std::string("    ")}) {
      if (line.starts_with(start)) line.erase(0, start.size());
    }
    if (line.starts_with("Last message repeated")) return;
    complaints_.push_back(without_passwords(line));
    if (complaints_.size() > kComplaintsKept) complaints_.pop_front();
  });
}

std::string FfmpegRun::take_complaints() {
  return fmt::to_string(fmt::join(std::exchange(complaints_, {}), "; "));
}

}  // namespace sbcformer::tasks
