#include <algorithm>
#include <map>

#include "fem/solid/errors/local_buckling.hpp"
#include "fem/solid/modes/mode_choice.hpp"
#include "fem/solid/modes/vibration.hpp"
#include "fem/solid/stiffness_cache.hpp"
#include "fem/solid/structural_model.hpp"

namespace fieldcast::fem {
namespace {

class ModalModel : public StructuralModel {
 public:
  ModalModel(const Analysis& analysis, MPI_Comm comm)
      : StructuralModel(analysis, comm, Structure::Time::absent,
                        {Quantity::Kind::mass, Quantity::Kind::frequency}),
        choice_(analysis.keys, quantities_, Quantity::Kind::frequency),
        // A mode is tracked together with its repeated eigenvalues, so those must be computed too.
        computed_(std::max(choice_.listed, structure_.inputs.empty() || tracked_.empty()
                                               ? 0
                                               : choice_.highest + 2)) {
    structure_.require_density("a modal model");
    stiffness_->expect(!structure_.loaded(), 1);
    stiffness_->round_beyond(2e8);
  }

  void check(const Solid& nominal) const override {
    if (structure_.loaded()) nominal.require_restraint(restrained);
    StructuralModel::check(nominal);
    if ((structure_.from_deck ? choice_.highest : choice_.listed) > nominal.elastic_modes())
      throw InputError(choice_.place,
                       "the mesh has only {} elastic modes. Ask for fewer, or use a finer mesh.",
                       nominal.elastic_modes());
  }

  void forget_mesh() override { references_.clear(); }

  Result solve_alone(const Request& request) override {
    const int level = request.fidelity.mesh;
    const bool at_reference = request.inputs == structure_.nominal;
    const bool follow = !at_reference && !tracked_.empty();
    if (follow && !references_.contains(level)) find_reference(request.fidelity);

    const auto solid = solid_for(request);
    if (structure_.loaded()) solid->require_restraint(restrained);
    Result result = solid->start_result();
    const auto state = prestressed(solid, {});
    Vibration vibration(*solid, *state.system);
    const int count = std::min(computed_, solid->elastic_modes());
    Modes modes;
    ModeCorrelation correlation;
    auto ranks = tracked_;
    if (follow) {
      const Modes known = references_.at(level).on(*solid);
      modes = known;
      const auto tracked = find_tracked_modes(
          tracked_, count, solid->elastic_modes(), result.notes, [&](int wanted) {
            modes = vibration.modes(wanted, modes.shapes);
            return correlation = vibration.compare(known, modes);
          });
      ranks = tracked.modes;
    } else {
      modes = vibration.modes(count, {});
      if (modes.eigenvalues.size() < std::max(1, choice_.highest))
        throw InputError(choice_.place,
                         "the masses give only {} elastic modes. Ask for fewer, or add mass.",
                         modes.eigenvalues.size());
      if (request.keep_fields) correlation = vibration.compare(modes, modes);
    }
    if (at_reference && !request.inputs.empty())
      references_[level] = {modes.eigenvalues, solid->at_nodes(modes.shapes), solid->meshed.mesh};

    const Eigen::VectorXd frequencies = modes.eigenvalues.unaryExpr(&hertz_of);
    auto rank = ranks.begin();
    for (const auto& gauge : make_gauges(quantities_, *solid))
      result.outputs.push_back(gauge ? gauge({}) : frequencies[*rank++]);
    if (structure_.can_yield())
      result.outputs.push_back(structure_.loaded() ? yield_ratio(*solid, state.displacements) : 0);
    const int listed = std::min(choice_.listed, static_cast<int>(frequencies.size()));
    result.lists["frequencies"] = {frequencies.begin(), frequencies.begin() + listed};
    const Vectors shares = vibration.effective_masses(modes);
    for (int axis = 0; axis < 3; ++axis)
      result.lists[fmt::format("effective_mass_{}", "xyz"[axis])] = {
          shares.col(axis).begin(), shares.col(axis).begin() + listed};
    result.figures["rigid_modes"] = static_cast<double>(solid->free_motions.cols());
    if (request.estimate_errors) {
      const auto errors =
          estimate(*solid, modes.eigenvalues, solid->at_nodes(modes.shapes), ranks, result,
                   structure_.spin ? vibration.coriolis_shifts(modes) : Eigen::VectorXd(),
                   state.displacements);
      result.lists["frequency_errors"] = {errors.begin(), errors.begin() + listed};
    }
    if (!request.paraview.empty())
      hand_over(
          {.paraview = request.paraview}, *solid,
          [&] { return shape_fields(*solid, solid->at_nodes(modes.shapes.leftCols(listed))); },
          result);
    if (request.keep_fields)
      result.fields = tracked_shapes(*solid, modes.shapes, correlation, ranks);
    return result;
  }

 private:
  /// The reduced basis uses this multiple of the solver's tolerance, which is near the rounding
  /// error of a thin wall. By default the frequencies are then within about 1e-7.
  static constexpr double reduced_basis_slack = 20;
  static constexpr std::string_view restrained = "Finding its prestress, from loads or preloads,";

  /// The modes at the nominal inputs, against which modes are tracked.
  struct Reference {
    Eigen::VectorXd eigenvalues;
    Vectors nodal_shapes;
    std::shared_ptr<const Mesh> mesh;

