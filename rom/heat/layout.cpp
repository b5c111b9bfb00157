#include "fem/heat/distributed_loads.hpp"
#include "fem/heat/induction.hpp"
#include "rom/heat/projection.hpp"
#include "surrogate/sobol_sequence.hpp"

namespace fieldcast::rom {
namespace {

NetworkLayout::Levels levels_of(const fem::heat::Inductor& inductor, std::span<const Input> inputs,
                                const fem::heat::Range& temperatures) {
  constexpr std::size_t points = 128, steps = 32;
  const auto units = sobol_points(points, inputs.size(), 1);
  fem::heat::Range levels;
  std::vector<double> point(inputs.size());
  for (std::size_t row = 0; row < points; ++row) {
    for (std::size_t i = 0; i < inputs.size(); ++i)
      point[i] = inputs[i].at(std::round(units[row * inputs.size() + i]));
    for (std::size_t step = 0; step <= steps; ++step)
      levels.extend(fem::heat::depth_level(
          inductor, point, std::lerp(temperatures.low, temperatures.high, 1.0 * step / steps)));
  }
  const auto lowest = static_cast<int>(std::floor(levels.low));
  return {lowest, static_cast<int>(std::floor(levels.high)) + 2 - lowest};
}

}  // namespace

NetworkLayout::NetworkLayout(const fem::heat::Problem& nominal, std::span<const Input> inputs,
                             Aggregation aggregates, fem::heat::Range range)
    : aggregation(std::move(aggregates)),
      temperatures(range),
      table_of(aggregation.count, -1),
      table_count(static_cast<int>(nominal.curves.size())) {
  for (const auto& curves : nominal.curves)
    conductivities.push_back(curves->conductivity((range.low + range.high) / 2).value);
  const CrossSection section(nominal);
  for (int column = 0; column < section.columns(); ++column) {
    int& table = table_of[aggregation.aggregate_of[column]];
    if (table >= 0) continue;
    section.volumes.row(column).maxCoeff(&table);
    if ((section.volumes.row(column).array() > 0).count() > 1) table = table_count++;
  }
  for (const int node : nominal.loads.dirichlet_nodes())
    fixed.push_back(aggregation.aggregate_of[node]);
  fixed = fem::distinct(std::move(fixed));

  // Radiation is exactly a polynomial of the fourth degree.
  for (const auto* boundary : nominal.description.terms_of<fem::heat::Boundary>())
    if (boundary->emissivity) load_terms = 5;
  if (nominal.description.any_load_uses("T")) load_terms = 10;
  for (const auto* inductor : nominal.description.terms_of<fem::heat::Inductor>())
    levels.push_back(levels_of(*inductor, inputs, range));
}

}  // namespace fieldcast::rom
