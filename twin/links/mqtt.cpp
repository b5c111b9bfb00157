#include "twin/links/mqtt.hpp"

#ifdef FIELDCAST_WITH_MQTT

extern "C" {
#include <MQTTClient.h>
}

#include <charconv>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <random>
#include <utility>

#include "core/percent_decoding.hpp"
#include "twin/links/outage.hpp"
#include "twin/links/shared_library.hpp"

namespace fieldcast::twin {
namespace {

struct PahoLibrary {
  SharedLibrary library{"libpaho-mqtt3cs.so.1", "Paho MQTT C (libpaho-mqtt1.3)"};
  FIELDCAST_IMPORT(MQTTClient_connect);
  FIELDCAST_IMPORT(MQTTClient_connect5);
  FIELDCAST_IMPORT(MQTTClient_createWithOptions);
  FIELDCAST_IMPORT(MQTTClient_destroy);
  FIELDCAST_IMPORT(MQTTClient_disconnect);
  FIELDCAST_IMPORT(MQTTClient_disconnect5);
  FIELDCAST_IMPORT(MQTTClient_free);
  FIELDCAST_IMPORT(MQTTClient_freeMessage);
  FIELDCAST_IMPORT(MQTTClient_isConnected);
  FIELDCAST_IMPORT(MQTTClient_publish5);
  FIELDCAST_IMPORT(MQTTClient_setCallbacks);
  FIELDCAST_IMPORT(MQTTClient_setPublished);
  FIELDCAST_IMPORT(MQTTClient_subscribeMany);
  FIELDCAST_IMPORT(MQTTProperties_add);
  FIELDCAST_IMPORT(MQTTProperties_free);
  FIELDCAST_IMPORT(MQTTProperties_getNumericValue);
  FIELDCAST_IMPORT(MQTTProperties_hasProperty);
  FIELDCAST_IMPORT(MQTTReasonCode_toString);
  FIELDCAST_IMPORT(MQTTResponse_free);
};

const PahoLibrary& paho() {
  static const PahoLibrary functions;
  return functions;
}

struct BrokerAddress {
  explicit BrokerAddress(const Link& link) {
    const auto text = link.secret();
    is_encrypted = text.starts_with("mqtts://");
    if (!is_encrypted && !text.starts_with("mqtt://"))
      throw InputError(link.place,
                       "{} holds no broker's address. Write mqtt://USER:PASSWORD@HOST:PORT, or "
                       "mqtts:// for TLS.",
                       link.variable());
    auto rest = std::string_view(text).substr(text.find("//") + 2);
    if (const auto at = rest.rfind('@'); at != std::string_view::npos) {
      const auto colon = std::min(rest.find(':'), at);
      user = percent_decoded(rest.substr(0, colon));
      if (colon < at) password = percent_decoded(rest.substr(colon + 1, at - colon - 1));
      rest.remove_prefix(at + 1);
    }
    server = fmt::format("{}://{}", is_encrypted ? "ssl" : "tcp", rest.substr(0, rest.find('/')));
  }

  std::string server;
  std::string user;
  std::string password;
  bool is_encrypted;
};

/// Paho 1.3.12 sends even plain MQTT, with its password, through the web proxy that the
/// environment names, and has no setting against that.
class WithoutWebProxy {
 public:
  WithoutWebProxy() {
    for (const char* name : {"http_proxy", "https_proxy"})
      if (const char* value = std::getenv(name)) hidden_[name] = value;
    for (const auto& entry : hidden_) unsetenv(entry.first.c_str());
  }
  WithoutWebProxy(const WithoutWebProxy&) = delete;
  WithoutWebProxy& operator=(const WithoutWebProxy&) = delete;
  ~WithoutWebProxy() {
    for (const auto& [name, value] : hidden_) setenv(name.c_str(), value.c_str(), 1);
  }

 private:
  static inline std::mutex mutex_;
  std::lock_guard<std::mutex> lock_{mutex_};
  std::map<std::string, std::string> hidden_;
};

/// What the two directions share: a client that connects again, and the wait for its thread.
class PahoSession {
 public:
  PahoSession(const PahoSession&) = delete;
  PahoSession& operator=(const PahoSession&) = delete;
  virtual ~PahoSession() { paho_.MQTTClient_destroy(&client_); }

