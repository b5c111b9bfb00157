#include "fem/heat/loads.hpp"

#include "fem/mesh/cell_values.hpp"
#include "fem/mesh/disjoint_sets.hpp"

namespace fieldcast::fem::heat {
namespace {

/// A steady temperature is defined only in a part that is tied to a given one.
void require_anchors(const Description& description, const Mesh& mesh,
                     std::span<const double> inputs) {
  const int surroundings = mesh.node_count();
  DisjointSets joined(surroundings + 1);
  for (int c = 0; c < mesh.cells.size(); ++c)
    for (const int node : mesh.cells[c].nodes) joined.join(node, mesh.cells[c].nodes[0]);
  for (const auto& [one, other] : description.remote_couplings(mesh)) joined.join(one, other);
  for (const auto& term : description.terms)
    for (const int node : term->anchored_nodes(mesh, inputs)) joined.join(node, surroundings);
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

Loads::Loads(const Description& description, const MeshedBody& body, std::span<const double> inputs)
    : description_(description),
      body_(body),
      inputs_(inputs),
      dirichlet_term_(body.subdomain.size(), -1) {
  for (int index = 0; index < std::ssize(description.terms); ++index) {
    const LoadTerm& term = *description.terms[index];
    if (term.dirichlet_law() != nullptr) {
      for (const int node : term.anchored_nodes(*body.mesh, inputs))
        if (const int local = body.subdomain.local(node); local >= 0)
          dirichlet_term_[local] = index;
      continue;
    }
    auto load = term.bind(body, inputs);
    const auto own = load->traits();
    const Group group = own.collective         ? Group::collective
                        : own.uses_temperature ? Group::temperature_dependent
                                               : Group::prescribed;
    terms_.push_back({index, group, std::move(load)});
    prescribed_uses_time_ |= group == Group::prescribed && own.uses_time;
    traits_ = {traits_.uses_time || own.uses_time,
               traits_.uses_temperature || own.uses_temperature,
               traits_.linear && own.linear,
               traits_.symmetric && own.symmetric,
               traits_.slopes_use_time || own.slopes_use_time,
               traits_.collective || own.collective};
  }
  for (int node = 0; node < body.subdomain.owned(); ++node)
    if (is_dirichlet(node)) dirichlet_nodes_.push_back(node);
  if (!description.transient() && !body.nested) require_anchors(description, *body.mesh, inputs);
}

std::vector<double> Loads::dirichlet_values(double time) {
  std::vector<double> values;
  body_.subdomain.together([&] {
    for (const int node : dirichlet_nodes_) {
      const auto& law = *description_.terms[dirichlet_term_[node]]->dirichlet_law();
      const Point& point = body_.mesh->points[body_.subdomain.mesh_node(node)];
      drivers.extend(values.emplace_back(law(inputs_, locals_at(point, time))));
    }
  });
  return values;
}

void Loads::mark_loaded(std::vector<bool>& loaded) const {
  for (const auto& term : terms_) term.load->mark_loaded(loaded);
}

NodePairs Loads::couplings() const {
  NodePairs entries;
  for (const Group group : {Group::temperature_dependent, Group::collective})
    for (const auto& term : terms_)
      if (term.group == group)
        std::ranges::copy(term.load->couplings(), std::back_inserter(entries));
  return entries;
}

void Loads::schedule(StepSchedule& schedule, std::span<const Point> probes,
                     double temperature) const {
  constexpr int sample_count = 24;
  for (int index = 0; const auto& term : description_.terms) {
    for (const Law* law : term->laws()) {
      if (!law->uses_any("t")) continue;
      const auto points = law->uses_any("xyz")
                              ? term->sample_points(*body_.mesh, inputs_, sample_count)
                              : std::vector<Point>(1, Point::Zero());
      for (const Point& point : points)
        schedule.watch(*law, inputs_,
                       {.x = point.x(), .y = point.y(), .z = point.z(), .T = temperature});
    }
    if (const auto bound = std::ranges::find(terms_, index++, &Term::index); bound != terms_.end())
      bound->load->schedule(schedule, probes);
  }
}

double Loads::limit_step(double time, double step, double share) const {
  for (const auto& term : terms_) step = term.load->limit_step(time, step, share);
  return step;
}

void Loads::begin_step(double time, double step) {
  for (const auto& term : terms_) term.load->begin_step(time, step);
}

void Loads::add(Group group, double time, std::span<const double> temperature, LoadVector& load,
                bool with_slopes) {
  for (const auto& term : terms_) {
    if (term.group != group) continue;
    load.nodal.resize(body_.subdomain.owned());
    load.flows[term.index] = term.load->add(time, temperature, load.nodal,
                                            with_slopes ? &load.slopes : nullptr, drivers);
  }
}

void Loads::update_prescribed(double time, std::span<const double> temperature) {
  if (prescribed_time_ && (!prescribed_uses_time_ || *prescribed_time_ == time)) return;
  prescribed_time_.reset();
  prescribed_.nodal.clear();
  prescribed_.flows.assign(description_.terms.size(), 0);
  add(Group::prescribed, time, temperature, prescribed_, false);
  prescribed_time_ = time;
}

void Loads::evaluate(double time, std::span<const double> temperature, LoadVector& load,
                     bool with_slopes) {
  body_.subdomain.together([&] {
    update_prescribed(time, temperature);
    load = prescribed_;
    load.nodal.resize(body_.subdomain.owned());
    add(Group::temperature_dependent, time, temperature, load, with_slopes);
  });
  add(Group::collective, time, temperature, load, with_slopes);
}

}  // namespace fieldcast::fem::heat
