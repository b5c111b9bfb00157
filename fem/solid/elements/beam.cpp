#include <Eigen/Geometry>
#include <algorithm>

#include "core/settings.hpp"
#include "core/units.hpp"
#include "fem/mesh/linear_fit.hpp"
#include "fem/solid/affine_factor.hpp"
#include "fem/solid/elements/beam_section.hpp"
#include "fem/solid/motions.hpp"

namespace fieldcast::fem {
namespace {

/// A line's unit tangent where it has these `shapes`.
Point tangent_of(const Cell& line, const Eigen::VectorXd& shapes, std::span<const Point> points) {
  const auto slope = [&](int end) { return tangents_at(line, line.element.at_nodes[end], points); };
  const double along = shapes[1] + shapes[2] / 2;
  return ((1 - along) * slope(0).col(0) + along * slope(1).col(0)).normalized();
}

class Beams final : public ElementSet {
 public:
  Beams(const Section& entry, std::span<const Input> inputs, std::span<const Material> all)
      : place_(entry.place()),
        poisson_ratio_(use_isotropic(entry, all).poisson_ratio),
        section_(entry.at("section").section(), inputs, poisson_ratio_) {
    dimensions = section_.dimensions();
    if (const auto mass = entry.find("mass_per_length"))
      nonstructural_mass = {measured(*mass, measures::line_density), inputs, "xyz", non_negative};
    if (const auto setting = entry.find("orientation"))
      orientation_.emplace(*setting, inputs, "xyz");
    if (const auto setting = entry.find("offset"))
      offset_ = VectorExpression(measured(*setting, measures::length), inputs, "xyz");
    if (const auto setting = entry.find("twist_inertia")) twist_inertia = setting->flag();
    for (const auto& hinge : entry.sections("hinges")) {
      const auto motions = read_motions(hinge.at("release"));
      if ((motions & std::bitset<6>(0b111)).any())
        throw InputError(hinge.at("release").place(),
                         "may name only rx, ry and rz. For a sliding joint, use springs.");
      releases_.emplace_back(Selection(hinge, inputs), motions);
    }

    reshaping_ = {poisson_ratio_};
    for (const auto& vector : {offset_, orientation_.value_or(VectorExpression())})
      reshaping_.insert(reshaping_.end(), vector.components().begin(), vector.components().end());
    const auto& properties = section_.properties();
    const auto modulus = factor_of(scaling_[0]);
    const auto density = factor_of(scaling_[1]);
    for (const auto& property : properties)
      stiffness_factors_.push_back(product_of(modulus, factor_of(property)));
    mass_factors_ = {product_of(density, factor_of(properties[BeamSection::area])),
                     factor_of(nonstructural_mass),
                     product_of(density, factor_of(properties[BeamSection::iy])),
                     product_of(density, factor_of(properties[BeamSection::iz]))};
    scaling_.insert(scaling_.end(), properties.begin(), properties.end());
  }

  [[nodiscard]] std::unique_ptr<MemberElement> make_element(const Solid& solid) const override;
  void require_stresses() const override { section_.require_stresses(); }

  [[nodiscard]] bool is_reshaped_by(std::size_t input) const override {
    return ElementSet::is_reshaped_by(input) ||
           std::ranges::any_of(releases_,
                               [&](const auto& each) { return each.first.uses_input(input); });
  }

  [[nodiscard]] std::vector<Hinge> hinges(const Mesh& mesh, std::span<const int> cells,
                                          std::span<const double> inputs) const override {
    std::map<std::pair<int, int>, std::bitset<6>> released;  // By cell and end.
    for (const auto& [selection, motions] : releases_) {
      const auto nodes = selection.nodes(mesh, inputs);
      bool found = false;
      for (const int c : cells)
        for (const int end : {0, 1})
          if (std::ranges::binary_search(nodes, mesh.cells[c].nodes[end])) {
            released[{c, end}] |= motions;
            found = true;
          }
      if (!found)
        throw InputError(selection.place(),
                         "lies at no end of these beams. Name one of their points.");
    }
    std::vector<Hinge> found;
    for (const auto& [place, motions] : released) {
      const Cell line = mesh.cells[place.first];
      const auto own =
          axes(tangent_of(line, line.element.at_nodes[place.second].values, mesh.points), inputs,
               mesh.points[line.nodes[place.second]]);
      auto& hinge = found.emplace_back(Hinge{place.first, place.second});
      for (int i = 0; i < 3; ++i)
        if (!motions[3 + i]) hinge.carried.emplace_back(own.col(i));
    }
    return found;
  }

