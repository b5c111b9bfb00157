#include "rom/structural_study.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "fem/models.hpp"

namespace fieldcast::rom {

std::unique_ptr<fem::StructuralModel> structural_model(const Study& study, MPI_Comm comm,
                                                       const std::vector<std::string>& types,
                                                       std::string_view user) {
  const auto setting = study.root.at("model").section().at("type");
  const auto type = setting.text();
  if (std::ranges::count(types, type) == 0)
    throw InputError(setting.place(),
                     "is '{}', but {} is made from one of: {}. Change it, or use reduced.type = "
                     "\"field\", which serves any model.",
                     type, user, fmt::join(types, ", "));
  const auto make = type == "modal"    ? fem::make_modal_model
                    : type == "static" ? fem::make_static_model
                                       : fem::make_dynamic_model;
  std::unique_ptr<fem::StructuralModel> model(
      static_cast<fem::StructuralModel*>(make(study, comm).release()));
  if (type == "dynamic") {
    model->structure().require_modal_damping(user);
    model->structure().damping.require_rayleigh(user);
  }
  model->structure().require_reducible(user);
  if (type == "dynamic" && model->structure().temperature)
    throw InputError(model->structure().temperature->place(),
                     "{} has no thermal strain in dynamics. Leave it out.", user);
  for (const auto& quantity : model->quantities())
    if (quantity.is_principal() || quantity.kind == fem::Quantity::Kind::energy ||
        (quantity.kind == fem::Quantity::Kind::mass && quantity.region))
      throw InputError(quantity.section.place(),
                       "{} does not give this quantity. Leave it out, or make a surrogate.", user);
  return model;
}

void require_point(const fem::Quantity& quantity, std::string_view user) {
  if (!quantity.at || quantity.kind == fem::Quantity::Kind::reaction)
    throw InputError(quantity.section.place(),
                     "{} gives displacements, strains and stresses at points. Add `at`, or leave "
                     "this output out.",
                     user);
}

}  // namespace fieldcast::rom
