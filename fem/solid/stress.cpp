#include "fem/solid/stress.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "fem/mesh/linear_fit.hpp"
#include "fem/solid/elements/elements.hpp"
#include "fem/solid/shell_patches.hpp"

namespace fieldcast::fem {
namespace {

using NodalRows = MemberElement::NodalRows;

/// Across a tightly curved wall, the stress is far from linear. This is its parabola, with a row
/// for each node, in a quadratic hexahedron that was swept across such a wall along its third axis.
NodalRows bend_parabolas(const SolidElement& cell, const NodalRows& at_points) {
  constexpr int axis = 2, stride = 9;
  const auto& element = cell.cell().element;
  const auto& values = cell.values();
  const int middle = values.size() / 2;
  const double taper =
      std::abs(std::log(values.weight(middle + stride) / values.weight(middle - stride)));
  const double share = std::clamp(taper / 0.03 - 1, 0.0, 1.0);
  NodalRows parabolas = NodalRows::Zero(values.size(), 6);
  const Point lengths = values.jacobian(middle).colwise().norm();
  if (share == 0 || lengths[axis] > 2 * lengths.head<2>().minCoeff()) return parabolas;
  for (int q = 0; q < values.size(); ++q) {
    const int first = q - q / stride % 3 * stride;
    const auto at = [&](int i) { return at_points.row(first + i * stride); };
    parabolas.row(q) = share / 1.8 * (at(0) - 2 * at(1) + at(2));
    // The cell's strain across the wall is only linear, so the pressure in the parabola is
    // spurious.
    const Point across = values.jacobian(q).inverse().row(axis).normalized();
    Stress weights = components_of(across * across.transpose());
    weights.tail<3>() *= 2;
    parabolas.row(q).head<3>().array() -= parabolas.row(q).dot(weights);
  }
  NodalRows nodal = linear_fit(element).points_to_nodes.lazyProduct(parabolas);
  for (int a = 0; a < nodal.rows(); ++a) nodal.row(a) *= element.nodes[a][axis] == 0.5 ? -0.5 : 1;
  return nodal;
}

/// The linear fit of a solid cell's stresses, with a row for each of its nodes. A row has each
/// field's xx, then each field's yy, and so on.
RowMatrix fitted_stresses(const SolidElement& cell, const Vectors& fields) {
  thread_local RowMatrix at_points;
  cell.stresses(fields, 1, at_points);
  const auto& element = cell.cell().element;
  RowMatrix fitted = linear_fit(element).points_to_nodes.lazyProduct(at_points);
  for (int j = 0; j < fields.cols() && element.size() == 27; ++j) {
    const auto own = Eigen::seqN(j, 6, fields.cols());
    fitted(Eigen::all, own) += bend_parabolas(cell, at_points(Eigen::all, own));
  }
  return fitted;
}

NodalRows rows_of(const MemberElement& member, const Quantity& quantity, const Fibre& fibre) {
  return quantity.of_section ? member.section_forces() : member.stresses(fibre);
}

/// The walk of for_each_nodal_stress().
class NodalStressWalk {
 public:
  using Visitor = std::function<void(int, int, const Stresses&)>;

  NodalStressWalk(const Solid& solid, const Vectors& fields, const Quantity& quantity,
                  const Visitor& visit)
      : solid_(solid),
        mesh_(solid.mesh),
        fields_(fields),
        quantity_(quantity),
        visit_(visit),
        readable_(readable_cells(quantity, solid)),
        elements_(solid) {}

  void run() {
    for (int material = 0; material < std::ssize(solid_.materials) && mesh_.solid_count > 0;
         ++material)
      add_solids(material);
    for (int j = 0; j < fields_.cols() && mesh_.has_members(); ++j)
      columns_.emplace_back(fields_.col(j));
    if (mesh_.shell_count > 0) add_shells();
    for (int c = mesh_.first_line(); c < mesh_.cells.size(); ++c)
      if (readable_[c]) add_line(c);
  }

