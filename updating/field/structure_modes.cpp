#include "updating/field/structure_modes.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "fem/solid/reduced/reduced_basis.hpp"
#include "fem/solid/structural_model.hpp"
#include "fem/solid/system.hpp"
#include "updating/field/expansion.hpp"
#include "updating/field/sensor_rows.hpp"
#include "updating/inference/inference.hpp"
#include "updating/modes/mode_update.hpp"

namespace fieldcast::updating {
namespace {

using dense::product;
using dense::transposed_product;

/// The eigenvalue tolerance for approximate solves.
constexpr double rough = 1e-5;

bool is_prestressed(const fem::Structure& structure) {
  const auto asked = structure.section.find("prestress");
  return structure.section.at("type").text() == "modal" ? structure.loaded()
                                                        : asked && asked->flag();
}

class StructureModes final : public ModalSource {
 public:
  StructureModes(const fem::Structure& structure, const MeasuredModes& measured, MPI_Comm comm)
      : structure_(structure),
        sensors_(measured.sensors),
        rows_(fem::Solid(structure, {structure.nominal}, comm), sensors_),
        comm_(comm),
        prestress_(is_prestressed(structure)),
        damped_(structure.section.find("damping").has_value() && !structure.has_dampers()),
        reshaping_(fem::reshaping_inputs(structure, false)) {
    structure.damping.require_rayleigh("updating");
    const fem::Solid solid(structure, {structure.nominal}, comm);
    unknowns_ = solid.unknowns.count();
    most_modes_ = solid.elastic_modes();
    extend(first_mode_count(measured));
  }

  ModelModes modes(const Inputs& inputs) override {
    constexpr std::size_t most_known = 100;
    if (const auto found = known_.find(inputs); found != known_.end()) return found->second;
    if (known_.size() == most_known) known_.clear();
    return known_.emplace(inputs, find_modes(inputs)).first->second;
  }

  /// For a thin body, a small change of shape is lost in the rounding of the matrices, and it may
  /// change the mesh. So shape inputs use a larger finite-difference step and a full solve.
  std::vector<Nearby> nearby(const Inputs& inputs, std::span<const Inputs> others) override {
    constexpr double stretch = 1000;
    std::vector<Nearby> all(others.size(), {{}, stretch});
    std::optional<Expansion> expansion;
    for (std::size_t k = 0; k < others.size(); ++k) {
      const auto& other = others[k];
      if (std::ranges::any_of(reshaping_, [&](int i) { return other[i] != inputs[i]; })) continue;
      if (!expansion && !shares_unknowns(inputs)) break;
      if (!expansion) expansion = expand(inputs);
      const auto [eigenvalues, shapes] = expansion->at(subspace_->reduced(other));
      all[k] = {with_damping(other, eigenvalues, shapes)};
    }
    // Shape inputs come last, as their solves change the basis.
    for (std::size_t k = 0; k < others.size(); ++k) {
      if (all[k].stretch == 1) continue;
      Inputs further = inputs;
      for (std::size_t i = 0; i < inputs.size(); ++i)
        further[i] += stretch * (others[k][i] - inputs[i]);
      all[k].modes = modes(further);
    }
    return all;
  }

  void confirm(const Inputs& inputs, int count, double tolerance) override {
    if (!cheap()) return;  // modes() already solves the full model.
    const int size = subspace_->size();
    static_cast<void>(subspace_->modes(inputs, count, std::max(2 * tolerance, 1e-8)));
    if (subspace_->size() != size) known_.clear();
  }

  void extend(int count) override {
    count_ = std::min(count, most_modes_);
    subspace_.reset();
    // The search soon leaves the nominal inputs, and makes too few solves to repay a costly
    // factorisation.
    subspace_.emplace(
        structure_, comm_,
        fem::ReducedBasis::Needs{
            .modes = count_, .prestress = prestress_, .repeats = 1, .tolerance = rough});
    seen_basis_.resize(std::ssize(sensors_), 0);
    known_.clear();
  }

  std::optional<Vector> mesh_differences(const Inputs& inputs, int level) override {
    const auto everywhere = sensors_all_over(*structure_.geometry.at(inputs).mesh);
    std::optional<fem::Solid> other;
    try {
      other.emplace(structure_, Request{inputs, {.mesh = level}}, comm_);
    } catch (const InputError&) {
      return std::nullopt;  // A mesh file has no other level.
    } catch (const WorkError&) {
      return std::nullopt;
    }
    const auto other_unknowns = other->unknowns.count();
    if (!is_another_mesh(unknowns_, other_unknowns) || other_unknowns < 4 * count_)
      return std::nullopt;
    const auto theirs = solve_alone(*other, everywhere, rough);
    const auto ours = modes_seen_by(inputs, everywhere);

    // The order of the modes may differ between the meshes, so match them by shape where possible.
    const Matrix likeness =
        transposed_product(theirs.shapes.colwise().normalized(), ours.shapes.colwise().normalized())
            .cwiseAbs();
    Vector differences(count_);
    for (int j = 0; j < count_; ++j) {
      Eigen::Index same = j;
      if (likeness.col(j).maxCoeff(&same) < 0.6) same = j;
      differences[j] = std::log(ours.frequencies[j] / theirs.frequencies[same]);
    }
    return differences;
  }

