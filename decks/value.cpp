#include "decks/value.hpp"

#include <fmt/format.h>

#include <cmath>

namespace fieldcast::decks {

Value Value::of_parameter(int index, double nominal) {
  Value value(nominal);
  value.formula_ = fmt::format("${}$", index);
  return value;
}

std::string Value::text() const {
  return formula_.empty() ? fmt::format(fmt::runtime(number_ < 0 ? "({})" : "{}"), number_)
                          : formula_;
}

std::string Value::formula(const std::function<std::string(int)>& text_of) const {
  std::string result = text();
  for (auto start = result.find('$'); start != std::string::npos; start = result.find('$', start)) {
    const auto length = result.find('$', start + 1) + 1 - start;
    const auto text = text_of(std::stoi(result.substr(start + 1, length - 2)));
    result.replace(start, length, text);
    start += text.size();
  }
  return result;
}

Value Value::of(double number, std::string_view pattern, const Value& a, const Value& b) {
  Value value(number);
  if (!a.formula_.empty() || !b.formula_.empty())
    value.formula_ = fmt::format(fmt::runtime(pattern), a.text(), b.text());
  return value;
}

Value operator+(const Value& a, const Value& b) {
  return a.is_zero() ? b : b.is_zero() ? a : Value::of(a.number_ + b.number_, "({} + {})", a, b);
}

Value operator-(const Value& a, const Value& b) {
  return b.is_zero() ? a : Value::of(a.number_ - b.number_, "({} - {})", a, b);
}

Value operator*(const Value& a, const Value& b) {
  if (a.is_zero() || b.is_zero()) return 0;
  return a == 1 ? b : b == 1 ? a : Value::of(a.number_ * b.number_, "({} * {})", a, b);
}

Value operator/(const Value& a, const Value& b) {
  return a.is_zero() || b == 1 ? a : Value::of(a.number_ / b.number_, "({} / {})", a, b);
}

Value pow(const Value& base, double exponent) {
  return Value::of(std::pow(base.number_, exponent), "({} ^ {})", base, exponent);
}

Value min(const Value& a, const Value& b) {
  return Value::of(std::min(a.number_, b.number_), "min({}, {})", a, b);
}

Value max(const Value& a, const Value& b) {
  return Value::of(std::max(a.number_, b.number_), "max({}, {})", a, b);
}

}  // namespace fieldcast::decks
