#include "fem/solid/load_case.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "fem/plausibility.hpp"
#include "fem/solid/affine_factor.hpp"
#include "fem/solid/attachment.hpp"
#include "fem/solid/heat_field.hpp"
#include "fem/solid/nodal_temperatures.hpp"

namespace fieldcast::fem {
namespace {

/// `sum` plus `factor` times `term`.
Expression combined(const Expression* sum, const std::string& factor, const Expression& term,
                    std::span<const Input> inputs) {
  if (sum == nullptr && factor == "1") return term;
  std::string locals = "xyztT";
  std::erase_if(locals, [&](char letter) {
    const std::string name(1, letter);
    return std::ranges::count(inputs, name, &Input::name) > 0;
  });
  const auto product = product_of(factor, term.text());
  return Expression(sum != nullptr ? fmt::format("({}) + ({})", sum->text(), product) : product,
                    inputs, term.place(), locals)
      .in(sum != nullptr && sum->field() ? sum->field() : term.field());
}

VectorExpression combined(const VectorExpression* sum, const std::string& factor,
                          const VectorExpression& term, std::span<const Input> inputs) {
  if (sum == nullptr && factor == "1") return term;
  auto components = term.components();
  for (int i = 0; i < 3; ++i)
    components[i] =
        combined(sum != nullptr ? &sum->components()[i] : nullptr, factor, components[i], inputs);
  return VectorExpression(components);
}

Load read_load(const Section& section, std::span<const Input> inputs, LoadTime time) {
  const std::string t = time == LoadTime::present ? "t" : "";
  Load load{Selection(section, inputs)};
  if (const auto pressure = section.find("pressure")) {
    load.pressure.emplace(measured(*pressure, measures::stress), inputs, "xyz" + t);
    if (const auto follows = section.find("follows")) load.follows = follows->flag();
  }
  if (const auto force = section.find("force"))
    load.force.emplace(measured(*force, measures::force), inputs, t);
  if (const auto moment = section.find("moment"))
    load.moment.emplace(measured(*moment, measures::moment), inputs, t);
  if (const auto traction = section.find("traction"))
    load.traction.emplace(measured(*traction, measures::stress), inputs, "xyz" + t);
  if (load.pressure || load.traction) load.dimension = 2;
  if (const auto along = section.find("force_per_length")) {
    if (std::exchange(load.dimension, 1) == 2)
      throw InputError(along->place(),
                       "stands beside a load on faces. Give it an entry of its own.");
    load.traction.emplace(measured(*along, measures::line_load), inputs, "xyz" + t);
  }
  if (time == LoadTime::periodic)
    if (const auto phase = section.find("phase"))
      load.phase = {measured(*phase, measures::angle), inputs};
  static_cast<void>(section.find("coupling"));
  section.reject_unknown_keys();
  if (load.sizes().empty())
    throw InputError(section.place(),
                     "has no size. Add pressure = P, force = [x, y, z] or moment = [x, y, z].");
  return load;
}

Displacement read_displacement(const Section& section, std::span<const Input> inputs) {
  Displacement moved{{Selection(section, inputs), {}, LocalAxes(section, inputs, "xyz")}};
  for (int i = 0; i < 6; ++i)
    if (const auto value = section.find(motion_names[i])) {
      moved.support.fixed.set(i);
      moved.values[i] = {measured(*value, i < 3 ? measures::length : measures::rotation), inputs,
                         "xyz"};
    }
  section.reject_unknown_keys();
  if (moved.support.fixed.none())
    throw InputError(section.place(), "prescribes no motion. Add one, as in z = -0.001.");
  return moved;
}

Spin read_spin(const Section& section, const std::string& factor, std::span<const Input> inputs) {
  Spin spin{{section.at("axis"), inputs},
            {},
            {measured(section.at("frequency"), measures::frequency), inputs}};
  if (const auto through = section.find("through"))
    spin.through = {measured(*through, measures::length), inputs};
  if (factor != "1")
    spin.frequency = combined(nullptr, fmt::format("sqrt({})", factor), spin.frequency, inputs);
  return spin;
}

/// The rises that the translation of a deck lists for its nodes.
Expression read_nodal_rises(const Setting& list, const Analysis& analysis) {
  const auto items = list.list();
  std::vector<double> rises(items.size());
  std::ranges::transform(items, rises.begin(), &Setting::number);
  return Expression("T", analysis.study.inputs, list.place(), "T")
      .in(std::make_shared<NodalTemperatures>(analysis.commons->geometry.value().reference().mesh,
                                              rises));
}

class SummedTemperature final : public TemperatureField {
 public:
  explicit SummedTemperature(std::vector<Expression> terms) : terms_(std::move(terms)) {}

