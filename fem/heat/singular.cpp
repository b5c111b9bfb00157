#include "fem/heat/singular.hpp"

#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem::heat {
namespace {

/// A boundary that fixes the temperature.
struct Constraint {
  int term;
  const Law& temperature;
  std::vector<int> nodes;
};

bool covers_a_side(const Mesh& mesh, const std::vector<int>& nodes) {
  std::vector<bool> held(mesh.points.size());
  for (const int node : nodes) held[node] = true;
  for (int c = 0; c < mesh.cells.size(); ++c) {
    const Cell cell = mesh.cells[c];
    for (const auto& side : cell.element.sides)
      if (std::ranges::all_of(side.nodes, [&](int a) { return held[cell.nodes[a]]; })) return true;
  }
  return false;
}

}  // namespace

std::vector<bool> find_singular(const Problem& problem, std::span<const Gauge> gauges,
                                const State& last) {
  const Description& description = problem.description;
  const Mesh& mesh = *problem.body->mesh;
  std::vector<Constraint> constraints;
  for (int term = 0; term < std::ssize(description.boundaries); ++term)
    if (const auto& boundary = description.boundaries[term]; boundary.temperature)
      constraints.push_back(
          {term, *boundary.temperature, boundary.selection.nodes(mesh, problem.inputs)});

  // A point or a line conducts less and less as the cells around it shrink, unless it only anchors
  // a body whose loads balance.
  const auto& moved = description.transient() ? last.heat : last.flows;
  double all_moved = 0;
  for (const double term : moved) all_moved += std::abs(term);
  std::vector<bool> singular(gauges.size(), std::ranges::any_of(constraints, [&](const auto& held) {
                               return std::abs(moved[held.term]) > 1e-3 * all_moved &&
                                      !covers_a_side(mesh, held.nodes);
                             }));

  const double negligible = 1e-3 * last.range.span() + 1e-9;
  const auto value = [&](const auto& law, int node, double time) {
    return law(problem.inputs, locals_at(mesh.points[node], time));
  };
  // The flow across a jump of temperature grows with the logarithm of the cells' size.
  const auto clash = [&](const Constraint& one, const Constraint& other, double time) {
    return std::ranges::any_of(one.nodes, [&](int node) {
      return std::ranges::binary_search(other.nodes, node) &&
             std::abs(value(one.temperature, node, time) - value(other.temperature, node, time)) >
                 negligible;
    });
  };
  // A face that is suddenly held at a new temperature takes an infinite flow at that instant.
  const auto starts_with_jump = [&](const Constraint& held, double sign) {
    return std::ranges::any_of(held.nodes, [&](int node) {
      return sign * (value(held.temperature, node, 0) -
                     value(*description.initial_temperature, node, 0)) >
             negligible;
    });
  };
  for (std::size_t i = 0; i < gauges.size(); ++i) {
    const Gauge& gauge = gauges[i];
    const auto reads = [&](const Constraint& held) {
      return std::ranges::count(gauge.terms, held.term) > 0;
    };
    const bool is_flow = gauge.quantity == Gauge::Quantity::heat_flow;
    const double time = gauge.time ? (*gauge.time)(problem.inputs) : last.time;
    // An energy or a history is spoilt by a jump at any earlier time.
    const int samples = is_flow && gauge.history == Gauge::History::last ? 1 : 16;
    for (const auto& held : constraints) {
      if (!reads(held)) continue;
      if (is_flow && gauge.extreme_sign() != 0 && starts_with_jump(held, gauge.extreme_sign()))
        singular[i] = true;
      for (const auto& other : constraints)
        for (int sample = 1; sample <= samples && !reads(other); ++sample)
          if (clash(held, other, time * sample / samples)) singular[i] = true;
    }
  }
  return singular;
}

}  // namespace fieldcast::fem::heat
