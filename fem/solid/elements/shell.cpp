#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>

#include "core/units.hpp"
#include "fem/mesh/linear_fit.hpp"
#include "fem/solid/affine_factor.hpp"
#include "fem/solid/elements/laminate.hpp"
#include "fem/solid/elements/member_element.hpp"
#include "fem/solid/elements/shell_strains.hpp"

namespace fieldcast::fem {
namespace {

class Shells final : public ElementSet {
 public:
  Shells(const Section& entry, std::span<const Input> inputs, std::span<const Material> all)
      : all_(all.begin(), all.end()) {
    const auto plies = entry.sections("plies");
    if (const auto thickness = entry.find("thickness"); thickness && !plies.empty())
      throw InputError(thickness->place(), "stands beside 'plies'. Keep one of the two.");
    for (const auto& ply : plies.empty() ? std::vector{entry} : plies) {
      materials.push_back(choose_material(ply.find("material") ? ply : entry, all));
      dimensions.emplace_back(measured(ply.at("thickness"), measures::length), inputs, "xyz",
                              positive);
      const auto angle = plies.empty() ? std::nullopt : ply.find("angle");
      angles_.push_back(angle ? Expression(measured(*angle, measures::angle), inputs, "xyz")
                              : Expression());
    }
    if (const auto mass = entry.find("mass_per_area"))
      nonstructural_mass = {measured(*mass, measures::area_density), inputs, "xyz", non_negative};
    if (const auto setting = entry.find("offset"))
      offset_ = {measured(*setting, measures::length), inputs, "xyz"};
    const bool orthotropic = std::ranges::any_of(
        materials, [&](int index) { return all[index].orthotropy.has_value(); });
    if (orthotropic && !entry.find("orientation"))
      throw InputError(entry.place(),
                       "has an orthotropic material, but no direction for its first axis. Add "
                       "orientation = [1, 0, 0] or the like.");
    if (const auto setting = entry.find("orientation"))
      orientation_.emplace(*setting, inputs, "xyz");
    if (const auto factor = entry.find("shear_factor")) shear_factor_ = factor->positive_number();
    if (const auto factor = plies.size() > 1 ? std::nullopt : entry.find("bending_factor"))
      bending_factor_ = factor->positive_number();
    plain_ = materials.size() == 1 && !orthotropic;
    find_factors();
  }

  [[nodiscard]] std::unique_ptr<MemberElement> make_element(const Solid& solid) const override;
  [[nodiscard]] int inner_rotations(const Element& element) const override {
    return element.shape == Shape::triangle ? 1 : 0;
  }

  [[nodiscard]] std::array<double, 2> faces(std::span<const double> inputs,
                                            const Locals& place) const override {
    double half = 0;
    for (const auto& thickness : dimensions) half += thickness(inputs, place) / 2;
    return {offset_(inputs, place) - half, offset_(inputs, place) + half};
  }

  /// The wall, with the thermal expansions of these materials.
  [[nodiscard]] Laminate wall(std::span<const Material> of_solid, std::span<const double> inputs,
                              const Locals& place, bool unit = false) const {
    std::vector<Laminate::Ply> plies;
    plies.reserve(materials.size());
    for (std::size_t i = 0; i < materials.size(); ++i)
      plies.emplace_back(unit ? unit_material_ : of_solid[materials[i]],
                         value_of(dimensions[i], inputs, place, unit), angles_[i](inputs, place),
                         inputs, place);
    return Laminate(std::move(plies));
  }

  [[nodiscard]] const Expression& offset() const { return offset_; }
  [[nodiscard]] const std::optional<VectorExpression>& orientation() const { return orientation_; }

