#include "fem/plausibility.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/expression.hpp"
#include "core/units.hpp"
#include "fem/mesh/locator.hpp"

namespace fieldcast::fem {
namespace {

/// A material property, with its range in real solids in SI units.
struct KnownProperty {
  const char* key;
  const char* noun;
  Measure measure;
  double least;
  double most;
  std::vector<std::string> other_units;  ///< Common units outside every unit system.
};

const KnownProperty known_modulus{"youngs_modulus", "modulus",     measures::stress, 1e6,
                                  1.3e12,           {"GPa", "ksi"}};
const KnownProperty known_density{"density", "density", measures::density,
                                  25,        23e3,      {"g/cm^3", "kg/mm^3", "lb/in^3"}};
const KnownProperty known_specific_heat{
    "specific_heat", "specific heat", measures::specific_heat, 100, 4500, {"kJ/(kg K)"}};
const KnownProperty known_expansion{
    "thermal_expansion", "thermal expansion", measures::expansion, 1e-9, 1e-3, {"um/(m K)"}};
const KnownProperty known_conductivity{"conductivity", "", measures::conductivity, 0, 0, {}};

/// A property at the nominal inputs, the origin and room temperature, or in a table's first row.
class StatedProperty {
 public:
  StatedProperty(const Section& material, const KnownProperty& known, std::span<const Input> inputs)
      : known_(known),
        system_(UnitSystem::of(material)),
        setting_(material.untracked().find(known.key)) {
    if (setting_ && setting_->is_section()) setting_ = setting_->section().find("values");
    if (setting_ && setting_->is_list() && !setting_->list().empty())
      setting_ = setting_->list()[0];
    std::string locals = "xyzT";
    std::erase_if(locals, [&](char letter) {
      return std::ranges::count(inputs, std::string(1, letter), &Input::name) > 0;
    });
    try {
      if (setting_)
        number_ = Expression(measured(*setting_, known.measure), inputs, locals)(
            nominal_values(inputs), {.T = 20});
    } catch (const InputError&) {
      // The model that reads this property says what is wrong with it.
    }
  }

  /// NaN if it is not given.
  [[nodiscard]] double si() const { return number_ / system_.per_si(known_.measure); }
  [[nodiscard]] bool is_usual() const { return known_.least <= si() && si() <= known_.most; }

  /// A power of ten is often a placeholder for a negligible value.
  [[nodiscard]] bool is_power_of_ten() const {
    return std::abs(std::remainder(std::log10(number_), 1)) < 1e-12;
  }

  void refuse_unless(bool is_real) const { refuse_unless(is_real, known_.least, known_.most); }

  /// Suggests each unit that would put the SI value between `least` and `most`.
  void refuse_unless(bool is_real, double least, double most) const {
    // A nondimensional model sets its properties to 1.
    if (is_real || !(number_ > 0) || number_ == 1 || states_its_unit(*setting_)) return;
    std::vector<std::string> readings;
    std::string likeliest;
    const auto consider = [&](const std::string& unit, const std::string& remark) {
      const double value = conversion_to_si(unit, known_.measure).value()(number_);
      if (value < least || value > most || unit == system_.symbol(known_.measure)) return;
      readings.push_back(unit + remark);
      if (likeliest.empty()) likeliest = unit;
    };
    for (const auto& unit : known_.other_units) consider(unit, "");
    for (std::size_t i = 0; i < UnitSystem::names.size(); ++i)
      consider(UnitSystem(i).symbol(known_.measure),
               fmt::format(", which units = \"{}\" gives", UnitSystem::names[i]));
    if (readings.empty()) return;
    throw InputError(setting_->place(),
                     "is {0:g} {1}, and no real material like this one has such a {2}. It would "
                     "make sense in {3}. State the unit, as in \"{0:g} {4}\", or as an input's "
                     "`unit`. A stated unit is believed, even {1}.",
                     number_, system_.symbol(known_.measure), known_.noun,
                     fmt::join(readings, "; or in "), likeliest);
  }

