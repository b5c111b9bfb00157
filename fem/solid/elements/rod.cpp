#include <Eigen/Geometry>
#include <map>
#include <utility>

#include "core/units.hpp"
#include "fem/mesh/linear_fit.hpp"
#include "fem/solid/affine_factor.hpp"
#include "fem/solid/elements/member_element.hpp"

namespace fieldcast::fem {
namespace {

/// The truss element, which carries only axial force.
class RodElement final : public MemberElement {
 public:
  using MemberElement::MemberElement;

  [[nodiscard]] Eigen::Matrix3d axes(const Eigen::VectorXd& /*shapes*/) const override {
    const Point along = (places_[1] - places_[0]).normalized();
    Eigen::Matrix3d result;
    result << along, along.unitOrthogonal(), along.cross(along.unitOrthogonal());
    return result;
  }

  void read(const Vectors& displacements) override {
    forces_ = linear_fit(cell().element).points_to_nodes.lazyProduct(resultants(displacements, 1));
  }

  [[nodiscard]] NodalRows stresses(const Fibre& /*fibre*/) const override {
    const Point along = axes({}).col(0);
    NodalRows rows(forces_.size(), 6);
    for (int a = 0; a < rows.rows(); ++a)
      rows.row(a) = components_of(along * along.transpose()) * forces_[a] /
                    set_.dimensions[0](solid_.inputs, locals_at(places_[a]));
    return rows;
  }

  [[nodiscard]] NodalRows section_forces() const override {
    return forces_ * Vector6::Unit(0).transpose();
  }
  [[nodiscard]] std::vector<Fibre> critical_fibres(const Eigen::VectorXd&) const override {
    return {{}};
  }
  [[nodiscard]] std::optional<Fibre> fibre_at(const Eigen::VectorXd&, const Point&) const override {
    return std::nullopt;
  }

 private:
  void formulate(RowMatrix& strains) override {
    const RowMatrix& gradients = values_.gradients();
    for (int i = 0, count = cell().element.size(); i < 3; ++i)
      strains(Eigen::all, Eigen::seqN(i, count, 3)) = gradients.middleCols(i * count, count);
  }

  [[nodiscard]] Eigen::VectorXd thermal_resultants(int q) const override {
    const Point place = values_.position(q);
    return section(q).stiffness * temperature_at(place, locals_at(place)) *
           solid_.material(index_).expansion(solid_.inputs, locals_at(place))[0];
  }

  [[nodiscard]] Eigen::MatrixXd geometric_stiffness(const Eigen::VectorXd& resultants) override {
    const Point along = axes({}).col(0);
    std::vector<Eigen::Matrix3d> tensions;
    for (const double force : resultants) tensions.emplace_back(force * along * along.transpose());
    // The force turns with the rod, and does not change its axial stiffness.
    Eigen::MatrixXd matrix = initial_stress_matrix(tensions);
    for (int a = 0; a < matrix.rows(); a += 3)
      for (int b = 0; b < matrix.rows(); b += 3)
        matrix.block<3, 3>(a, b) -= double{matrix(a, b)} * along * along.transpose();
    return matrix;
  }

  Eigen::VectorXd forces_;  ///< At the nodes.
};

class Rods final : public ElementSet {
 public:
  Rods(const Section& entry, std::span<const Input> inputs, std::span<const Material> all) {
    use_isotropic(entry, all);
    dimensions = {Expression(measured(entry.at("area"), measures::area), inputs, "xyz", positive)};
    stiffness_factors_ = {product_of(factor_of(scaling_[0]), factor_of(dimensions[0]))};
    mass_factors_.fill(product_of(factor_of(scaling_[1]), factor_of(dimensions[0])));
    if (const auto mass = entry.find("mass_per_length"))
      nonstructural_mass = {measured(*mass, measures::line_density), inputs, "xyz", non_negative};
    mass_factors_[SectionProperties::nonstructural] = factor_of(nonstructural_mass);
  }

  [[nodiscard]] std::unique_ptr<MemberElement> make_element(const Solid& solid) const override {
    return std::make_unique<RodElement>(solid, *this);
  }
  [[nodiscard]] bool rotates() const override { return false; }

  /// A rod's interior nodes have no transverse stiffness, so they are constrained to the line
  /// between its end joints.
  [[nodiscard]] std::vector<Equation> constraints(const Mesh& mesh, std::span<const int> cells,
                                                  const CanFollow& can_follow) const override {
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

    std::vector<Equation> found;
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
        for (const Point& across : {span.unitOrthogonal(), span.cross(span.unitOrthogonal())}) {
          const Point unit = across.normalized();
          found.push_back({{{node, unit}, {start, (share - 1) * unit}, {next, -share * unit}}});
        }
      }
    };
    for (const auto& [node, near] : neighbours)
      if (!is_inner(node))
        for (const int next : near) follow_rod(node, next);
    return found;
  }

 private:
  static constexpr double most_kink = 1e-3;  ///< In radians, for the rounding of a mesh file.

  [[nodiscard]] SectionProperties evaluate(std::span<const double> inputs, const Locals& place,
                                           bool unit) const override {
    const double area = value_of(dimensions[0], inputs, place, unit);
    return {area,
            Eigen::MatrixXd::Constant(1, 1, area * value_of(scaling_[0], inputs, place, unit)),
            {area * value_of(scaling_[1], inputs, place, unit),
             value_of(nonstructural_mass, inputs, place, unit), 0, 0}};
  }
};

}  // namespace

std::shared_ptr<const ElementSet> read_rods(const Section& entry, std::span<const Input> inputs,
                                            std::span<const Material> materials) {
  return std::make_shared<Rods>(entry, inputs, materials);
}

}  // namespace fieldcast::fem