  [[nodiscard]] std::int64_t unknowns() const override { return unknowns_; }
  [[nodiscard]] bool cheap() const override { return subspace_->affine(); }

 private:
  [[nodiscard]] ModelModes with_damping(const Inputs& inputs, const Vector& eigenvalues,
                                        Matrix shapes) const {
    const Vector angular = eigenvalues.cwiseSqrt();
    ModelModes modes{angular / (2 * std::numbers::pi), {}, std::move(shapes)};
    if (damped_)
      modes.damping = angular.unaryExpr(
          [damping = structure_.damping(inputs)](double value) { return damping.ratio(value); });
    return modes;
  }

  /// Solves on the current reduced basis. If inputs change the geometry it solves in full, since a
  /// basis from another shape is far too stiff and each point needs an assembly anyway.
  fem::ReducedModes on_basis(const Inputs& inputs, int count) {
    structure_.check_values(inputs);
    if (!cheap() && inputs != solved_inputs_) {
      subspace_->keep_small();
      static_cast<void>(subspace_->modes(inputs, count_, 1e-7));
      solved_inputs_ = inputs;
      seen_basis_.resize(Eigen::NoChange, 0);
    }
    return fem::reduced_modes(subspace_->reduced(inputs), subspace_->rigid(), count);
  }

  /// What the sensors read of each vector of the basis.
  const Matrix& seen_basis() {
    const auto known = seen_basis_.cols();
    const auto size = subspace_->size();
    seen_basis_.conservativeResize(Eigen::NoChange, size);
    if (size > known && !sensors_.empty())
      seen_basis_.rightCols(size - known) =
          rows_.read(subspace_->at_nodes(Matrix::Identity(size, size).rightCols(size - known)));
    return seen_basis_;
  }

  ModelModes find_modes(const Inputs& inputs) {
    try {
      const auto found = on_basis(inputs, count_);
      return with_damping(inputs, found.eigenvalues, product(seen_basis(), found.shapes));
    } catch (const fem::OtherUnknowns&) {
      return solve_alone(fem::Solid(structure_, {inputs}, comm_), sensors_);
    }
  }

  ModelModes modes_seen_by(const Inputs& inputs, std::span<const Sensor> sensors) {
    try {
      const auto found = on_basis(inputs, count_);
      const SensorRows rows(subspace_->solid_for(inputs), sensors);
      return with_damping(inputs, found.eigenvalues, rows.read(subspace_->at_nodes(found.shapes)));
    } catch (const fem::OtherUnknowns&) {
      return solve_alone(fem::Solid(structure_, {inputs}, comm_), sensors);
    }
  }

  [[nodiscard]] ModelModes solve_alone(const fem::Solid& solid, std::span<const Sensor> sensors,
                                       double tolerance = 0) const {
    const auto found = fem::System(solid, {.prestress = prestress_}).modes(count_, {}, tolerance);
    return with_damping(solid.inputs, found.eigenvalues,
                        SensorRows(solid, sensors).read(solid.at_nodes(found.shapes)));
  }

  bool shares_unknowns(const Inputs& inputs) {
    try {
      static_cast<void>(subspace_->solid_for(inputs));
      return true;
    } catch (const fem::OtherUnknowns&) {
      return false;
    }
  }

  Expansion expand(const Inputs& inputs) {
    auto all = on_basis(inputs, sensors_.empty() ? count_ : subspace_->size());
    return {subspace_->reduced(inputs), subspace_->rigid(), std::move(all), count_, seen_basis()};
  }

  const fem::Structure& structure_;
  std::span<const Sensor> sensors_;
  SensorRows rows_;
  MPI_Comm comm_;
  bool prestress_;
  bool damped_;
  std::vector<int> reshaping_;
  std::int64_t unknowns_ = 0;
  int most_modes_ = 0;
  int count_ = 0;
  std::optional<fem::ReducedBasis> subspace_;
  Matrix seen_basis_;
  Inputs solved_inputs_;
  std::map<Inputs, ModelModes> known_;  ///< The search comes back to points.
};

}  // namespace

std::unique_ptr<ModalSource> structure_modes(const Model& model, const MeasuredModes& measured,
                                             MPI_Comm comm, const Notify& notify) {
  const auto* structural = dynamic_cast<const fem::StructuralModel*>(&model);
  if (structural == nullptr)
    throw InputError(
        {measured.file},
        "holds modes, and this model has none. Use a modal or dynamic model, or give a "
        "table of its measured outputs.");
  const auto& structure = structural->structure();
  structure.require_density("updating from modes");
  check_sensors(*structure.geometry.reference().mesh, measured.sensors, structure.units.is_si(),
                notify);
  return std::make_unique<StructureModes>(structure, measured, comm);
}

}  // namespace fieldcast::updating
