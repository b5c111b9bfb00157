#include "fem/heat/body.hpp"

#include <numeric>

#include "fem/heat/properties.hpp"
#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem::heat {
namespace {

std::optional<Extrusion> extrusion_of(const Description& description, const Mesh& mesh) {
  if (description.inductors.empty())
    return mesh.order == 1 && description.transient() ? find_extrusion(mesh, {}) : std::nullopt;
  auto extrusion = find_extrusion(mesh, description.inductors[0].axis);
  for (const auto& inductor : description.inductors)
    if (!extrusion || extrusion->axis != inductor.axis)
      throw InputError(inductor.place,
                       "needs a straight bar whose mesh is one cross-section repeated along {}. "
                       "Set 'axis', or make the bar with Extrude {{...}} {{ ...; Layers{{n}}; }}.",
                       "xyz"[inductor.axis]);
  return extrusion;
}

/// Finds the nodes of the zone, and the columns of its rows.
void lay_out(Zone& zone, const Mesh& mesh, std::span<const int> cells, const Partition& partition) {
  std::vector<int> first(partition.size() + 1);
  for (const int c : cells)
    for (const int node : mesh.cells[c].nodes) ++first[partition.local(node)];
  for (int node = 0; node < partition.size(); ++node)
    if (first[node] > 0) zone.nodes.push_back(node);
  std::partial_sum(first.begin(), first.end(), first.begin());
  std::vector<int> cells_at(first.back());
  for (const int c : cells)
    for (const int node : mesh.cells[c].nodes) cells_at[--first[partition.local(node)]] = c;

  std::vector<int> seen_in_row(partition.size(), -1);
  zone.starts = {0};
  for (int row = 0; row < partition.owned(); ++row) {
    for (int i = first[row]; i < first[row + 1]; ++i)
      for (const int node : mesh.cells[cells_at[i]].nodes)
        if (std::exchange(seen_in_row[partition.local(node)], row) != row)
          zone.columns.push_back(partition.local(node));
    std::sort(zone.columns.begin() + zone.starts.back(), zone.columns.end());
    zone.starts.push_back(static_cast<int>(zone.columns.size()));
  }
}

void weigh(const CellValues& values, const PropertyField& field, Eigen::VectorXd& weights) {
  weights = values.weights();
  if (!field.varies_in_space()) return;
  for (int q = 0; q < values.size(); ++q) weights[q] *= field.factor_at(values.position(q));
}

/// The sum of w b b' over the rows b of `basis`, of which each weight has `rows_each`.
template <int fixed_size>
void weighted_products(const double* basis, const Eigen::VectorXd& weights, int rows_each, int size,
                       RowMatrix& result) {
  using Row = Eigen::Matrix < double, 1, fixed_size, Eigen::RowMajor, 1,
        fixed_size<0 ? 27 : fixed_size>;
  result.resize(size, size);
  for (int a = 0; a < size; ++a) {
    Row sum = Row::Zero(size);
    const double* row = basis;
    for (const double weight : weights)
      for (int i = 0; i < rows_each; ++i, row += size)
        sum += weight * row[a] * Eigen::Map<const Row>(row, size);
    result.row(a) = sum;
  }
}

void products(const RowMatrix& basis, const Eigen::VectorXd& weights, int size, RowMatrix& result) {
  const auto chosen = size == 8    ? weighted_products<8>
                      : size == 10 ? weighted_products<10>
                      : size == 27 ? weighted_products<27>
                                   : weighted_products<Eigen::Dynamic>;
  chosen(basis.data(), weights, static_cast<int>(basis.cols()) / size, size, result);
}

void assemble(Zone& zone, const Body& body, std::span<const int> cells,
              const PropertyField& conductivity, const PropertyField& capacity, bool with_mass) {
  const auto& partition = body.partition;
  zone.conduction.resize(zone.columns.size());
  zone.mass.resize(with_mass ? zone.columns.size() : 0);
  zone.volumes.resize(partition.owned());
  CellValues values;
  Eigen::VectorXd weights;
  RowMatrix conduction;
  RowMatrix mass;
  std::vector<std::pair<int, int>> nodes;  // Local numbers, rising, and places in the cell.
  for (const int c : cells) {
    const Cell cell = body.mesh->cells[c];
    const int size = cell.element.size();
    values.map(cell, body.mesh->points);
    weigh(values, conductivity, weights);
    products(values.gradients(), weights, size, conduction);
    weigh(values, capacity, weights);
    if (with_mass) products(values.shapes(), weights, size, mass);

    nodes.clear();
    for (int a = 0; a < size; ++a) nodes.emplace_back(partition.local(cell.nodes[a]), a);
    std::ranges::sort(nodes);
    for (const auto& [row, a] : nodes) {
      if (row >= partition.owned()) break;
      zone.volumes[row] += values.shapes().col(a).dot(weights);
      int entry = zone.starts[row];
      for (const auto& [column, b] : nodes) {
        while (zone.columns[entry] != column) ++entry;
        zone.conduction[entry] += conduction(a, b);
        if (with_mass) zone.mass[entry] += mass(a, b);
      }
    }
  }
}

}  // namespace

Body::Body(const Description& description, std::shared_ptr<const Mesh> whole_mesh,
           std::span<const double> inputs, double temperature, MPI_Comm comm)
    : mesh(std::move(whole_mesh)),
      extrusion(extrusion_of(description, *mesh)),
      partition(*mesh, extrusion, comm) {
  std::vector<Region> regions;
  for (const auto& material : description.materials) regions.push_back(material.region);
  const auto material_of = assign_materials(*mesh, regions, description.place);
  partition.together([&] {
    for (int m = 0; m < std::ssize(regions); ++m) {
      std::vector<int> cells;
      for (int c = 0; c < mesh->cells.size(); ++c)
        if (material_of[c] == m && partition.owns_any(mesh->cells[c].nodes)) cells.push_back(c);
      const int first = std::ranges::find(material_of, m) - material_of.begin();
      auto& zone = zones.emplace_back();
      zone.origin = centre_of(mesh->cells[first % mesh->cells.size()], mesh->points);
      lay_out(zone, *mesh, cells, partition);
      const auto field = [&](Property property) {
        return PropertyField(description.materials[m], property, inputs, zone.origin, temperature);
      };
      assemble(zone, *this, cells, field(Property::conductivity), field(Property::capacity),
               description.transient() && !lumped());
    }
  });
}

}  // namespace fieldcast::fem::heat
