#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "campaign/designs/design.hpp"
#include "core/names.hpp"
#include "core/settings.hpp"
#include "core/table.hpp"

namespace fieldcast::campaign {
namespace {

/// `levels` if it is given, else the finest even grid within `points`, else three levels.
std::vector<std::size_t> read_levels(const Section& section, std::span<const Input> inputs) {
  std::vector<std::size_t> levels(inputs.size(), 3);
  if (const auto setting = section.find("levels")) {
    for (std::size_t i = 0; i < inputs.size(); ++i)
      levels[i] = (setting->is_section() ? setting->section().at(inputs[i].name) : *setting)
                      .integer(2, most_points);
  } else if (const auto points = section.find("points")) {
    const auto axes = static_cast<double>(inputs.size());
    const auto each = static_cast<std::size_t>(
        std::pow(static_cast<double>(points->integer(1, most_points)) + 0.5, 1 / axes));
    if (each < 2)
      throw InputError(points->place(),
                       "is too few for a factorial design of {} inputs. Write at least {}, or "
                       "choose type = \"lhs\".",
                       inputs.size(), std::exp2(axes));
    levels.assign(inputs.size(), each);
  }
  return levels;
}

std::size_t grid_size(const Section& section, std::span<const std::size_t> levels) {
  double count = 1;
  for (const auto each : levels) count *= static_cast<double>(each);
  if (count > most_points)
    throw InputError(section.place(), "has {:g} points, and the limit is {}. Use fewer levels.",
                     count, most_points);
  return static_cast<std::size_t>(count);
}

std::vector<Point> read_points(const Setting& file, const Space& space) {
  const auto inputs = space.inputs;
  const auto names = names_of(inputs);
  TableReader table(file.file(), names);
  std::vector<std::size_t> columns;
  columns.reserve(names.size());
  for (const auto& name : names) columns.push_back(table.column(name));

  std::vector<Point> points;
  while (table.next()) {
    if (points.size() == most_points)
      throw InputError(file.place(), "has more than {} rows. Split it.", most_points);
    auto& point = points.emplace_back();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const double value = point.emplace_back(table.number(columns[i]));
      if (!(value >= inputs[i].low && value <= inputs[i].high))
        throw InputError(table.place(columns[i]),
                         "is '{}'. Give a number from {:g} to {:g}, or widen the input's range.",
                         table.text(columns[i]), inputs[i].low, inputs[i].high);
      if (inputs[i].integer && value != std::round(value))
        throw InputError(table.place(columns[i]), "is '{}'. Give a whole number.",
                         table.text(columns[i]));
    }
    for (const auto& constraint : space.constraints)
      if (!constraint.holds(point.data()))
        throw InputError(table.place(columns[0]), "this row breaks the constraint {}. Remove it.",
                         constraint.text());
  }
  if (points.empty()) throw InputError(file.place(), "has no rows. Add one for each point.");
  return points;
}

void read_constraints(const Setting& setting, std::span<const Input> inputs, Design& design) {
  for (const auto& item : one_or_more(setting))
    design.constraints.emplace_back(item.text(), inputs, item.place());
  constexpr std::size_t probes = 20;
  const bool all_whole =
      std::all_of(inputs.begin(), inputs.end(), [](const Input& input) { return input.integer; });
  if (design.is_spread() && Space{inputs, design.constraints}.sample(probes, design.seed).size() <
                                (all_whole ? 1 : probes))
    throw InputError(setting.place(),
                     "leave next to nothing of the inputs' ranges. Narrow the ranges, or replace "
                     "an input that follows from others by its formula.");
}

void read_adaptive(const Section& section, Design& design) {
  if (const auto initial = section.find("initial"))
    design.initial = initial->integer(3, most_points);
  if (const auto batch = section.find("batch")) design.batch = batch->integer(1, most_points);
  if (const auto target = section.find("target")) design.target = target->positive_number();
  if (const auto hours = section.find("core_hours")) design.core_hours = hours->positive_number();
}

LowFidelityLevel read_cheap_level(const Section& section, const Design& design) {
  LowFidelityLevel cheap{.steps = {.mesh = -1}, .place = section.place()};
  if (const auto mesh = section.find("mesh_level"))
    cheap.steps.mesh = static_cast<int>(mesh->integer(-10, -1));
  if (const auto points = section.find("points")) {
    cheap.points = points->integer(3, most_points);
    if (const auto share = section.find("share"))
      throw InputError(share->place(), "contradicts 'points'. Give one of them.");
    return cheap;
  }
  if (!design.is_spread())
    throw InputError(section.place(), "cannot take a share of a {} design. Give it 'points'.",
                     design.type);
  cheap.share = 0.4;
  if (const auto share = section.find("share")) {
    cheap.share = share->positive_number();
    if (cheap.share >= 1) throw InputError(share->place(), "must be below 1, such as 0.4.");
  }
  return cheap;
}

}  // namespace

std::optional<Design> read_design(const Study& study) {
  const auto found = study.root.find("design");
  if (!found) return std::nullopt;
  const auto section = found->section();
  if (study.inputs.empty())
    throw InputError(section.place(), "has nothing to vary. Add [inputs.NAME] with a range.");

  Design design;
  if (const auto type = section.find("type"))
    design.type = type->choice({"lhs", "adaptive", "sobol", "factorial", "table"});
  if (const auto seed = section.find("seed"))
    design.seed = seed->integer(0, std::numeric_limits<std::int64_t>::max());
  if (const auto constraints = section.find("constraints"))
    read_constraints(*constraints, study.inputs, design);
  if (design.type == "table") {
    design.table = read_points(section.at("file"), {study.inputs, design.constraints});
    design.count = design.table.size();
  } else if (design.type == "factorial") {
    design.levels = read_levels(section, study.inputs);
    design.count = grid_size(section, design.levels);
    if (!design.constraints.empty() && design_points(design, study.inputs).empty())
      throw InputError(section.place(), "has no point that meets its constraints. Add levels.");
  } else {
    const auto points = section.find("points");
    design.count = points ? points->integer(1, most_points) : 10 * study.inputs.size();
  }
  if (design.type == "adaptive") read_adaptive(section, design);
  if (const auto cheap = section.find("cheap"))
    design.cheap = read_cheap_level(cheap->section(), design);
  if (const auto replications = section.find("replications"))
    design.replications = replications->integer(1, most_points / design.count);
  return design;
}

}  // namespace fieldcast::campaign
