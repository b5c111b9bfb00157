#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace fieldcast {

/// The tokens of a value that may contain units, such as "210 GPa * k", which FormulaTree cannot
/// parse. Tokens refer to the original text. An index out of range gives an empty token.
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
  /// Whether token `i` is one of the characters in `marks`.
  [[nodiscard]] bool is_any(std::size_t i, std::string_view marks) const;

  /// The numbers that multiply a lexeme, or any bracket around it. Divisors are inverted.
  [[nodiscard]] std::vector<double> factors_of(std::size_t i) const;
  /// Whether token `i` is inside the argument of a sine, cosine or tangent.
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
