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
  /// That of the study in which a table stands.
  [[nodiscard]] static UnitSystem of(const Section& section);

  [[nodiscard]] const std::string& name() const { return names[index_]; }
  [[nodiscard]] bool is_si() const { return index_ == 0; }
  [[nodiscard]] std::string symbol(const Measure& measure) const {
    return std::string(measure.symbols[index_]);
  }
  /// The number, in this system, for one SI unit of the measure.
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

/// Whether a value says what its unit is, and so is believed whatever its size.
[[nodiscard]] bool states_its_unit(const Setting& setting);

/// The unit of the input that is the whole of a value, but for a sign. Otherwise it is empty.
[[nodiscard]] std::string unit_of_lone_input(const Setting& setting);

}  // namespace fieldcast
