#include "fem/solid/errors/local_buckling.hpp"

#include <Eigen/Cholesky>
#include <numbers>

#include "fem/algebra/spectrum.hpp"
#include "fem/solid/elements/elements.hpp"

namespace fieldcast::fem {
namespace {

/// Of a strut that is clamped at one end and pinned at the other, as a factor on E I / L². One cell
/// gives any freer mode well enough for the usual estimate.
constexpr double strut_factor = 2 * std::numbers::pi * std::numbers::pi;

/// A piece of a wall, whose `forces` for each length are in the first two of its `axes`.
struct WallCell {
  Eigen::Matrix3d axes;
  Eigen::Matrix2d forces;
  double stretching;
  double bending;
};

double wall_compression(const WallCell& wall, const Cell& cell, std::span<const Point> points) {
  const auto principal = spectrum_of(wall.forces);
  if (principal.values[0] >= 0) return 0;
  Eigen::Matrix3d axes = wall.axes;
  axes.leftCols<2>() = wall.axes.leftCols<2>() * Eigen::Matrix2d(principal.vectors);
  Eigen::Matrix3Xd places(3, cell.element.size());
  for (int a = 0; a < places.cols(); ++a) places.col(a) = axes.transpose() * points[cell.nodes[a]];
  const Point extents = places.rowwise().maxCoeff() - places.rowwise().minCoeff();
  places.colwise() -= Point(places.rowwise().mean());

  // Curvature across the compression stiffens long waves, as in a cylinder.
  Matrix6 normal = 1e-10 * Matrix6::Identity();
  Vector6 heights = Vector6::Zero();
  for (int a = 0; a < places.cols() && cell.element.order == 2; ++a) {
    const double s = places(0, a) / extents[0];
    const double r = places(1, a) / extents[1];
    const Vector6 terms(1, s, r, s * s, s * r, r * r / 2);
    normal += terms * terms.transpose();
    heights += places(2, a) * terms;
  }
  const double hoop =
      wall.stretching * std::pow(normal.llt().solve(heights)[5] / std::pow(extents[1], 2), 2);
  const double square =
      std::max(strut_factor / std::pow(extents[0], 2), std::sqrt(hoop / wall.bending));
  return -principal.values[0] / (wall.bending * square + hoop / square);
}

double member_compression(MemberElement& member, const Solid& solid, const Vectors& displacements) {
  const auto& values = member.values();
  const int count = member.resultant_count();
  if (count == 1) return 0;
  const RowMatrix resultants = member.resultants(displacements, 1);
  const auto& stiffness = member.section(0).stiffness;
  const double size = values.weights().sum();
  if (member.cell().element.dimension == 1) {
    const double force =
        values.weights().dot(resultants.col(0)(Eigen::seqN(0, values.size(), count))) / size;
    return std::max(0.0, -force) * size * size /
           (strut_factor * stiffness.diagonal().tail<2>().minCoeff());
  }
  WallCell wall{member.axes(values.shapes(values.size() / 2)), Eigen::Matrix2d::Zero(),
                0.9 * stiffness.diagonal().head<2>().minCoeff(),
                stiffness.diagonal().segment<2>(3).minCoeff()};
  for (int q = 0; q < values.size(); ++q) {
    const Eigen::Matrix<double, 2, 3> turn =
        wall.axes.leftCols<2>().transpose() * member.axes(values.shapes(q));
    const Point own = resultants.block<3, 1>(q * count, 0);
    wall.forces += values.weight(q) / size * turn * from_mandel({own[0], own[1], 0, own[2], 0, 0}) *
                   turn.transpose();
  }
  return wall_compression(wall, member.cell(), solid.mesh.points);
}

/// Of a cell that spans a wall's thickness.
double layer_compression(SolidElement& element, const Solid& solid, const Vectors& displacements) {
  const auto& values = element.values();
  const Eigen::Matrix3d edges = values.jacobian(values.size() / 2);
  const auto shape = spectrum_of(edges * edges.transpose());
  if (shape.values[0] > shape.values[2] / 9) return 0;
  const Eigen::Matrix3d axes = shape.vectors.rowwise().reverse();
  const double depth = std::sqrt(shape.values[0]);
  RowMatrix stresses;
  element.stresses(displacements, 1, stresses);
  Stress mean = values.weights().lazyProduct(stresses).transpose() / values.weights().sum();
  mean.tail<3>() *= std::numbers::sqrt2;
  const double stretching = element.mean_modulus() * depth;
  return wall_compression(
      {axes, depth * (axes.transpose() * from_mandel(mean) * axes).topLeftCorner<2, 2>(),
       stretching, stretching * depth * depth / 12},
      element.cell(), solid.mesh.points);
}

}  // namespace

Eigen::ArrayXd local_compressions(const Solid& solid, const Vectors& displacements) {
  const Mesh& mesh = solid.mesh;
  std::vector<bool> outside(mesh.points.size());
  for (const int node : mesh.surface.all_nodes()) outside[node] = true;
  Elements elements(solid);
  Eigen::ArrayXd shares = Eigen::ArrayXd::Zero(mesh.cells.size());
  for (int c = 0; c < mesh.cells.size(); ++c)
    if (c >= mesh.solid_count)
      shares[c] = member_compression(elements.member_at(c), solid, displacements);
    else if (mesh.cells[c].element.shape != Shape::tetrahedron &&
             std::ranges::all_of(mesh.cells[c].corners(), [&](int node) { return outside[node]; }))
      shares[c] = layer_compression(elements.solid_at(c), solid, displacements);
  return shares;
}

void allow_for_local_buckling(const Eigen::ArrayXd& falls, OutputError& error) {
  const double excess = falls.maxCoeff() - error.band.half_width;
  if (excess <= 0) return;
  const Eigen::ArrayXd beyond = (falls - error.band.half_width).max(0);
  error.indicators.shares += (excess / beyond.sum() * beyond).matrix();
  error.band.half_width += excess;
}

Eigen::RowVectorXd warping_energies(const Solid& solid, const Vectors& shapes) {
  Eigen::RowVectorXd energies = Eigen::RowVectorXd::Zero(shapes.cols());
  Elements elements(solid);
  for (int c = solid.mesh.first_line(); c < solid.mesh.cells.size(); ++c) {
    auto& beam = elements.member_at(c);
    const Eigen::VectorXd section = beam.section(0).stiffness.diagonal();
    if (section.size() < 6 || section[3] > 0.2 * section.tail<2>().minCoeff()) continue;
    // An I-section's warping constant is about this multiple of Iy Iz / A.
    const double warping = 1.5 * section[4] * section[5] / section[0];
    const auto& values = beam.values();
    const int last = values.size() - 1;
    const RowMatrix resultants = beam.resultants(shapes, 0);
    const double apart = (values.position(last) - values.position(0)).norm();
    energies +=
        warping * values.weights().sum() *
        ((resultants.row(6 * last + 3) - resultants.row(3)) / (section[3] * apart)).cwiseAbs2();
  }
  return energies;
}

}  // namespace fieldcast::fem
