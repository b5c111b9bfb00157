#include "rom/parametric/projected_terms.hpp"

#include <algorithm>

#include "fem/solid/reduced/affine_decomposition.hpp"
#include "rom/parametric/study_terms.hpp"
#include "rom/sensor_rows.hpp"

namespace fieldcast::rom {
namespace {

class ProjectedTermList {
 public:
  ProjectedTermList(const Projector& projector, const ProjectionLayout& layout,
                    const fem::Solid& solid, const Eigen::MatrixXd& basis)
      : projector_(projector), outline_(projector.outline()), layout_(layout), solid_(solid) {
    const auto& subspace = projector.subspace();
    const int rigid = subspace.rigid();
    Eigen::MatrixXd coordinates =
        Eigen::MatrixXd::Identity(rigid + basis.rows(), rigid + basis.cols());
    coordinates.bottomRightCorner(basis.rows(), basis.cols()) = basis;
    vectors_ = subspace.expand(coordinates);
  }

  void add(std::string factor, std::size_t first, Eigen::VectorXd numbers) {
    const auto& structure = solid_.structure;
    if (const Expression formula(factor, structure.inputs, structure.section.place());
        !formula.uses_inputs()) {
      numbers *= formula({});
      factor = "1";
    }
    const auto same = std::ranges::find_if(list_, [&](const ProjectedTerm& other) {
      return other.factor == factor && other.first == first;
    });
    if (same != list_.end())
      same->numbers += numbers;
    else
      list_.push_back({std::move(factor), first, std::move(numbers)});
  }

  void add_stiffness(const std::string& factor, const Projected& part) {
    add_block(factor, part, ProjectionLayout::stiffness, layout_.mass());
  }

  void add_mass(const std::string& factor, const Projected& part) {
    if (outline_.analysis == ParametricModel::Analysis::statics) return;
    add_block(factor, part, layout_.mass(), layout_.load(0));
    if (layout_.rigid > 0) add_block(factor, part, layout_.rigid_coupling(0), layout_.width());
  }

  void add_matrices() {
    const fem::AffineDecomposition terms(solid_,
                                         outline_.analysis != ParametricModel::Analysis::statics);
    std::vector<Eigen::MatrixXd> matrices;
    terms.project(vectors_, 0, matrices);
    const auto rigid = static_cast<int>(layout_.rigid);
    for (std::size_t i = 0; i < matrices.size(); ++i) {
      const auto& term = terms.list()[i];
      const auto part = Projected::of(matrices[i], matrices[i], rigid);
      if (term.kind == fem::AffineDecomposition::Kind::mass)
        add_mass(term.factor.text(), part);
      else
        add_stiffness(term.factor.text(), part);
    }
  }

  /// The loads are linear in the load inputs, so differences between the ends of the ranges give
  /// the load per unit of each input, and the constant load.
  void add_loads() {
    const auto& scaling = outline_.load_inputs;
    const auto steady = scaling.size();
    fem::Solid loaded = solid_;
    for (std::size_t corner = 0; corner <= steady; ++corner) {
      Eigen::VectorXd weights = Eigen::VectorXd::Unit(std::ssize(scaling) + 1, std::ssize(scaling));
      if (corner < steady) weights.setZero();
      std::vector<Input> fixed;
      for (std::size_t j = 0; j < steady; ++j) {
        auto& input = fixed.emplace_back(outline_.inputs[scaling[j]]);
        loaded.inputs[scaling[j]] = input.nominal = j == corner ? input.high : input.low;
        if (corner != j && corner != steady) continue;
        weights[j] = (corner == j ? 1 : -1) / (input.high - input.low);
        weights[steady] -= input.low * weights[j];
      }
      for (auto& [factor, loads] : load_terms(loaded)) {
        factor = with_inputs_fixed(factor, outline_.inputs, fixed);
        const Eigen::VectorXd work = fem::inner_products(vectors_, loads, solid_.partition);
        for (std::size_t j = 0; j <= steady; ++j)
          if (weights[j] != 0) add(factor, layout_.load(j), weights[j] * work);
      }
    }
  }

  void add_gauges() {
    const fem::Vectors nodal = solid_.at_nodes(vectors_);
    const fem::Vectors still = fem::Vectors::Zero(nodal.rows(), 1);
    for_each_gauge_term(solid_, projector_.gauges(), [&](const GaugeTerm& term) {
      const auto& output = outline_.readings[term.gauge];
      const auto count = static_cast<Eigen::Index>(output.rows);
      fem::Vectors rows = fem::Vectors::Zero(count, nodal.cols() + 1);
      if (term.applies) {
        const auto& shapes = term.thermal ? still : nodal;
        const auto read = sensor_rows(projector_.gauges()[term.gauge], term.solid, shapes);
        rows.middleCols(term.thermal ? nodal.cols() : 0, shapes.cols()) =
            fem::Vectors::Map(read.data(), count, shapes.cols());
      }
      add(term.factor, layout_.row(output.first_row),
          Eigen::VectorXd::Map(rows.data(), rows.size()));
    });
  }

  [[nodiscard]] std::vector<ProjectedTerm> take() { return std::move(list_); }

 private:
  void add_block(const std::string& factor, Projected part, std::size_t first, std::size_t last) {
    part.loads.setZero(static_cast<Eigen::Index>(layout_.loads), part.stiffness.cols());
    part.rows.setZero(static_cast<Eigen::Index>(layout_.rows), part.stiffness.cols());
    part.offsets.setZero(part.rows.rows());
    add(factor, first, part.packed(layout_.size)(Eigen::seqN(first, last - first)));
  }

  const Projector& projector_;
  const ParametricModel& outline_;
  const ProjectionLayout& layout_;
  const fem::Solid& solid_;
  fem::Vectors vectors_;  ///< This rank's share of the rigid motions, and then of the basis.
  std::vector<ProjectedTerm> list_;
};

}  // namespace

std::vector<ProjectedTerm> projected_terms(Projector& projector, const ProjectionLayout& layout,
                                           const std::vector<double>& inputs,
                                           const Eigen::MatrixXd& basis) {
  const auto& outline = projector.outline();
  const auto& solid = projector.nonaffine() ? projector.subspace().solid_for(inputs)
                                            : projector.plain_solid_at(inputs);
  ProjectedTermList list(projector, layout, solid, basis);
  if (projector.nonaffine()) {
    const auto matrices = projector.matrices(inputs).on(basis);
    list.add_stiffness("1", matrices);
    list.add_mass("1", matrices);
  } else {
    list.add_matrices();
  }
  if (std::ranges::count(projector.gauges(), fem::Quantity::Kind::mass, &fem::Quantity::kind) > 0)
    for (const auto& [factor, mass] : own_mass_terms(solid))
      list.add(factor, ProjectionLayout::own_mass, Eigen::VectorXd::Constant(1, mass));
  if (outline.analysis == ParametricModel::Analysis::modal) return list.take();

  list.add_loads();
  list.add_gauges();
  if (outline.analysis == ParametricModel::Analysis::dynamic)
    for (const std::size_t i : {0, 1})
      list.add(solid.structure.damping.formulas().at(i), ProjectionLayout::damping + i,
               Eigen::VectorXd::Ones(1));
  return list.take();
}

}  // namespace fieldcast::rom