  /// Apart from the constructor, so that the destructors run if it fails.
  void start() {
    if (const auto fault = connect(); !fault.empty())
      throw WorkError("{} Check the address and the credentials in {}.", link_.place.locate(fault),
                      link_.variable());
  }

 protected:
  static constexpr auto glance = std::chrono::milliseconds(50);

  PahoSession(const Link& link, const Services& services, bool writes, int version)
      : link_(link), outage_(link, services, writes), address_(link) {
    MQTTClient_createOptions options = MQTTClient_createOptions_initializer;
    options.MQTTVersion = version;
    std::random_device random;
    const auto name = fmt::format("fieldcast{:07x}{:07x}", random() >> 4, random() >> 4);
    if (paho_.MQTTClient_createWithOptions(&client_, address_.server.c_str(), name.c_str(),
                                           MQTTCLIENT_PERSISTENCE_NONE, nullptr,
                                           &options) != MQTTCLIENT_SUCCESS)
      throw WorkError("{}", link_.place.locate("Paho makes no client. Check its installation."));
    paho_.MQTTClient_setCallbacks(client_, this, nullptr, on_message, nullptr);

    encryption_.verify = 1;  // The host's name, beside the certificate's chain.
    options_.MQTTVersion = version;
    options_.cleansession = 0;
    options_.keepAliveInterval = 20;
    options_.connectTimeout = 10;
    if (address_.is_encrypted) options_.ssl = &encryption_;
    if (!address_.user.empty()) options_.username = address_.user.c_str();
    if (!address_.password.empty()) options_.password = address_.password.c_str();
  }

  /// Gives the cause of a failure, else nothing.
  virtual std::string connect() = 0;
  /// On Paho's thread, under the mutex.
  virtual void take(BrokerMessage&& /*message*/) {}

  [[nodiscard]] bool is_connected() const { return paho_.MQTTClient_isConnected(client_) != 0; }

  void reconnect_if_lost() {
    if (is_connected()) return;
    for (std::string fault = "the broker has closed the connection."; !fault.empty();
         fault = connect())
      outage_.pause(fault);
  }

  /// `code` is Paho's own, or a reason code of MQTT 5.
  [[nodiscard]] std::string words_for(int code) const {
    const char* words =
        code > 0 ? paho_.MQTTReasonCode_toString(static_cast<MQTTReasonCodes>(code)) : nullptr;
    if (words != nullptr) return fmt::format("the broker refuses: {}.", words);
    return address_.is_encrypted ? "no broker with a trusted certificate answers."
                                 : "no broker answers.";
  }

  const PahoLibrary& paho_ = paho();
  const Link link_;
  Outage outage_;
  MQTTClient client_ = nullptr;
  MQTTClient_connectOptions options_ = MQTTClient_connectOptions_initializer;
  std::mutex mutex_;
  std::condition_variable changed_;

 private:
  static int on_message(void* context, char* topic, int /*length*/, MQTTClient_message* message) {
    auto& self = *static_cast<PahoSession*>(context);
    const std::lock_guard lock(self.mutex_);
    self.take({topic,
               {static_cast<const char*>(message->payload),
                static_cast<std::size_t>(message->payloadlen)},
               message->retained != 0});
    self.changed_.notify_one();
    self.paho_.MQTTClient_freeMessage(&message);
    self.paho_.MQTTClient_free(topic);
    return 1;
  }

  const BrokerAddress address_;
  MQTTClient_SSLOptions encryption_ = MQTTClient_SSLOptions_initializer;
};

/// Speaks MQTT 3.1.1, since under MQTT 5 Paho does not tell whether the broker kept the session.
class PahoSubscriber final : public Subscriber, public PahoSession {
 public:
  PahoSubscriber(const Link& link, const Services& services)
      : PahoSession(link, services, false, MQTTVERSION_3_1_1) {}

  ~PahoSubscriber() override {
    // Only a clean connection makes the broker drop the session, and its queue.
    const bool was_connected = is_connected();
    paho_.MQTTClient_disconnect(client_, 0);
    options_.cleansession = 1;
    if (was_connected && open() == MQTTCLIENT_SUCCESS) paho_.MQTTClient_disconnect(client_, 0);
  }

