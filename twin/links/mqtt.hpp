#pragma once

#include <memory>
#include <optional>
#include <string>

#include "twin/links/link.hpp"
#include "twin/retraining/services.hpp"

// MQTT sessions on a link's topic. Each reconnects after a lost connection, so a message is
// delivered once for as long as the broker keeps the session.
namespace fieldcast::twin {

struct BrokerMessage {
  std::string topic;
  std::string text;
  /// Whether it is a retained message, published before the subscription.
  bool is_retained = false;
};

class Subscriber {
 public:
  virtual ~Subscriber() = default;
  /// The next message; nothing if none has come in that many seconds.
  [[nodiscard]] virtual std::optional<BrokerMessage> receive(double seconds) = 0;
};

class Publisher {
 public:
  virtual ~Publisher() = default;
  /// The length of the longest message that the broker has said it takes.
  [[nodiscard]] virtual std::size_t room() const = 0;
  /// Returns once the broker has taken the message.
  virtual void publish(const std::string& message) = 0;
};

[[nodiscard]] std::unique_ptr<Subscriber> connect_subscriber(const Link& link,
                                                             const Services& services);
[[nodiscard]] std::unique_ptr<Publisher> connect_publisher(const Link& link,
                                                           const Services& services);

}  // namespace fieldcast::twin
