#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace fieldcast {

/// The numbers, words and other single characters of a value, which may hold units and so is not
/// yet a formula. They refer to its text. A position beyond either end holds nothing.
class Lexemes {
 public:
  struct Lexeme {
    std::string_view text;
    std::optional<double> number;
    bool is_word = false;
  };

  explicit Lexemes(std::string_view text);

  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] Lexeme operator[](std::size_t i) const { return i < size() ? items_[i] : Lexeme(); }
  [[nodiscard]] bool is(std::size_t i, std::string_view text) const {
    return (*this)[i].text == text;
  }
  /// Whether it is one of those characters.
  [[nodiscard]] bool is_any(std::size_t i, std::string_view marks) const;

  /// The numbers that multiply a lexeme, or any bracket around it. Divisors are inverted.
  [[nodiscard]] std::vector<double> factors_of(std::size_t i) const;
  /// Whether it stands within the argument of a sine, cosine or tangent.
  [[nodiscard]] bool is_in_phase(std::size_t i) const;

 private:
  /// The nearest lexeme beyond `i` that is one of `marks` or an unmatched bracket, or else a
  /// position beyond the end. `step` is 1 or -1.
  [[nodiscard]] std::size_t boundary(std::size_t i, int step, std::string_view marks) const;
  void add_factors(std::size_t first, std::size_t end, double power,
                   std::vector<double>& factors) const;

  std::vector<Lexeme> items_;
};

}  // namespace fieldcast
