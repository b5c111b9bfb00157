#include "fem/solid/errors/local_buckling.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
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

/// The outward normal at each corner of the surface, and zero at other nodes.
std::vector<Point> outward_normals(const Mesh& mesh) {
  std::vector<Point> normals(mesh.points.size(), Point::Zero());
  for (int f = 0; f < mesh.surface.size(); ++f) {
    const auto corners = mesh.surface[f].corners();
    const auto edge = [&](int a) -> Point {
      return mesh.points[corners[a]] - mesh.points[corners[0]];
    };
    for (const int node : corners) normals[node] += edge(1).cross(edge(2));
  }
  for (auto& normal : normals) normal.normalize();
  return normals;
}

/// The vector across the thin wall that a cell on the surface spans, or zero if it spans none.
Point span_of_wall(const SolidElement& element, std::span<const Point> normals,
                   std::span<const Point> points) {
  const Eigen::Matrix3d edges = element.values().jacobian(element.values().size() / 2);
  const auto shape = spectrum_of(edges * edges.transpose());
  if (shape.values[0] > shape.values[2] / 9) return Point::Zero();
  if (element.cell().element.shape != Shape::tetrahedron)
    return std::sqrt(shape.values[0]) * shape.vectors.col(0);
  // A flat tetrahedron may also be a mere cap on one face of a bulky body.
  Point span = Point::Zero();
  double most_opposed = -0.5;
  for (const int a : element.cell().corners())
    for (const int b : element.cell().corners())
      if (const double cosine = normals[a].dot(normals[b]); cosine < most_opposed) {
        most_opposed = cosine;
        const Point across = (normals[a] - normals[b]).normalized();
        span = std::max(0.0, across.dot(points[a] - points[b])) * across;
      }
  return span;
}

/// Of a solid cell that reaches across a wall, by `span`.
double layer_compression(SolidElement& element, const Point& span, const Solid& solid,
                         const Vectors& displacements) {
  const double depth = span.norm();
  if (depth == 0) return 0;
  const auto& values = element.values();
  Eigen::Matrix3d axes;
  axes << span.unitOrthogonal(), span.cross(span.unitOrthogonal()) / depth, span / depth;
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
  const auto normals = outward_normals(mesh);
  Elements elements(solid);
  Eigen::ArrayXd shares = Eigen::ArrayXd::Zero(mesh.cells.size());
  for (int c = 0; c < mesh.cells.size(); ++c)
    if (c >= mesh.solid_count) {
      shares[c] = member_compression(elements.member_at(c), solid, displacements);
    } else if (std::ranges::none_of(mesh.cells[c].corners(),
                                    [&](int node) { return normals[node].isZero(0); })) {
      auto& element = elements.solid_at(c);
      shares[c] = layer_compression(element, span_of_wall(element, normals, mesh.points), solid,
                                    displacements);
    }
  return shares;
}

void doubt_stability(const Solid& solid, const Vectors& prestress, std::span<OutputError> errors) {
  if (prestress.size() == 0) return;
  const Eigen::ArrayXd buckled = (local_compressions(solid, prestress) > 1).cast<double>();
  const double tolerance = solid.structure.geometry.tolerance();
  for (auto& error : errors)
    if (error.indicators.shares.size() > 0)
      widen_to(error.band.tolerance / tolerance * buckled, error);
}

}  // namespace fieldcast::fem