  double operator()(std::span<const double> inputs, const Locals& place) const override {
    double sum = 0;
    for (const auto& term : terms_) sum += term(inputs, place);
    return sum;
  }
  [[nodiscard]] bool uses_input(std::size_t index) const override {
    return std::ranges::any_of(terms_, [&](const auto& term) { return term.uses_input(index); });
  }

 private:
  std::vector<Expression> terms_;
};

}  // namespace

std::vector<Expression> Load::sizes() const {
  std::vector<Expression> all;
  if (pressure) all.push_back(*pressure);
  for (const auto& vector : {force, moment, traction})
    if (vector) all.insert(all.end(), vector->components().begin(), vector->components().end());
  return all;
}

Point Spin::angular_velocity(std::span<const double> inputs) const {
  const Point direction = axis(inputs);
  if (direction.isZero(0))
    throw InputError(axis.place(), "has no length. Give one, such as [0, 0, 1].");
  return 2 * std::numbers::pi * frequency(inputs) * direction.normalized();
}

Eigen::Matrix3d Spin::gradient(std::span<const double> inputs) const {
  const Eigen::Matrix3d cross = cross_matrix(angular_velocity(inputs));
  return -cross * cross;
}

Point LoadCase::body_force(std::span<const double> inputs, const Point& point, double time) const {
  const Point weight = gravity ? (*gravity)(inputs, {.t = time}) : Point::Zero();
  return spin ? Point(weight + spin->acceleration(inputs, point)) : weight;
}

void LoadCase::add_effects(std::size_t input, Effects& effects) const {
  const auto add = [&](const auto& value, Effect effect) {
    effects.add_if(value.uses_input(input), effect);
  };
  for (const auto& load : loads) {
    add(load.where, Effect::load_place);
    add(load.phase, Effect::load);
    for (const auto& size : load.sizes()) add(size, Effect::load);
  }
  for (const auto& moved : displacements)
    for (const auto& value : moved.values) add(value, Effect::load);
  if (gravity) add(*gravity, Effect::load);
  if (spin)
    effects.add_if(spin->axis.uses_input(input) || spin->through.uses_input(input) ||
                       spin->frequency.uses_input(input),
                   Effect::load);
  if (temperature) add(*temperature, Effect::thermal_strain);
}

LoadCaseReader::LoadCaseReader(const Analysis& analysis)
    : analysis_(analysis), inputs_(analysis.study.inputs) {
  const auto model = analysis.study.root.at("model").section();
  if (const auto setting = model.find("stress_free_temperature"))
    stress_free_.emplace(measured(*setting, measures::temperature), inputs_, "xyz");
}

LoadCase LoadCaseReader::applied(LoadTime time) {
  LoadCase sum;
  add(analysis_.keys, "1", time, sum);
  if (const auto combination = analysis_.keys.find("combination"))
    add_combination(*combination, time, sum);
  return sum;
}

LoadCase LoadCaseReader::preload() {
  LoadCase sum;
  if (const auto combination = analysis_.keys.find("preload"))
    add_combination(*combination, LoadTime::absent, sum);
  return sum;
}

void LoadCaseReader::add_combination(const Setting& combination, LoadTime time, LoadCase& sum) {
  const auto table = analysis_.study.root.at("model").section().find("load_cases");
  std::vector<std::string> names;
  if (table)
    for (const auto& entry : table->section().untracked().entries()) names.push_back(entry.first);
  const auto use = [&](const std::string& name, const std::string& factor, const Place& place) {
    if (std::ranges::count(names, name) == 0)
      throw InputError(place, "'{}' is not a load case. {}", name,
                       names.empty()
                           ? fmt::format("Put its loads under [model.load_cases.{}].", name)
                           : suggest(name, names));
    analysis_.commons->used_load_cases.insert(name);
    add(table->section().at(name).section(), factor, time, sum);
  };
  if (!combination.is_section()) return use(combination.text(), "1", combination.place());
  for (const auto& [name, factor] : combination.section().entries())
    use(name, Expression(factor, inputs_).text(), factor.place());
}

void LoadCaseReader::add(const Section& keys, const std::string& factor, LoadTime time,
                         LoadCase& sum) {
  const auto scale = [&](auto& value) {
    if (value) value = combined(nullptr, factor, *value, inputs_);
  };
  const auto accumulate = [&](auto& total, const std::string& times, const auto& term) {
    total = combined(total ? &*total : nullptr, times, term, inputs_);
  };
  for (const auto& entry : keys.sections("loads")) {
    auto& load = sum.loads.emplace_back(read_load(entry, inputs_, time));
    scale(load.pressure);
    for (auto* vector : {&load.force, &load.moment, &load.traction}) scale(*vector);
    if (is_rigid(entry, false)) rigid_surfaces.push_back(entry);
  }
  refuse_unreal_gravity(keys);
  if (time == LoadTime::periodic) {
    if (const auto base = keys.find("base_acceleration"))
      accumulate(sum.gravity, product_of("-1", factor),
                 VectorExpression(measured(*base, measures::acceleration), inputs_));
    for (const auto* key : {"gravity", "temperature", "temperature_from", "spin", "displacements"})
      if (const auto steady = keys.untracked().find(key))
        throw InputError(steady->place(),
                         "cannot vibrate. To shake the base, give base_acceleration. For a steady "
                         "load, put it in a load case, and name that as the `preload`.");
    return;
  }

  for (const auto& entry : keys.sections("displacements")) {
    auto& moved = sum.displacements.emplace_back(read_displacement(entry, inputs_));
    for (auto& value : moved.values) value = combined(nullptr, factor, value, inputs_);
    moved.load_case = cases_;
  }
  ++cases_;
  if (const auto gravity = keys.find("gravity"))
    accumulate(sum.gravity, factor,
               VectorExpression(measured(*gravity, measures::acceleration), inputs_,
                                time == LoadTime::present ? "t" : ""));
  if (const auto spin = keys.find("spin")) {
    if (sum.spin)
      throw InputError(spin->place(), "is the second spin in one combination. Keep one.");
    sum.spin = read_spin(spin->section(), factor, inputs_);
  }
  if (const auto rise = keys.find("temperature"))
    accumulate(sum.temperature, factor,
               Expression(measured(*rise, measures::temperature_difference), inputs_, "xyz"));
  if (const auto rises = analysis_.study.root.at("model").section().find("deck")
                             ? keys.find("nodal_temperatures")
                             : std::nullopt)
    accumulate(sum.temperature, factor, read_nodal_rises(*rises, analysis_));
  if (const auto file = keys.find("temperature_from"))
    accumulate(sum.temperature, factor, read_heat(*file));
}

/// Returns the rise of its temperature above the stress-free one.
Expression LoadCaseReader::read_heat(const Setting& file) {
  if (!stress_free_)
    throw InputError(file.place(),
                     "needs the temperature at which the structure has no thermal strain. Add "
                     "stress_free_temperature = 20, or the like, to [model].");
  if (std::ranges::count(inputs_, "T", &Input::name) > 0)
    throw InputError(file.place(),
                     "gives the temperature T, which is also an input. Rename the input.");
  auto& field = analysis_.commons->heat_fields[std::filesystem::canonical(file.file())];
  if (!field) field = std::make_shared<HeatField>(file, analysis_.study);
  if (heat && heat != field)
    throw InputError(file.place(), "is the second heat study in one analysis. Keep one.");
  heat = field;
  return Expression(fmt::format("T - ({})", stress_free_->text()), inputs_, file.place(),
                    stress_free_->uses_any("xyz") ? "xyzT" : "T")
      .in(heat);
}

std::shared_ptr<const TemperatureField> LoadCaseReader::temperature_in(
    const LoadCase& main, const LoadCase& preload) const {
  if (!stress_free_) return nullptr;
  std::vector terms{*stress_free_};
  for (const auto* each : {&main, &preload})
    if (each->temperature) terms.push_back(*each->temperature);
  return std::make_shared<SummedTemperature>(std::move(terms));
}

}  // namespace fieldcast::fem
