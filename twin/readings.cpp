#include "twin/readings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/json_text.hpp"
#include "core/names.hpp"
#include "core/table.hpp"
#include "twin/links/uses.hpp"

namespace fieldcast::twin {
namespace {

constexpr std::array<const char*, 2> time_names{"time", "t"};
constexpr const char* change_name = "asset_change";
constexpr const char* state_name = "state";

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
              double seconds_per_unit, const Notify& notify)
      : Source(seconds_per_unit),
        table_(file, with_time(channels)),
        serial_dates_(seconds_per_unit, notify),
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
    serial_dates_.check(reading.instant, *this);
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
                       "'{}' is no time, or its column does not tell the day from the month. Write "
                       "a number, or a date like 2027-01-31T08:15:00Z.",
                       table_.text(*time_));
    return *instant;
  }

  TableReader table_;
  SerialDates serial_dates_;
  std::optional<std::size_t> change_;
  std::optional<std::size_t> time_;
  std::vector<std::optional<std::size_t>> columns_;
};

/// Fills the reading from `at(NAME)`, which points to a JSON value or is null.
template <typename At>
void fill_reading(Reading& reading, const std::vector<std::string>& channels, const Source& source,
                  const At& at) {
  const auto number = [&](const std::string& name, bool is_time) -> double {
    const Json* value = at(name);
    if (value == nullptr || value->is_null()) return NAN;
    if (value->is_boolean() && !is_time) return value->get<bool>() ? 1 : 0;
    std::optional<double> found;
    if (value->is_number()) found = value->get<double>();
    if (const auto* text = value->get_ptr<const std::string*>()) {
      found = text->empty() ? NAN : parse_number(*text);
      if (!found && is_time) found = parse_timestamp(*text, source.seconds_per_unit);
    }
    if (found && !std::isinf(*found)) return *found;
    throw InputError(source.place(), "{} in '{}' is no {}.",
                     value->dump(-1, ' ', true, Json::error_handler_t::replace).substr(0, 40), name,
                     is_time ? "time. Write a number, or a date like 2027-01-31T08:15:00Z"
                             : "number. Write one without units or thousands separators");
  };
  reading.instant = NAN;
  for (const auto& name : free_time_names(channels))
    if (std::isnan(reading.instant)) reading.instant = number(name, true);
  reading.values.clear();
  for (const auto& name : channels) reading.values.push_back(number(name, false));
  const Json* change = at(change_name);
  reading.change = change != nullptr && change->is_string() ? change->get<std::string>() : "";
  // A database holds it as text. A word, such as "running", is the plant's own affair.
  reading.state.clear();
  if (const Json* state = at(state_name); state != nullptr && state->is_object())
    reading.state = state->dump();
  else if (state != nullptr && state->is_string() && state->get<std::string>().starts_with('{'))
    reading.state = parse_json(state->get<std::string>(), source.place().locate(state_name)).dump();
}

class LineSource final : public Source {
 public:
  LineSource(const std::string& file, std::vector<std::string> channels, double seconds_per_unit,
             Notify notify)
      : Source(seconds_per_unit),
        channels_(std::move(channels)),
        garbled_(std::move(notify)),
        is_live_(file == "-" || !std::filesystem::is_regular_file(file)),
        lines_(file) {}

  bool next(Reading& reading) override {
    for (;;) {
      try {
        if (!lines_.next(object_)) return false;
        take_reading(reading, channels_, *this, object_);
        return true;
      } catch (const InputError& error) {
        if (!is_live_) throw;
        garbled_.skip(error);
      }
    }
  }
  [[nodiscard]] bool is_live() const override { return is_live_; }
  [[nodiscard]] std::size_t garbled() const override { return garbled_.count(); }
  [[nodiscard]] Place place() const override { return lines_.place(); }

