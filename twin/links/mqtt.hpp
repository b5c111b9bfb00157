#pragma once

#include <memory>
#include <optional>
#include <string>

#include "twin/links/link.hpp"
#include "twin/services.hpp"

// Sessions with a broker, on a link's topic. Each outlives a lost connection, which is made again,
// so a message passes once for as long as the broker keeps the session too.
namespace fieldcast::twin {

class Subscriber {
 public:
  virtual ~Subscriber() = default;
  /// The next message; nothing if none has come in that many seconds.
  [[nodiscard]] virtual std::optional<std::string> receive(double seconds) = 0;
};

class Publisher {
 public:
  virtual ~Publisher() = default;
  /// Returns once the broker has taken the message.
  virtual void publish(const std::string& message) = 0;
};

[[nodiscard]] std::unique_ptr<Subscriber> connect_subscriber(const Link& link,
                                                             const Services& services);
[[nodiscard]] std::unique_ptr<Publisher> connect_publisher(const Link& link,
                                                           const Services& services);

}  // namespace fieldcast::twin
