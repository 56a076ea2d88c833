// What waits for a receiver, and what is hidden of its address.
#include "apps/tasks/watch/outbox.h"

#include <gtest/gtest.h>

#include <atomic>

#include "apps/tasks/address.h"

namespace sbcformer::tasks {
namespace {

struct Gate final : Receiver {
  Gate(const std::atomic<bool>& open, std::vector<std::string>& events)
      : is_open(open), got(events) {}

  bool tend() override {
    std::this_thread::yield();
    return is_open;
  }
  bool deliver(const Notice& notice, const Abandoned& /*abandoned*/) override {
    got.push_back(notice.event);
    return true;
  }

  const std::atomic<bool>& is_open;
  std::vector<std::string>& got;
};

struct Messages final : Listener {
  void say(std::string_view message) override { all.emplace_back(message); }

  std::vector<std::string> all;
};

TEST(Outbox, KeepsTheNewestInOrderAndCountsTheRest) {
  std::atomic<bool> is_open = false;
  std::vector<std::string> got;
  Outbox outbox("gate", std::make_unique<Gate>(is_open, got));
  for (std::size_t i = 0; i < Outbox::kMostWaiting + 7; ++i) outbox.post({std::to_string(i)});
  is_open = true;
  while (!outbox.is_done()) std::this_thread::yield();
  EXPECT_EQ(outbox.close(), 7U);
  ASSERT_EQ(got.size(), Outbox::kMostWaiting);
  for (std::size_t i = 0; i < got.size(); ++i) EXPECT_EQ(got[i], std::to_string(i + 7));
  Messages messages;
  outbox.report(messages);
  EXPECT_EQ(messages.all.size(), 1U);
}

TEST(Address, ShowsNoPasswordWhereverACameraTakesIt) {
  for (const std::string secret :
       {"secret", "se@cret", "se/cret", "se#cr?et", "se:cret", "se cret"}) {
    const Address address("RTSP://me:" + secret + "@cam:554/live");
    EXPECT_EQ(address.shown(), "rtsp://cam:554");
    EXPECT_EQ(address.password, secret);
    EXPECT_EQ(Address("http://cam/flv?user=me&password=" + secret).shown(), "http://cam");
  }
  EXPECT_EQ(Address("rtsp://cam/user=me_password=secret_channel=1").shown(), "rtsp://cam");
  EXPECT_EQ(Address("me:a%40b%@cam").password, "a@b%");
  EXPECT_EQ(without_passwords("no tcp://me:pw@a:1/x?y or rtsp://b/pw"), "no tcp://a:1 or rtsp://b");
}

}  // namespace
}  // namespace sbcformer::tasks
