#include "fem/mesh/interpolant.hpp"

#include <string_view>

#include <Eigen/LU>

namespace fieldcast::fem {

Interpolant::Monomials::Monomials(const Element& element) {
  const int order = element.order;
  for (int i = 0; i <= order; ++i)
    for (int j = 0; j <= order; ++j)
      for (int k = 0; k <= order; ++k)
        if (element.shape == Shape::hexahedron ||
            i + j + (element.shape == Shape::tetrahedron ? k : 0) <= order)
          powers.push_back({i, j, k});
  Eigen::MatrixXd vandermonde(element.size(), element.size());
  for (int a = 0; a < element.size(); ++a) vandermonde.row(a) = at(element.nodes[a]).row(0);
  from_nodes = vandermonde.inverse();
}

Interpolant::Monomials::Table Interpolant::Monomials::at(const Point& unit) const {
  Eigen::Matrix3d values;
  Eigen::Matrix3d slopes;
  values << Point::Ones(), unit, unit.cwiseAbs2();
  slopes << Point::Zero(), Point::Ones(), 2 * unit;
  Table table(4, powers.size());
  for (int a = 0; const auto& [i, j, k] : powers)
    table.col(a++) = Eigen::Vector4d(
        values(0, i) * values(1, j) * values(2, k), slopes(0, i) * values(1, j) * values(2, k),
        values(0, i) * slopes(1, j) * values(2, k), values(0, i) * values(1, j) * slopes(2, k));
  return table;
}

std::size_t Interpolant::Hash::operator()(const Key& key) const {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(key.data()), sizeof(key)});
}

const Interpolant::Monomials& Interpolant::monomials_of(int cell) {
  const Element& element = mesh_.cells[cell].element;
  return monomials_.try_emplace(&element, element).first->second;
}

void Interpolant::set(std::span<const double> nodal) {
  const auto all = Eigen::VectorXd::Map(nodal.data(), std::ssize(nodal));
  values_.resize(mesh_.solid_count);
  positions_.resize(mesh_.solid_count);
  for (int c = 0; c < mesh_.solid_count; ++c) {
    const auto nodes = mesh_.cells[c].nodes;
    const auto& from_nodes = monomials_of(c).from_nodes;
    values_[c] = from_nodes.lazyProduct(Eigen::VectorXd(all(nodes)));
    if (positions_[c].size() > 0) continue;
    positions_[c].setZero(std::ssize(nodes), 3);
    for (int a = 0; const int node : nodes)
      positions_[c] +=
          from_nodes.col(a++) * (mesh_.points[node] - mesh_.points[nodes[0]]).transpose();
  }
}

/// Newton's method, which gives up on a point that is far from the cell.
Interpolant::Spot Interpolant::within(int cell, const Point& point) {
  const auto& [element, nodes] = mesh_.cells[cell];
  const auto& monomials = monomials_of(cell);
  const Point offset = point - mesh_.points[nodes[0]];
  Spot spot{cell, element.centre()};
  for (int step = 0; step < 10; ++step) {
    const Eigen::Matrix<double, 4, 3> map = monomials.at(spot.unit).lazyProduct(positions_[cell]);
    const Point change =
        map.bottomRows<3>().transpose().inverse() * (offset - map.row(0).transpose());
    spot.unit += change;
    spot.outside = (spot.unit - element.clamp(spot.unit)).norm();
    if (!(spot.outside < 0.2 + change.norm() * (step < 2 ? 0.9 : 0))) break;
    if (change.norm() < 1e-6) return spot;
  }
  return {};
}

Interpolant::Spot Interpolant::find(const Point& point) {
  constexpr double inside = 1e-9;
  Spot best = within(last_cell_, point);
  if (best.outside > inside)
    static_cast<void>(locator_.holds(point, [&](int cell) {
      if (best.outside <= inside) return false;
      if (const Spot spot = within(cell, point); spot.outside < best.outside) best = spot;
      return false;
    }));
  if (best.cell < 0) {
    const auto location = locator_.nearest(point);
    best.cell = location.cell;
    for (int a = 0; const Point& node : mesh_.cells[best.cell].element.nodes)
      best.unit += location.shapes[a++] * node;
  }
  last_cell_ = best.cell;
  return best;
}

double Interpolant::operator()(const Point& point) {
  constexpr std::size_t most_known = 2'000'000;
  const Key key{point.x(), point.y(), point.z()};
  const auto known = known_.find(key);
  const Spot spot = known != known_.end() ? known->second : find(point);
  if (known == known_.end() && known_.size() < most_known) known_.emplace(key, spot);
  return monomials_of(spot.cell).at(spot.unit).row(0).dot(values_[spot.cell]);
}

}  // namespace fieldcast::fem
