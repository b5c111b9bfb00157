#include "fem/models.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/structural_model.hpp"

namespace fieldcast::fem {
namespace {

class StaticModel : public StructuralModel {
 public:
  StaticModel(const Study& study, MPI_Comm comm)
      : StructuralModel(study, comm, Structure::Time::absent,
                        {Quantity::Kind::mass, Quantity::Kind::displacement, Quantity::Kind::stress,
                         Quantity::Kind::reaction}) {
    check(restrained);
    adapt_mesh();
  }

 private:
  static constexpr std::string_view restrained = "A static model";
  /// The adjoint only weights the errors, so it is solved loosely.
  static constexpr double adjoint_tolerance = 3e-3;

  /// From this rank's share of loads to its share of displacements, column by column.
  using Inverse = std::function<Vectors(const Vectors&)>;

  Result solve_alone(const Request& request) override {
    const auto solid = solid_for(request);
    solid->require_restraint(restrained);
    const auto space = coarse_space_of(*solid);
    const Matrices matrices(*solid, {});
    Solver solver(matrices.stiffness(), space, solid->free_motions, structure_.solver);
    return solve_by(
        request, *solid, [&](const Vectors& loads) { return solver.solve(loads); },
        [&](const Vectors& loads) -> Vectors {
          return solver.solve_each(loads.cols() > 2 ? padded(loads) : loads, adjoint_tolerance)
              .leftCols(loads.cols());
        });
  }

  std::optional<Result> solve_reduced(const Request& request) override {
    // A new shape needs its own factorisation, after which a reduced basis would save nothing.
    if (request.estimate_errors || !reshaping_inputs(structure_, false).empty())
      return std::nullopt;
    const auto solid = solid_for(request);
    solid->require_restraint(restrained);
    return solve_by(
        request, *solid,
        [&](const Vectors& loads) {
          return reduced_basis({.level = request.fidelity.mesh}).deflect(request.inputs, loads);
        },
        {});
  }

  Result solve_by(const Request& request, const Solid& solid, const Inverse& exactly,
                  const Inverse& roughly) {
    const auto gauges = make_gauges(quantities_, solid);
    const Vectors displacements = solid.at_nodes(exactly(Loading(solid).loads()));

    Result result = solid.start_result();
    for (const auto& gauge : gauges) result.outputs.push_back(gauge(displacements));
    if (request.estimate_errors)
      state_errors(ErrorEstimator(solid).of_equilibrium(
                       quantities_, result.outputs, displacements,
                       [&](const Vectors& forces) {
                         return solid.at_nodes(
                             roughly(solid.partition.share_of(solid.unknowns.loads(forces))));
                       }),
                   result);
    if (!structure_.loaded())
      result.notes.emplace_back(
          "The model has no loads, gravity or temperature, so nothing moves.");
    if (request.keep_fields) result.fields = placed_fields_of(solid, displacements);
    if (!request.paraview.empty()) {
      const auto fields = fields_of(solid, displacements);
      solid.partition.on_first_rank([&] { write_vtu(request.paraview, solid.mesh, fields); });
    }
    return result;
  }
};

}  // namespace

std::unique_ptr<Model> make_static_model(const Study& study, MPI_Comm comm) {
  return std::make_unique<StaticModel>(study, comm);
}

}  // namespace fieldcast::fem
