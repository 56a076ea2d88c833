#include <mosquitto.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <nlohmann/json.hpp>

#include "apps/tasks/address.h"
#include "apps/tasks/child_process.h"
#include "apps/tasks/watch/receivers.h"

#ifdef SBCFORMER_STATIC_MOSQUITTO
#define MOSQUITTO(name) mosquitto_##name
#else
#include "runtime/base/shared_library.h"
// Linked, it would bring OpenSSL into every start of the program, and into the wheel.
#define MOSQUITTO(name)                                                      \
  SharedLibrary("libmosquitto.so.1", "MQTT library, Debian's libmosquitto1") \
      .find<decltype(mosquitto_##name)>("mosquitto_" #name)
#endif

namespace sbcformer::tasks {
namespace {

constexpr int kKeepAliveSeconds = 30;
constexpr int kAtLeastOnce = 1;
constexpr int kMostTopicBytes = 64;

struct Library {
  Library() { MOSQUITTO(lib_init)(); }

  decltype(&mosquitto_new) create = MOSQUITTO(new);
  decltype(&mosquitto_destroy) destroy = MOSQUITTO(destroy);
  decltype(&mosquitto_username_pw_set) log_in = MOSQUITTO(username_pw_set);
  decltype(&mosquitto_int_option) set_option = MOSQUITTO(int_option);
  decltype(&mosquitto_will_set) set_will = MOSQUITTO(will_set);
  decltype(&mosquitto_connect_callback_set) on_connect = MOSQUITTO(connect_callback_set);
  decltype(&mosquitto_publish_callback_set) on_publish = MOSQUITTO(publish_callback_set);
  decltype(&mosquitto_connect) connect = MOSQUITTO(connect);
  decltype(&mosquitto_publish) publish = MOSQUITTO(publish);
  decltype(&mosquitto_loop) loop = MOSQUITTO(loop);
  decltype(&mosquitto_strerror) explain = MOSQUITTO(strerror);
  decltype(&mosquitto_connack_string) explain_refusal = MOSQUITTO(connack_string);
};

const Library& library() {
  static const Library loaded;
  return loaded;
}

class Mqtt final : public Receiver {
 public:
  Mqtt(const std::string& broker, const std::string& name)
      : address_(broker), name_(name), topic_("sbcformer/" + name) {
    const auto is_plain = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
    };
    if (name.empty() || name.size() > kMostTopicBytes || !std::ranges::all_of(name, is_plain))
      throw Error("--name takes up to {} letters a to z, digits, _ and -", kMostTopicBytes);
    split_address();
    if (const char* password = std::getenv(kMqttPasswordVariable);
        password && address_.password.empty())
      address_.password = password;
    make_client();
    client_.reset();
  }

  // Without a goodbye, the broker publishes the will: that we are offline.
  bool tend() override try {
    if (!client_) {
      make_client();
      check(library().connect(client_.get(), host_.c_str(), port_, kKeepAliveSeconds));
    }
    const bool was_accepted = answer_ == 0;
    const int result = library().loop(client_.get(), was_accepted ? 0 : 100, 1);
    if (answer_ > 0) throw Error("{}", library().explain_refusal(answer_));
    check(result);
    if (answer_ == 0 && !was_accepted) announce();
    return answer_ == 0;
  } catch (const Error&) {
    client_.reset();
    throw;
  }

  bool deliver(const Notice& notice, const Abandoned& abandoned) override try {
    state_ = notice.state;
    publish(topic_ + "/event", notice.event, false);
    publish(topic_ + "/state", state_, true);
    // A broker that stops answering is noticed by the keep-alive.
    while (unconfirmed_ > 0 && !abandoned()) check(library().loop(client_.get(), 100, 1));
    return unconfirmed_ == 0;
  } catch (const Error&) {
    client_.reset();
    return false;
  }

 private:
  static void check(int result) {
    if (result == MOSQ_ERR_ERRNO) throw system_failure("cannot reach it");
    if (result != MOSQ_ERR_SUCCESS) throw Error("{}", library().explain(result));
  }

  void split_address() {
    std::string_view host = address_.host_and_port;
    port_ = address_.scheme == "mqtts" ? 8883 : 1883;
    bool is_sound =
        address_.rest.size() <= 1 &&
        (address_.scheme.empty() || address_.scheme == "mqtt" || address_.scheme == "mqtts");
    if (const std::size_t colon = host.rfind(':'); colon != host.npos && !host.ends_with(']')) {
      const auto [end, error] = std::from_chars(host.begin() + colon + 1, host.end(), port_);
      is_sound &= end == host.end() && error == std::errc() && port_ > 0;
      host = host.substr(0, colon);
    }
    host_ = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
    if (!is_sound || host_.empty())
      throw Error("--mqtt takes HOST, HOST:PORT or mqtt[s]://USER:PASSWORD@HOST:PORT");
  }

  void make_client() {
    client_.reset(library().create(nullptr, /*clean_session=*/true, this));
    if (!client_) throw system_failure("cannot make an MQTT client");
    answer_ = -1;
    unconfirmed_ = 0;
    mosquitto* const client = client_.get();
    if (address_.scheme == "mqtts" &&
        library().set_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1) != MOSQ_ERR_SUCCESS) {
      throw Error("this build of sbcformer has no TLS, so it cannot use mqtts://");
    }
    if (!address_.user.empty())
      check(library().log_in(client, address_.user.c_str(), address_.password.c_str()));
    constexpr std::string_view kWill = "offline";
    check(library().set_will(client, (topic_ + "/status").c_str(), kWill.size(), kWill.data(),
                             kAtLeastOnce, /*retain=*/true));
    library().on_connect(client, [](mosquitto*, void* self, int answer) {
      static_cast<Mqtt*>(self)->answer_ = answer;
    });
    library().on_publish(
        client, [](mosquitto*, void* self, int) { --static_cast<Mqtt*>(self)->unconfirmed_; });
  }

  void publish(const std::string& topic, std::string_view text, bool retain) {
    ++unconfirmed_;
    check(library().publish(client_.get(), nullptr, topic.c_str(), static_cast<int>(text.size()),
                            text.data(), kAtLeastOnce, retain));
  }

  void announce() {
    const std::string device = "sbcformer_" + name_;
    const auto describe = [&](std::string_view kind, std::string_view key, nlohmann::json entity) {
      entity.update(
          {{"unique_id", fmt::format("{}_{}", device, key)},
           {"state_topic", topic_ + "/state"},
           {"availability_topic", topic_ + "/status"},
           {"device", {{"identifiers", {device}}, {"name", name_}, {"model", "sbcformer"}}}});
      publish(fmt::format("homeassistant/{}/{}/{}/config", kind, device, key), entity.dump(), true);
    };
    describe("binary_sensor", "visitor",
             {{"name", "Visitor"},
              {"device_class", "occupancy"},
              {"value_template", "{{ 'ON' if value_json.visitors else 'OFF' }}"}});
    describe("sensor", "label",
             {{"name", "Last visitor"},
              {"value_template", "{{ value_json.label }}"},
              {"json_attributes_topic", topic_ + "/event"}});
    publish(topic_ + "/state", state_, true);
    publish(topic_ + "/status", "online", true);
  }

  Address address_;
  std::string host_;
  std::uint16_t port_ = 0;
  std::string name_;
  std::string topic_;
  std::string state_ = R"({"visitors":0,"label":null})";
  int answer_ = -1;  // The broker's to our greeting, of which zero accepts it.
  int unconfirmed_ = 0;
  std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_{nullptr, library().destroy};
};

}  // namespace

std::unique_ptr<Receiver> mqtt_receiver(const std::string& broker, const std::string& name) {
  return std::make_unique<Mqtt>(broker, name);
}

}  // namespace sbcformer::tasks
