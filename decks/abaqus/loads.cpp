// Amplitudes, and the supports and loads of a case from the actions in force.

#include <numbers>

#include "decks/abaqus/history.hpp"

namespace fieldcast::decks::abaqus {
namespace {

/// The time on an action's amplitude at which a step starts.
double amplitude_start(const Action& action, const Timing& timing) {
  return (action.amplitude->in_total_time ? timing.start : 0) - action.delay;
}

/// Turns amplitudes into factors or curves, for one case.
class Scaler {
 public:
  Scaler(Model& model, const Timing& timing) : model_(model), timing_(timing) {}

  void refuse(const Action& action, std::string_view detail) {
    model_.deck.sources.refuse(action.card->title().append(detail), action.card->where,
                               timing_.step);
  }

  Scale operator()(const Action& action) {
    Scale scale{action.factor, -1, action.phase};
    if (action.phase != 0 && timing_.kind != Case::Kind::harmonic)
      refuse(action, " out of phase, in a step that is not harmonic");
    const bool is_transient = timing_.kind == Case::Kind::transient;
    if (!action.amplitude) {
      if (is_transient)
        scale.curve = curve(action, {{0, timing_.ramps ? 0.0 : 1.0}, {timing_.period, 1}});
      return scale;
    }
    const auto& amplitude = *action.amplitude;
    const auto& points = amplitude.points;
    if (points.empty()) {
      refuse(action, " with an *AMPLITUDE that is not a plain table");
      return scale;
    }
    const double start = amplitude_start(action, timing_);
    if (is_transient) {
      scale.curve = curves_.contains({&amplitude, action.delay})
                        ? curves_[{&amplitude, action.delay}]
                        : curve(action, within_step(amplitude, start));
      return scale;
    }
    if (timing_.kind != Case::Kind::statics &&
        std::ranges::any_of(points, [&](const auto& point) { return point[1] != points[0][1]; }))
      refuse(action, " with an *AMPLITUDE that varies, in a harmonic or buckling step");
    scale.value = amplitude.at(start + timing_.period) * scale.value;
    return scale;
  }

 private:
  [[nodiscard]] Curve within_step(const Amplitude& amplitude, double start) const {
    Curve points{{0, amplitude.at(start)}};
    for (const auto& [time, value] : amplitude.points)
      if (time > start && time < start + timing_.period) points.push_back({time - start, value});
    points.push_back({timing_.period, amplitude.at(start + timing_.period)});
    return points;
  }

  int curve(const Action& action, Curve points) {
    auto& all = model_.deck.curves;
    const auto [found, is_new] = curves_.try_emplace({action.amplitude, action.delay}, all.size());
    if (is_new) all.push_back(std::move(points));
    return found->second;
  }

  Model& model_;
  const Timing& timing_;
  std::map<std::pair<const Amplitude*, double>, int> curves_;
};

bool item_has_mass(const Model& model, const Item& item) {
  if (item.element < 0) return item.type->family == Family::mass;
  const int index = model.deck.elements[item.element].section;
  if (index < 0) return false;
  const auto& section = model.deck.sections[index];
  const auto is_dense = [&](int material) {
    return material >= 0 && !model.deck.materials[material].density.is_zero();
  };
  return !section.extra_mass.is_zero() || is_dense(section.material) ||
         std::ranges::any_of(section.plies,
                             [&](const auto& ply) { return is_dense(ply.material); });
}

/// How often some equal body loads act on every mass, or nothing if that differs between masses.
std::optional<int> times_covered(Model& model, const std::vector<const Action*>& alike) {
  model.spend(model.items.size(), alike[0]->card->where);
  std::vector<int> counts(model.items.size());
  int everywhere = 0;
  for (const auto* action : alike) {
    if (action->region.empty())
      ++everywhere;
    else
      for (const int item : model.items_named(model.top(), action->region)) ++counts[item];
  }
  std::optional<int> common;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (!item_has_mass(model, model.items[i])) continue;
    if (common && common != counts[i]) return {};
    common = counts[i];
  }
  return everywhere + common.value_or(0);
}

void add_body_loads(Model& model, Scaler& scale_of, std::vector<const Action*> actions, bool spins,
                    Loads& loads) {
  while (!actions.empty()) {
    const Action& first = *actions[0];
    const auto scale = scale_of(first);
    model.spend(actions.size(), first.card->where);
    std::vector<const Action*> alike{&first}, others;
    for (const auto* other : std::span(actions).subspan(1))
      (other->direction == first.direction && other->through == first.through &&
               scale_of(*other) == scale
           ? alike
           : others)
          .push_back(other);
    actions = std::move(others);
    if (scale.value.number() == 0) continue;
    const auto times = times_covered(model, alike);
    if (!times)
      scale_of.refuse(first, " of gravity or spin on only part of the mass");
    else if (times == 0)
      continue;
    else if (!spins)
      loads.gravity.push_back({*times * first.direction, scale});
    else if (loads.spin || scale.value.number() < 0)
      scale_of.refuse(first, " with several spins, or a negative one");
    else
      loads.spin = {first.through, first.direction,
                    pow(*times * scale.value, 0.5) / (2 * std::numbers::pi)};
  }
}

}  // namespace

double Amplitude::at(double time) const {
  if (points.empty()) return 1;
  const auto after = std::ranges::upper_bound(points, time, {}, [](auto& p) { return p[0]; });
  if (after == points.begin()) return points.front()[1];
  if (after == points.end()) return points.back()[1];
  const auto &a = after[-1], &b = *after;
  return std::lerp(a[1], b[1], (time - a[0]) / (b[0] - a[0]));
}

