#include "decks/wind/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace fieldcast::decks::wind {

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  std::string text = lower_case(word);
  std::ranges::replace(text, 'd', 'e');
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !(std::abs(number) <= 1e30))
    return std::nullopt;
  return std::abs(number) < 1e-30 ? 0 : number;
}

Token read_number(const Sources& sources, std::string_view word, std::string_view name, Sign sign) {
  const auto number = parse_number(word);
  if (!number)
    throw InputError(sources.place(word), "{} is '{}'. Give a number, of at most 1e30.", name,
                     word.substr(0, 40));
  if ((sign == Sign::positive && *number <= 0) || (sign == Sign::non_negative && *number < 0))
    throw InputError(sources.place(word), "{} is {}. Make it {}.", name, word,
                     sign == Sign::positive ? "positive" : "zero or more");
  return {word, *number};
}

int read_whole(const Sources& sources, std::string_view word, std::string_view name, int lowest,
               int highest) {
  const auto number = parse_number(word);
  if (!number || *number != std::floor(*number) || *number < lowest || *number > highest)
    throw InputError(sources.place(word), "{} is '{}'. Give a whole number from {} to {}.", name,
                     word.substr(0, 40), lowest, highest);
  return static_cast<int>(*number);
}

std::string lower_case(std::string_view word) {
  std::string text(word);
  for (char& c : text)
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  return text;
}

}  // namespace fieldcast::decks::wind
