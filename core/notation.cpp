#include "core/notation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <cstring>
#include <ctime>

#include "core/table.hpp"

namespace fieldcast {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

std::size_t count_digits(std::string_view text) {
  return std::min(text.find_first_not_of(decimal_digits), text.size());
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

/// The date in one of strptime's formats, with any time of day behind it, in ISO 8601. Else empty.
std::string read_date(const std::string& text, const char* format) {
  std::tm parts{};
  const char* rest = strptime(text.c_str(), format, &parts);
  if (rest == nullptr || (*rest != '\0' && *rest != ' ' && *rest != ',')) return "";
  const std::chrono::year_month_day date(std::chrono::year(1900 + parts.tm_year),
                                         std::chrono::month(parts.tm_mon + 1),
                                         std::chrono::day(parts.tm_mday));
  if (!date.ok() || parts.tm_year < 0) return "";
  auto iso = fmt::format("{}-{:02}-{:02}", 1900 + parts.tm_year, parts.tm_mon + 1, parts.tm_mday);
  rest += std::strspn(rest, ", ");
  if (*rest == '\0') return iso;

  rest = strptime(rest, "%H:%M", &parts);
  if (rest == nullptr) return "";
  std::string seconds(rest, *rest == ':' ? 1 + std::strspn(rest + 1, "0123456789.,") : 0);
  std::string_view tail = rest + seconds.size();
  std::ranges::replace(seconds, ',', '.');
  for (const std::string_view space : {" ", "\u202F"})
    if (tail.starts_with(space)) tail.remove_prefix(space.size());
  if (const bool is_late = same_but_for_case(tail, "PM");
      is_late || same_but_for_case(tail, "AM")) {
    if (parts.tm_hour < 1 || parts.tm_hour > 12) return "";
    parts.tm_hour = parts.tm_hour % 12 + (is_late ? 12 : 0);
    tail = "";
  }
  return fmt::format("{}T{:02}:{:02}{}{}", iso, parts.tm_hour, parts.tm_min, seconds, tail);
}

}  // namespace

std::optional<double> parse_local_number(std::string_view text, char mark) {
  const std::array<std::string_view, 7> separators{
      mark == '.' ? "," : ".", " ", "\u00A0", "\u202F", "\u2009", "'", "\u2019"};
  auto rest = without_sign(text);
  const auto lead = count_digits(rest);
  const bool may_group = lead >= 1 && lead <= 3 && rest[0] != '0';
  rest.remove_prefix(lead);
  std::string plain(text.substr(0, text.size() - rest.size()));
  for (const auto separator : separators) {
    std::size_t digits = 3;
    for (; may_group && rest.starts_with(separator); rest.remove_prefix(digits)) {
      rest.remove_prefix(separator.size());
      digits = count_digits(rest);
      // Indian digit grouping uses pairs: 12,34,567.
      if (digits != 3 && (digits != 2 || separator != ",")) return {};
      plain += rest.substr(0, digits);
    }
    if (digits != 3) return {};
  }
  const bool is_grouped = plain.size() + rest.size() < text.size();
  if (rest.find_first_of(is_grouped ? "eE" : "") != std::string_view::npos ||
      rest.find(separators[0]) != std::string_view::npos)
    return {};
  plain += rest;
  std::ranges::replace(plain, mark, '.');
  return parse_number(plain);
}

bool is_doubtful_number(std::string_view text) {
  text = without_sign(text);
  const auto lead = count_digits(text);
  return lead >= 1 && lead <= 3 && text[0] != '0' && text.size() == lead + 4 &&
         (text[lead] == '.' || text[lead] == ',') && count_digits(text.substr(lead + 1)) == 3;
}

LocalDate::LocalDate(std::string_view text) {
  const auto lead = count_digits(text);
  const bool is_iso = lead == 4 && text.size() > 4 && text[4] == '-';
  if (text.size() < 6 || text.size() > 48 || is_iso || parse_number(text) ||
      text.find_first_of(decimal_digits) == std::string_view::npos)
    return;
  const std::string copy(text);
  const auto first_of = [&](std::initializer_list<const char*> formats) {
    for (const char* format : formats)
      if (auto date = read_date(copy, format); !date.empty()) return date;
    return std::string();
  };
  // No locale puts the month first between points.
  day_first = month_first =
      lead == 4 ? first_of({"%Y/%m/%d", "%Y.%m.%d"})
                : first_of({"%d.%m.%Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%b %d, %Y"});
  // Without a time of day, "1.2.10" is more likely to number a station.
  if (day_first.empty() && text.find(':') != std::string_view::npos)
    day_first = month_first = first_of({"%d.%m.%y"});
  if (!day_first.empty() || lead == 4) return;
  day_first = first_of({"%d/%m/%Y", "%d-%m-%Y"});
  month_first = first_of({"%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"});
  // With a short year, the day may come first, but so may the year: such a date proves nothing.
  if (day_first.empty() && !month_first.empty() && !first_of({"%d/%m/%y"}).empty()) day_first = "?";
}

void ColumnNotation::add(std::string_view cell) {
  const auto digits = without_sign(cell);
  if (count_digits(digits) == digits.size()) {
    has_hundreds_ = has_hundreds_ || (digits.size() == 3 && digits[0] != '0');
  } else if (is_doubtful_number(cell)) {
    auto& use = cell[cell.size() - 4] == '.' ? point_ : comma_;
    use.doubtful = true;
    use.padded = use.padded || cell.back() == '0';
  } else if (const bool by_point = parse_local_number(cell, '.').has_value();
             by_point != parse_local_number(cell, ',').has_value()) {
    ++(by_point ? point_ : comma_).decimal;
    if (cell.find(by_point ? ',' : '.') != std::string_view::npos)
      (by_point ? comma_ : point_).groups = true;
  } else if (const LocalDate date(cell); !date.day_first.empty() || !date.month_first.empty()) {
    has_dates_ = true;
    has_doubtful_dates_ = has_doubtful_dates_ || date.day_first != date.month_first;
    needs_day_first_ = needs_day_first_ || date.month_first.empty();
    needs_month_first_ = needs_month_first_ || date.day_first.empty();
  }
}

bool ColumnNotation::groups_with(char mark, bool by_table) const {
  const auto& own = mark == '.' ? point_ : comma_;
  const auto& other = mark == '.' ? comma_ : point_;
  if (own.decimal > 0) return false;
  // Among decimals of the other kind, the cell may have been typed in the wrong locale. And a
  // spreadsheet that pads decimals with zeros leaves no number without them.
  return own.groups || (other.decimal == 0 && (by_table || (own.padded && has_hundreds_)));
}

std::string ColumnNotation::iso_date(std::string_view cell) const {
  const LocalDate date(cell);
  if (date.day_first == date.month_first) return date.day_first;
  if (needs_day_first_ == needs_month_first_ || (needs_day_first_ && date.day_first == "?"))
    return "";
  return needs_day_first_ ? date.day_first : date.month_first;
}

bool ColumnNotation::is_in_doubt(char decimal_mark) const {
  return (decimal_mark == '.' ? comma_ : point_).doubtful ||
         (has_doubtful_dates_ && !needs_day_first_ && !needs_month_first_);
}

}  // namespace fieldcast