  /// The section's axes, as columns. Without an orientation, its height is as near to z as can be.
  [[nodiscard]] Eigen::Matrix3d axes(const Point& tangent, std::span<const double> inputs,
                                     const Point& point) const {
    const Point up =
        orientation_ ? (*orientation_)(inputs, locals_at(point)).normalized() : Point::UnitZ();
    Point side = up.cross(tangent);
    if (side.norm() < 1e-3) {
      if (orientation_ || !section_.is_round())
        throw InputError(orientation_ ? orientation_->place() : place_,
                         "the beam at {} runs along {}, so the direction of its section's height "
                         "is not known. Give an orientation across it, such as [1, 0, 0].",
                         to_text(point), orientation_ ? "its orientation" : "z");
      side = Point::UnitX().cross(tangent);
    }
    Eigen::Matrix3d result;
    result << tangent, side.normalized(), tangent.cross(side.normalized());
    return result;
  }

  [[nodiscard]] const BeamSection& shape() const { return section_; }
  [[nodiscard]] const VectorExpression& offset() const { return offset_; }

 private:
  [[nodiscard]] SectionProperties evaluate(std::span<const double> inputs, const Locals& place,
                                           bool unit) const override {
    const auto value = [&](const Expression& formula) {
      return value_of(formula, inputs, place, unit);
    };
    Vector6 sizes = section_.at(inputs, place).properties;
    for (int i = 0; unit && i < 6; ++i) sizes[i] = value(section_.properties()[i]);
    Vector6 moduli = Vector6::Constant(value(scaling_[0]));
    moduli.segment<3>(BeamSection::shear_area_y) /= 2 * (1 + poisson_ratio_(inputs, place));
    const double density = value(scaling_[1]);
    return {sizes[BeamSection::area],
            moduli.cwiseProduct(sizes).asDiagonal(),
            {density * sizes[BeamSection::area], value(nonstructural_mass),
             density * sizes[BeamSection::iy], density * sizes[BeamSection::iz]}};
  }

  Place place_;
  Expression poisson_ratio_;
  BeamSection section_;
  std::optional<VectorExpression> orientation_;
  VectorExpression offset_;
  std::vector<std::pair<Selection, std::bitset<6>>> releases_;
};

/// The three-node Timoshenko beam, straight or curved. Its strains are those at the two Gauss
/// points, so it does not lock, and a prismatic beam is exact at its ends.
class BeamElement final : public MemberElement {
 public:
  BeamElement(const Solid& solid, const Beams& beams)
      : MemberElement(solid, beams), beams_(beams) {}

  [[nodiscard]] Eigen::Matrix3d axes(const Eigen::VectorXd& shapes) const override {
    return beams_.axes(tangent_of(local_cell(), shapes, places_), solid_.inputs,
                       interpolate(cell(), shapes, solid_.mesh.points));
  }

  /// The resultants are fitted by straight lines. The moments then get the parabola that keeps them
  /// in equilibrium with the change of the forces.
  void read(const Vectors& displacements) override {
    NodalRows global = RowMatrix::Map(resultants(displacements, 1).data(), values_.size(), 6);
    for (int q = 0; q < values_.size(); ++q) global.row(q) *= turn(values_.shapes(q)).transpose();
    global = NodalRows(linear_fit(cell().element).points_to_nodes.lazyProduct(global));
    const auto couple = [&](int end) -> Point {
      return axes(node_shapes(end)).col(0).cross(Point(global.row(end).head<3>()));
    };
    const Point bow = (couple(0) - couple(1)) * values_.weights().sum() / 12;
    forces_.resize(3, 6);
    for (int a = 0; a < 3; ++a) {
      global.row(a).tail<3>() += (a < 2 ? 1 : -0.5) * bow;
      forces_.row(a) = global.row(a) * turn(node_shapes(a));
      node_axes_[a] = axes(node_shapes(a));
      node_sizes_[a] = sizes(node_shapes(a));
    }
  }

