#include "core/lexemes.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numbers>

namespace fieldcast {
namespace {

constexpr std::string_view between_terms = "+-<>=!&|?:,";

}  // namespace

Lexemes::Lexemes(std::string_view text) {
  const auto in_word = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '%' || letter > 127;
  };
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text[0]);
    Lexeme lexeme{text.substr(0, 1)};
    if (double value = 0; std::isdigit(first) != 0 || first == '.') {
      const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
      if (error == std::errc()) lexeme = {{text.begin(), end}, value};
    } else if (in_word(first)) {
      lexeme = {{text.begin(), std::ranges::find_if_not(text, in_word)}, std::nullopt, true};
    }
    if (std::isspace(first) == 0) items_.push_back(lexeme);
    text.remove_prefix(lexeme.text.size());
  }
}

bool Lexemes::is_any(std::size_t i, std::string_view marks) const {
  return (*this)[i].text.size() == 1 && marks.find(items_[i].text) != std::string_view::npos;
}

std::size_t Lexemes::boundary(std::size_t i, int step, std::string_view marks) const {
  int depth = 0;
  for (i += step; i < size(); i += step) {
    depth += is(i, "(") ? step : is(i, ")") ? -step : 0;
    const bool is_sign = is(i, "-") && is_any(i - 1, "^*/");
    if (depth < 0 || (depth == 0 && is_any(i, marks) && !is_sign)) break;
  }
  return i;
}

void Lexemes::add_factors(std::size_t first, std::size_t end, double power,
                          std::vector<double>& factors) const {
  for (auto i = first; i < end; ++i) {
    const double own = is(i - 1, "/") ? -power : power;
    if (is(i, "(")) {
      // Only a bracket that holds one product is a factor of numbers.
      const auto close = boundary(i, 1, "");
      if (!(*this)[i - 1].is_word && !is(i - 1, "(") && boundary(i, 1, between_terms) == close)
        add_factors(i + 1, close, own, factors);
      i = close;
    } else if (const auto number = is(i, "pi") ? std::numbers::pi : items_[i].number;
               number > 0 && !is(i - 1, "^") && !(is(i - 1, "-") && is(i - 2, "^"))) {
      const double exponent = !is(i + 1, "^")  ? 1
                              : is(i + 2, "-") ? -(*this)[i + 3].number.value_or(0)
                                               : (*this)[i + 2].number.value_or(0);
      factors.push_back(std::pow(*number, own * exponent));
    }
  }
}

std::vector<double> Lexemes::factors_of(std::size_t i) const {
  std::vector<double> factors;
  for (auto first = i, last = i; first < size() && last < size();) {
    const double power = is(first - 1, "/") ? -1 : 1;
    add_factors(boundary(first, -1, between_terms) + 1, first, power, factors);
    add_factors(last + 1, boundary(last, 1, between_terms), power, factors);
    first = boundary(first, -1, "");
    last = boundary(last, 1, "");
  }
  return factors;
}

bool Lexemes::is_in_phase(std::size_t i) const {
  while ((i = boundary(i, -1, "")) < size())
    if (is(i - 1, "sin") || is(i - 1, "cos") || is(i - 1, "tan")) return true;
  return false;
}

}  // namespace fieldcast