void read_amplitudes(Model& model, History& history) {
  for (const auto* card : model.top().take("AMPLITUDE")) {
    auto& amplitude = history.amplitudes[name_of(model.required(*card, "NAME"))] = {};
    amplitude.in_total_time = card->get("TIME").starts_with("TOTAL");
    card->ignore({"SMOOTH"});
    const bool is_plain =
        card->get("DEFINITION", "TABULAR") == "TABULAR" &&
        card->get("VALUE", "RELATIVE") == "RELATIVE" &&
        std::ranges::all_of(card->options, [](const auto& option) { return option.used; });
    // Any other kind is refused in the cases that use it.
    card->ignore_all();
    if (!is_plain) continue;
    auto& points = amplitude.points;
    for (const auto& row : rows_of(*card))
      for (std::size_t i = 0; i < row.size(); i += 2) {
        const double time = model.number(row[i], 0);
        if (!points.empty() && time < points.back()[0])
          model.fail(row.text, "goes back in time. List the points in order.");
        points.push_back({time, model.number(row[i + 1], 0)});
      }
  }
}

std::vector<Support> supports_in_force(Model& model, const Actions& actions, const Timing& timing) {
  std::vector<Support> supports;
  Scaler scale_of(model, timing);
  for (const auto& [target, list] : actions) {
    if (target.kind != Target::Kind::support) break;
    auto& support = supports.emplace_back(Support{target.index, target.part});
    if (list[0].size == 0 || timing.kind == Case::Kind::modes) continue;
    if (timing.kind == Case::Kind::transient || timing.kind == Case::Kind::harmonic)
      scale_of.refuse(list[0], " that moves, in a dynamic step");
    else
      support.value = list[0].size * scale_of(list[0]).value;
  }
  return supports;
}

Loads loads_in_force(Model& model, const Actions& actions, const Timing& timing) {
  using enum Target::Kind;
  Loads loads;
  Scaler scale_of(model, timing);
  const bool is_dynamic =
      timing.kind == Case::Kind::transient || timing.kind == Case::Kind::harmonic;
  std::vector<const Action*> weights, spins;
  for (const auto& [target, list] : actions)
    for (const auto& action : list) {
      const auto [kind, index, part] = target;
      if (kind == support || target.is_thermal() || (action.size == 0 && kind != temperature))
        continue;
      if (is_dynamic && (kind == spin || kind == temperature)) {
        scale_of.refuse(action,
                        kind == spin ? " of spin, in a dynamic step" : " in a dynamic step");
      } else if (kind == force) {
        auto& load = loads.nodal.emplace_back(NodalLoad{index, {}, {}, scale_of(action)});
        (part < 3 ? load.force : load.moment) = action.size * model.deck.axes_of(index)[part % 3];
      } else if (kind == pressure || kind == surface_pressure) {
        const bool from_below =
            model.items[index].type->family == Family::shell && part == Side::negative;
        const double p = from_below ? -action.size : action.size;
        loads.pressures.push_back(
            {model.corners({index, part}), {p, p, p, p}, {}, scale_of(action)});
      } else if (kind == line) {
        const Triple load = action.size * global_axes[part];
        loads.lines.push_back({model.items[index].element, {load, load}, scale_of(action)});
      } else if (kind == temperature) {
        loads.temperatures.resize(model.deck.nodes.size());
        loads.temperatures[index] =
            action.size * scale_of(action).value.number() - model.deck.initial_temperature(index);
      } else {
        (kind == spin ? spins : weights).push_back(&action);
      }
    }
  add_body_loads(model, scale_of, std::move(weights), false, loads);
  add_body_loads(model, scale_of, std::move(spins), true, loads);
  model.spend(loads.temperatures.size(), model.cards[0].where);
  if (std::ranges::all_of(loads.temperatures, [](double rise) { return rise == 0; }))
    loads.temperatures.clear();
  return loads;
}

HeatLoads heat_in_force(Model& model, const Actions& actions, const Timing& timing) {
  using enum Target::Kind;
  HeatLoads loads;
  Scaler scale_of(model, timing);
  const auto value_of = [&](const Action& action) {
    Scale scale = scale_of(action);
    scale.value = action.size * scale.value;
    return scale;
  };
  for (const auto& [target, list] : actions)
    for (const auto& action : list) {
      const auto [kind, index, part] = target;
      if (kind == temperature) scale_of.refuse(action, " in a heat step");
      if (kind == held_temperature) loads.held.push_back({index, value_of(action)});
      if (action.size == 0) continue;
      if (kind == flux || kind == surface_flux)
        loads.fluxes.push_back({model.corners({index, part}), value_of(action)});
      if (kind == source) loads.sources.push_back({model.items[index].element, value_of(action)});
      if (kind == film || kind == emissivity)
        loads.exchanges.push_back(
            {model.corners({index, part}),
             value_of(
                 actions.at({kind == film ? film_ambient : radiation_ambient, index, part})[0]),
             value_of(action), kind == emissivity});
    }
  return loads;
}

void freeze_amplitudes(Actions& actions, const Timing& timing) {
  for (auto& entry : actions)
    for (auto& action : entry.second) {
      const auto* amplitude = action.amplitude;
      if (!amplitude || amplitude->in_total_time || amplitude->points.empty()) continue;
      action.factor =
          amplitude->at(amplitude_start(action, timing) + timing.period) * action.factor;
      action.amplitude = nullptr;
      action.delay = 0;
    }
}

}  // namespace fieldcast::decks::abaqus
