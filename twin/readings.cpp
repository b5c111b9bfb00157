#include "twin/readings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <nlohmann/json.hpp>

#include "core/table.hpp"

namespace fieldcast::twin {
namespace {

constexpr std::array<const char*, 2> time_names{"time", "t"};
constexpr const char* change_name = "asset_change";

/// The names of time that the model does not use itself.
std::vector<std::string> free_time_names(const std::vector<std::string>& channels) {
  std::vector<std::string> names;
  for (const char* name : time_names)
    if (std::find(channels.begin(), channels.end(), name) == channels.end())
      names.emplace_back(name);
  return names;
}

std::vector<std::string> with_time(std::vector<std::string> channels) {
  channels.insert(channels.end(), time_names.begin(), time_names.end());
  return channels;
}

class TableSource final : public Source {
 public:
  TableSource(const std::filesystem::path& file, const std::vector<std::string>& channels,
              double seconds_per_unit)
      : Source(seconds_per_unit),
        table_(file, with_time(channels)),
        change_(table_.find(change_name)) {
    const auto& header = table_.columns();
    const auto is_channel = [&](std::size_t column) {
      return std::find(channels.begin(), channels.end(), header[column]) != channels.end();
    };
    for (const auto& name : free_time_names(channels))
      if (const auto found = table_.find(name); found && !time_ && header[*found] != "T")
        time_ = found;  // A capital T is a temperature.
    for (const auto& name : channels) {
      const auto found = table_.find(name);
      const bool is_taken =
          found && header[*found] != name && (found == time_ || is_channel(*found));
      columns_.push_back(is_taken ? std::nullopt : found);
    }
    if (std::count(columns_.begin(), columns_.end(), std::nullopt) == std::ssize(columns_))
      throw InputError({file}, "has no column of the model's. Name some of: {}.",
                       fmt::join(channels, ", "));
  }

  bool next(Reading& reading) override {
    if (!table_.next()) return false;
    reading.instant = time_ ? instant() : NAN;
    reading.values.clear();
    for (const auto& column : columns_)
      reading.values.push_back(column ? table_.number(*column) : NAN);
    reading.change = change_ ? table_.text(*change_) : "";
    return true;
  }
  [[nodiscard]] bool may_give(std::size_t channel) const override {
    return columns_[channel].has_value();
  }
  [[nodiscard]] Place place() const override {
    auto place = table_.place(0);
    place.key.clear();
    return place;
  }

 private:
  [[nodiscard]] double instant() const {
    auto instant = table_.try_number(*time_);
    if (!instant) instant = parse_timestamp(table_.text(*time_), seconds_per_unit);
    if (!instant || !std::isfinite(*instant))
      throw InputError(table_.place(*time_),
                       "'{}' is no time. Write a number, or a date like 2027-01-31T08:15:00Z.",
                       table_.text(*time_));
    return *instant;
  }

  TableReader table_;
  std::optional<std::size_t> change_;
  std::optional<std::size_t> time_;
  std::vector<std::optional<std::size_t>> columns_;
};

/// Fills the reading from `at(NAME)`, which points to a JSON value or is null.
template <typename At>
void take_reading(Reading& reading, const std::vector<std::string>& channels, const Source& source,
                  const At& at) {
  const auto number = [&](const std::string& name, bool is_time) -> double {
    const Json* value = at(name);
    if (value == nullptr || value->is_null()) return NAN;
    if (value->is_number()) return value->get<double>();
    if (is_time && value->is_string())
      if (const auto instant = parse_timestamp(value->get<std::string>(), source.seconds_per_unit))
        return *instant;
    throw InputError(source.place(), "'{}' is no {}. Write a number.", name,
                     is_time ? "time" : "number");
  };
  reading.instant = NAN;
  for (const auto& name : free_time_names(channels))
    if (std::isnan(reading.instant)) reading.instant = number(name, true);
  reading.values.clear();
  for (const auto& name : channels) reading.values.push_back(number(name, false));
  const Json* change = at(change_name);
  reading.change = change != nullptr && change->is_string() ? change->get<std::string>() : "";
}

class LineSource final : public Source {
 public:
  LineSource(const std::string& file, std::vector<std::string> channels, double seconds_per_unit,
             Notify notify)
      : Source(seconds_per_unit),
        place_{file == "-" ? "standard input" : file},
        channels_(std::move(channels)),
        notify_(std::move(notify)),
        is_live_(file == "-" || !std::filesystem::is_regular_file(file)),
        stream_(stdin, [](FILE* /*shared*/) { return 0; }) {
    if (file != "-") stream_ = {std::fopen(file.c_str(), "re"), std::fclose};
    if (!stream_ || std::filesystem::is_directory(file))
      throw InputError(place_, "cannot be read. Name a file or a pipe.");
  }

  bool next(Reading& reading) override {
    while (next_line()) {
      if (line_.find_first_not_of(" \t\r") == std::string::npos) continue;
      try {
        parse(reading);
        return true;
      } catch (const InputError& error) {
        // One garbled message must not stop a live twin.
        if (!is_live_) throw;
        if (notify_) notify_(fmt::format("warning: {} The line is skipped.", error.what()));
      }
    }
    return false;
  }
  [[nodiscard]] bool is_live() const override { return is_live_; }
  [[nodiscard]] Place place() const override { return place_; }

 private:
  static constexpr std::size_t longest_line = 1 << 20;