 private:
  /// A plain wall is affine in its thickness and in the cube of that.
  void find_factors() {
    reshaping_ = angles_;
    reshaping_.push_back(offset_);
    if (orientation_)
      reshaping_.insert(reshaping_.end(), orientation_->components().begin(),
                        orientation_->components().end());
    stiffness_factors_.assign(drilling_row + 1, "1");
    if (!plain_) {
      reshaping_.insert(reshaping_.end(), dimensions.begin(), dimensions.end());
      reshaping_.push_back(nonstructural_mass);
      for (const int index : materials) {
        std::ranges::copy(all_[index].elastic_constants(), std::back_inserter(reshaping_));
        reshaping_.push_back(all_[index].density.value_or(Expression()));
        if (const auto& orthotropy = all_[index].orthotropy)
          std::ranges::copy(orthotropy->expansions, std::back_inserter(scaling_));
        scaling_.push_back(all_[index].thermal_expansion.value_or(Expression()));
      }
      return;
    }
    auto& unit = unit_material_ = all_[materials[0]];
    unit.density = unit.density.value_or(Expression());
    scaling_ = {unit.youngs_modulus, *unit.density, unit.thermal_expansion.value_or(Expression())};
    reshaping_.push_back(unit.poisson_ratio);
    const auto modulus = take_factor(unit.youngs_modulus);
    const auto density = take_factor(*unit.density);
    const auto once = factor_of(dimensions[0]);
    const auto cubed = once == "1" ? once : fmt::format("({})^3", once);
    for (int row = 0; row <= drilling_row; ++row)
      stiffness_factors_[row] = product_of(
          modulus, (row >= bending_rows && row < shear_rows) || row == drilling_row ? cubed : once);
    mass_factors_ = {product_of(density, once), factor_of(nonstructural_mass),
                     product_of(density, cubed), product_of(density, cubed)};
  }

  [[nodiscard]] SectionProperties evaluate(std::span<const double> inputs, const Locals& place,
                                           bool unit) const override {
    auto section = wall(all_, inputs, place, unit && plain_)
                       .properties(value_of(nonstructural_mass, inputs, place, unit && plain_));
    section.stiffness.block<3, 3>(bending_rows, bending_rows) *= bending_factor_;
    section.stiffness.block<2, 2>(shear_rows, shear_rows) *= shear_factor_;
    return section;
  }

  std::vector<Material> all_;
  std::vector<Expression> angles_;
  Expression offset_;
  std::optional<VectorExpression> orientation_;
  double bending_factor_ = 1;
  double shear_factor_ = 1;
  bool plain_ = true;  ///< Whether the wall is of one isotropic material.
  Material unit_material_;
};

/// A shell with six DOFs at each node. See shell_strains() for its kinematics.
class ShellElement final : public MemberElement {
 public:
  ShellElement(const Solid& solid, const Shells& shells)
      : MemberElement(solid, shells), shells_(shells) {}

  [[nodiscard]] Eigen::Matrix3d axes(const Eigen::VectorXd& shapes) const override {
    return axes_across(director(shapes), shapes);
  }

  void read(const Vectors& displacements) override {
    strained_ = strains_under(displacements);
    find_walls();
  }

  [[nodiscard]] NodalRows stresses(const Fibre& fibre) const override {
    Eigen::Matrix<double, Eigen::Dynamic, 5> local(values_.size(), 5);
    for (int q = 0; q < values_.size(); ++q) {
      const auto strains = strained_.segment<drilling_row>((drilling_row + 1) * q);
      const auto& ply = wall(q).plies()[fibre.ply];
      const double height = height_of(fibre, wall(q));
      Point elastic = strains.head<3>() + height * strains.segment<3>(bending_rows);
      if (solid_.temperature) elastic -= ply.expansion * temperature(q, height);
      local.row(q) << stiffening(values_.shapes(q)) * (ply.stiffness * elastic).transpose(),
          wall(q)
              .shear_profile(height)
              .cwiseProduct(section(q).stiffness.block<2, 2>(shear_rows, shear_rows) *
                            strains.tail<2>())
              .transpose();
    }
    NodalRows rows(cell().element.size(), 6);
    for (int a = 0; a < rows.rows(); ++a) {
      const Eigen::Matrix<double, 1, 5> s =
          linear_fit(cell().element).points_to_nodes.row(a).lazyProduct(local);
      const Eigen::Matrix3d own = axes(cell().element.at_nodes[a].values);
      constexpr double root = std::numbers::sqrt2;
      rows.row(a) = components_of(
          own * from_mandel({s[0], s[1], 0, s[2], root * s[4], root * s[3]}) * own.transpose());
    }
    return rows;
  }

