#include "fem/heat/loads.hpp"

#include "fem/heat/integrals.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/mesh/disjoint_sets.hpp"

namespace fieldcast::fem::heat {
namespace {

/// A steady temperature is defined only in a part that is tied to a given one.
void require_anchors(const Description& description, const Mesh& mesh,
                     std::span<const double> inputs) {
  const int surroundings = mesh.node_count();
  DisjointSets joined(surroundings + 1);
  const auto tie = [&](const std::vector<int>& nodes) {
    for (const int node : nodes) joined.join(node, surroundings);
  };
  for (int c = 0; c < mesh.cells.size(); ++c)
    for (const int node : mesh.cells[c].nodes) joined.join(node, mesh.cells[c].nodes[0]);
  const auto may_act = [&](const Law& law) { return law.uses_any("xyzT") || law(inputs) > 0; };
  for (const auto& boundary : description.boundaries)
    if (boundary.temperature || may_act(boundary.convection) ||
        (boundary.emissivity && may_act(*boundary.emissivity)) ||
        (boundary.flux && boundary.flux->uses_any("T")))
      tie(boundary.nodes(mesh, inputs));
  for (const auto& source : description.sources)
    if (source.strength.uses_any("T")) tie(cells_of(source.region, mesh).all_nodes());
  for (int node = 0; node < surroundings; ++node)
    if (joined.root(node) != joined.root(surroundings))
      throw InputError(description.place,
                       "{} has no steady temperature, since nothing ties it to a given one. Add "
                       "a boundary with a temperature, convection or radiation, or a duration.",
                       mesh.part_count == 1
                           ? "the body"
                           : fmt::format("the unconnected part at {}", to_text(mesh.points[node])));
}

}  // namespace

Loads::Loads(const Description& description, const Body& body, std::span<const double> inputs)
    : description_(description),
      body_(body),
      inputs_(inputs),
      term_holding_(body.subdomain.size(), -1) {
  int index = 0;
  const auto add = [&](RobinTerm exchange) {
    auto& terms = exchange.uses_temperature() ? responsive_terms_ : given_terms_;
    terms.push_back({index, std::move(exchange)});
  };
  for (const auto& boundary : description.boundaries) {
    if (!boundary.temperature)
      add(RobinTerm(boundary, body, inputs));
    else
      for (const int node : boundary.nodes(*body.mesh, inputs))
        if (const int local = body.subdomain.local(node); local >= 0) term_holding_[local] = index;
    ++index;
  }
  for (const auto& source : description.sources) {
    add(RobinTerm(source, body, inputs));
    ++index;
  }
  for (const auto& inductor : description.inductors) {
    inductions_.emplace_back(inductor, body, inputs);
    drivers.high = infinity;
  }
  for (int node = 0; node < body.subdomain.owned(); ++node)
    if (is_held(node)) held_.push_back(node);
  if (!description.transient() && !body.nested) require_anchors(description, *body.mesh, inputs);
}

std::vector<double> Loads::held_temperatures(double time) {
  std::vector<double> values;
  body_.subdomain.together([&] {
    for (const int node : held_) {
      const auto& law = *description_.boundaries[term_holding_[node]].temperature;
      const Point& point = body_.mesh->points[body_.subdomain.mesh_node(node)];
      drivers.extend(values.emplace_back(law(inputs_, locals_at(point, time))));
    }
  });
  return values;
}

void Loads::mark_loaded(std::vector<bool>& loaded) const {
  if (!inductions_.empty()) return loaded.assign(loaded.size(), true);
  for (const auto* terms : {&given_terms_, &responsive_terms_})
    for (const auto& term : *terms)
      for (const int node : term.exchange.patches().all_nodes())
        if (node < std::ssize(loaded)) loaded[node] = true;
}

bool Loads::linear() const {
  return inductions_.empty() &&
         std::ranges::all_of(responsive_terms_, &RobinTerm::linear, &Term::exchange);
}

bool Loads::has_temperature_law() const {
  return std::ranges::any_of(responsive_terms_, &RobinTerm::has_temperature_law, &Term::exchange);
}

bool Loads::uses_time() const {
  return std::ranges::any_of(given_terms_, &RobinTerm::uses_time, &Term::exchange) ||
         std::ranges::any_of(responsive_terms_, &RobinTerm::uses_time, &Term::exchange);
}

bool Loads::slopes_use_time() const {
  return std::ranges::any_of(description_.boundaries, [](const Boundary& boundary) {
    return boundary.convection.uses_any("t");
  });
}

std::vector<std::pair<int, int>> Loads::slope_entries() const {
  std::vector<std::pair<int, int>> entries;
  for (const auto& term : responsive_terms_)
    for (int p = 0; p < term.exchange.patches().size(); ++p)
      for (const int row : term.exchange.patches()[p].nodes)
        for (const int column : term.exchange.patches()[p].nodes) entries.emplace_back(row, column);
  return entries;
}

void Loads::schedule(StepSchedule& schedule, std::span<const Point> probes,
                     double temperature) const {
  const Mesh& mesh = *body_.mesh;
  // A law that differs from place to place is watched at points spread over where it acts.
  constexpr int places = 24;
  const auto watch = [&](const Law& law, const auto& find_places) {
    if (!law.uses_any("t")) return;
    if (!law.uses_any("xyz")) return schedule.watch(law, inputs_, {.T = temperature});
    for (const Point& point : find_places()) {
      auto locals = locals_at(point);
      locals.T = temperature;
      schedule.watch(law, inputs_, locals);
    }
  };
  for (const auto& boundary : description_.boundaries)
    for (const Law* law : boundary.laws())
      watch(*law, [&] { return boundary.places(mesh, inputs_, places); });
  for (const auto& source : description_.sources)
    watch(source.strength, [&] {
      return spread_over(distinct(cells_of(source.region, mesh).all_nodes()), mesh.points, places);
    });
  for (const auto& induction : inductions_) induction.schedule(schedule, probes);
}

double Loads::limit_step(double time, double step, double share) const {
  for (const auto& induction : inductions_) step = induction.limit_step(time, step, share);
  return step;
}

void Loads::begin_step(double time, double step) {
  for (auto& induction : inductions_) induction.begin_step(time, step);
}

void Loads::update_given(double time, std::span<const double> temperature) {
  const bool varies = std::ranges::any_of(given_terms_, &RobinTerm::uses_time, &Term::exchange);
  if (given_time_ && (!varies || *given_time_ == time)) return;
  given_time_.reset();
  given_.nodal.assign(given_terms_.empty() ? 0 : body_.subdomain.owned(), 0);
  given_.flows.assign(description_.terms.size(), 0);
  for (const auto& [index, exchange] : given_terms_)
    given_.flows[index] = exchange.add(time, temperature, given_.nodal, nullptr, drivers);
  given_time_ = time;
}

void Loads::evaluate(double time, std::span<const double> temperature, Load& load,
                     bool with_slopes) {
  body_.subdomain.together([&] {
    update_given(time, temperature);
    load = given_;
    load.nodal.resize(body_.subdomain.owned());
    for (const auto& [index, exchange] : responsive_terms_)
      load.flows[index] = exchange.add(time, temperature, load.nodal,
                                       with_slopes ? &load.slopes : nullptr, drivers);
  });
  auto flow = load.flows.end() - std::ssize(inductions_);
  for (auto& induction : inductions_) *flow++ = induction.add(temperature, load.nodal);
}

}  // namespace fieldcast::fem::heat
