#include "runtime/image/frame_splitter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "tests/image/test_pixels.h"

namespace sbcformer {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kCutOff = "the JPEG ends early";

std::string segment(char code, const std::string& contents) {
  const std::size_t length = contents.size() + 2;
  return std::string{'\xff', code, static_cast<char>(length >> 8), static_cast<char>(length)} +
         contents;
}

// Only the structure of a JPEG, with stuffed bytes, restart markers and fill among its data.
std::string jpeg(std::mt19937& random, const std::string& metadata = "") {
  std::string frame = "\xff\xd8" + metadata + segment('\xdb', std::string(65, 9)) +
                      segment('\xda', "\3\1\0\2\x11\3\x11\0\x3f\0"s);
  for (int left = random_between(random, 20, 200); left > 0; --left) {
    frame += static_cast<char>(random_between(random, 240, 255));
    if (frame.back() == '\xff') frame += left % 2 == 0 ? '\0' : '\xd3';
  }
  return frame + "\xff\xff\xd9";
}

std::string with_thumbnail(std::mt19937& random) {
  return jpeg(random, segment('\xe1', "Exif\0\0"s + jpeg(random)));
}

std::vector<std::string> split(std::string_view stream, std::size_t piece = 7,
                               std::size_t max_bytes = kMaxFrameBytes) {
  std::vector<std::string> results;
  FrameSplitter splitter(
      [&](const Piece& found) {
        results.emplace_back(found.damage.empty() ? as_text(found.bytes) : found.damage);
      },
      max_bytes);
  for (std::size_t at = 0; at < stream.size(); at += piece) {
    splitter.feed(as_bytes(stream.substr(at, piece)));
  }
  splitter.finish();
  return results;
}

TEST(FrameSplitter, FindsEveryFrameHoweverTheBytesArrive) {
  std::mt19937 random(1);
  const std::vector<std::string> gaps{"", std::string(40, 0), "\xff\xff\xff", "\xff\xd9",
                                      "\r\n--frame\r\nContent-Type: image/jpeg\r\n\r\n"};
  for (int round = 0; round < 100; ++round) {
    std::vector<std::string> frames;
    std::string stream;
    for (int count = 0; count < 5; ++count) {
      frames.push_back(random() % 2 == 0 ? jpeg(random) : with_thumbnail(random));
      stream += gaps[random() % gaps.size()] + frames.back();
    }
    EXPECT_EQ(split(stream, 1 + round * round / 4), frames) << round;
  }
}

TEST(FrameSplitter, GivesAFrameWithItsLastByte) {
  std::mt19937 random(2);
  int frames = 0;
  FrameSplitter splitter([&](const Piece&) { ++frames; });
  for (int count = 1; count <= 3; ++count) {
    for (const char byte : with_thumbnail(random)) {
      ASSERT_EQ(frames, count - 1);
      splitter.feed(as_bytes({&byte, 1}));
    }
    ASSERT_EQ(frames, count);
  }
}

TEST(FrameSplitter, LosesOnlyTheFrameThatIsCutOff) {
  std::mt19937 random(3);
  const std::string first = with_thumbnail(random);
  const std::string second = with_thumbnail(random);
  const std::string third = with_thumbnail(random);
  std::size_t exact = 0;
  for (std::size_t length = 4; length < first.size(); ++length) {
    const std::string cut = first.substr(0, length);
    EXPECT_THAT(split(cut), ElementsAre(kCutOff)) << length;
    const std::vector<std::string> results = split((cut + second).append(third));
    exact += results == std::vector{kCutOff, second, third} ? 1 : 0;
    EXPECT_EQ(results.back(), third) << length;
  }
  // The rest are where the cut segment's length happens to end at a marker of the next frame.
  EXPECT_GT(exact, first.size() * 9 / 10);
}

TEST(FrameSplitter, CountsAFrameWithoutAStartOnce) {
  std::mt19937 random(4);
  const std::string frame = jpeg(random);
  EXPECT_THAT(split(frame + frame.substr(2) + frame),
              ElementsAre(frame, "the JPEG has lost its start", frame));
  EXPECT_THAT(split(frame.substr(90) + frame), ElementsAre(frame));
}

TEST(FrameSplitter, BoundsFramesAndTheGapsBetweenThem) {
  std::mt19937 random(5);
  const std::string frame = jpeg(random);
  EXPECT_THAT(split(frame, 7, frame.size()), ElementsAre(frame));
  EXPECT_THAT(split(frame.substr(0, 90) + std::string(600, 1) + frame, 7, 500),
              ElementsAre(HasSubstr("over the limit"), frame));
  EXPECT_THAT([] { split(std::string(600, 1), 7, 500); },
              ThrowsMessage<Error>(HasSubstr("no JPEG frame")));
  EXPECT_THAT([] { split("GIF89a" + std::string(600, 1), 7, 500); },
              ThrowsMessage<Error>(HasSubstr("over the limit")));
}

}  // namespace
}  // namespace sbcformer
