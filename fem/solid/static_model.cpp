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
    const auto solid = solid_for(request);
    solid->require_restraint(restrained);
    const auto gauges = make_gauges(quantities_, *solid);
    const Vectors displacements = equilibrium(*solid, coarse_space_of(*solid), Loading(*solid));

    Result result = solid->start_result();
    for (const auto& gauge : gauges) result.outputs.push_back(gauge(displacements));
    if (!structure_.loaded())
      result.notes.emplace_back(
          "The model has no loads, gravity or temperature, so nothing moves.");
    if (request.keep_fields) result.fields = placed_fields_of(*solid, displacements);
    if (!request.paraview.empty()) {
      const auto fields = fields_of(*solid, displacements);
      if (solid->partition.rank() == 0) write_vtu(request.paraview, solid->mesh, fields);
    }
    return result;
  }

 private:
  static constexpr std::string_view restrained = "A static model";
};

}  // namespace

std::unique_ptr<Model> make_static_model(const Study& study, MPI_Comm comm) {
  return std::make_unique<StaticModel>(study, comm);
}

}  // namespace fieldcast::fem