  [[nodiscard]] NodalRows section_forces() const override { return forces_; }

  [[nodiscard]] NodalRows stresses(const Fibre& fibre) const override {
    NodalRows rows(3, 6);
    for (int a = 0; a < 3; ++a) {
      Point traction = node_sizes_[a].stress(forces_.row(a), fibre);
      traction[0] /= 2;
      const Eigen::Matrix3d half = node_axes_[a] * traction * node_axes_[a].col(0).transpose();
      rows.row(a) = components_of(half + half.transpose());
    }
    return rows;
  }

  [[nodiscard]] std::vector<Fibre> critical_fibres(const Eigen::VectorXd& shapes) const override {
    return sizes(shapes).critical_fibres(forces_.transpose() * shapes);
  }

  [[nodiscard]] std::optional<Fibre> fibre_at(const Eigen::VectorXd& shapes,
                                              const Point& arm) const override {
    const auto own = sizes(shapes);
    const Point local = axes(shapes).transpose() * (arm - interpolate(local_cell(), shapes, arms_));
    Eigen::Vector2d place(2 * local.y() / own.width, 2 * local.z() / own.height);
    const double reach = beams_.shape().is_round() ? place.norm() : place.cwiseAbs().maxCoeff();
    if (!(reach < 1.02) || arm.norm() < 0.01 * std::min(own.width, own.height) ||
        std::abs(local.x()) > 0.02 * values_.weights().sum())
      return std::nullopt;
    place /= std::max(1.0, reach);
    return Fibre{place[0], place[1]};
  }

 private:
  [[nodiscard]] const Eigen::VectorXd& node_shapes(int a) const {
    return cell().element.at_nodes[a].values;
  }
  [[nodiscard]] BeamSection::Sizes sizes(const Eigen::VectorXd& shapes) const {
    return beams_.shape().at(solid_.inputs, place_of(shapes));
  }
  /// Takes a force and a moment from the section's axes to the global ones.
  [[nodiscard]] Matrix6 turn(const Eigen::VectorXd& shapes) const {
    Matrix6 both = Matrix6::Zero();
    both.topLeftCorner<3, 3>() = both.bottomRightCorner<3, 3>() = axes(shapes);
    return both;
  }

  void prepare() override {
    for (int a = 0; a < 3; ++a) arms_[a] = beams_.offset()(solid_.inputs, locals_at(places_[a]));
  }

  void formulate(RowMatrix& strains) override {
    static const auto gauss = cell().element.fine_quadrature(2);
    const auto along = [](const Eigen::VectorXd& shapes) { return shapes[1] + shapes[2] / 2; };
    for (int g = 0; g < 2; ++g) {
      const auto& [values, gradients] = gauss[g].shapes;
      const Point tangent = tangents_at(local_cell(), gauss[g].shapes, places_).col(0);
      Eigen::Matrix<double, 6, 18> global = decltype(global)::Zero();
      for (int a = 0; a < 3; ++a) {
        global.block<3, 3>(0, 3 * a) = global.block<3, 3>(3, 9 + 3 * a) =
            gradients(0, a) * Eigen::Matrix3d::Identity();
        global.block<3, 3>(0, 9 + 3 * a) = values[a] * cross_matrix(tangent);
      }
      const double other = along(gauss[1 - g].shapes.values);
      for (int q = 0; q < values_.size(); ++q) {
        const double share = (along(values_.shapes(q)) - other) / (along(values) - other);
        strains.middleRows<6>(6 * q) +=
            Matrix6(share / tangent.norm() * turn(values_.shapes(q)).transpose())
                .lazyProduct(global);
      }
    }
  }