  std::optional<BrokerMessage> receive(double seconds) override {
    for (const Stopwatch waited;;) {
      outage_.heed_stop();  // Also among a flood of messages that give no reading.
      // Before those that wait here, as the broker keeps only so many for an absent client.
      reconnect_if_lost();
      outage_.end();
      std::unique_lock lock(mutex_);
      if (changed_.wait_for(lock, glance, [&] { return !inbox_.empty(); })) {
        auto message = std::move(inbox_.front());
        inbox_.pop_front();
        inbox_bytes_ -= bytes_of(message);
        return message;
      }
      if (has_overflowed_)
        throw WorkError(
            "{} {} MB of messages waited for the twin. Send fewer, or forecast less far.",
            link_.place.locate("more than"), most_inbox_bytes >> 20);
      if (waited.seconds() >= seconds) return {};
    }
  }

 private:
  static constexpr std::size_t most_inbox_bytes = 256 << 20;

  static std::size_t bytes_of(const BrokerMessage& message) {
    return sizeof(message) + message.topic.size() + message.text.size();
  }

  int open() {
    const WithoutWebProxy directly;
    return paho_.MQTTClient_connect(client_, &options_);
  }

  std::string connect() override {
    // Paho has words only for the codes of MQTT 5.
    if (const int code = open(); code != MQTTCLIENT_SUCCESS)
      return words_for(code == 5   ? MQTTREASONCODE_NOT_AUTHORIZED
                       : code == 4 ? MQTTREASONCODE_BAD_USER_NAME_OR_PASSWORD
                       : code > 0  ? MQTTREASONCODE_SERVER_UNAVAILABLE
                                   : code);
    if (is_subscribed_ && options_.returned.sessionPresent != 0) return "";
    if (std::exchange(is_subscribed_, false))
      outage_.warn(
          "has a broker that forgot the session, so messages of the outage may be lost. "
          "Turn on its persistence.");
    auto topic = link_.target;
    char* filter = topic.data();
    int quality = 2;
    is_subscribed_ =
        paho_.MQTTClient_subscribeMany(client_, 1, &filter, &quality) == MQTTCLIENT_SUCCESS &&
        quality != MQTT_BAD_SUBSCRIBE;
    if (is_subscribed_) return "";
    paho_.MQTTClient_disconnect(client_, 0);
    return "the broker takes no subscription to this topic.";
  }

  void take(BrokerMessage&& message) override {
    if (inbox_bytes_ + bytes_of(message) > most_inbox_bytes) has_overflowed_ = true;
    if (has_overflowed_ || message.text.empty()) return;  // An empty one clears the retained one.
    inbox_bytes_ += bytes_of(message);
    inbox_.push_back(std::move(message));
  }

  bool is_subscribed_ = false;
  std::deque<BrokerMessage> inbox_;
  std::size_t inbox_bytes_ = 0;
  bool has_overflowed_ = false;
};

/// Speaks MQTT 5, since under 3.1.1 a broker confirms even a message that it refuses.
class PahoPublisher final : public Publisher, public PahoSession {
 public:
  PahoPublisher(const Link& link, const Services& services)
      : PahoSession(link, services, true, MQTTVERSION_5) {
    paho_.MQTTClient_setPublished(client_, this, on_receipt);
  }

  ~PahoPublisher() override {
    auto properties = session_lasting(0);
    paho_.MQTTClient_disconnect5(client_, 0, MQTTREASONCODE_NORMAL_DISCONNECTION, &properties);
    paho_.MQTTProperties_free(&properties);
  }

  /// A packet also holds its type and length (5 bytes), the topic and its length (2), its number
  /// (2) and an empty list of properties (1).
  [[nodiscard]] std::size_t room() const override {
    return most_packet_bytes_ - std::min(most_packet_bytes_, link_.target.size() + 10);
  }

  void publish(const std::string& message) override {
    // Once Paho has accepted a message, it sends it again by itself after a reconnection.
    for (bool is_accepted = false;; outage_.heed_stop()) {
      reconnect_if_lost();
      if (message.size() > room())
        throw WorkError(
            "{} packets of at most {} bytes, and a message needs {}. Raise its limit "
            "(in Mosquitto, max_packet_size).",
            link_.place.locate("has a broker that takes"), most_packet_bytes_,
            message.size() + link_.target.size() + 10);
      if (!is_accepted) {
        const int code = code_of(paho_.MQTTClient_publish5(
            client_, link_.target.c_str(), static_cast<int>(message.size()), message.data(),
            quality_, 0, nullptr, nullptr));
        is_accepted = code == MQTTCLIENT_SUCCESS;
        if (!is_accepted) outage_.pause(words_for(code));
      }
      std::unique_lock lock(mutex_);
      if (!changed_.wait_for(lock, glance, [&] { return receipt_ != no_receipt; })) continue;
      const int code = std::exchange(receipt_, no_receipt);
      lock.unlock();
      // A broker no longer knows a message that it passed on before the connection broke.
      if (code >= MQTTREASONCODE_UNSPECIFIED_ERROR &&
          code != MQTTREASONCODE_PACKET_IDENTIFIER_NOT_FOUND)
        throw WorkError("{} Check what this user may publish.",
                        link_.place.locate(words_for(code)));
      return outage_.end();
    }
  }

