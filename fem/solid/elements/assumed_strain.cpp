#include "fem/solid/elements/assumed_strain.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <numbers>

#include "fem/algebra/dense.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

constexpr int hex_nodes = 27;
constexpr int hex_points = 27;  // Three along each axis, with x running fastest.

/// The strains at one point under each of the cell's unknowns.
using PointStrains = Eigen::Matrix<double, 6, 3 * hex_nodes, Eigen::RowMajor>;
using CellStrains = std::vector<PointStrains>;

/// Replaces each strain e by Aᵀ e A.
void transform(PointStrains& strains, const Eigen::Matrix3d& a) {
  const Matrix6 map = mandel_map(a.transpose());
  double* const rows = strains.data();
  constexpr int length = PointStrains::ColsAtCompileTime;
  for (int i = 0; i < length; ++i) {
    std::array<double, 6> mapped{};
    for (int c = 0; c < 6; ++c)
      for (int k = 0; k < 6; ++k) mapped[c] += map(c, k) * rows[k * length + i];
    for (int c = 0; c < 6; ++c) rows[c * length + i] = mapped[c];
  }
}

void remove_mean(CellStrains& strains, const CellValues& values) {
  PointStrains mean = PointStrains::Zero();
  const double volume = values.weights().sum();
  for (int q = 0; q < hex_points; ++q) mean += values.weight(q) / volume * strains[q];
  for (auto& point : strains) point -= mean;
}

/// Removes from one component the second Legendre polynomial along an axis, which is 0.4, -0.5 and
/// 0.4 at the Gauss points.
void make_linear(CellStrains& strains, int component, int axis) {
  const int stride = std::array{1, 3, 9}[axis];
  for (int q = 0; q < hex_points; ++q) {
    if (q / stride % 3 != 0) continue;
    const auto at = [&](int i) { return strains[q + i * stride].row(component); };
    const auto bend = ((at(0) - 2 * at(1) + at(2)) * (1 / 1.8)).eval();
    at(0) -= 0.4 * bend;
    at(1) += 0.5 * bend;
    at(2) -= 0.4 * bend;
  }
}

}  // namespace

double thinness(const Cell& cell, std::span<const Point> points) {
  if (cell.element.size() != hex_nodes) return 0;
  Point lengths = Point::Zero();
  for (int axis = 0; axis < 3; ++axis)
    for (int corner = 0; corner < 8; ++corner)
      lengths[axis] +=
          (points[cell.nodes[corner]] - points[cell.nodes[corner ^ (1 << axis)]]).norm();
  const double ramp = std::clamp((lengths.maxCoeff() / lengths.minCoeff() - 3) / 3, 0.0, 1.0);
  return ramp * ramp * (3 - 2 * ramp);
}

void plain_strains(const RowMatrix& gradients, RowMatrix& strains) {
  const auto nodes = gradients.cols() / 3;
  strains.setZero(6 * gradients.rows(), gradients.cols());
  for (int q = 0; q < gradients.rows(); ++q)
    for (int c = 0; c < 6; ++c) {
      const auto [i, j] = mandel_axes[c];
      const double factor = c < 3 ? 1 : std::numbers::sqrt2 / 2;
      auto row = strains.row(6 * q + c);
      row.segment(i * nodes, nodes) = factor * gradients.row(q).segment(j * nodes, nodes);
      row.segment(j * nodes, nodes) = factor * gradients.row(q).segment(i * nodes, nodes);
    }
}

void assume_strains(const CellValues& values, double thinness, RowMatrix& strains) {
  thread_local CellStrains kept(hex_points);
  for (int q = 0; q < hex_points; ++q) kept[q] = strains.middleRows<6>(6 * q);
  remove_mean(kept, values);
  for (int q = 0; q < hex_points; ++q) transform(kept[q], values.jacobian(q));
  for (int c = 0; c < 6; ++c) {
    make_linear(kept, c, mandel_axes[c].first);
    if (c >= 3) make_linear(kept, c, mandel_axes[c].second);
  }
  for (int q = 0; q < hex_points; ++q) {
    transform(kept[q], values.jacobian(q).inverse());
    kept[q] -= strains.middleRows<6>(6 * q);
  }
  remove_mean(kept, values);
  for (int q = 0; q < hex_points; ++q) strains.middleRows<6>(6 * q) += thinness * kept[q];
}

Eigen::MatrixXd assumed_stress_stiffness(const CellValues& values, const RowMatrix& gradients,
                                         const RowMatrix& strains,
                                         std::span<const Eigen::Matrix3d> stresses) {
  thread_local RowMatrix plain;
  plain_strains(gradients, plain);
  // Row 9 q + 3 i + j is the derivative of component i along j, in the cell's principal axes.
  RowMatrix slopes = RowMatrix::Zero(9 * hex_points, 3 * hex_nodes);
  RowMatrix loaded(slopes.rows(), slopes.cols());
  for (int q = 0; q < hex_points; ++q) {
    const auto shape = spectrum_of(values.jacobian(q) * values.jacobian(q).transpose());
    const Eigen::Matrix3d axes = shape.vectors;
    const auto& squares = shape.values;
    PointStrains change = strains.middleRows<6>(6 * q) - plain.middleRows<6>(6 * q);
    transform(change, axes);
    const Eigen::Matrix<double, 3, hex_nodes> along =
        axes.transpose() * RowMatrix::Map(&gradients(q, 0), 3, hex_nodes);
    const auto slope = [&](int i, int j) { return slopes.row(9 * q + 3 * i + j); };
    for (int c = 0; c < 6; ++c) {
      const auto [i, j] = mandel_axes[c];
      const double factor = (c < 3 ? 1 : std::numbers::sqrt2) / (squares[i] + squares[j]);
      slope(i, j) += factor * squares[i] * change.row(c);
      slope(j, i) += factor * squares[j] * change.row(c);
    }
    const Eigen::Matrix3d stress = values.weight(q) * axes.transpose() * stresses[q] * axes;
    for (int i = 0; i < 3; ++i) {
      auto rows = slopes.middleRows<3>(9 * q + 3 * i);
      for (int k = 0; k < 3; ++k) rows.middleCols<hex_nodes>(k * hex_nodes) += axes(k, i) * along;
      loaded.middleRows<3>(9 * q + 3 * i) = stress.lazyProduct(rows);
    }
  }
  RowMatrix products;
  inner_products(slopes, loaded, products);
  return Eigen::MatrixXd::NullaryExpr(
      products.rows(), products.cols(), [&](Eigen::Index a, Eigen::Index b) {
        return products(a % 3 * hex_nodes + a / 3, b % 3 * hex_nodes + b / 3);
      });
}

}  // namespace fieldcast::fem
