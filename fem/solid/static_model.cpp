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
  }

  Result solve(const Request& request) override {
    return solve_by(request, [](const Solid& solid) {
      return equilibrium(solid, coarse_space_of(solid), Loading(solid));
    });
  }

 private:
  static constexpr std::string_view restrained = "A static model";

  std::optional<Result> solve_shared(const Request& request) override {
    // Another shape needs an inverse of its own, after which there is next to nothing left to do.
    if (!reshaping_inputs(structure_, false).empty()) return std::nullopt;
    return solve_by(request, [&](const Solid& solid) {
      auto& subspace = shared({.level = request.fidelity.mesh});
      return solid.at_nodes(subspace.deflect(request.inputs, Loading(solid).loads()));
    });
  }

  Result solve_by(const Request& request, const std::function<Vectors(const Solid&)>& deflect) {
    const auto solid = solid_for(request);
    solid->require_restraint(restrained);
    const auto gauges = make_gauges(quantities_, *solid);
    const Vectors displacements = deflect(*solid);

    Result result = solid->start_result();
    for (const auto& gauge : gauges) result.outputs.push_back(gauge(displacements));
    if (!structure_.loaded())
      result.notes.emplace_back(
          "The model has no loads, gravity or temperature, so nothing moves.");
    if (request.keep_fields) result.fields = placed_fields_of(*solid, displacements);
    if (!request.paraview.empty()) {
      const auto fields = fields_of(*solid, displacements);
      solid->partition.on_first_rank([&] { write_vtu(request.paraview, solid->mesh, fields); });
    }
    return result;
  }
};

}  // namespace

std::unique_ptr<Model> make_static_model(const Study& study, MPI_Comm comm) {
  return std::make_unique<StaticModel>(study, comm);
}

}  // namespace fieldcast::fem
