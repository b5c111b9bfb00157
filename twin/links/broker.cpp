#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/json_text.hpp"
#include "core/stopwatch.hpp"
#include "twin/links/mqtt.hpp"
#include "twin/links/rows.hpp"
#include "twin/readings.hpp"

// Rows from a broker's topic, and records to one.
namespace fieldcast::twin {
namespace {

/// All the messages of a stream; else one of each topic, which is its retained or its next.
class BrokerRows final : public RowSource {
 public:
  BrokerRows(const Link& link, Purpose purpose, const Services& services)
      : link_(link),
        follows_(purpose == Purpose::stream),
        sorts_(purpose == Purpose::history),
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
      if (!follows_ && link_.has_wildcard())
        gather(*message);
      else
        take(*message);
    }
    row = std::move(rows_[taken_++]);
    return true;
  }
  [[nodiscard]] bool is_at_hand() const override { return !follows_ || taken_ < rows_.size(); }

  bool wait_for_more() override {
    const double left = link_.patience - opened_.seconds();
    const auto message = left > 0 ? broker_->receive(left) : std::nullopt;
    if (message) take(*message);
    return message.has_value();
  }

 private:
  void take(const BrokerMessage& message) {
    place.key = fmt::format("{}, message {}", link_.place.key, ++count_);
    rows_ = rows_in(parse_json(message.text, place.locate("its JSON")), place);
    taken_ = 0;
  }

  /// Takes the newest message of every topic. MQTT does not mark the last of the retained ones, so
  /// a pause has to.
  void gather(const BrokerMessage& first) {
    constexpr double pause = 0.5;
    std::map<std::string, BrokerMessage> newest{{first.topic, first}};
    for (Stopwatch quiet; quiet.seconds() < pause;)
      if (const auto message = broker_->receive(pause - quiet.seconds())) {
        if (message->is_retained) quiet = {};
        newest[message->topic] = *message;
      }
    std::multimap<double, Json> by_time;
    for (const auto& entry : newest) {
      take(entry.second);
      for (auto& row : rows_) {
        const double time = sorts_ ? time_of(row) : 0;
        by_time.emplace(time, std::move(row));
      }
    }
    place.key = link_.place.key;
    rows_ = Json::array();
    for (auto& entry : by_time) rows_.push_back(std::move(entry.second));
  }

  /// A row without a time comes first.
  [[nodiscard]] double time_of(const Json& row) const {
    std::vector<std::string> keys;
    for (const auto& item : row.items()) keys.push_back(item.key());
    for (const char* name : {"time", "t", "as_of", "instant"})
      if (const auto* key = find_column(keys, link_.column_for(name))) {
        const auto& cell = row[*key];
        auto time = number_in(cell);
        if (!time && cell.is_string()) time = parse_timestamp(cell.get<std::string>());
        if (time && !std::isnan(*time)) return *time;
      }
    return -HUGE_VAL;
  }

  const Link link_;
  bool follows_;
  bool sorts_;
  Stopwatch opened_;
  std::unique_ptr<Subscriber> broker_;
  Json rows_ = Json::array();
  std::size_t taken_ = 0;
  std::size_t count_ = 0;
};

/// A message is a list of the records of one cycle, or of as many as fill it.
class BrokerSink final : public Sink {
 public:
  BrokerSink(const Link& link, const Services& services) : link_(link) {
    if (link.has_wildcard())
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
    const auto text = row.dump(-1, ' ', false, Json::error_handler_t::replace);
    if (message_.size() + text.size() + 2 > std::min(full, broker_->room())) flush();
    message_ += message_.empty() ? '[' : ',';
    message_ += text;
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

std::unique_ptr<RowSource> open_broker_rows(const Link& link, Purpose purpose,
                                            const std::vector<std::string>& /*names*/,
                                            const Services& services) {
  return std::make_unique<BrokerRows>(link, purpose, services);
}

std::unique_ptr<Sink> open_broker_sink(const Link& link, const Services& services) {
  return std::make_unique<BrokerSink>(link, services);
}

}  // namespace

extern const LinkType mqtt_link{.name = "mqtt",
                                .target_key = "topic",
                                .variable_hint = "the broker, as mqtt://USER:PASSWORD@HOST:PORT",
                                .open_rows = open_broker_rows,
                                .open_sink = open_broker_sink,
                                .wildcards = "+#"};

}  // namespace fieldcast::twin
