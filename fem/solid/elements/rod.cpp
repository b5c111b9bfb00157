#include <map>
#include <utility>

#include "core/measures.hpp"
#include "core/units.hpp"
#include "fem/solid/elements/structural_element.hpp"

namespace fieldcast::fem {
namespace {

/// The truss element, which carries only axial force.
class RodElement final : public MemberElement {
 public:
  using MemberElement::MemberElement;

  [[nodiscard]] Block stiffness(int a, int b) const override {
    Block sum = Block::Zero();
    for (int q = 0; q < values_.size(); ++q)
      sum +=
          values_.weight(q) * modulus_[q] * gradients(q).col(a) * gradients(q).col(b).transpose();
    return sum;
  }

  void stresses(const Vectors& displacements, int heated, RowMatrix& result) const override {
    const auto width = displacements.cols();
    RowMatrix strains = RowMatrix::Zero(values_.size(), width);
    for (int q = 0; q < values_.size(); ++q)
      for (int a = 0; a < cell().element.size(); ++a)
        strains.row(q) += gradients(q).col(a).transpose().lazyProduct(
            displacements.middleRows<3>(3 * cell().nodes[a]));
    if (solid_.temperature) strains.leftCols(heated).colwise() -= thermal_strains();

    result.resize(values_.size(), 6 * width);
    for (int q = 0; q < values_.size(); ++q)
      for (int i = 0; i < 3; ++i)
        for (int j = i; j < 3; ++j)
          result.row(q).segment(stress_index[i][j] * width, width) =
              modulus_[q] * axis(q)[i] * axis(q)[j] * strains.row(q);
  }

  [[nodiscard]] Eigen::Matrix3d stress_of(const Eigen::Matrix3d& strain) const override {
    const Point along = axis(0);
    return mean_modulus() * along.dot(strain * along) * along * along.transpose();
  }

  void add_root_forces(RowMatrix amounts, Vectors& forces) const override {
    for (int q = 0; q < values_.size(); ++q)
      for (int a = 0; a < cell().element.size(); ++a)
        forces.middleRows<3>(3 * cell().nodes[a]) +=
            (std::sqrt(values_.weight(q) * modulus_[q]) * gradients(q).col(a))
                .lazyProduct(amounts.row(6 * q));
  }

  /// A residual r in axial equilibrium leaves the error that it would in a linear element of length
  /// h, whose mean square stress is r² h² / 12.
  [[nodiscard]] double error_energy(const RowMatrix& stresses,
                                    const RowMatrix& body_forces) const override {
    double squares = 0;
    for (int q = 1; q < values_.size(); ++q) {
      const Point step = values_.position(q) - values_.position(q - 1);
      const double rise = (stresses.row(q) - stresses.row(q - 1)).head<3>().sum();
      const Point force = (body_forces.row(q) + body_forces.row(q - 1)).transpose() / 2;
      squares += std::pow(rise + force.dot(step), 2) / step.squaredNorm() / (values_.size() - 1);
    }
    return squares * values_.jacobian(0).col(0).squaredNorm() / 12 * values_.weights().sum() /
           mean_modulus();
  }

 private:
  [[nodiscard]] Point axis(int q) const { return values_.jacobian(q).col(0).normalized(); }
};

class Rods final : public ElementSet {
 public:
  Rods(const Section& section, std::span<const Input> inputs)
      : area_(measured(section.at("area"), measures::area), inputs, "", positive) {}

  [[nodiscard]] double section_size(std::span<const double> inputs) const override {
    return area_(inputs);
  }
  [[nodiscard]] bool uses_input(std::size_t index) const override {
    return area_.uses_input(index);
  }
  [[nodiscard]] std::unique_ptr<MemberElement> make_element(
      const Solid& solid, const Material* stand_in) const override {
    return std::make_unique<RodElement>(solid, stand_in);
  }

  /// A rod's interior nodes have no transverse stiffness, so they are constrained to the line
  /// between its end joints.
  [[nodiscard]] std::vector<NodeConstraint> constraints(
      const Mesh& mesh, std::span<const int> cells, const CanFollow& can_follow) const override {
    std::map<int, std::vector<int>> neighbours;
    for (const int c : cells)
      for (const int end : mesh.cells[c].corners()) {
        const int middle = mesh.cells[c].nodes.back();
        neighbours[end].push_back(middle);
        neighbours[middle].push_back(end);
      }
    const auto direction = [&](int from, int to) -> Point {
      return (mesh.points[to] - mesh.points[from]).normalized();
    };
    const auto is_inner = [&](int node) {
      const auto& near = neighbours.at(node);
      return near.size() == 2 && can_follow(node, near[0]) && can_follow(node, near[1]) &&
             (direction(near[0], node) - direction(node, near[1])).norm() < most_kink;
    };

    std::vector<NodeConstraint> found;
    const auto follow_rod = [&](int start, int next) {
      std::vector<int> inner;
      for (int last = start; is_inner(next);) {
        inner.push_back(next);
        const auto& near = neighbours.at(next);
        last = std::exchange(next, near[0] == last ? near[1] : near[0]);
      }
      if (next < start) return;  // Each rod is visited from both ends.
      const Point span = mesh.points[next] - mesh.points[start];
      for (const int node : inner) {
        const double share =
            (mesh.points[node] - mesh.points[start]).dot(span) / span.squaredNorm();
        found.push_back({node, {{start, 1 - share}, {next, share}}});
        found.back().freedom.col(0) = span.normalized();
      }
    };
    for (const auto& [node, near] : neighbours)
      if (!is_inner(node))
        for (const int next : near) follow_rod(node, next);
    return found;
  }

 private:
  static constexpr double most_kink = 1e-3;  ///< In radians, for the rounding of a mesh file.

  Expression area_;
};

}  // namespace

std::shared_ptr<const ElementSet> read_rods(const Section& section, std::span<const Input> inputs) {
  return std::make_shared<Rods>(section, inputs);
}

}  // namespace fieldcast::fem