 private:
  static constexpr int no_receipt = -1;

  [[nodiscard]] int code_of(MQTTResponse response) const {
    paho_.MQTTResponse_free(response);
    // Paho also puts its own negative codes there, which the enumeration cannot hold.
    int code = 0;
    static_assert(sizeof code == sizeof response.reasonCode);
    std::memcpy(&code, &response.reasonCode, sizeof code);
    return code;
  }

  /// The properties that keep the session for that long without a connection. To be freed.
  [[nodiscard]] MQTTProperties session_lasting(double seconds) const {
    MQTTProperties properties = MQTTProperties_initializer;
    MQTTProperty expiry{.identifier = MQTTPROPERTY_CODE_SESSION_EXPIRY_INTERVAL};
    expiry.value.integer4 = static_cast<unsigned>(seconds);
    paho_.MQTTProperties_add(&properties, &expiry);
    return properties;
  }

  std::string connect() override {
    auto properties = session_lasting(link_.patience + 60);
    const auto response = [&] {
      const WithoutWebProxy directly;
      return paho_.MQTTClient_connect5(client_, &options_, &properties, nullptr);
    }();
    paho_.MQTTProperties_free(&properties);
    const auto take_limit = [&](MQTTPropertyCodes code, auto& limit) {
      if (response.properties != nullptr &&
          paho_.MQTTProperties_hasProperty(response.properties, code) != 0)
        limit =
            static_cast<unsigned>(paho_.MQTTProperties_getNumericValue(response.properties, code));
    };
    take_limit(MQTTPROPERTY_CODE_MAXIMUM_QOS, quality_);
    take_limit(MQTTPROPERTY_CODE_MAXIMUM_PACKET_SIZE, most_packet_bytes_);
    if (const int code = code_of(response); code != MQTTREASONCODE_SUCCESS) return words_for(code);
    if (quality_ == 0)
      throw WorkError("{}",
                      link_.place.locate("has a broker that confirms no message. Allow QoS 2."));
    return "";
  }

  /// On Paho's thread.
  static void on_receipt(void* context, int /*token*/, int /*packet*/,
                         MQTTProperties* /*properties*/, MQTTReasonCodes code) {
    auto& self = *static_cast<PahoPublisher*>(context);
    const std::lock_guard lock(self.mutex_);
    self.receipt_ = code;
    self.changed_.notify_one();
  }

  int quality_ = 2;
  std::size_t most_packet_bytes_ = 1 << 28;  ///< As MQTT allows.
  int receipt_ = no_receipt;                 ///< The broker's answer to the one message under way.
};

template <typename Session>
std::unique_ptr<Session> started(const Link& link, const Services& services) {
  auto session = std::make_unique<Session>(link, services);
  session->start();
  return session;
}

}  // namespace

std::unique_ptr<Subscriber> connect_subscriber(const Link& link, const Services& services) {
  return started<PahoSubscriber>(link, services);
}

std::unique_ptr<Publisher> connect_publisher(const Link& link, const Services& services) {
  return started<PahoPublisher>(link, services);
}

}  // namespace fieldcast::twin

#else

namespace fieldcast::twin {

constexpr const char* without_mqtt =
    "needs MQTT, which this build lacks. Build with libpaho-mqtt-dev.";

std::unique_ptr<Subscriber> connect_subscriber(const Link& link, const Services& /*services*/) {
  throw InputError(link.place, "{}", without_mqtt);
}

std::unique_ptr<Publisher> connect_publisher(const Link& link, const Services& /*services*/) {
  throw InputError(link.place, "{}", without_mqtt);
}

}  // namespace fieldcast::twin

#endif
