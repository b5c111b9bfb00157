#include "decks/nastran/card.hpp"

#include <algorithm>
#include <charconv>

namespace fieldcast::decks::nastran {
namespace {

/// Removes the next eight columns from `line`. A tab fills the rest of them.
std::string_view take_columns(std::string_view& line, bool may_have_tabs = true) {
  const auto most = std::min<std::size_t>(8, line.size());
  std::size_t length = may_have_tabs ? 0 : most;
  while (length < most)
    if (line[length++] == '\t') break;
  const auto columns = line.substr(0, length);
  line.remove_prefix(length);
  return columns;
}

/// A comma in the labels at the end of a line of fixed fields does not make it free.
bool has_free_fields(std::string_view line) {
  const auto comma = line.find(',');
  return comma < 72 && trimmed(line.substr(0, comma)).find_first_of(" \t") == line.npos;
}

bool has_large_fields(std::string_view head) {
  return head.starts_with('*') || (head.ends_with('*') && !head.starts_with('+'));
}

/// The mark among the `count` items after the head of a free line, of which `final` is the last.
/// A line may also run on with more data than it has fields.
bool is_free_mark(std::string_view final, std::size_t count, std::size_t fields) {
  if (final.starts_with('+') || final.starts_with('*'))
    return count == fields + 1 || !to_real(final);
  return count == fields + 1 && !to_real(final) && capitals(final) != "THRU";
}

}  // namespace

std::optional<Id> to_integer(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Id value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  // The limit on digits lets callers add and subtract ids freely.
  if (error != std::errc() || end != text.data() + text.size() || text.size() > 18) return {};
  return value;
}

std::optional<double> to_real(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  std::array<char, 128> plain;
  if (text.size() > plain.size() / 2) return {};
  char* end = plain.data();
  for (const char c : text) {
    const bool is_sign = c == '+' || c == '-';
    if (is_sign && end != plain.data() && end[-1] != 'e') *end++ = 'e';
    *end++ = c == 'E' || c == 'D' || c == 'd' ? 'e' : c;
  }
  double value = 0;
  const auto [reached, error] = std::from_chars(plain.data(), end, value);
  if (error != std::errc() || reached != end || !std::isfinite(value)) return {};
  return value;
}

std::string_view head_of(std::string_view line) {
  return trimmed(has_free_fields(line) ? line.substr(0, line.find(',')) : take_columns(line));
}

std::string_view tail_of(std::string_view line) {
  if (has_free_fields(line)) {
    const auto final = trimmed(line.substr(line.rfind(',') + 1));
    return is_free_mark(final, std::ranges::count(line, ','),
                        has_large_fields(head_of(line)) ? 4 : 8)
               ? final
               : std::string_view();
  }
  for (int i = 0; i < 9; ++i) take_columns(line);
  return trimmed(take_columns(line));
}

void Card::start(std::string_view name, std::string_view line) {
  name_ = name;
  where_ = line;
  fields_.clear();
}

void Card::append(std::string_view line) {
  const bool is_free = has_free_fields(line), has_tabs = line.find('\t') != line.npos;
  const bool is_large =
      has_large_fields(is_free ? head_of(line) : trimmed(take_columns(line, has_tabs)));
  const std::size_t count = is_large ? 4 : 8, first = (fields_.size() + count - 1) & ~(count - 1);
  fields_.resize(first + (is_free ? 0 : count));
  if (is_free) return append_free(line, count);
  for (auto& field : std::span(fields_).subspan(first)) {
    auto whole = take_columns(line, has_tabs);
    if (is_large) whole = {whole.data(), whole.size() + take_columns(line, has_tabs).size()};
    field = {trimmed(whole), whole, is_large ? 16 : 8};
  }
}

void Card::append_free(std::string_view line, std::size_t count) {
  const auto before = fields_.size();
  for (auto comma = line.find(','); comma != line.npos;) {
    line.remove_prefix(comma + 1);
    comma = line.find(',');
    const auto text = trimmed(line.substr(0, comma));
    fields_.push_back({text, text});
  }
  if (is_free_mark(fields_.back().text, fields_.size() - before, count)) fields_.pop_back();
  while (fields_.size() > before + count && fields_.back().text.empty()) fields_.pop_back();
  fields_.resize(std::max(fields_.size(), before + count));
}

void Card::append_words(std::string_view words) {
  while (!words.empty()) {
    const auto text = words.substr(0, words.find_first_of(" \t,=*"));
    words.remove_prefix(std::min(text.size() + 1, words.size()));
    if (!text.empty()) fields_.push_back({text, text});
  }
}

int Card::last() const {
  auto field = static_cast<int>(fields_.size());
  while (field > 0 && blank(field)) --field;
  return field;
}

Id Card::integer(int field) const {
  if (const auto value = to_integer(text(field))) return *value;
  fail(field, "an integer");
}

double Card::real(int field, double if_blank) const {
  if (blank(field)) return if_blank;
  if (const auto value = to_real(text(field))) return *value;
  fail(field, "a number");
}

double Card::positive(int field) const {
  if (const double value = real(field); value > 0) return value;
  fail(field, "a positive number");
}

bool Card::any(int first, int final) const {
  for (int field = first; field <= final; ++field)
    if (real(field) != 0) return true;
  return false;
}

Motions Card::motions(int field) const {
  Motions result;
  for (const char digit : text(field)) {
    if (digit == ' ') continue;
    if (digit < '0' || digit > '6') fail(field, "some of the digits 1 to 6");
    if (digit != '0') result.set(digit - '1');
  }
  return result;
}

std::vector<std::array<Id, 2>> Card::ranges(int first, int final) const {
  std::vector<std::array<Id, 2>> result;
  bool through = false;
  for (int field = first; field <= final; ++field) {
    if (blank(field)) continue;
    if (!through && !result.empty() && word(field) == "THRU") {
      through = true;
    } else if (const Id id = integer(field); through) {
      result.back() = {std::min(result.back()[0], id), std::max(result.back()[0], id)};
      through = false;
    } else if (id != 0) {
      result.push_back({id, id});
    }
  }
  if (through) fail("ends with THRU. Give the last id of the range.");
  return result;
}

Token Card::token(int field) const {
  const auto& source = fields_.at(field - 1);
  return {source.whole, real(field), source.width > 0, source.width};
}

bool Card::same_as(const Card& other) const {
  for (int field = std::max(last(), other.last()); field > 0; --field) {
    const auto number = to_real(text(field));
    if (number ? number != to_real(other.text(field)) : word(field) != other.word(field))
      return false;
  }
  return name_ == other.name_;
}

void Card::fail(std::string_view problem) const {
  throw InputError(sources_->place(where_), "{}{}{} {}", name_, blank(1) ? "" : " ",
                   text(1).substr(0, 20), problem);
}

void Card::fail(int field, std::string_view expected) const {
  // Nastran's manuals count the name as the first field of each line.
  throw InputError(sources_->place(blank(field) ? where_ : text(field)),
                   "{} has {} in field {}{}, which needs {}. Correct it, and check its columns.",
                   name_, blank(field) ? "nothing" : fmt::format("'{}'", text(field).substr(0, 40)),
                   (field - 1) % 8 + 2,
                   field > 8 ? fmt::format(" of continuation {}", (field - 1) / 8) : "", expected);
}

}  // namespace fieldcast::decks::nastran