  /// The temperature's gradient across the section is measured at its radii of gyration.
  [[nodiscard]] Eigen::VectorXd thermal_resultants(int q) const override {
    const auto& stiffness = section(q).stiffness;
    const Point centre = values_.position(q);
    const Eigen::Matrix3d own = axes(values_.shapes(q));
    const auto gradient = [&](int axis, int bending) {
      const double radius = std::sqrt(stiffness(bending, bending) / stiffness(0, 0));
      return (temperature_at(centre + radius * own.col(axis), locals_at(centre)) -
              temperature_at(centre - radius * own.col(axis), locals_at(centre))) /
             (2 * radius);
    };
    const Vector6 strains(temperature_at(centre, locals_at(centre)), 0, 0, 0, gradient(2, 4),
                          -gradient(1, 5));
    return solid_.material(index_).expansion(solid_.inputs, locals_at(centre))[0] *
           stiffness.diagonal().cwiseProduct(strains);
  }

  /// Beside the axial force's, it has the terms of lateral-torsional buckling, and Wagner's.
  [[nodiscard]] Eigen::MatrixXd geometric_stiffness(const Eigen::VectorXd& resultants) override {
    std::vector<Eigen::Matrix3d> tensions;
    Eigen::MatrixXd half = Eigen::MatrixXd::Zero(18, 18);
    for (int q = 0; q < values_.size(); ++q) {
      const Eigen::Matrix3d own = axes(values_.shapes(q));
      const Vector6 forces = resultants.segment<6>(6 * q);
      const Eigen::Matrix3d axial = own.col(0) * own.col(0).transpose();
      tensions.emplace_back(forces[0] * axial);
      const Point shear = own.rightCols<2>() * forces.segment<2>(1);
      const auto& stiffness = section(q).stiffness;
      const double polar = (stiffness(4, 4) + stiffness(5, 5)) / stiffness(0, 0);
      const auto& [shapes, gradients] = cell().element.quadrature[q].shapes;
      const Point slopes = gradients.row(0) / values_.jacobian(q).col(0).norm();
      for (int a = 0; a < 3; ++a)
        for (int b = 0; b < 3; ++b) {
          half.block<3, 3>(9 + 3 * a, 3 * b) +=
              values_.weight(q) * shapes[a] * slopes[b] * cross_matrix(shear);
          half.block<3, 3>(9 + 3 * a, 9 + 3 * b) +=
              values_.weight(q) / 2 *
              (shapes[a] * shapes[b] * shear * own.col(0).transpose() +
               shapes[a] * slopes[b] * cross_matrix(own * forces.tail<3>()) +
               slopes[a] * slopes[b] * polar * tensions[q]);
        }
    }
    return initial_stress_matrix(tensions) + half + half.transpose();
  }

  void for_each_rotary_inertia(
      const std::function<void(int, int, const Block&)>& visit) const override {
    for (int q = 0; q < values_.size(); ++q) {
      const Eigen::Matrix3d own = axes(values_.shapes(q));
      const Eigen::Vector2d across = section(q).masses.tail<2>();
      const Block inertia = values_.weight(q) * own *
                            Point(across.sum(), across[0], across[1]).asDiagonal() *
                            own.transpose();
      for (int a = 0; a < 3; ++a)
        for (int b = 0; b < 3; ++b)
          visit(a, b, values_.shapes(q)[a] * values_.shapes(q)[b] * inertia);
    }
  }

  const Beams& beams_;
  NodalRows forces_;
  std::array<Eigen::Matrix3d, 3> node_axes_;
  std::array<BeamSection::Sizes, 3> node_sizes_{};
};

std::unique_ptr<MemberElement> Beams::make_element(const Solid& solid) const {
  return std::make_unique<BeamElement>(solid, *this);
}

}  // namespace

std::shared_ptr<const ElementSet> read_beams(const Section& entry, std::span<const Input> inputs,
                                             std::span<const Material> materials) {
  return std::make_shared<Beams>(entry, inputs, materials);
}

}  // namespace fieldcast::fem
