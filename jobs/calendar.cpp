#include "jobs/calendar.hpp"

#include <fmt/ranges.h>

#include <charconv>
#include <ctime>
#include <sstream>

#include "core/error.hpp"
#include "jobs/slurm/client.hpp"

namespace fieldcast::jobs {
namespace {

struct CronField {
  const char* name;
  int first;
  int last;
};
constexpr std::array<CronField, 5> cron_fields{
    {{"minute", 0, 59}, {"hour", 0, 23}, {"day", 1, 31}, {"month", 1, 12}, {"weekday", 0, 7}}};

/// Reads a list of "*", "N" or "A-B", the first and last with an optional "/STEP".
std::optional<std::bitset<60>> allowed_by(const std::string& list, const CronField& field) {
  std::bitset<60> allowed;
  for (const auto& item : slurm::split(list, ',')) {
    const char* at = item.data();
    const char* const end = at + item.size();
    const auto skip = [&](char mark) { return at != end && *at == mark && ++at != nullptr; };
    const auto number = [&] {
      int value = -1;
      at = std::from_chars(at, end, value).ptr;
      return value;
    };
    int from = field.first, to = field.last;
    bool is_range = true;
    if (!skip('*')) {
      from = number();
      is_range = skip('-');
      to = is_range ? number() : from;
    }
    const int step = is_range && skip('/') ? number() : 1;
    if (at != end || from < field.first || to > field.last || from > to || step < 1 || step > 60)
      return std::nullopt;
    for (int value = from; value <= to; value += step) allowed.set(value);
  }
  return allowed;
}

}  // namespace

Calendar::Calendar(const std::string& text, TimeZone zone) : zone_(std::move(zone)) {
  // At four, clear of the hours that a change of the clocks skips or repeats.
  static const std::map<std::string, std::string> named{
      {"hourly", "0 * * * *"},           {"daily", "0 4 * * *"},
      {"weekly", "0 4 * * 1"},           {"monthly", "0 4 1 * *"},
      {"quarterly", "0 4 1 1,4,7,10 *"}, {"yearly", "0 4 1 1 *"}};
  std::istringstream stream(named.contains(text) ? named.at(text) : text);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  if (words.size() != cron_fields.size())
    throw InputError({.key = "--every"},
                     "is '{}'. Write hourly, daily, weekly, monthly, quarterly, yearly, or cron's "
                     "five fields in quotes, as \"0 4 1 1,4,7,10 *\".",
                     text);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto& field = cron_fields[i];
    const auto allowed = allowed_by(words[i], field);
    if (!allowed)
      throw InputError(
          {.key = "--every"},
          "has '{}' for the {}. Write *, or numbers from {} to {}, as 1,2 or 1-5 or */2.", words[i],
          field.name, field.first, field.last);
    allowed_[i] = *allowed;
  }
  if (allowed_[4][7]) allowed_[4].set(0);  // In cron, both 0 and 7 mean Sunday.
  either_day_ = words[2][0] != '*' && words[4][0] != '*';
  cron_ = fmt::format("{}", fmt::join(words, " "));
  static_cast<void>(next_after(0));
}

Time Calendar::next_after(Time time) const {
  constexpr Time horizon = 41 * 366 * 86400;  // Every date has fallen on every weekday by then.
  tzset();
  for (std::time_t next = time / 60 * 60 + 60; next < time + horizon;) {
    std::tm local{};
    const std::time_t shown = next + zone_.offset(next);
    gmtime_r(&shown, &local);
    const bool day = allowed_[2][local.tm_mday];
    const bool weekday = allowed_[4][local.tm_wday];
    if (!allowed_[3][local.tm_mon + 1] || !(either_day_ ? day || weekday : day && weekday) ||
        !allowed_[1][local.tm_hour])
      next += 60 * (60 - local.tm_min);
    else if (!allowed_[0][local.tm_min])
      next += 60;
    else
      return next;
  }
  throw InputError({.key = "--every"},
                   "'{}' names a date that never comes. Change the day or the month.", cron_);
}

}  // namespace fieldcast::jobs