  bool next_line() {
    line_.clear();
    int letter = 0;
    while ((letter = getc_unlocked(stream_.get())) != EOF && letter != '\n')
      if (line_.size() < longest_line) line_ += static_cast<char>(letter);
    ++place_.line;
    return letter != EOF || !line_.empty();
  }

  void parse(Reading& reading) const {
    const auto object = Json::parse(
        line_, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) { return depth < 3; },
        false);
    if (!object.is_object())
      throw InputError(place_, R"(is no JSON object. Write one like {{"t": 2, "speed": 0.04}}.)");
    take_reading(reading, channels_, *this, [&](const std::string& name) {
      const auto found = object.find(name);
      return found != object.end() ? &*found : nullptr;
    });
  }

  Place place_;
  std::vector<std::string> channels_;
  Notify notify_;
  bool is_live_;
  std::unique_ptr<FILE, int (*)(FILE*)> stream_;
  std::string line_;
};

class ColumnSource final : public Source {
 public:
  ColumnSource(const Json& columns, std::vector<std::string> channels, double seconds_per_unit)
      : Source(seconds_per_unit), columns_(columns), channels_(std::move(channels)) {
    for (const auto& column : columns_)
      if (!columns_.is_object() || !column.is_array() || column.size() != columns_.front().size())
        throw InputError({"readings"}, "differ in length. Give columns of equal length, by name.");
  }

  bool next(Reading& reading) override {
    if (columns_.empty() || row_ == columns_.front().size()) return false;
    take_reading(reading, channels_, *this, [&, row = row_++](const std::string& name) {
      const auto found = columns_.find(name);
      return found != columns_.end() ? &(*found)[row] : nullptr;
    });
    return true;
  }
  [[nodiscard]] bool may_give(std::size_t channel) const override {
    return columns_.contains(channels_[channel]);
  }
  [[nodiscard]] Place place() const override { return {"readings", static_cast<int>(row_)}; }

 private:
  const Json columns_;
  std::vector<std::string> channels_;
  std::size_t row_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_source(const Json& link, const std::vector<std::string>& channels,
                                    double seconds_per_unit, const Notify& notify) {
  if (link.contains("table"))
    return std::make_unique<TableSource>(link["table"].get<std::string>(), channels,
                                         seconds_per_unit);
  if (link.contains("lines"))
    return std::make_unique<LineSource>(link["lines"], channels, seconds_per_unit, notify);
  if (link.contains("columns"))
    return std::make_unique<ColumnSource>(link["columns"], channels, seconds_per_unit);
  throw InputError({.key = "readings"}, "are missing. Name a table, or a stream of JSON lines.");
}

Json link_to(const std::filesystem::path& file) {
  if (file == "-") return {{"lines", "-"}};
  const bool has_lines = same_but_for_case(file.extension().string(), ".jsonl") || is_other(file);
  return {{has_lines ? "lines" : "table", absolute(file).lexically_normal().string()}};
}

std::string to_line(const Reading& reading, const std::vector<std::string>& channels) {
  auto object = Json::object();
  if (const auto names = free_time_names(channels); !names.empty())
    object[names.back()] = reading.instant;
  for (std::size_t i = 0; i < channels.size(); ++i)
    if (!std::isnan(reading.values[i])) object[channels[i]] = reading.values[i];
  if (!reading.change.empty()) object[change_name] = reading.change;
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::vector<Series> read_series(const std::filesystem::path& table, const Description& model,
                                Origin origin) {
  std::vector<std::string> names;
  std::vector<Series> series;
  for (const auto& input : model.inputs) {
    names.push_back(input.name);
    series.push_back({input.name, origin});
  }
  TableSource source(table, names, model.seconds_per_unit);
  double last = -HUGE_VAL;
  for (Reading reading; source.next(reading); last = reading.instant) {
    if (std::isnan(reading.instant))
      throw InputError({table}, "has no column of times. Name it 't' or 'time'.");
    if (reading.instant < last)
      throw InputError(source.place(), "goes back in time. Sort the rows by time.");
    for (std::size_t i = 0; i < series.size(); ++i) {
      if (std::isnan(reading.values[i])) continue;
      series[i].instants.push_back(reading.instant);
      series[i].values.push_back(reading.values[i]);
    }
  }
  std::erase_if(series, [](const Series& each) { return each.values.empty(); });
  if (series.empty()) throw InputError({table}, "holds no values. Add rows below its header.");
  return series;
}

std::optional<double> parse_timestamp(std::string_view text, double seconds_per_unit) {
  std::string copy(text);
  if (copy.size() == 10) copy += "T00:00";
  if (copy.size() > 10 && copy[10] == ' ') copy[10] = 'T';
  std::tm parts{};
  const char* rest = strptime(copy.c_str(), "%Y-%m-%dT%H:%M", &parts);
  if (rest == nullptr || copy.find('-') != 4) return {};
  double seconds = 0;
  if (*rest == ':') {
    const auto digits = std::strspn(++rest, "0123456789.");
    seconds = parse_number({rest, digits}).value_or(NAN);
    rest += digits;
  }
  if (*rest != '\0') rest = strptime(rest, "%z", &parts);
  if (rest == nullptr || *rest != '\0' || !(seconds < 61)) return {};
  const auto offset = parts.tm_gmtoff;
  return (static_cast<double>(timegm(&parts) - offset) + seconds) / seconds_per_unit;
}

}  // namespace fieldcast::twin
