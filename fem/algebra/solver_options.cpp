#include "fem/algebra/solver_options.hpp"

#include "core/settings.hpp"

namespace fieldcast::fem {

SolverOptions read_solver_options(const Section& model) {
  SolverOptions options;
  const auto table = model.find("solver");
  if (!table) return options;
  const auto section = table->section();
  if (const auto method = section.find("method"))
    options.method =
        static_cast<SolverOptions::Method>(choice_index(*method, SolverOptions::method_names));
  if (const auto petsc = section.find("petsc_options")) options.petsc_options = petsc->text();
  return options;
}

SolverOptions read_structural_solver_options(const Section& model) {
  auto options = read_solver_options(model);
  const auto table = model.find("solver");
  if (!table) return options;
  const auto section = table->section();
  if (const auto tolerance = section.find("tolerance"))
    options.tolerance = number_between(*tolerance, 1e-12, 1e-3);
  if (const auto share = section.find("share")) options.share = share->flag();

  const auto backend = section.find("backend");
  options.petsc =
      backend ? backend->choice({"builtin", "petsc"}) == "petsc" : !options.petsc_options.empty();
  if (!options.petsc && !options.petsc_options.empty())
    throw InputError(
        backend->place(),
        "is \"builtin\", which takes no petsc_options. Make it \"petsc\", or remove those.");
  return options;
}

}  // namespace fieldcast::fem