    [[nodiscard]] Modes on(const Solid& solid) const {
      Vectors nodal =
          solid.meshed.same_cells ? nodal_shapes : carry_over(nodal_shapes, *mesh, solid.mesh);
      // Rotations have next to no mass, so the comparison can do without them.
      nodal.conservativeResizeLike(solid.at_rest(nodal.cols()));
      return {eigenvalues, solid.partition.share_of(solid.unknowns.fit(nodal))};
    }
  };

  /// If the nominal loads buckle the structure, its unloaded modes are the reference.
  void find_reference(Fidelity fidelity) {
    try {
      static_cast<void>(solve({structure_.nominal, fidelity}));
    } catch (const NotPositiveDefinite&) {
      const auto solid = solid_for({structure_.nominal, fidelity});
      const auto modes = System(*solid, {}).modes(std::min(computed_, solid->elastic_modes()), {});
      references_[fidelity.mesh] = {modes.eigenvalues, solid->at_nodes(modes.shapes),
                                    solid->meshed.mesh};
    }
  }

  std::optional<Result> solve_reduced(const Request& request) override {
    // A shape's error is the square root of its eigenvalue's, so it would depend on earlier points.
    if (tracked_.empty() || request.keep_fields || structure_.spin || structure_.can_yield())
      return std::nullopt;
    // The errors under a prestress need its stresses in every cell.
    if (request.estimate_errors && structure_.loaded()) return std::nullopt;
    auto& subspace =
        reduced_basis({request.fidelity.mesh, computed_, structure_.loaded(), tracked_});
    const Solid& solid = subspace.solid_for(request.inputs);
    Result result = solid.start_result();
    ReducedMatrices reduced;
    ReducedModes modes;
    const auto tracked = find_tracked_modes(
        tracked_, computed_, solid.elastic_modes(), result.notes, [&](int wanted) {
          modes = subspace.modes(request.inputs, wanted,
                                 reduced_basis_slack * structure_.solver.tolerance);
          reduced = subspace.reduced(request.inputs);
          return compare(reduced, subspace.rigid(), subspace.reference_modes(), modes);
        });
    // A close tracking decision would depend on the basis, and so on the earlier points.
    if (tracked.doubtful) return std::nullopt;
    const auto& ranks = tracked.modes;
    auto rank = ranks.begin();
    for (const auto& quantity : quantities_)
      result.outputs.push_back(
          quantity.kind != Quantity::Kind::mass ? hertz_of(modes.eigenvalues[*rank++])
          : quantity.region ? make_gauges({&quantity, 1}, *solid_for(request))[0]({})
                            : reduced.own_mass);
    result.figures["basis_size"] = subspace.size();
    if (request.estimate_errors)
      estimate(subspace.affine() ? *solid_for(request) : solid, modes.eigenvalues,
               subspace.at_nodes(modes.shapes), ranks, result);
    return result;
  }

  /// States the errors of the outputs, and returns the half-width of each mode's frequency.
  std::vector<double> estimate(const Solid& solid, const Eigen::VectorXd& eigenvalues,
                               const Vectors& shapes, std::span<const int> ranks, Result& result,
                               const Eigen::VectorXd& coriolis = {},
                               const Vectors& prestress = {}) {
    const ErrorEstimator estimator(solid);
    auto of_modes = estimator.of_frequencies(eigenvalues, shapes);
    doubt_stability(solid, prestress, of_modes);
    bool whirls = false;
    for (int j = 0; j < coriolis.size(); ++j) {
      of_modes[j].band.half_width += 1.2 * coriolis[j];
      whirls = whirls || coriolis[j] > of_modes[j].band.tolerance / 2;
    }
    if (whirls)
      result.notes.emplace_back(
          "Coriolis forces are left out, and the errors of the modes that they would change allow "
          "for that.");
    std::vector<OutputError> errors;
    for (auto rank = ranks.begin(); const auto& quantity : quantities_)
      errors.push_back(quantity.kind == Quantity::Kind::mass
                           ? estimator.of_mass(quantity, result.outputs[errors.size()])
                           : of_modes[*rank++]);
    // If no output is a frequency, the listed frequencies drive the refinement.
    if (ranks.empty()) errors.insert(errors.end(), of_modes.begin(), of_modes.end());
    state_errors(std::move(errors), result);
    std::vector<double> half_widths;
    half_widths.reserve(of_modes.size());
    for (const auto& error : of_modes) half_widths.push_back(error.band.half_width);
    return half_widths;
  }

  [[nodiscard]] std::vector<Field> tracked_shapes(const Solid& solid, const Vectors& shapes,
                                                  const ModeCorrelation& correlation,
                                                  std::span<const int> ranks) const {
    std::vector<Field> fields{position_field(solid.mesh)};
    for (const int mode : distinct(tracked_)) {
      const int rank = ranks[std::ranges::find(tracked_, mode) - tracked_.begin()];
      const Vectors shape = shapes * continuation(correlation, mode, rank);
      fields.emplace_back(shape_fields(solid, solid.at_nodes(shape))[0]).name =
          fmt::format("mode_{}", mode + 1);
    }
    if (solid.partition.rank() != 0) fields.clear();
    return fields;
  }

  ModeChoice choice_;
  const std::vector<int>& tracked_ =
      choice_.chosen;  ///< The reference mode of each frequency output.
  int computed_;
  std::map<int, Reference> references_;  ///< By mesh level.
};

}  // namespace

std::unique_ptr<StructuralModel> read_modal(const Analysis& analysis, MPI_Comm comm) {
  return std::make_unique<ModalModel>(analysis, comm);
}

}  // namespace fieldcast::fem