  /// Each ply's faces and middle, from the top down.
  [[nodiscard]] std::vector<Fibre> critical_fibres(const Eigen::VectorXd&) const override {
    std::vector<Fibre> fibres;
    for (auto ply = static_cast<int>(set_.materials.size()); ply-- > 0;)
      for (const double z : {1, 0, -1}) fibres.push_back({0, z, ply});
    return fibres;
  }

  [[nodiscard]] std::optional<Fibre> fibre_at(const Eigen::VectorXd& shapes,
                                              const Point& arm) const override {
    const auto own = shells_.wall(solid_.materials, solid_.inputs, place_of(shapes));
    const Point normal = director(shapes);
    double height = normal.dot(arm - interpolate(local_cell(), shapes, arms_));
    const double size = std::sqrt(values_.weights().sum());
    const double doubt = size * std::sqrt(lean());
    if (arm.norm() < doubt + 0.01 * own.thickness() ||
        std::abs(height) > 0.51 * own.thickness() + doubt ||
        normal.cross(arm).norm() > 0.02 * size + 0.1 * arm.norm())
      return std::nullopt;
    // If the cell misses the true surface by much of the wall, only the side is known.
    if (doubt > 0.1 * own.thickness()) height = std::copysign(own.thickness(), height);
    int ply = 0;
    while (ply + 1 < std::ssize(own.plies()) && own.plies()[ply + 1].bottom < height) ++ply;
    const auto& found = own.plies()[ply];
    return Fibre{0, std::clamp(2 * (height - found.bottom) / found.thickness - 1, -1.0, 1.0), ply};
  }

  [[nodiscard]] Stress strain_weights(const Point& direction, const Eigen::VectorXd& shapes,
                                      const Fibre& fibre) const override {
    const auto place = place_of(shapes);
    Eigen::Matrix3d own = axes(shapes);
    own.leftCols<2>() *=
        shells_.wall(solid_.materials, solid_.inputs, place).plies()[fibre.ply].axes;
    return solid_.materials[set_.materials[fibre.ply]].strain_weights(direction, own, solid_.inputs,
                                                                      place) /
           stiffening(shapes);
  }

  /// A chord or a parabola is shorter than the arc through its nodes.
  [[nodiscard]] double geometry_error() const override {
    double arc = 0;
    for (const auto& edge : cell().element.edges)
      arc = std::max(arc, (directors_[edge.to] - directors_[edge.from]).norm());
    return lean() / 2 + std::pow(arc, 4) / 960;
  }

 private:
  /// The mean square angle between the directors and the cell's own normals.
  [[nodiscard]] double lean() const {
    double sum = 0;
    for (int q = 0; q < values_.size(); ++q)
      sum += director(values_.shapes(q)).cross(values_.normal(q)).squaredNorm();
    return sum / values_.size();
  }
  static double height_of(const Fibre& fibre, const Laminate& wall) {
    const auto& ply = wall.plies()[fibre.ply];
    return ply.bottom + (1 + fibre.z) / 2 * ply.thickness;
  }
  [[nodiscard]] Point director(const Eigen::VectorXd& shapes) const {
    return interpolate(local_cell(), shapes, directors_).normalized();
  }
  [[nodiscard]] double temperature(int q, double height) const {
    return temperature_at(values_.position(q) + height * director(values_.shapes(q)),
                          place_of(values_.shapes(q)));
  }
  [[nodiscard]] const Laminate& wall(int q) const { return walls_[walls_.size() == 1 ? 0 : q]; }

  void find_walls() {
    if (walls_.size() == 1) return;
    walls_.clear();
    for (int q = 0; q < (set_.varies_in_space() ? values_.size() : 1); ++q)
      walls_.push_back(shells_.wall(solid_.materials, solid_.inputs, place_of(values_.shapes(q))));
  }