 private:
  /// `row` is laid out as in fitted_stresses().
  void offer(int node, int cell, const double* row, const Fibre& fibre = {}) {
    stresses_ = Stresses::Map(row, 6, fields_.cols());
    if (quantity_.over_yield) {
      const auto& material = cell < mesh_.solid_count
                                 ? solid_.material(cell)
                                 : solid_.materials[solid_.set_of(cell).materials[fibre.ply]];
      if (!material.yield_strength) return;
      stresses_ /= (*material.yield_strength)(solid_.inputs, locals_at(mesh_.points[node]));
    }
    visit_(node, cell, stresses_);
  }

  void add_solids(int material) {
    const auto width = 6 * fields_.cols();
    RowMatrix sums =
        RowMatrix::Zero(mesh_.node_count(), width + 1);  // The last column counts the cells.
    std::vector<int> cell_at(mesh_.points.size(), -1);
    for (int c = mesh_.solid_count; c-- > 0;) {
      if (solid_.material_of_cell[c] != material || !readable_[c]) continue;
      for (const int node : mesh_.cells[c].nodes) cell_at[node] = c;
      if (!solid_.cell_share.owns(c)) continue;
      const auto fitted = fitted_stresses(elements_.solid_at(c), fields_);
      for (int a = 0; const int node : mesh_.cells[c].nodes) {
        sums.row(node).head(width) += fitted.row(a++);
        ++sums(node, width);
      }
    }
    solid_.cell_share.sum_in_place({sums.data(), static_cast<std::size_t>(sums.size())});
    for (int node = 0; node < mesh_.node_count(); ++node) {
      if (cell_at[node] < 0) continue;
      sums.row(node).head(width) /= sums(node, width);
      offer(node, cell_at[node], &sums(node, 0));
    }
  }

  /// For each of some fibres of a member, a row for each of its nodes.
  [[nodiscard]] std::vector<RowMatrix> read_member(MemberElement& member,
                                                   std::span<const Fibre> fibres) const {
    std::vector rows(fibres.size(), RowMatrix(member.cell().element.size(), 6 * fields_.cols()));
    for (int j = 0; j < fields_.cols(); ++j) {
      member.read(columns_[j]);
      for (std::size_t i = 0; i < fibres.size(); ++i)
        rows[i](Eigen::all, Eigen::seqN(j, 6, fields_.cols())) =
            rows_of(member, quantity_, fibres[i]);
    }
    return rows;
  }

  /// A vertex's sums are kept only until its last cell has been met, as a laminate has many fibres.
  void add_shells() {
    const auto& patches = patches_of(solid_);
    std::vector<int> left(patches.vertex_count());
    for (int c = mesh_.solid_count; c < mesh_.first_line(); ++c)
      for (const int vertex : patches.vertices(c)) left[vertex] += readable_[c] ? 1 : 0;
    const auto counts = left;
    std::vector<RowMatrix> sums(left.size());
    for (int c = mesh_.solid_count; c < mesh_.first_line(); ++c) {
      if (!readable_[c]) continue;
      auto& shell = elements_.member_at(c);
      const auto fibres = fibres_for(quantity_, shell, {});
      const auto rows = read_member(shell, fibres);
      for (int a = 0; const int vertex : patches.vertices(c)) {
        auto& sum = sums[vertex];
        if (sum.size() == 0) sum.setZero(std::ssize(fibres), 6 * fields_.cols());
        for (int i = 0; i < sum.rows(); ++i) sum.row(i) += rows[i].row(a) / counts[vertex];
        const int node = mesh_.cells[c].nodes[a++];
        if (--left[vertex] > 0) continue;
        for (int i = 0; i < sum.rows(); ++i) offer(node, c, &sum(i, 0), fibres[i]);
        sum = {};
      }
    }
  }

  /// Lines that meet have stresses of their own, so those are not averaged. The first field
  /// chooses the fibres.
  void add_line(int cell) {
    auto& line = elements_.member_at(cell);
    for (int a = 0; const int node : line.cell().nodes) {
      line.read(columns_[0]);
      for (const auto& rows :
           read_member(line, fibres_for(quantity_, line, line.cell().element.at_nodes[a].values)))
        offer(node, cell, &rows(a, 0));
      ++a;
    }
  }

