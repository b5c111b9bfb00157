#include "twin/links/uses.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/digest.hpp"
#include "core/json_text.hpp"
#include "core/names.hpp"
#include "twin/links/outage.hpp"
#include "twin/links/translation.hpp"

namespace fieldcast::twin {
namespace {

class LinkSource final : public Source {
 public:
  LinkSource(const Link& link, bool follows, const std::vector<std::string>& channels,
             double seconds_per_unit, const Services& services)
      : Source(seconds_per_unit, link.lateness),
        is_live_(follows && !link.is_file()),
        channels_(channels),
        garbled_(services.notify),
        rows_(link, follows ? Purpose::stream : Purpose::history, channels, services),
        place_(rows_.place()) {
    if (link.is_file()) serial_dates_.emplace(seconds_per_unit, services.notify);
    const auto may_give = [&](const std::string& name) { return rows_.may_give(name); };
    if (std::ranges::none_of(channels, may_give) && !may_give("state"))
      throw InputError(link.place, "has no column of the model's. Name some of: {}.",
                       fmt::join(channels, ", "));
  }

  bool next(Reading& reading) override {
    for (;;) {
      try {
        return take(reading);
      } catch (const Interrupted&) {
        if (!is_live_) throw;
        return false;
      } catch (const InputError& error) {
        if (!is_live_) throw;
        garbled_.skip(error);
      }
    }
  }
  [[nodiscard]] bool is_live() const override { return is_live_; }
  [[nodiscard]] bool may_continue() const override { return is_record_ && has_ahead_; }
  [[nodiscard]] bool may_give(std::size_t channel) const override {
    return rows_.may_give(channels_[channel]);
  }
  [[nodiscard]] std::size_t garbled() const override { return garbled_.count(); }
  [[nodiscard]] Place place() const override { return place_; }

 private:
  bool take(Reading& reading) {
    if (!std::exchange(has_ahead_, false) && !rows_.next(row_)) return false;
    place_ = rows_.place();
    is_record_ = rows_.was_record();
    take_reading(reading, channels_, *this, row_);
    if (serial_dates_) serial_dates_->check(reading.instant, *this);
    if (is_record_) has_ahead_ = rows_.next(row_, false);
    return true;
  }

  bool is_live_;
  std::vector<std::string> channels_;
  GarbledReadings garbled_;
  TranslatedRows rows_;
  Place place_;
  std::optional<SerialDates> serial_dates_;
  Json row_;
  bool has_ahead_ = false;
  bool is_record_ = false;
};

/// A database holds JSON as text.
Json unpacked(const Json& cell, const Place& place) {
  const bool is_packed = cell.is_string() && cell.get_ref<const std::string&>().starts_with('{');
  return is_packed ? parse_json(cell.get_ref<const std::string&>(), place.locate("its JSON"))
                   : cell;
}

void take_state(Json& state, const Json& row, const std::vector<std::string>& names,
                const Place& place) {
  for (const auto& item : row.items()) {
    const auto& key = item.key();
    const auto value = unpacked(item.value(), place);
    if (value.is_null()) continue;
    if (std::ranges::count(names, key) > 0) {
      const auto number = number_in(value);
      if (!number) throw InputError(place, "'{}' is no number. Write a number.", key);
      state["values"][key] = *number;
    } else if (key == "time" || key == "t" || key == "instant") {
      const auto number = number_in(value);
      state["instant"] = number ? Json(*number) : value;
    } else if (key == "values" && value.is_object()) {
      state["values"].update(value);
    } else if (key == "state" && value.is_object()) {
      take_state(state, value, names, place);
    } else if ((key == "mode" && value != Json("")) || key == "detail") {
      state[key] = value;
    }
  }
}

}  // namespace

Link link_to_file(const std::filesystem::path& file) { return {.place = {file}, .target = file}; }

std::unique_ptr<Source> open_link_source(const Link& link, bool follows,
                                         const std::vector<std::string>& channels,
                                         double seconds_per_unit, const Services& services) {
  return std::make_unique<LinkSource>(link, follows, channels, seconds_per_unit, services);
}

Json read_link_state(const Link& link, const Description& model, const Services& services) {
  const auto states = names_of(model.states);
  auto names = states;
  names.insert(names.end(), {"mode", "detail"});
  TranslatedRows rows(link, Purpose::history, names, services);
  auto state = Json::object();
  // Each topic under a wildcard may hold only a part, so the rest is awaited.
  const auto missing = [&] {
    auto left =
        link.has_wildcard() && !state.contains("detail") ? states : std::vector<std::string>();
    std::erase_if(left, [&](const auto& name) {
      return state.contains("values") && state["values"].contains(name);
    });
    return left;
  };
  for (bool has_waited = false;; has_waited = true) {
    for (Json row; rows.next(row);) {
      const auto before = state.value("instant", Json());
      take_state(state, row, states, rows.place());
      if (const auto instant = state.value("instant", Json()); instant.is_string())
        if (const auto date = parse_timestamp(instant.get<std::string>(), model.seconds_per_unit))
          state["instant"] = *date;
      if (!before.is_number() || !state["instant"].is_number() || state["instant"] >= before)
        continue;
      if (!has_waited) throw InputError(rows.place(), "goes back in time. Sort the rows by time.");
      state["instant"] = before;
    }
    if (missing().empty()) break;
    const auto lack = fmt::format("has no message with {}", fmt::join(missing(), ", "));
    if (!has_waited && services.notify) services.notify(link.place.locate(lack + ", and waits."));
    if (!rows.wait_for_more())
      throw WorkError(
          "{} after {:g} s. Publish each part of the state with the retain flag, or name one "
          "topic, without + and #.",
          link.place.locate(lack), link.patience);
  }
  if (state.size() == state.count("instant"))
    throw InputError(link.place, "holds no state of the model. Give some of: {}.",
                     fmt::join(names, ", "));
  return state;
}

LinkTable::LinkTable(const Link& link) {
  TranslatedRows rows(link, Purpose::table, {}, {});
  std::string contents;
  for (Json row; rows.next(row);) {
    contents += row.dump(-1, ' ', false, Json::error_handler_t::replace);
    auto& cells = rows_.emplace_back(Row{rows.place()}).cells;
    for (const auto& item : row.items()) {
      const std::size_t column = std::ranges::find(columns_, item.key()) - columns_.begin();
      if (column == columns_.size()) columns_.push_back(item.key());
      cells.resize(columns_.size(), double{NAN});
      if (const auto number = number_in(item.value()))
        cells[column] = *number;
      else if (!item.value().is_null())
        cells[column] = item.value().is_string() ? item.value().get<std::string>() : "[...]";
    }
  }
  if (columns_.empty()) rows_.clear();
  for (auto& row : rows_) row.cells.resize(columns_.size(), double{NAN});
  digest_ = fieldcast::digest(contents);
}

std::string LinkTable::text(std::size_t column) const {
  const auto* text = std::get_if<std::string>(&rows_[row_ - 1].cells[column]);
  return text != nullptr ? *text : "";
}

std::optional<double> LinkTable::try_number(std::size_t column) const {
  const auto* number = std::get_if<double>(&rows_[row_ - 1].cells[column]);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

InputError LinkTable::not_a_number(std::size_t column) const {
  return InputError(place(column),
                    "'{}' is not a number. Write it with a decimal point, and without units.",
                    text(column));
}

Place LinkTable::place(std::size_t column) const {
  auto place = rows_[row_ - 1].place;
  place.key += (place.key.empty() ? "" : ", ") + columns_[column];
  return place;
}

}  // namespace fieldcast::twin
