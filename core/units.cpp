#include "core/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>

#include "core/settings.hpp"

namespace fieldcast {
namespace {

/// Without the last digits that a conversion blurs, so that "8 mm" is 0.008 to the last bit.
double tidied(double value) {
  const auto text = fmt::format("{:.14e}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// A number, a word or any other one character of a value.
struct Lexeme {
  std::string_view text;
  std::optional<double> number;
  bool is_word = false;
};

std::vector<Lexeme> lexemes_of(std::string_view text) {
  const auto in_word = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '%' || letter > 127;
  };
  std::vector<Lexeme> lexemes;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text[0]);
    Lexeme lexeme{text.substr(0, 1)};
    if (double value = 0; std::isdigit(first) != 0 || first == '.') {
      const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
      if (error == std::errc()) lexeme = {{text.begin(), end}, value};
    } else if (in_word(first)) {
      lexeme = {{text.begin(), std::ranges::find_if_not(text, in_word)}, std::nullopt, true};
    }
    if (std::isspace(first) == 0) lexemes.push_back(lexeme);
    text.remove_prefix(lexeme.text.size());
  }
  return lexemes;
}

/// A value that is written as text, with what its study says of the names in it.
class Statement {
 public:
  explicit Statement(const Setting& setting)
      : place_(setting.place()),
        text_(setting.text()),
        lexemes_(lexemes_of(text_)),
        system_(UnitSystem::of(setting.document())) {
    if (const auto inputs = setting.document().find("inputs"))
      for (const auto& lexeme : lexemes_)
        if (const auto input =
                lexeme.is_word ? inputs->section().find(lexeme.text) : std::nullopt) {
          const auto unit = input->section().find("unit");
          input_units_[lexeme.text] = unit ? unit->text() : "";
        }
    start_ = is(0, "-") || is(0, "+") ? 1 : 0;
  }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;

  [[nodiscard]] std::string lone_input_unit() const {
    const auto found = lexemes_.size() == start_ + 1 ? input_units_.find(lexemes_[start_].text)
                                                     : input_units_.end();
    return found == input_units_.end() ? "" : found->second;
  }

  [[nodiscard]] bool has_unit() const {
    for (std::size_t i = 0; i < lexemes_.size(); ++i)
      if (starts_quantity(i)) return true;
    return !lone_input_unit().empty() || is_quantity();
  }

  [[nodiscard]] Setting::Meaning meaning(const Measure& measure) const {
    if (const auto unit = lone_input_unit(); !unit.empty()) return converted_input(unit, measure);
    if (const auto unit = unit_after_number(); !unit.empty()) {
      if (const auto conversion = system_.conversion_from(unit, measure))
        return tidied((*conversion)((is(0, "-") ? -1 : 1) * *lexemes_[start_].number));
      if (is_quantity()) refuse_unit(unit, measure, "");
    }
    refuse_unconverted_inputs(measure);
    return with_quantities_converted(std::array{measure, measures::length, measures::time});
  }

  /// For text whose measure is not known. What cannot be converted is no formula.
  [[nodiscard]] std::string plain() const try {
    return with_quantities_converted(measures::all);
  } catch (const InputError&) {
    return text_;
  }

 private:
  [[nodiscard]] bool is(std::size_t i, std::string_view text) const {
    return i < lexemes_.size() && lexemes_[i].text == text;
  }
  [[nodiscard]] bool is_any(std::size_t i, std::string_view marks) const {
    return i < lexemes_.size() && lexemes_[i].text.size() == 1 &&
           marks.find(lexemes_[i].text) != std::string_view::npos;
  }
  /// Whether a word could be a unit, and nothing else that a formula knows.
  [[nodiscard]] bool is_free_word(std::size_t i) const {
    return i < lexemes_.size() && lexemes_[i].is_word && !is_any(i, "xyztT") && !is(i, "pi") &&
           !input_units_.contains(lexemes_[i].text) && !is(i + 1, "(");
  }
  /// A formula has no other use for a word straight after a number.
  [[nodiscard]] bool starts_quantity(std::size_t i) const {
    return lexemes_[i].number && i + 1 < lexemes_.size() && lexemes_[i + 1].is_word &&
           !is(i + 2, "(");
  }

