#include "fem/heat/robin_term.hpp"

#include <Eigen/Geometry>

#include <utility>
#include "fem/heat/integrals.hpp"
#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem::heat {
namespace {

/// A node of a partly selected face may lie outside the selection, where a law may be undefined.
/// The law is evaluated at the centroid of the node's share instead.
std::map<int, Point> places_within_parts(const Cells& faces, std::span<const Point> points) {
  std::map<int, Eigen::Vector4d> moments;
  for (int f = 0; f < faces.size(); ++f)
    if (faces[f].element.is_part())
      for (const int node : faces[f].nodes) moments[node].setZero();
  CellValues values;
  for (int f = 0; f < faces.size() && !moments.empty(); ++f) {
    values.map(faces[f], points);
    for (int a = 0; a < faces[f].element.size(); ++a)
      if (const auto sum = moments.find(faces[f].nodes[a]); sum != moments.end())
        for (int q = 0; q < values.size(); ++q)
          sum->second += values.weight(q) * values.shapes(q)[a] * values.position(q).homogeneous();
  }
  std::map<int, Point> places;
  for (const auto& [node, moment] : moments) places.emplace(node, moment.hnormalized());
  return places;
}

}  // namespace

/// The heat that enters for each unit of area or volume, at one time.
class RobinTerm::Density {
 public:
  struct Sample {
    double value;
    double slope;  ///< -d(value)/dT.
  };

  Density(const RobinTerm& term, double time)
      : term_(term),
        laws_{term.supply_, term.ambient_, term.convection_, term.emissivity_},
        time_(time),
        uses_temperature_(term.uses_any("T")) {
    for (std::size_t i = 0; i < laws_.size(); ++i)
      if (laws_[i] != nullptr && !laws_[i]->uses_any("xyzT"))
        values_[i] = (*std::exchange(laws_[i], nullptr))(term.inputs_, {.t = time});
  }

  Sample operator()(std::size_t point, double temperature) {
    auto sample = with_laws_frozen(point, temperature);
    if (values_[0] != 0) drivers.extend(values_[0] * infinity);
    if (term_.ambient_ != nullptr) drivers.extend(values_[1]);
    if (uses_temperature_) {
      const double rise = 1e-7 * (10 + std::abs(temperature));
      sample.slope = (sample.value - with_laws_frozen(point, temperature + rise).value) / rise;
      // A law that falls through zero drives the body towards that temperature.
      if (std::abs(sample.value) < 1e-6 * sample.slope) drivers.extend(temperature);
    }
    return sample;
  }

  Range drivers;

 private:
  Sample with_laws_frozen(std::size_t point, double temperature) {
    for (std::size_t i = 0; i < laws_.size(); ++i) {
      if (laws_[i] == nullptr) continue;
      const auto& positions = term_.positions_;
      auto locals = positions.empty() ? Locals{.t = time_} : locals_at(positions[point], time_);
      locals.T = temperature;
      values_[i] = laws_[i]->eased(term_.inputs_, locals);
    }
    const auto [supply, ambient, convection, emissivity] = values_;
    const double far = ambient - absolute_zero;
    const double near = temperature - absolute_zero;
    // The absolute value keeps radiation monotonic if an iterate falls below 0 K.
    const double near_cubed = near * near * std::abs(near);
    const double radiation = emissivity * term_.stefan_boltzmann_;
    return {term_.supply_scale_ * supply + convection * (ambient - temperature) +
                radiation * (far * far * far * far - near * near_cubed),
            convection + 4 * radiation * near_cubed};
  }

  const RobinTerm& term_;
  std::array<const Law*, 4> laws_;  ///< Null where a law is absent or uniform.
  std::array<double, 4> values_{};
  double time_;
  bool uses_temperature_;
};

RobinTerm::RobinTerm(const Boundary& boundary, const MeshedBody& body,
                     std::span<const double> inputs)
    : inputs_(inputs),
      supply_(boundary.flux ? &*boundary.flux : nullptr),
      ambient_(boundary.ambient ? &*boundary.ambient : nullptr),
      convection_(&boundary.convection),
      emissivity_(boundary.emissivity ? &*boundary.emissivity : nullptr),
      stefan_boltzmann_(boundary.stefan_boltzmann) {
  lay_out(boundary.selection.faces(*body.mesh, inputs), body);
}

