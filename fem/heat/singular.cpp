#include "fem/heat/singular.hpp"

#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem::heat {
namespace {

/// A boundary that fixes the temperature.
struct DirichletSet {
  int term;
  const Law& temperature;
  std::vector<int> nodes;
};

bool covers_a_side(const Mesh& mesh, const std::vector<int>& nodes) {
  std::vector<bool> fixed(mesh.points.size());
  for (const int node : nodes) fixed[node] = true;
  for (int c = 0; c < mesh.cells.size(); ++c) {
    const Cell cell = mesh.cells[c];
    for (const auto& side : cell.element.sides)
      if (std::ranges::all_of(side.nodes, [&](int a) { return fixed[cell.nodes[a]]; })) return true;
  }
  return false;
}

}  // namespace

std::vector<bool> find_singular(const Problem& problem, std::span<const Monitor> monitors,
                                const State& last) {
  const Description& description = problem.description;
  const Mesh& mesh = *problem.body->mesh;
  std::vector<DirichletSet> constraints;
  for (int term = 0; term < std::ssize(description.terms); ++term)
    if (const Law* law = description.terms[term]->dirichlet_law())
      constraints.push_back(
          {term, *law, description.terms[term]->anchored_nodes(mesh, problem.inputs)});

  // A temperature fixed on only a point or a line is singular, unless next to no heat flows through
  // it.
  const auto& moved = description.transient() ? last.heat : last.flows;
  double all_moved = 0;
  for (const double term : moved) all_moved += std::abs(term);
  std::vector<bool> singular(
      monitors.size(), std::ranges::any_of(constraints, [&](const auto& fixed) {
        return std::abs(moved[fixed.term]) > 1e-3 * all_moved && !covers_a_side(mesh, fixed.nodes);
      }));

  const double negligible = 1e-3 * last.range.span() + 1e-9;
  const auto value = [&](const auto& law, int node, double time) {
    return law(problem.inputs, locals_at(mesh.points[node], time));
  };
  // The flow across a jump of temperature grows with the logarithm of the cells' size.
  const auto clash = [&](const DirichletSet& one, const DirichletSet& other, double time) {
    return std::ranges::any_of(one.nodes, [&](int node) {
      return std::ranges::binary_search(other.nodes, node) &&
             std::abs(value(one.temperature, node, time) - value(other.temperature, node, time)) >
                 negligible;
    });
  };
  // A face that is suddenly held at a new temperature takes an infinite flow at that instant.
  const auto starts_with_jump = [&](const DirichletSet& fixed, double sign) {
    return std::ranges::any_of(fixed.nodes, [&](int node) {
      return sign * (value(fixed.temperature, node, 0) -
                     value(*description.initial_temperature, node, 0)) >
             negligible;
    });
  };
  for (std::size_t i = 0; i < monitors.size(); ++i) {
    const Monitor& monitor = monitors[i];
    const auto reads = [&](const DirichletSet& fixed) {
      return std::ranges::count(monitor.terms, fixed.term) > 0;
    };
    const bool is_flow = monitor.quantity == Monitor::Quantity::heat_flow;
    const double time = monitor.time ? (*monitor.time)(problem.inputs) : last.time;
    // An energy or a history is spoilt by a jump at any earlier time.
    const int samples = is_flow && monitor.history == Monitor::History::last ? 1 : 16;
    for (const auto& fixed : constraints) {
      if (!reads(fixed)) continue;
      if (is_flow && monitor.extreme_sign() != 0 && starts_with_jump(fixed, monitor.extreme_sign()))
        singular[i] = true;
      for (const auto& other : constraints)
        for (int sample = 1; sample <= samples && !reads(other); ++sample)
          if (clash(fixed, other, time * sample / samples)) singular[i] = true;
    }
  }
  return singular;
}

}  // namespace fieldcast::fem::heat