  /// All that follows a leading number, if that may be a unit.
  [[nodiscard]] std::string_view unit_after_number() const {
    const auto next = start_ + 1;
    if (next >= lexemes_.size() || !lexemes_[start_].number) return {};
    const bool may_be = lexemes_[next].is_word || (is(next, "1") && is(next + 1, "/")) ||
                        (is(next, "/") && is_free_word(next + 1) && lexemes_.size() == next + 2);
    return may_be ? lexemes_[next].text.data() : std::string_view();
  }

  /// Whether it is a number and a unit, which could not be a formula.
  [[nodiscard]] bool is_quantity() const {
    for (auto i = start_ + 2; i < lexemes_.size(); ++i)
      if (!is_free_word(i) && !is_any(i, "/^()") && !(lexemes_[i].number && is(i - 1, "^")))
        return false;
    return !unit_after_number().empty() && !is(start_ + 1, "/");
  }

  [[noreturn]] void refuse_unit(std::string_view unit, const Measure& measure,
                                std::string_view owner) const {
    throw InputError(place_, "is {}, and '{}'{} is not a unit of that. Write one such as \"{}\".",
                     measure.name, unit, owner, system_.symbol(measure));
  }

  [[nodiscard]] std::string converted_input(const std::string& unit, const Measure& measure) const {
    const auto name = lexemes_[start_].text;
    const auto conversion = system_.conversion_from(unit, measure);
    // What has no dimension is often labelled "-".
    if (!conversion && measure.name == measures::ratio.name) return text_;
    if (!conversion) refuse_unit(unit, measure, fmt::format(", the unit of the input {},", name));
    auto formula = text_;
    if (const double factor = tidied(conversion->factor); factor != 1)
      formula += fmt::format(" * {}", factor);
    if (const double offset = tidied(conversion->offset); std::abs(offset) > 1e-9)
      formula += fmt::format(" {} {}", offset < 0 ? '-' : '+', std::abs(offset));
    return formula;
  }

  /// Whether the formula scales anything by a number that could take an input that far.
  [[nodiscard]] bool could_convert_by(double factor) const {
    for (std::size_t i = 0; i < lexemes_.size(); ++i) {
      const double number = lexemes_[i].number.value_or(0);
      if (number == 10 && is(i + 1, "^")) return true;
      if (number > 0 && (is_any(i - 1, "*/") || is_any(i + 1, "*/")) &&
          std::abs(std::log(number)) > std::abs(std::log(factor)) / 2)
        return true;
    }
    return false;
  }

  /// Whether an input is only held against numbers, which are then in its own unit.
  [[nodiscard]] bool is_looked_up(std::size_t i) const {
    const auto number_beyond = [&](std::size_t step) {
      auto at = i + step;
      if (!is_any(at, "<>=!")) return false;
      while (is_any(at, "<>=!")) at += step;
      return at < lexemes_.size() && lexemes_[at].number.has_value();
    };
    if (has_unit()) return false;
    return (is(i - 2, "interp") && is(i + 1, ",")) || number_beyond(1) || number_beyond(-1);
  }

  /// A formula takes an input's number as it stands. That is plainly a slip if the input is in kN,
  /// the value in N, and nothing in the formula could make up for it.
  void refuse_unconverted_inputs(const Measure& own) const {
    std::vector<Measure> expected{own};
    if (has_unit()) expected.insert(expected.end(), {measures::length, measures::time});
    for (std::size_t i = 0; i < lexemes_.size(); ++i) {
      if (input_units_.contains(lexemes_[i].text)) continue;
      if (is_any(i, "xyz")) expected.push_back(measures::length);
      if (is(i, "t")) expected.push_back(measures::time);
    }
    for (std::size_t i = 0; i < lexemes_.size(); ++i) {
      const auto input = input_units_.find(lexemes_[i].text);
      if (input == input_units_.end() || input->second.empty() || is_looked_up(i)) continue;
      for (const auto& measure : expected) {
        if (measure.name == measures::ratio.name) continue;
        const auto conversion = system_.conversion_from(input->second, measure);
        // A formula with units in it leaves less doubt of what was meant.
        const double least_decades = has_unit() ? 1e-9 : 1;
        if (!conversion || std::abs(std::log10(conversion->factor)) < least_decades ||
            could_convert_by(conversion->factor))
          continue;
        throw InputError(place_,
                         "\"{0}\" is worked out in {1}, but the input {2} is in {3}, and only an "
                         "input that stands alone is converted. Write ({2} * {4:.10g}) for {2}.",
                         text_, system_.symbol(measure), input->first, input->second,
                         conversion->factor);
      }
    }
  }

