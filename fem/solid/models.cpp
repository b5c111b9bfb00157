#include "fem/models.hpp"

#include "fem/solid/structural_model.hpp"

namespace fieldcast::fem {
namespace {

std::unique_ptr<Model> make_alone(AnalysisReader& read, const Study& study, MPI_Comm comm) {
  const Analysis analysis(study);
  auto model = read(analysis, comm);
  StructuralModel::prepare(std::array{model.get()}, *analysis.commons);
  return model;
}

}  // namespace

std::unique_ptr<Model> make_static_model(const Study& study, MPI_Comm comm) {
  return make_alone(read_static, study, comm);
}

std::unique_ptr<Model> make_modal_model(const Study& study, MPI_Comm comm) {
  return make_alone(read_modal, study, comm);
}

std::unique_ptr<Model> make_dynamic_model(const Study& study, MPI_Comm comm) {
  return make_alone(read_dynamic, study, comm);
}

std::unique_ptr<Model> make_buckling_model(const Study& study, MPI_Comm comm) {
  return make_alone(read_buckling, study, comm);
}

std::unique_ptr<Model> make_harmonic_model(const Study& study, MPI_Comm comm) {
  return make_alone(read_harmonic, study, comm);
}

std::unique_ptr<Model> make_random_model(const Study& study, MPI_Comm comm) {
  return make_alone(read_random, study, comm);
}

}  // namespace fieldcast::fem