 private:
  std::vector<std::string> channels_;
  GarbledReadings garbled_;
  bool is_live_;
  JsonLines lines_;
  Json object_;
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
    fill_reading(reading, channels_, *this, [&, row = row_++](const std::string& name) {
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

std::unique_ptr<Source> open_table(const std::filesystem::path& file,
                                   const std::vector<std::string>& channels,
                                   double seconds_per_unit, const Notify& notify) {
  if (is_json_file(file) || has_json_lines(file))
    return open_link_source(link_to_file(file), false, channels, seconds_per_unit,
                            {.notify = notify});
  return std::make_unique<TableSource>(file, channels, seconds_per_unit, notify);
}

}  // namespace

void take_reading(Reading& reading, const std::vector<std::string>& channels, const Source& source,
                  const Json& object) {
  fill_reading(reading, channels, source, [&](const std::string& name) {
    const auto found = object.find(name);
    return found != object.end() ? &*found : nullptr;
  });
}

void GarbledReadings::skip(const InputError& error) {
  if (++count_ <= most_reading_warnings && notify_)
    notify_(fmt::format("warning: {} It is skipped.", error.what()));
}

// To a model that counts days, such dates are sound times.
SerialDates::SerialDates(double seconds_per_unit, Notify notify)
    : notify_(std::move(notify)), is_possible_(seconds_per_unit != 86400) {}

void SerialDates::check(double instant, const Source& source) {
  constexpr double year_2000 = 36526, year_2100 = 73051;
  if (!is_possible_ || instant == last_) return;
  const auto off_grid = [&](double parts) { return std::abs(std::remainder(instant * parts, 1)); };
  // A time of day has endless decimals, which a spreadsheet rounds to five or more.
  const bool is_round = off_grid(1e4) < 1e-4;
  const bool is_on_the_clock = off_grid(86400) < 0.005 || off_grid(1440) < 0.0075;
  const bool is_first = std::isnan(std::exchange(last_, instant));
  is_possible_ = instant >= year_2000 && instant < year_2100;
  if (is_possible_ && is_first && notify_)
    notify_("warning: " + source.place().locate(fmt::format(
                              "the times start at {}, which is taken in the model's unit. If that "
                              "is a spreadsheet's date, format the column as 2027-01-31 08:15:00.",
                              instant)));
  is_possible_ = is_possible_ && (is_round || is_on_the_clock);
  if (is_possible_ && !is_round && ++signs_ == 2)
    throw InputError(source.place(),
                     "the time {} is a spreadsheet's serial date, by its size and its decimals. "
                     "Format the column as 2027-01-31 08:15:00 and save it again. If it is a plain "
                     "time, round the column to four decimals.",
                     instant);
}

JsonLines::JsonLines(const std::string& file)
    : place_{file == "-" ? "standard input" : file},
      stream_(stdin, [](FILE* /*shared*/) { return 0; }) {
  if (file != "-") stream_ = {std::fopen(file.c_str(), "re"), std::fclose};
  if (!stream_ || std::filesystem::is_directory(file))
    throw InputError(place_, "cannot be read. Name a file or a pipe.");
}

bool JsonLines::next_line() {
  constexpr std::size_t longest_line = 1 << 20;
  line_.clear();
  int letter = 0;
  while ((letter = getc_unlocked(stream_.get())) != EOF && letter != '\n')
    if (line_.size() < longest_line) line_ += static_cast<char>(letter);
  ++place_.line;
  return letter != EOF || !line_.empty();
}

bool JsonLines::next(Json& object) {
  do {
    if (!next_line()) return false;
  } while (line_.find_first_not_of(" \t\r") == std::string::npos);
  try {
    object = parse_json(line_, "");
  } catch (const InputError&) {
    object = nullptr;  // Its message would count the line as the first.
  }
  if (!object.is_object())
    throw InputError(place_, R"(is no JSON object. Write one like {{"t": 2, "speed": 0.04}}.)");
  return true;
}

bool has_json_lines(const std::filesystem::path& file) {
  return same_but_for_case(file.extension().string(), ".jsonl");
}

std::unique_ptr<Source> open_source(const Json& link, const std::vector<std::string>& channels,
                                    double seconds_per_unit, const Notify& notify) {
  if (link.contains("table"))
    return open_table(link["table"].get<std::string>(), channels, seconds_per_unit, notify);
  if (link.contains("lines"))
    return std::make_unique<LineSource>(link["lines"], channels, seconds_per_unit, notify);
  if (link.contains("columns"))
    return std::make_unique<ColumnSource>(link["columns"], channels, seconds_per_unit);
  throw InputError({.key = "readings"}, "are missing. Name a table, or a stream of JSON lines.");
}

Json link_to(const std::filesystem::path& file) {
  if (file == "-") return {{"lines", "-"}};
  if (const auto name = link_name_in(file.string())) return {{"link", *name}};
  const bool has_lines = has_json_lines(file) || is_other(file);
  return {{has_lines ? "lines" : "table", absolute(file).lexically_normal().string()}};
}

std::string to_line(const Reading& reading, const std::vector<std::string>& channels) {
  auto object = Json::object();
  if (const auto names = free_time_names(channels); !names.empty())
    object[names.back()] = reading.instant;
  for (std::size_t i = 0; i < channels.size(); ++i)
    if (!std::isnan(reading.values[i])) object[channels[i]] = reading.values[i];
  if (!reading.change.empty()) object[change_name] = reading.change;
  if (!reading.state.empty()) object[state_name] = Json::parse(reading.state);
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::vector<Series> read_series(const std::filesystem::path& table, const Description& model,
                                Origin origin) {
  return read_series(*open_table(table, names_of(model.inputs), model.seconds_per_unit, {}), model,
                     origin);
}

std::vector<Series> read_series(Source& source, const Description& model, Origin origin) {
  std::vector<Series> series;
  series.reserve(model.inputs.size());
  for (const auto& input : model.inputs) series.push_back({input.name, origin});
  auto whole = source.place();
  whole.line = 0;
  double last = -HUGE_VAL;
  for (Reading reading; source.next(reading); last = reading.instant) {
    if (std::isnan(reading.instant))
      throw InputError(whole, "has no column of times. Name it 't' or 'time'.");
    if (reading.instant < last)
      throw InputError(source.place(), "goes back in time. Sort the rows by time.");
    for (std::size_t i = 0; i < series.size(); ++i) {
      if (std::isnan(reading.values[i])) continue;
      series[i].instants.push_back(reading.instant);
      series[i].values.push_back(reading.values[i]);
    }
  }
  std::erase_if(series, [](const Series& each) { return each.values.empty(); });
  if (series.empty())
    throw InputError(whole, "holds no values of the model's inputs. Add rows that do.");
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
