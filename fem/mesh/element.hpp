#pragma once

#include <Eigen/Core>
#include <functional>
#include <memory>
#include <vector>

namespace fieldcast::fem {

using Point = Eigen::Vector3d;

enum class Shape { point, line, triangle, quadrilateral, tetrahedron, wedge, hexahedron };

/// The solid cells of other programs' decks, beside our own.
enum class Variant {
  complete,
  serendipity,  ///< Quadratic, with nodes only at its corners and on its edges.
  reduced,      ///< The same hexahedron, with eight quadrature points.
  incompatible  ///< A linear hexahedron with Wilson and Taylor's incompatible modes.
};

/// The shape functions of an element at one point of its unit cell.
struct ShapeValues {
  Eigen::VectorXd values;
  Eigen::Matrix<double, 3, Eigen::Dynamic, Eigen::RowMajor> gradients;  ///< A column for each node.
};

/// A Lagrange element of deal.II on its unit cell, with a quadrature rule that integrates its mass
/// matrix. Corners come first among the nodes.
struct Element {
  /// `order` is 1 or 2.
  [[nodiscard]] static const Element& of(Shape shape, int order,
                                         Variant variant = Variant::complete);

  /// A face of a solid element, its nodes ordered so that its normal points outward.
  struct Side {
    const Element* element;
    std::vector<int> nodes;
  };
  /// An edge's local node numbers. `middle` is -1 in a linear element.
  struct Edge {
    int from;
    int to;
    int middle;
  };
  struct QuadraturePoint {
    double weight;
    ShapeValues shapes;
  };

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  [[nodiscard]] Point centre() const;
  /// Moves a point into the unit cell, to about the nearest place.
  [[nodiscard]] Point clamp(Point unit) const;
  /// A finer rule, with `count` points along each axis, for estimating the quadrature error.
  [[nodiscard]] std::vector<QuadraturePoint> fine_quadrature(int count) const;
  /// A copy for a cut face, whose `rule` integrates over the fraction `share_kept` of it.
  [[nodiscard]] std::shared_ptr<const Element> part(double share_kept,
                                                    std::vector<QuadraturePoint> rule) const;
  [[nodiscard]] bool is_part() const { return share < 1; }

  Shape shape;
  int order;
  int dimension;
  int corner_count;
  std::vector<Point> nodes;
  std::vector<std::vector<int>>
      parents;                ///< For each node, the corners that it lies midway between.
  std::vector<int> mirrored;  ///< The order of nodes that turns a cell inside out.
  std::vector<Side> sides;
  std::vector<QuadraturePoint> quadrature;
  std::function<ShapeValues(const Point& unit)> at;
  std::vector<Edge> edges;
  std::vector<ShapeValues> at_nodes;
  Variant variant = Variant::complete;
  double share = 1;                   ///< The fraction that the rule covers.
  std::weak_ptr<const Element> self;  ///< Set by part(), so that users can share it.
};

}  // namespace fieldcast::fem
