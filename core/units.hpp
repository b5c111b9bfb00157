#pragma once

#include <string>

#include "core/section.hpp"
#include "core/unit_names.hpp"

namespace fieldcast {

/// A consistent system of units. A model works in its study's, and gives its outputs in it.
class UnitSystem {
 public:
  static inline const std::vector<std::string> names{"SI", "mm-t-s", "in-lbf-s"};

  explicit UnitSystem(std::size_t index = 0) : index_(index) {}
  /// The unit system of the study that contains `section`.
  [[nodiscard]] static UnitSystem of(const Section& section);

  [[nodiscard]] const std::string& name() const { return names[index_]; }
  [[nodiscard]] bool is_si() const { return index_ == 0; }
  [[nodiscard]] std::string symbol(const Measure& measure) const {
    return std::string(measure.symbols[index_]);
  }
  /// The value of one SI unit of the measure, in this system.
  [[nodiscard]] double per_si(const Measure& measure) const;
  /// Nothing if the unit is not known, or is of another measure.
  [[nodiscard]] std::optional<Conversion> conversion_from(std::string_view unit,
                                                          const Measure& measure) const;

 private:
  std::size_t index_;
};

/// A physical value, or a list or table of them, as it reads in the study's system: "210 GPa" is a
/// number, and an input that has a unit and stands alone is a formula that converts it. Reading
/// throws InputError for a unit of another measure, and for a formula that takes an input in one
/// unit for another.
[[nodiscard]] Setting measured(const Setting& setting, const Measure& measure);

/// All the text in an untracked value, or in the lists and tables below it. Numbers that carry
/// units are given in the study's system, so that what is a formula can be read as one.
[[nodiscard]] std::vector<std::string> formulas_in(const Setting& setting);

/// Whether a value states its unit, and so is exempt from checks of its magnitude.
[[nodiscard]] bool states_its_unit(const Setting& setting);

/// If the value is just one input, with an optional sign, that input's unit. Otherwise empty.
[[nodiscard]] std::string unit_of_lone_input(const Setting& setting);

}  // namespace fieldcast
