#pragma once

#include <functional>
#include <string>

namespace fieldcast::decks {

/// A number of a deck, with its formula in those parameters that it depends on. Arithmetic carries
/// the formula along, so whatever a reader derives from a parameter follows an input bound to it.
class Value {
 public:
  Value(double number = 0) : number_(number) {}  // NOLINT(google-explicit-constructor)
  [[nodiscard]] static Value of_parameter(int index, double nominal);

  /// The value as the deck states it.
  [[nodiscard]] double number() const { return number_; }
  /// Whether it is zero for any parameters.
  [[nodiscard]] bool is_zero() const { return number_ == 0 && formula_.empty(); }
  /// Its formula in a study's language. `text_of(index)` gives a parameter's own.
  [[nodiscard]] std::string formula(const std::function<std::string(int)>& text_of) const;

  friend bool operator==(const Value&, const Value&) = default;
  friend Value operator+(const Value& a, const Value& b);
  friend Value operator-(const Value& a, const Value& b);
  friend Value operator*(const Value& a, const Value& b);
  friend Value operator/(const Value& a, const Value& b);
  friend Value operator-(const Value& a) { return -1 * a; }
  friend Value pow(const Value& base, double exponent);
  friend Value min(const Value& a, const Value& b);
  friend Value max(const Value& a, const Value& b);

 private:
  /// `pattern` is the formula, with {} for each operand.
  static Value of(double number, std::string_view pattern, const Value& a, const Value& b);
  [[nodiscard]] std::string text() const;

  double number_;
  std::string formula_;  ///< Empty for a constant. A parameter's index stands between dollar signs.
};

}  // namespace fieldcast::decks