  /// The first axis is the projection of the orientation or, without one, of an edge.
  [[nodiscard]] Eigen::Matrix3d axes_across(const Point& normal,
                                            const Eigen::VectorXd& shapes) const {
    const auto& given = shells_.orientation();
    const Point along = given ? (*given)(solid_.inputs, place_of(shapes)) : places_[1] - places_[0];
    const Point second = normal.cross(along.normalized());
    if (given && second.norm() < 0.02)
      throw InputError(given->place(),
                       "is normal to the shell at {}, or has no length there. Give a direction "
                       "along the shell, or give that surface an entry of its own.",
                       to_text(places_[0]));
    Eigen::Matrix3d result;
    result << second.normalized().cross(normal), second.normalized(), normal;
    return result;
  }

  void prepare() override {
    directors_ = solid_.layout().directors().of(index_);
    for (std::size_t a = 0; a < arms_.size(); ++a)
      arms_[a] = shells_.offset()(solid_.inputs, locals_at(places_[a])) * directors_[a];
  }

  void formulate(RowMatrix& strains) override {
    point_axes_.resize(values_.size());
    for (int q = 0; q < values_.size(); ++q)
      point_axes_[q] = axes_across(values_.normal(q), values_.shapes(q));
    Eigen::Matrix3d membrane = Eigen::Matrix3d::Zero();
    if (solid_.temperature || cell().element.size() == 4) {
      find_walls();
      for (const auto& ply : wall(0).plies()) membrane += ply.thickness * ply.stiffness;
    }
    shell_strains({cell().element, places_, directors_, values_, point_axes_}, membrane, strains);
  }

  [[nodiscard]] Eigen::VectorXd thermal_resultants(int q) const override {
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(drilling_row + 1);
    for (const auto& ply : wall(q).plies())
      for (const double side : {-1, 1}) {
        const double height = ply.bottom + (0.5 + side * std::sqrt(1.0 / 12)) * ply.thickness;
        const Point force =
            ply.thickness / 2 * temperature(q, height) * ply.stiffness * ply.expansion;
        sums.segment<3>(membrane_rows) += force;
        sums.segment<3>(bending_rows) += height * force;
      }
    return sums;
  }

  [[nodiscard]] Eigen::MatrixXd geometric_stiffness(const Eigen::VectorXd& resultants) override {
    std::vector<Eigen::Matrix3d> tensions;
    tensions.reserve(values_.size());
    for (int q = 0; q < values_.size(); ++q) {
      const Point n = resultants.segment<3>((drilling_row + 1) * q);
      tensions.emplace_back(point_axes_[q] * from_mandel({n[0], n[1], 0, n[2], 0, 0}) *
                            point_axes_[q].transpose());
    }
    return initial_stress_matrix(tensions);
  }

  [[nodiscard]] Point mass_arm(int a) const override {
    return arms_[a] + section(0).mass_centre * directors_[a];
  }

  /// The rotary inertia is small, so it is lumped (Hinton, Rock and Zienkiewicz). The drilling
  /// rotation has none, or its weak spring would give spurious modes.
  void for_each_rotary_inertia(
      const std::function<void(int, int, const Block&)>& visit) const override {
    Eigen::VectorXd inertias = values_.weights();
    for (int q = 0; q < values_.size(); ++q)
      inertias[q] *= section(q).masses[SectionProperties::rotary_y];
    if (inertias.isZero(0)) return;
    const Eigen::VectorXd shares = values_.shapes().cwiseAbs2().transpose().lazyProduct(inertias);
    for (int a = 0; a < shares.size(); ++a)
      visit(a, a,
            inertias.sum() * shares[a] / shares.sum() *
                (Block::Identity() - directors_[a] * directors_[a].transpose()));
  }

  const Shells& shells_;
  std::span<const Point> directors_;
  std::vector<Eigen::Matrix3d> point_axes_;
  std::vector<Laminate> walls_;  ///< One for each point, unless they are all alike.
  Eigen::VectorXd strained_;
};

std::unique_ptr<MemberElement> Shells::make_element(const Solid& solid) const {
  return std::make_unique<ShellElement>(solid, *this);
}

}  // namespace

std::shared_ptr<const ElementSet> read_shells(const Section& entry, std::span<const Input> inputs,
                                              std::span<const Material> materials) {
  return std::make_shared<Shells>(entry, inputs, materials);
}

}  // namespace fieldcast::fem
