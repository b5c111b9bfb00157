#include "fem/mesh/element.hpp"

#include <deal.II/base/polynomial.h>
#include <deal.II/base/polynomials_barycentric.h>
#include <deal.II/base/polynomials_wedge.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/base/tensor_product_polynomials.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <map>
#include <numeric>

namespace fieldcast::fem {
namespace {

template <int dim>
Point to_point(const dealii::Tensor<1, dim>& tensor) {
  Point point = Point::Zero();
  for (int i = 0; i < dim; ++i) point[i] = tensor[i];
  return point;
}

int find_node(const std::vector<Point>& nodes, const Point& unit) {
  const auto same = [&](const Point& node) { return (node - unit).norm() < 1e-9; };
  return static_cast<int>(std::find_if(nodes.begin(), nodes.end(), same) - nodes.begin());
}

/// The nodes all lie on a grid of halves. Corners come first, with x running fastest.
std::vector<Point> unit_nodes(const Element& element) {
  std::vector<Point> nodes;
  for (int steps = 1; steps <= element.order; ++steps) {
    const int side = steps + 1;
    for (int i = 0; i < std::pow(side, element.dimension); ++i) {
      const Point unit =
          Eigen::Vector3i(i % side, i / side % side, i / side / side).cast<double>() / steps;
      if (element.clamp(unit) == unit && find_node(nodes, unit) == std::ssize(nodes))
        nodes.push_back(unit);
    }
  }
  return nodes;
}

template <int dim, typename Polynomials>
void use_basis(Element& element, const Polynomials& basis, const dealii::Quadrature<dim>& rule) {
  const auto narrow = [](const Point& unit) {
    dealii::Point<dim> point;
    for (int i = 0; i < dim; ++i) point[i] = unit[i];
    return point;
  };
  // Each basis has a numbering of its own: find the polynomial that is 1 at each node.
  std::vector<int> polynomial;
  for (const auto& node : element.nodes)
    for (int i = 0; i < element.size(); ++i)
      if (basis.compute_value(i, narrow(node)) > 0.5) polynomial.push_back(i);

  element.at = [=](const Point& unit) {
    ShapeValues shapes;
    shapes.values.resize(std::ssize(polynomial));
    shapes.gradients.resize(3, std::ssize(polynomial));
    for (int a = 0; a < std::ssize(polynomial); ++a) {
      shapes.values[a] = basis.compute_value(polynomial[a], narrow(unit));
      shapes.gradients.col(a) = to_point(basis.compute_grad(polynomial[a], narrow(unit)));
    }
    return shapes;
  };
  for (unsigned q = 0; q < rule.size(); ++q)
    element.quadrature.push_back({rule.weight(q), element.at(to_point<dim>(rule.point(q)))});
}

template <int dim>
void use_tensor_basis(Element& element) {
  const auto line =
      dealii::Polynomials::LagrangeEquidistant::generate_complete_basis(element.order);
  use_basis<dim>(element, dealii::TensorProductPolynomials<dim>(line),
                 dealii::QGauss<dim>(element.order + 1));
}

template <int dim>
void use_simplex_basis(Element& element) {
  use_basis<dim>(element, dealii::BarycentricPolynomials<dim>::get_fe_p_basis(element.order),
                 dealii::QWitherdenVincentSimplex<dim>(element.order + 1));
}

void use_wedge_basis(Element& element) {
  use_basis<3>(element, dealii::ScalarLagrangePolynomialWedge<3>(element.order),
               dealii::Quadrature<3>(dealii::QWitherdenVincentSimplex<2>(element.order + 1),
                                     dealii::QGauss<1>(element.order + 1)));
}

void use_point_basis(Element& element) {
  element.at = [](const Point&) { return ShapeValues{Eigen::VectorXd::Ones(1), Point::Zero()}; };
  element.quadrature.push_back({1, element.at(Point::Zero())});
}

/// Each inner node of the complete element follows the corners and the edges around it.
void use_serendipity_basis(Element& element) {
  const Element& complete = Element::of(element.shape, 2);
  std::vector<int> kept;
  for (int a = 0; a < complete.size(); ++a)
    if (complete.parents[a].size() <= 2) kept.push_back(a);
  Eigen::MatrixXd follows = Eigen::MatrixXd::Zero(complete.size(), std::ssize(kept));
  element.nodes.clear();
  for (int b = 0; const int node : kept) {
    element.nodes.push_back(complete.nodes[node]);
    follows(node, b) = 1;
    for (int a = 0; a < complete.size(); ++a)
      if (const auto& around = complete.parents[a];
          around.size() > 2 && std::ranges::includes(around, complete.parents[node]))
        follows(a, b) =
            node < element.corner_count ? -0.25 : 2.0 / static_cast<double>(around.size());
    ++b;
  }
  const auto narrowed = [follows](const ShapeValues& all) {
    return ShapeValues{follows.transpose().lazyProduct(all.values),
                       all.gradients.lazyProduct(follows)};
  };
  element.at = [&complete, narrowed](const Point& unit) { return narrowed(complete.at(unit)); };
  for (const auto& [weight, shapes] :
       element.variant == Variant::reduced ? complete.fine_quadrature(2) : complete.quadrature)
    element.quadrature.push_back({weight, narrowed(shapes)});
}

/// Each side is the set of corners on one of the planes that bound the unit cell.
std::vector<Element::Side> find_sides(const Element& element) {
  std::vector<std::pair<Point, double>> planes{
      {-Point::UnitX(), 0}, {-Point::UnitY(), 0}, {-Point::UnitZ(), 0}};
  if (element.shape == Shape::tetrahedron) planes.emplace_back(Point(1, 1, 1), 1);
  if (element.shape != Shape::tetrahedron) planes.emplace_back(Point::UnitZ(), 1);
  if (element.shape == Shape::wedge) planes.emplace_back(Point(1, 1, 0), 1);
  if (element.shape == Shape::hexahedron)
    planes.insert(planes.end(), {{Point::UnitX(), 1}, {Point::UnitY(), 1}});

  std::vector<Element::Side> sides;
  for (const auto& [normal, offset] : planes) {
    std::vector<Point> corners;
    for (int a = 0; a < element.corner_count; ++a)
      if (element.nodes[a].dot(normal) == offset) corners.push_back(element.nodes[a]);
    Point u = corners[1] - corners[0];
    Point v = corners[2] - corners[0];
    if (u.cross(v).dot(normal) < 0) std::swap(u, v);
    const auto shape = corners.size() == 3 ? Shape::triangle : Shape::quadrilateral;
    const bool has_no_centre =
        corners.size() == 4 && element.order == 2 && element.variant != Variant::complete;
    auto& side = sides.emplace_back(
        Element::Side{&Element::of(shape, element.order,
                                   has_no_centre ? Variant::serendipity : Variant::complete),
                      {}});
    for (const auto& node : side.element->nodes)
      side.nodes.push_back(find_node(element.nodes, corners[0] + node.x() * u + node.y() * v));
  }
  return sides;
}

std::vector<Element::Edge> find_edges(const Element& element, const Element& linear) {
  std::vector<Element::Edge> edges;
  for (int to = 0; to < element.corner_count; ++to)
    for (int from = 0; from < to; ++from) {
      const Point middle = (element.nodes[from] + element.nodes[to]) / 2;
      if ((linear.at(middle).values.array() > 1e-9).count() == 2)
        edges.push_back({from, to, element.order == 1 ? -1 : find_node(element.nodes, middle)});
    }
  return edges;
}

Element make_element(Shape shape, int order, Variant variant) {
  constexpr std::array dimensions{0, 1, 2, 2, 3, 3, 3};
  constexpr std::array corners{1, 2, 3, 4, 4, 6, 8};
  constexpr std::array bases{use_point_basis,     use_tensor_basis<1>,  use_simplex_basis<2>,
                             use_tensor_basis<2>, use_simplex_basis<3>, use_wedge_basis,
                             use_tensor_basis<3>};
  const auto kind = static_cast<std::size_t>(shape);
  Element element{shape, order, dimensions[kind], corners[kind]};
  element.nodes = unit_nodes(element);
  element.variant = variant;
  (order == 2 && variant != Variant::complete ? use_serendipity_basis : bases[kind])(element);

  const Element& of_corners = order == 1 ? element : Element::of(shape, 1);
  element.edges = find_edges(element, of_corners);
  for (const auto& node : element.nodes) {
    element.at_nodes.push_back(element.at(node));
    const auto linear = of_corners.at(node).values;
    auto& parents = element.parents.emplace_back();
    for (int a = 0; a < element.corner_count; ++a)
      if (linear[a] > 1e-9) parents.push_back(a);
    element.mirrored.push_back(find_node(element.nodes, {node.y(), node.x(), node.z()}));
  }
  if (element.dimension == 3) element.sides = find_sides(element);
  return element;
}

}  // namespace

const Element& Element::of(Shape shape, int order, Variant variant) {
  static std::map<std::tuple<Shape, int, Variant>, Element> made;
  const std::tuple key(shape, order, variant);
  if (!made.contains(key)) made.emplace(key, make_element(shape, order, variant));
  return made.at(key);
}

Point Element::centre() const {
  return std::accumulate(nodes.begin(), nodes.begin() + corner_count, Point(0, 0, 0)) /
         corner_count;
}

/// Gauss' rule on the cube, which is collapsed onto a simplex where the cell has one.
std::vector<Element::QuadraturePoint> Element::fine_quadrature(int count) const {
  const dealii::QGauss<1> line(count);
  const bool triangular = shape == Shape::triangle || shape == Shape::wedge;
  const int simplex_axes = shape == Shape::tetrahedron ? 3 : triangular ? 2 : 0;
  std::vector<QuadraturePoint> rule;
  for (int i = 0; i < std::pow(count, dimension); ++i) {
    Point unit = Point::Zero();
    double weight = 1;
    for (int axis = 0, rest = i; axis < dimension; ++axis, rest /= count) {
      const double room = axis < simplex_axes ? 1 - unit.sum() : 1;
      unit[axis] = room * line.point(rest % count)[0];
      weight *= room * line.weight(rest % count);
    }
    rule.push_back({weight, at(unit)});
  }
  return rule;
}

std::shared_ptr<const Element> Element::part(double share_kept,
                                             std::vector<QuadraturePoint> rule) const {
  auto result = std::make_shared<Element>(
      Element{shape, order, dimension, corner_count, nodes, parents, mirrored, sides,
              std::move(rule), std::cref(at), edges, at_nodes, variant, share_kept});
  result->self = result;
  return result;
}

Point Element::clamp(Point unit) const {
  unit = unit.cwiseMax(0).cwiseMin(1);
  if (shape == Shape::tetrahedron) unit /= std::max(1.0, unit.sum());
  if (shape == Shape::triangle || shape == Shape::wedge)
    unit.head<2>() /= std::max(1.0, unit.head<2>().sum());
  return unit;
}

}  // namespace fieldcast::fem