 private:
  const KnownProperty& known_;
  UnitSystem system_;
  std::optional<Setting> setting_;
  double number_ = NAN;
};

bool is_metal(const Section& material, std::span<const Input> inputs) {
  return StatedProperty(material, known_modulus, inputs).si() > 6e10 ||
         StatedProperty(material, known_conductivity, inputs).si() > 10;
}

}  // namespace

void refuse_unreal_material(const Section& material, std::span<const Input> inputs) {
  const StatedProperty modulus(material, known_modulus, inputs);
  const StatedProperty density(material, known_density, inputs);
  const StatedProperty heat(material, known_specific_heat, inputs);
  const StatedProperty expansion(material, known_expansion, inputs);

  // Gels and foams are soft, but nothing as dense as a metal is.
  const bool is_gel = modulus.si() >= 2.5e4 && modulus.si() < 1e6 && density.si() <= 1300;
  const bool is_limp = density.is_usual() && density.si() > 2600 && modulus.si() < 1e9;
  modulus.refuse_unless(is_gel || modulus.is_usual());
  modulus.refuse_unless(!is_limp, 4e10, 7e11);
  // An equivalent density may be unusual, but only foams and gases lie below the known range.
  const bool is_foam = density.si() >= 0.1 && !(modulus.si() > 1e9) && !is_metal(material, inputs);
  const bool is_weightless = density.is_power_of_ten() && (modulus.is_usual() || density.si() > 1);
  density.refuse_unless(density.si() < 1e5 &&
                        (density.si() >= known_density.least || is_foam || is_weightless));
  // An apparent specific heat may include latent heat, and so be very large.
  heat.refuse_unless((heat.si() >= 10 && heat.si() < 1e7) || density.si() == 1);
  expansion.refuse_unless(expansion.si() < 0.1);
}

void refuse_unreal_gravity(const Section& model) {
  const auto system = UnitSystem::of(model);
  for (const auto* key : {"gravity", "base_acceleration"}) {
    const auto acceleration = model.untracked().find(key);
    if (!acceleration || system.is_si()) continue;
    for (const auto& part : acceleration->list(3))
      if (!part.is_text() && std::abs(std::abs(part.number()) - 9.81) < 0.015)
        throw InputError(
            part.place(),
            "is {0:g} {1}, which is gravity in SI. State the unit, as in \"{0:g} m/s2\". "
            "A stated unit is believed, even {1}.",
            part.number(), system.symbol(measures::acceleration));
  }
}

void refuse_unreal_cells(double size, const Place& place, const Mesh& mesh, std::string_view unit) {
  if (const Point extent = bounding_box(mesh).sizes(); size > extent.norm())
    throw InputError(
        place,
        "is {0:g} {1}, and the whole body measures only {2} {1}. State the unit, as in "
        "\"{0:g} mm\", or the study's system, as in units = \"mm-t-s\".",
        size, unit, to_text(extent));
}

void refuse_unreal_body(const Section& model, std::span<const Input> inputs, const Mesh& mesh) {
  const auto section = model.untracked();
  const Point extent = bounding_box(mesh).sizes();
  const auto system = UnitSystem::of(model);

  // The heaviest forgings and castings are about 3 m thick, and hold under 100 m^3.
  constexpr double thickest_metal = 2.5, most_metal = 2000;
  const double metre = system.per_si(measures::length);
  const auto made_of_metal = [&](const Section& material) { return is_metal(material, inputs); };
  if (extent.prod() < most_metal * std::pow(metre, 3) ||
      !std::ranges::all_of(section.sections("materials"), made_of_metal))
    return;
  const double volume = enclosed_volume(mesh.surface, mesh.points);
  if (volume < most_metal * std::pow(metre, 3) ||
      2 * volume / measure_of(mesh.surface, mesh.points) < thickest_metal * metre)
    return;
  throw InputError(section.at("geometry").place(),
                   "measures {0} {1}, and no real body of solid metal is so large. It would make "
                   "sense in mm. Add length_unit = \"mm\", or write the whole study in units = "
                   "\"mm-t-s\". A stated length_unit is believed, even \"{1}\".",
                   to_text(extent), system.symbol(measures::length));
}

}  // namespace fieldcast::fem
