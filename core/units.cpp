#include "core/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "core/lexemes.hpp"
#include "core/settings.hpp"

namespace fieldcast {
namespace {

/// Without the last digits that a conversion blurs, so that "8 mm" is 0.008 to the last bit.
double tidied(double value) {
  const auto text = fmt::format("{:.14e}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::string converted_by(std::string formula, const Conversion& conversion) {
  if (const double factor = tidied(conversion.factor); factor != 1)
    formula += fmt::format(" * {}", factor);
  if (const double offset = tidied(conversion.offset); std::abs(offset) > 1e-9)
    formula += fmt::format(" {} {}", offset < 0 ? '-' : '+', std::abs(offset));
  return formula;
}

/// A value that is written as text, with what its study says of the names in it.
class Statement {
 public:
  explicit Statement(const Setting& setting)
      : place_(setting.place()),
        text_(setting.text()),
        lexemes_(text_),
        system_(UnitSystem::of(setting.document())) {
    const auto inputs = setting.document().find("inputs");
    for (std::size_t i = 0; inputs && i < lexemes_.size(); ++i) {
      const auto name = lexemes_[i].text;
      const auto input = lexemes_[i].is_word ? inputs->section().find(name) : std::nullopt;
      if (!input) continue;
      const auto unit = input->section().find("unit");
      input_units_[name] = unit ? unit->text() : "";
      input_lows_[name] = input->section().at("range").list(2)[0].number();
    }
    start_ = is(0, "-") || is(0, "+") ? 1 : 0;
  }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;

  [[nodiscard]] std::string lone_input_unit() const {
    return lexemes_.size() == start_ + 1 ? unit_at(start_) : "";
  }

  [[nodiscard]] bool has_unit() const {
    return anywhere([&](std::size_t i) { return starts_quantity(i); }) ||
           !lone_input_unit().empty() || is_quantity();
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
  [[nodiscard]] bool is(std::size_t i, std::string_view text) const { return lexemes_.is(i, text); }
  [[nodiscard]] bool is_any(std::size_t i, std::string_view marks) const {
    return lexemes_.is_any(i, marks);
  }
  /// Empty unless it is an input that has one.
  [[nodiscard]] std::string unit_at(std::size_t i) const {
    const auto input = input_units_.find(lexemes_[i].text);
    return input == input_units_.end() ? "" : input->second;
  }
  [[nodiscard]] bool is_local(std::size_t i, std::string_view letters) const {
    return is_any(i, letters) && !input_units_.contains(lexemes_[i].text);
  }
  [[nodiscard]] bool anywhere(const auto& holds) const {
    for (std::size_t i = 0; i < lexemes_.size(); ++i)
      if (holds(i)) return true;
    return false;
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
      if (!is_free_word(i) && !is_any(i, "/^()") && !(is(i, "-") && is_free_word(i + 1)) &&
          !(lexemes_[i].number && is(i - 1, "^")))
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
    return converted_by(text_, *conversion);
  }

  /// Whether an input is only held against numbers, which are then in its own unit, or is compared
  /// with or divided by another input in that unit.
  [[nodiscard]] bool needs_no_conversion(std::size_t i) const {
    const auto beside_its_like = [&](int step) {
      auto at = i + step;
      if (!is_any(at, "<>=!")) return false;
      while (is_any(at, "<>=!") || (step > 0 && is(at, "-"))) at += step;
      return (lexemes_[at].number && !starts_quantity(at)) || unit_at(at) == unit_at(i);
    };
    const auto has_its_unit = [&](std::size_t k) { return k != i && unit_at(k) == unit_at(i); };
    const auto divides = [&](std::size_t k) { return is(k - 1, "/") && unit_at(k) == unit_at(i); };
    return (is(i - 2, "interp") && is(i + 1, ",")) || beside_its_like(1) || beside_its_like(-1) ||
           (anywhere(has_its_unit) && anywhere(divides));
  }

  /// Whether a lexeme is multiplied by a conversion's factor, or by a power of it for an area or a
  /// volume. In SI, studies have always merged that with other numbers, so its size is enough.
  [[nodiscard]] bool is_scaled_by(std::size_t i, double factor) const {
    auto factors = lexemes_.factors_of(i);
    const double product = std::reduce(factors.begin(), factors.end(), 1.0, std::multiplies());
    const auto count = factors.size();
    for (std::size_t k = 0; k + 1 < count; ++k) factors.push_back(factors[k] * factors[k + 1]);
    factors.push_back(product);
    for (const double found : factors)
      for (const int power : {1, 2, 3, 4})
        if (std::abs(found / std::pow(factor, power) - 1) < 0.01) return true;
    return system_.is_si() && !has_unit() &&
           std::abs(std::log(product / factor)) < std::abs(std::log(product));
  }

  [[nodiscard]] bool holds_number_near(std::initializer_list<double> numbers) const {
    return anywhere([&](std::size_t i) {
      return std::ranges::any_of(numbers, [&](double number) {
        return std::abs(lexemes_[i].number.value_or(0) / number - 1) < 0.01;
      });
    });
  }

  /// The physical quantities that an input may stand for in a formula.
  [[nodiscard]] std::vector<Measure> measures_met(const Measure& own) const {
    std::vector<Measure> met{own};
    const auto meets = [&](std::string_view letters) {
      return anywhere([&](std::size_t i) { return is_local(i, letters); });
    };
    if (meets("T")) met.push_back(measures::temperature);
    if (meets("xyz")) met.push_back(measures::length);
    if (meets("t")) met.push_back(measures::time);
    if (!system_.is_si() || has_unit())
      met.insert(met.end(), {measures::length, measures::time, measures::mass, measures::force,
                             measures::moment, measures::stress, measures::power, measures::speed});
    std::erase_if(met, [](const Measure& each) { return each.name == measures::ratio.name; });
    return met;
  }

  /// What should stand for the input at `i`, if the formula plainly omits to convert it.
  [[nodiscard]] std::optional<Conversion> omitted_conversion(std::size_t i,
                                                             const Measure& own) const {
    const auto unit = unit_at(i);
    if (lexemes_.is_in_phase(i)) {
      constexpr double degree = std::numbers::pi / 180, rpm = std::numbers::pi / 30;
      if (const auto angle = conversion_to_si(unit, measures::angle);
          angle && std::abs(angle->factor - 1) < 1e-9)
        return holds_number_near({90, 180, 360, degree, 1 / degree})
                   ? std::nullopt
                   : std::optional(Conversion{degree});
      if (const auto turns = conversion_to_si(unit, measures::frequency);
          turns && std::abs(60 * turns->factor - 1) < 1e-9)
        return holds_number_near({30, 60, 1 / 60.0, rpm, 1 / rpm}) ? std::nullopt : turns;
    }
    for (const auto& measure : measures_met(own)) {
      const auto conversion = system_.conversion_from(unit, measure);
      if (!conversion) continue;
      const double factor = conversion->factor, offset = conversion->offset;
      if (std::abs(factor - 1) < 1e-9) {
        // A small number of kelvin is a difference.
        const bool is_absolute = offset < -1 && input_lows_.at(lexemes_[i].text) > 200;
        return is_absolute && !holds_number_near({-offset}) ? conversion : std::nullopt;
      }
      const auto is_brought_to_its_unit = [&](std::size_t k) {
        return is_local(k, "xyztT") && is_scaled_by(k, 1 / factor);
      };
      return is_scaled_by(i, factor) || anywhere(is_brought_to_its_unit) ? std::nullopt
                                                                         : conversion;
    }
    return std::nullopt;
  }

  /// A formula takes an input's number as it stands. That is plainly a slip if the input is in kN,
  /// the value in N, and nothing in the formula makes up for it.
  void refuse_unconverted_inputs(const Measure& own) const {
    for (std::size_t i = 0; i < lexemes_.size(); ++i) {
      if (unit_at(i).empty() || needs_no_conversion(i)) continue;
      const auto conversion = omitted_conversion(i, own);
      if (!conversion) continue;
      throw InputError(
          place_,
          "\"{0}\" is worked out in the study's units, but the input {1} is in {2}, and "
          "only an input that stands alone is converted. Write ({3}) for {1} or, if "
          "the formula is right as it stands, remove the input's unit.",
          text_, lexemes_[i].text, unit_at(i),
          converted_by(std::string(lexemes_[i].text), *conversion));
    }
  }

  /// Within a formula, a number may carry a unit of length, of time, or of the value itself.
  [[nodiscard]] std::string with_quantities_converted(std::span<const Measure> allowed) const {
    std::string formula;
    const char* copied = text_.data();
    for (std::size_t i = 0; i < lexemes_.size(); ++i) {
      // "2 t" and "3 h" are likelier to lack a '*' than to be tonnes and hours.
      if (!starts_quantity(i) || !is_free_word(i + 1)) continue;
      if (is_any(i - 1, "/^") && lexemes_[i - 2].number && !is(i - 3, "^"))
        throw InputError(place_,
                         "in \"{}\", '{}' could belong to {} alone. Write one number before it, as "
                         "in \"0.75 in\".",
                         text_, lexemes_[i + 1].text, lexemes_[i].text);
      if (lexemes_[i - 1].number) continue;  // Two numbers in a row are the formula's to refuse.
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
                         "'{}' in \"{}\" cannot be converted. Within a formula, write temperatures "
                         "as bare degrees Celsius, and give a unit only to a length, a time or "
                         "what the value itself is.",
                         unit, text_);
      formula += fmt::format("{}{}", std::string_view(copied, lexemes_[i].text.data()),
                             tidied(conversion->factor * *lexemes_[i].number));
      copied = lexemes_[last].text.end();
      i = last;
    }
    return formula + copied;
  }

  Place place_;
  std::string text_;
  Lexemes lexemes_;
  UnitSystem system_;
  std::map<std::string_view, std::string> input_units_;  ///< Of the inputs that it names.
  std::map<std::string_view, double> input_lows_;
  std::size_t start_ = 0;  ///< The first lexeme after a sign.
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
