#include "fem/solid/elements/member_element.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <algorithm>

namespace fieldcast::fem {

Cell MemberElement::local_cell() const {
  static constexpr std::array numbers{0, 1, 2, 3, 4, 5, 6, 7, 8};
  return {cell().element, std::span(numbers).first(cell().nodes.size())};
}

void MemberElement::move_to(int cell) {
  index_ = cell;
  formulated_ = false;
  const auto nodes = this->cell().nodes;
  places_.clear();
  for (const int node : nodes) places_.push_back(solid_.mesh.points[node]);
  arms_.assign(nodes.size(), Point::Zero());
  prepare();
  offset_ = std::ranges::any_of(arms_, [](const Point& arm) { return !arm.isZero(0); });
  for (std::size_t a = 0; a < nodes.size(); ++a) places_[a] += arms_[a];
  values_.map(local_cell(), places_);

  const int material = solid_.material_of_cell[cell];
  if (std::exchange(material_, material) == material && sections_.size() == 1) return;
  const bool replaced = material != set_.materials[0];
  sections_.resize(replaced || set_.varies_in_space() ? values_.size() : 1);
  for (int q = 0; q < std::ssize(sections_); ++q) {
    const auto place = place_of(values_.shapes(q));
    auto& section = sections_[q] = set_.section(solid_.inputs, place, part_);
    if (!replaced) continue;
    section.stiffness *= stiffening(values_.shapes(q));
    const double heavier = (*solid_.material(cell).density)(solid_.inputs, place) /
                           (*solid_.materials[set_.materials[0]].density)(solid_.inputs, place);
    for (const int i :
         {SectionProperties::material, SectionProperties::rotary_y, SectionProperties::rotary_z})
      section.masses[i] *= heavier;
  }
}

double MemberElement::temperature_at(const Point& point, const Locals& middle) const {
  const auto& material = solid_.material(index_);
  const double own = material.expansion(solid_.inputs, locals_at(point))[0];
  const double usual = material.expansion(solid_.inputs, middle)[0];
  return (*solid_.temperature)(solid_.inputs, locals_at(point)) * (usual != 0 ? own / usual : 1);
}

double MemberElement::modulus_spread() const {
  const auto modulus = [&](const Point& point) {
    return solid_.material(index_).youngs_modulus(solid_.inputs, locals_at(point));
  };
  double spread = 0;
  for (int q = 0; q < values_.size() && resultant_count() > 1; ++q) {
    const Eigen::Matrix3d own = axes(values_.shapes(q));
    const auto& stiffness = section(q).stiffness;
    const double middle = modulus(interpolate(cell(), values_.shapes(q), solid_.mesh.points));
    const auto along = [&](const Point& arm) {
      return std::max(std::abs(modulus(values_.position(q) + arm) / middle - 1),
                      std::abs(modulus(values_.position(q) - arm) / middle - 1));
    };
    spread = std::max(
        spread, cell().element.dimension == 2
                    ? along(section(q).size / 2 * own.col(2))
                    : along(std::sqrt(3 * stiffness(5, 5) / stiffness(0, 0)) * own.col(1)) +
                          along(std::sqrt(3 * stiffness(4, 4) / stiffness(0, 0)) * own.col(2)));
  }
  return spread;
}

double MemberElement::stiffening(const Eigen::VectorXd& shapes) const {
  if (material_ == set_.materials[0]) return 1;
  const auto place = place_of(shapes);
  return solid_.material(index_).youngs_modulus(solid_.inputs, place) /
         solid_.materials[set_.materials[0]].youngs_modulus(solid_.inputs, place);
}

void MemberElement::move_to_nodes(RowMatrix& matrix) const {
  const auto count = std::ssize(arms_);
  for (int a = 0; offset_ && a < count; ++a)
    matrix.middleCols<3>(3 * (count + a)) -=
        RowMatrix(matrix.middleCols<3>(3 * a).lazyProduct(cross_matrix(arms_[a])));
}

const RowMatrix& MemberElement::strains() {
  if (std::exchange(formulated_, true)) return strains_;
  strains_.setZero(strain_count(), 3 * std::ssize(slots()));
  formulate(strains_);
  move_to_nodes(strains_);
  return strains_;
}

void MemberElement::integrate_stiffness() {
  const int count = resultant_count();
  weighted_.setZero(strains().rows(), strains().cols());
  for (int q = 0; q < values_.size(); ++q)
    for (int i = 0; i < count; ++i)
      for (int j = 0; j < count; ++j)
        if (const double modulus = section(q).stiffness(i, j); modulus != 0)
          weighted_.row(q * count + i) += values_.weight(q) * modulus * strains_.row(q * count + j);
  inner_products(strains_, weighted_, products_);
}

Eigen::VectorXd MemberElement::point_masses() const {
  Eigen::VectorXd masses = values_.weights();
  for (int q = 0; q < values_.size(); ++q) masses[q] *= section(q).mass();
  return masses;
}

double MemberElement::volume() const {
  double sum = 0;
  for (int q = 0; q < values_.size(); ++q) sum += values_.weight(q) * section(q).size;
  return sum;
}

/// A parabola is shorter than its arc by about a thousandth of this, but a deflection goes with the
/// cube of the length.
double MemberElement::geometry_error() const {
  const Point chord = places_[1] - places_[0];
  const Point bow = places_[2] - (places_[0] + places_[1]) / 2;
  return std::pow(8 * bow.cross(chord).norm() / chord.squaredNorm(), 4) / 250;
}

std::vector<Block> MemberElement::swings(int q) const {
  const auto count = std::ssize(arms_);
  std::vector<Block> blocks;
  if (!set_.rotates() || (cell().element.dimension == 2 && !offset_ && section(q).mass_centre == 0))
    return blocks;
  const auto linked = solid_.layout().displacement_on(cell(), values_.shapes(q));
  for (int a = 0; a < count; ++a) {
    blocks.emplace_back(-values_.shapes(q)[a] * cross_matrix(mass_arm(a)));
    if (std::ssize(linked) > count) blocks[a] += linked[count + a].second;
  }
  return blocks;
}

void MemberElement::for_each_mass_block(
    const std::function<void(int, int, const Block&)>& visit) const {
  const auto count = static_cast<int>(arms_.size());
  const auto all = slots();
  if (is_lumped()) return for_each_lumped_block(visit);
  for_each_rotary_inertia(
      [&](int a, int b, const Block& block) { visit(all[count + a], all[count + b], block); });
  for_each_swing_block(Block::Identity(),
                       [&](int a, int b, const Block& block) { visit(all[a], all[b], block); });
}

Block MemberElement::lumped_twist() const {
  Block half = Block::Zero();
  if (cell().element.dimension == 2 || !set_.twist_inertia) return half;
  for_each_rotary_inertia([&](int, int, const Block& block) { half += block / 2; });
  const Point axis = (places_[1] - places_[0]).normalized();
  return axis.dot(half * axis) * axis * axis.transpose();
}

Eigen::RowVectorXd MemberElement::lumping_error(const Vectors& fields) const {
  Eigen::RowVectorXd error = StructuralElement::lumping_error(fields);
  if (const Block twist = lumped_twist(); !twist.isZero(0)) {
    const Eigen::Matrix3Xd turn =
        fields.middleRows<3>(3 * slots()[4]) - fields.middleRows<3>(3 * slots()[3]);
    error -= turn.cwiseProduct(twist.lazyProduct(turn)).colwise().sum() / 3;
  }
  return error;
}

void MemberElement::for_each_lumped_block(
    const std::function<void(int, int, const Block&)>& visit) const {
  if (!set_.rotates()) return;
  const Block twist = lumped_twist();
  const Eigen::VectorXd masses = lumped_masses();
  for (int a = 0; a < cell().element.corner_count; ++a) {
    const int move = slots()[a], turn = slots()[arms_.size() + a];
    const Block swing = -cross_matrix(mass_arm(a));
    if (!twist.isZero(0)) visit(turn, turn, twist);
    if (swing.isZero(0)) continue;
    visit(move, turn, masses[a] * swing);
    visit(turn, move, masses[a] * swing.transpose());
    visit(turn, turn, masses[a] * swing.transpose() * swing);
  }
}

void MemberElement::for_each_swing_block(
    const Block& metric, const std::function<void(int, int, const Block&)>& visit) const {
  const auto count = static_cast<int>(arms_.size());
  RowMatrix sums;
  for (int q = 0; q < values_.size(); ++q) {
    const auto swing = swings(q);
    if (swing.empty()) continue;
    RowMatrix motion(3, 6 * count);
    for (int a = 0; a < count; ++a) {
      motion.middleCols<3>(3 * a) = values_.shapes(q)[a] * Block::Identity();
      motion.middleCols<3>(3 * (count + a)) = swing[a];
    }
    if (sums.size() == 0) sums.setZero(6 * count, 6 * count);
    sums += values_.weight(q) * section(q).mass() *
            motion.transpose().lazyProduct(RowMatrix(metric.lazyProduct(motion)));
  }
  for (int a = 0; a < sums.rows() / 3; ++a)
    for (int b = a < count ? count : 0; b < 2 * count; ++b)
      visit(a, b, sums.block<3, 3>(3 * a, 3 * b));
}

void MemberElement::add_weights(Vectors& weights) const {
  StructuralElement::add_weights(weights);
  for (int q = 0; q < values_.size(); ++q)
    for (auto slot = slots().begin() + std::ssize(arms_); const Block& swing : swings(q))
      weights.middleRows<3>(3 * *slot++) +=
          values_.weight(q) * section(q).mass() * swing.transpose();
}

void MemberElement::add_centrifugal_forces(Vectors& forces) const {
  StructuralElement::add_centrifugal_forces(forces);
  const auto& spin = *solid_.structure.spin;
  const auto moment = [&](int a) { return forces.block<3, 1>(3 * slots()[arms_.size() + a], 0); };
  for (int q = 0; q < values_.size(); ++q)
    for (int a = 0; const Block& swing : swings(q))
      moment(a++) += values_.weight(q) * section(q).mass() * swing.transpose() *
                     spin.acceleration(solid_.inputs, values_.position(q));
  const Point turning = spin.angular_velocity(solid_.inputs);
  for_each_rotary_inertia(
      [&](int a, int, const Block& inertia) { moment(a) -= turning.cross(inertia * turning); });
}

void MemberElement::add_spin_stiffness(Eigen::MatrixXd& matrix) {
  StructuralElement::add_spin_stiffness(matrix);
  const auto& spin = *solid_.structure.spin;
  const auto count = static_cast<int>(arms_.size());
  for_each_swing_block(spin.gradient(solid_.inputs), [&](int a, int b, const Block& block) {
    matrix.block<3, 3>(3 * a, 3 * b) -= block;
  });
  for_each_rotary_inertia([&](int a, int b, const Block& inertia) {
    matrix.block<3, 3>(3 * (count + a), 3 * (count + b)) +=
        tilting_stiffness(inertia, spin.angular_velocity(solid_.inputs));
  });
}

double MemberElement::twice_energy(const Vectors& displacements) {
  const Eigen::VectorXd state = resultants(displacements, 1);
  double sum = 0;
  for (int q = 0; q < values_.size(); ++q) {
    const Eigen::VectorXd own = state.segment(q * resultant_count(), resultant_count());
    sum += values_.weight(q) * own.dot(section(q).stiffness.llt().solve(own));
  }
  return sum;
}

RowMatrix MemberElement::strains_under(const Vectors& displacements) {
  RowMatrix moved(3 * std::ssize(slots()), displacements.cols());
  for (int a = 0; const int slot : slots())
    moved.middleRows<3>(3 * a++) = displacements.middleRows<3>(3 * slot);
  RowMatrix result(strain_count(), moved.cols());
  combine(strains(), moved, result);
  return result;
}

RowMatrix MemberElement::resultants(const Vectors& displacements, int heated) {
  const int count = resultant_count();
  const RowMatrix strained = strains_under(displacements);
  RowMatrix result = RowMatrix::Zero(strained.rows(), strained.cols());
  for (int q = 0; q < values_.size(); ++q) {
    for (int i = 0; i < count; ++i)
      for (int j = 0; j < count; ++j)
        if (const double modulus = section(q).stiffness(i, j); modulus != 0)
          result.row(q * count + i) += modulus * strained.row(q * count + j);
    if (solid_.temperature && heated > 0)
      result.block(q * count, 0, count, heated).colwise() -= thermal_resultants(q);
  }
  return result;
}

Eigen::RowVectorXd MemberElement::rounding_energy(const Vectors& displacements) {
  const int count = resultant_count();
  Eigen::RowVectorXd diagonal = Eigen::RowVectorXd::Zero(strains().cols());
  for (int row = 0; row < strains_.rows(); ++row)
    diagonal += values_.weight(row / count) *
                section(row / count).stiffness(row % count, row % count) *
                strains_.row(row).cwiseAbs2();
  Eigen::RowVectorXd energies = Eigen::RowVectorXd::Zero(displacements.cols());
  for (int i = 0; i < diagonal.size(); ++i)
    energies += diagonal[i] * displacements.row(3 * slots()[i / 3] + i % 3).cwiseAbs2();
  return std::numeric_limits<double>::epsilon() / 4 * energies;
}

void MemberElement::add_work(const RowMatrix& weighted_resultants, Vectors& forces) {
  RowMatrix sums;
  inner_products(strains(), weighted_resultants, sums);
  for (int a = 0; const int slot : slots())
    forces.middleRows<3>(3 * slot) += sums.middleRows<3>(3 * a++);
}

void MemberElement::add_internal_forces(const Vectors& displacements, Vectors& forces) {
  RowMatrix weighted = resultants(displacements, 1);
  for (int row = 0; row < weighted.rows(); ++row)
    weighted.row(row) *= values_.weight(row / resultant_count());
  add_work(weighted, forces);
}

Eigen::MatrixXd MemberElement::stress_stiffness(const Vectors& displacements) {
  Eigen::VectorXd state = resultants(displacements, 1);
  RowMatrix result = geometric_stiffness(state);
  if (solid_.structure.has_body_force() && set_.rotates()) {
    const Eigen::VectorXd masses = values_.shapes().transpose().lazyProduct(point_masses());
    for (int a = 0, count = static_cast<int>(arms_.size()); a < count; ++a)
      result.block<3, 3>(3 * (count + a), 3 * (count + a)) +=
          pendulum_stiffness(-masses[a] * solid_.structure.body_force(solid_.inputs, places_[a]),
                             mass_arm(a))
              .bottomRightCorner<3, 3>();
  }
  if (!offset_) return result;
  move_to_nodes(result);
  result.transposeInPlace();
  move_to_nodes(result);
  for (int row = 0; row < state.size(); ++row)
    state[row] *= values_.weight(row / resultant_count());
  for (int a = 0, count = static_cast<int>(arms_.size()); a < count; ++a)
    result.block<3, 3>(3 * (count + a), 3 * (count + a)) +=
        pendulum_stiffness(strains_.middleCols<3>(3 * a).transpose().lazyProduct(state), arms_[a])
            .bottomRightCorner<3, 3>();
  return result;
}

void MemberElement::add_root_forces(RowMatrix amounts, Vectors& forces) {
  const int count = resultant_count();
  Eigen::MatrixXd root;
  for (int q = 0; q < values_.size(); ++q) {
    if (q < std::ssize(sections_)) root = section(q).stiffness.llt().matrixL();
    auto own = amounts.middleRows(q * count, count);
    own = RowMatrix(std::sqrt(values_.weight(q)) * root.lazyProduct(own));
  }
  add_work(amounts, forces);
}

Stress MemberElement::strain_weights(const Point& direction, const Eigen::VectorXd& shapes,
                                     const Fibre& /*fibre*/) const {
  return solid_.material(index_).strain_weights(direction, Eigen::Matrix3d::Identity(),
                                                solid_.inputs, place_of(shapes));
}

}  // namespace fieldcast::fem