  const Solid& solid_;
  const Mesh& mesh_;
  const Vectors& fields_;
  const Quantity& quantity_;
  const Visitor& visit_;
  std::vector<bool> readable_;
  Elements elements_;
  std::vector<Vectors> columns_;  ///< Members read one field at a time.
  Stresses stresses_;
};

}  // namespace

void for_each_nodal_stress(const Solid& solid, const Vectors& fields, const Quantity& quantity,
                           const std::function<void(int, int, const Stresses&)>& visit) {
  NodalStressWalk(solid, fields, quantity, visit).run();
}

NodalStresses nodal_stresses(const Solid& solid, const Vectors& displacements,
                             const Quantity& quantity) {
  NodalStresses worst{RowMatrix::Zero(solid.mesh.node_count(), 6),
                      std::vector(solid.mesh.points.size(), -1)};
  const auto severity = [&](const Stress& each) {
    return quantity.severity(stress_part(each, quantity.component));
  };
  for_each_nodal_stress(solid, displacements, quantity,
                        [&](int node, int cell, const Stresses& stress) {
                          // Of two faces that bend alike, the first counts, whatever the rounding.
                          if (worst.cells[node] >= 0 &&
                              severity(stress) <= (1 + 1e-9) * severity(worst.rows.row(node)))
                            return;
                          worst.rows.row(node) = stress.transpose();
                          worst.cells[node] = cell;
                        });
  return worst;
}

RowMatrix nodal_stresses(const Solid& solid, const Vectors& displacements,
                         std::optional<int> face) {
  const Quantity worst{
      .section = solid.structure.section, .kind = Quantity::Kind::stress, .face = face};
  return nodal_stresses(solid, displacements, worst).rows;
}

StressGauge::StressGauge(const Quantity& quantity, const Solid& solid, Site site)
    : quantity_(quantity), solid_(solid), site_(std::move(site)) {
  if (site_.location.cell < solid.mesh.solid_count) {
    weigh_solids();
    return;
  }
  const double share = 1.0 / static_cast<double>(1 + site_.others.size());
  weigh_members(site_.location, share);
  for (const auto& other : site_.others) weigh_members(other, share);
}

void StressGauge::weigh_solids() {
  const auto& location = site_.location;
  const auto& cells = solid_.mesh.cells;
  const auto home = cells[location.cell].nodes;
  const auto readable = readable_cells(quantity_, solid_);
  std::vector<int> local(solid_.mesh.points.size(), -1);
  for (int a = 0; a < std::ssize(home); ++a) local[home[a]] = a;
  std::vector<int> sharers(home.size());
  for (int c = 0; c < solid_.mesh.solid_count; ++c) {
    if (solid_.material_of_cell[c] != solid_.material_of_cell[location.cell] || !readable[c] ||
        std::ranges::all_of(cells[c].corners(), [&](int node) { return local[node] < 0; }))
      continue;
    weights_[c].setZero(cells[c].element.size());
    for (const int node : cells[c].nodes)
      if (local[node] >= 0) ++sharers[local[node]];
  }
  for (auto& [c, weights] : weights_)
    for (int a = 0; a < weights.size(); ++a)
      if (const int b = local[cells[c].nodes[a]]; b >= 0)
        weights[a] = location.shapes[b] / sharers[b];
}

void StressGauge::weigh_members(const Location& location, double share) {
  const Mesh& mesh = solid_.mesh;
  if (location.cell >= mesh.first_line()) {
    weights_[location.cell] = share * location.shapes;
    return;
  }
  const auto& patches = patches_of(solid_);
  const auto home = patches.vertices(location.cell);
  for (int c = mesh.solid_count; c < mesh.first_line(); ++c)
    for (int a = 0; const int vertex : patches.vertices(c)) {
      if (const auto b = std::ranges::find(home, vertex); b != home.end())
        weights_.try_emplace(c, Eigen::VectorXd::Zero(mesh.cells[c].element.size()))
            .first->second[a] +=
            share * location.shapes[b - home.begin()] / patches.sharers(vertex);
      ++a;
    }
}

bool StressGauge::has_one_fibre() const {
  const int home = site_.location.cell;
  return home < solid_.mesh.solid_count || !solid_.set_of(home).rotates() || site_.fibre ||
         quantity_.face || quantity_.of_section;
}

StressGauge::Reading StressGauge::read_fibre(const Stress& stress, const Fibre& fibre,
                                             Elements& elements) const {
  if (!quantity_.direction) return {stress_part(stress, quantity_.component), stress, fibre};
  const Point direction = (*quantity_.direction)(solid_.inputs);
  if (direction.isZero(0))
    throw InputError(quantity_.direction->place(), "has no length. Give one, such as [0, 0, 1].");
  const auto& [cell, shapes, point, beyond] = site_.location;
  const auto& material = solid_.material(cell);
  const Stress weights =
      cell >= solid_.mesh.solid_count
          ? elements.member_at(cell).strain_weights(direction.normalized(), shapes, fibre)
          : material.strain_weights(direction.normalized(),
                                    material.axes(solid_.inputs, locals_at(point)), solid_.inputs,
                                    locals_at(point));
  return {stress.dot(weights), stress, fibre, weights};
}

StressGauge::Reading StressGauge::operator()(const Vectors& displacements) const {
  Elements elements(solid_);
  if (site_.location.cell < solid_.mesh.solid_count) {
    Stress sum = Stress::Zero();
    for (const auto& [c, weights] : weights_)
      sum += fitted_stresses(elements.solid_at(c), displacements).transpose().lazyProduct(weights);
    return read_fibre(sum, {}, elements);
  }

  auto& home = elements.member_at(site_.location.cell);
  home.read(displacements);
  const auto fibres =
      site_.fibre ? std::vector{*site_.fibre} : fibres_for(quantity_, home, site_.location.shapes);
  NodalRows own(fibres.size(), 6);
  for (int i = 0; i < own.rows(); ++i)
    own.row(i) = site_.location.shapes.transpose().lazyProduct(rows_of(home, quantity_, fibres[i]));
  NodalRows sums = NodalRows::Zero(own.rows(), 6);
  for (const auto& [c, weights] : weights_) {
    auto& member = elements.member_at(c);
    member.read(displacements);
    for (int i = 0; i < sums.rows(); ++i)
      sums.row(i) += weights.transpose().lazyProduct(rows_of(member, quantity_, fibres[i]));
  }
  Reading worst;
  for (int i = 0; i < sums.rows(); ++i) {
    const auto reading = read_fibre(sums.row(i), fibres[i], elements);
    if (i > 0 && quantity_.severity(reading.value) <= (1 + 1e-6) * quantity_.severity(worst.value))
      continue;
    worst = reading;
    if (site_.location.cell >= solid_.mesh.first_line())
      worst.jump = std::abs(read_fibre(own.row(i), fibres[i], elements).value - worst.value);
  }
  return worst;
}

Vectors StressGauge::forces(const std::optional<Fibre>& fibre) const {
  Vectors result = solid_.at_rest(6);
  Vectors unit = solid_.at_rest();
  const Fibre chosen = fibre ? *fibre : (*this)(unit).fibre;
  Elements elements(solid_);
  for (const auto& [c, shares] : weights_) {
    auto* member = c >= solid_.mesh.solid_count ? &elements.member_at(c) : nullptr;
    const auto* continuum = member == nullptr ? &elements.solid_at(c) : nullptr;
    const auto reading = [&, &weights = shares]() -> Eigen::RowVectorXd {
      if (member != nullptr) member->read(unit);
      return weights.transpose().lazyProduct(member != nullptr
                                                 ? rows_of(*member, quantity_, chosen)
                                                 : NodalRows(fitted_stresses(*continuum, unit)));
    };
    const Eigen::RowVectorXd thermal = reading();
    for (const int slot : solid_.layout().slots(c))
      for (int row = 3 * slot; row < 3 * slot + 3; ++row) {
        unit(row, 0) = 1;
        result.row(row) += reading() - thermal;
        unit(row, 0) = 0;
      }
  }
  return result;
}

}  // namespace fieldcast::fem
