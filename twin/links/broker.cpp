#include <cmath>

#include "core/json_text.hpp"
#include "twin/links/mqtt.hpp"
#include "twin/links/rows.hpp"

// Rows from a broker's topic, and records to one.
namespace fieldcast::twin {
namespace {

/// All the messages of a stream; else only one, which is the topic's retained or its next.
class BrokerRows final : public Rows {
 public:
  BrokerRows(const Link& link, Purpose purpose, const Services& services)
      : link_(link),
        follows_(purpose == Purpose::stream),
        broker_(connect_subscriber(link, services)) {
    place = link.place;
    if (services.notify)
      services.notify(place.locate(fmt::format(
          "{} the {}.", follows_ ? "follows" : "takes a message from", link.summary())));
  }

  bool next(Json& row) override {
    while (taken_ == rows_.size()) {
      if (count_ > 0 && !follows_) return false;
      const auto message = broker_->receive(follows_ ? HUGE_VAL : link_.patience);
      if (!message)
        throw WorkError("{}", place.locate(fmt::format(
                                  "got no message in {:g} s. Publish one with the retain flag.",
                                  link_.patience)));
      place.key = fmt::format("{}, message {}", link_.place.key, ++count_);
      const auto source = place.locate("its JSON");
      rows_ = rows_in(parse_json(*message, source), place);
      taken_ = 0;
    }
    row = std::move(rows_[taken_++]);
    return true;
  }
  [[nodiscard]] bool is_at_hand() const override { return !follows_ || taken_ < rows_.size(); }

 private:
  const Link link_;
  bool follows_;
  std::unique_ptr<Subscriber> broker_;
  Json rows_ = Json::array();
  std::size_t taken_ = 0;
  std::size_t count_ = 0;
};

/// A message is a list of the records of one cycle, or of as many as fill it.
class BrokerSink final : public Sink {
 public:
  BrokerSink(const Link& link, const Services& services) : link_(link) {
    if (link.target.find_first_of("+#") != std::string::npos)
      throw InputError(link.place, "has a wildcard in its topic. Publish to one without + and #.");
    broker_ = connect_publisher(link, services);
  }

  void write(const Record& record) override {
    constexpr std::size_t full = 100'000;  // Some brokers take no more than 128 kB.
    auto row = numbered_row(record, ++count_);
    if (!link_.columns.empty()) {
      Json renamed;
      for (const auto& field : row.items()) renamed[link_.column_for(field.key())] = field.value();
      row = std::move(renamed);
    }
    message_ += message_.empty() ? '[' : ',';
    message_ += row.dump(-1, ' ', false, Json::error_handler_t::replace);
    if (message_.size() >= full) flush();
  }

  void flush() override {
    if (!message_.empty()) broker_->publish(std::exchange(message_, {}) + ']');
  }

 private:
  const Link link_;
  std::unique_ptr<Publisher> broker_;
  std::string message_;
  std::int64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Rows> open_broker_rows(const Link& link, Purpose purpose,
                                       const Services& services) {
  return std::make_unique<BrokerRows>(link, purpose, services);
}

std::unique_ptr<Sink> open_broker_sink(const Link& link, const Services& services) {
  return std::make_unique<BrokerSink>(link, services);
}

}  // namespace fieldcast::twin