RobinTerm::RobinTerm(const VolumeSource& source, const MeshedBody& body,
                     std::span<const double> inputs)
    : inputs_(inputs), supply_(&source.strength) {
  const double volume = body.subdomain.sum(lay_out(cells_of(source.region, *body.mesh), body));
  if (source.is_total) supply_scale_ = 1 / volume;
}

bool RobinTerm::uses_any(std::string_view locals) const {
  return std::ranges::any_of(
      std::array{supply_, ambient_, convection_, emissivity_},
      [&](const Law* law) { return law != nullptr && law->uses_any(locals); });
}

DiscreteLoad::Traits RobinTerm::traits() const {
  return {.uses_time = uses_any("t"),
          .uses_temperature = ambient_ != nullptr || uses_any("T"),
          .linear = emissivity_ == nullptr && !uses_any("T"),
          .symmetric = !uses_any("T"),
          .slopes_use_time = convection_ != nullptr && convection_->uses_any("t"),
          .collective = false};
}

NodePairs RobinTerm::couplings() const {
  NodePairs entries;
  for (int p = 0; p < patches_.size(); ++p)
    for (const int row : patches_[p].nodes)
      for (const int column : patches_[p].nodes) entries.emplace_back(row, column);
  return entries;
}

void RobinTerm::mark_loaded(std::vector<bool>& loaded) const {
  for (const int node : patches_.all_nodes())
    if (node < std::ssize(loaded)) loaded[node] = true;
}

double RobinTerm::lay_out(const Cells& cells, const MeshedBody& body) {
  const auto& subdomain = body.subdomain;
  owned_ = subdomain.owned();
  lumped_ = body.lumped();
  const bool needs_positions = uses_any("xyz");
  const auto stand_ins = lumped_ && needs_positions ? places_within_parts(cells, body.mesh->points)
                                                    : std::map<int, Point>();
  double total = 0;
  for (const auto& [node, weight] : shape_integrals(cells, body)) {
    total += weight;
    if (!lumped_) continue;
    patches_.add({Element::of(Shape::point, 1), {&node, 1}});
    weights_.push_back(weight);
    if (!needs_positions) continue;
    const auto moved = stand_ins.find(subdomain.mesh_node(node));
    positions_.push_back(moved != stand_ins.end() ? moved->second
                                                  : body.mesh->points[subdomain.mesh_node(node)]);
  }
  CellValues values;
  std::vector<int> nodes;
  for (int c = 0; !lumped_ && c < cells.size(); ++c) {
    if (!subdomain.owns_any(cells[c].nodes)) continue;
    nodes.clear();
    for (const int node : cells[c].nodes) nodes.push_back(subdomain.local(node));
    patches_.add({cells[c].element, nodes});
    values.map(cells[c], body.mesh->points);
    for (int q = 0; q < values.size(); ++q) {
      weights_.push_back(values.weight(q));
      if (needs_positions) positions_.push_back(values.position(q));
    }
  }
  return total;
}

double RobinTerm::add(double time, std::span<const double> temperature, std::span<double> load,
                      std::vector<double>* slopes, Range& drivers) {
  Density density(*this, time);
  double total = 0;
  for (std::size_t point = 0; lumped_ && point < weights_.size(); ++point) {
    const int node = patches_.all_nodes()[point];
    const auto sample = density(point, temperature[node]);
    load[node] += weights_[point] * sample.value;
    total += weights_[point] * sample.value;
    if (slopes != nullptr) slopes->push_back(weights_[point] * sample.slope);
  }

  for (int p = 0, point = 0; !lumped_ && p < patches_.size(); ++p) {
    const Cell patch = patches_[p];
    const int size = patch.element.size();
    if (slopes != nullptr) slopes->resize(slopes->size() + size * size);
    for (const auto& rule : patch.element.quadrature) {
      const double* shapes = rule.shapes.values.data();
      double here = 0;
      for (int a = 0; a < size; ++a) here += shapes[a] * temperature[patch.nodes[a]];
      const auto sample = density(point, here);
      const double weight = weights_[point++];
      for (int a = 0; a < size; ++a) {
        if (patch.nodes[a] >= owned_) continue;
        load[patch.nodes[a]] += weight * sample.value * shapes[a];
        total += weight * sample.value * shapes[a];
        if (slopes == nullptr) continue;
        double* row = &slopes->back() + 1 - (size - a) * size;
        for (int b = 0; b < size; ++b) row[b] += weight * sample.slope * shapes[a] * shapes[b];
      }
    }
  }
  drivers.extend(density.drivers);
  return total;
}

}  // namespace fieldcast::fem::heat