  /// Within a formula, a number may carry a unit of length, of time, or of the value itself.
  [[nodiscard]] std::string with_quantities_converted(std::span<const Measure> allowed) const {
    std::string formula;
    const char* copied = text_.data();
    for (std::size_t i = 0; i < lexemes_.size(); ++i) {
      // "2 t" and "3 h" are likelier to lack a '*' than to be tonnes and hours.
      if (!starts_quantity(i) || !is_free_word(i + 1)) continue;
      auto last = i + 1;
      while ((is(last + 1, "/") && is_free_word(last + 2)) ||
             (is(last + 1, "^") && last + 2 < lexemes_.size() && lexemes_[last + 2].number))
        last += 2;
      const std::string_view unit(lexemes_[i + 1].text.begin(), lexemes_[last].text.end());
      std::optional<Conversion> conversion;
      for (const auto& measure : allowed)
        if (!conversion) conversion = system_.conversion_from(unit, measure);
      if (!conversion || std::abs(conversion->offset) > 1e-9)
        throw InputError(place_,
                         "'{}' in \"{}\" cannot be converted. Within a formula, give a unit only "
                         "to a length, a time or {}, and write temperatures in degrees Celsius.",
                         unit, text_, allowed[0].name);
      formula += fmt::format("{}{}", std::string_view(copied, lexemes_[i].text.data()),
                             tidied(conversion->factor * *lexemes_[i].number));
      copied = lexemes_[last].text.end();
      i = last;
    }
    return formula + copied;
  }

  Place place_;
  std::string text_;
  std::vector<Lexeme> lexemes_;
  UnitSystem system_;
  std::map<std::string_view, std::string> input_units_;  ///< Of the inputs that it names.
  std::size_t start_ = 0;                                ///< The first lexeme after a sign.
};

}  // namespace

UnitSystem UnitSystem::of(const Section& section) {
  const auto setting = section.document().find("units");
  return UnitSystem(setting ? choice_index(*setting, names) : 0);
}

double UnitSystem::per_si(const Measure& measure) const {
  constexpr double inch = 0.0254, pound_force = 0.45359237 * 9.80665;
  constexpr std::array kilograms{1.0, 1e3, pound_force / inch};
  constexpr std::array metres{1.0, 1e-3, inch};
  return tidied(std::pow(kilograms[index_], -measure.mass) *
                std::pow(metres[index_], -measure.length));
}

std::optional<Conversion> UnitSystem::conversion_from(std::string_view unit,
                                                      const Measure& measure) const {
  if (unit == symbol(measure)) return Conversion();
  auto conversion = conversion_to_si(unit, measure);
  if (conversion) conversion->factor *= per_si(measure);
  return conversion;
}

Setting measured(const Setting& setting, const Measure& measure) {
  return setting.read_by(
      [measure](const Setting& text) { return Statement(text).meaning(measure); });
}

std::vector<std::string> formulas_in(const Setting& setting) {
  if (setting.is_text()) return {Statement(setting).plain()};
  auto below = setting.is_list() ? setting.list() : std::vector<Setting>();
  if (setting.is_section())
    for (const auto& entry : setting.section().entries()) below.push_back(entry.second);
  std::vector<std::string> formulas;
  for (const auto& item : below) std::ranges::move(formulas_in(item), std::back_inserter(formulas));
  return formulas;
}

bool states_its_unit(const Setting& setting) {
  return setting.is_text() && Statement(setting).has_unit();
}

std::string unit_of_lone_input(const Setting& setting) {
  return setting.is_text() ? Statement(setting).lone_input_unit() : "";
}

}  // namespace fieldcast
