#include "app/worker/catalogue.hpp"

#include <map>

#include "campaign/command_model.hpp"
#include "fem/models.hpp"

namespace fieldcast::app {
namespace {

using ModelMaker = std::unique_ptr<Model>(const Study&, MPI_Comm);

std::unique_ptr<Model> make_command_on(const Study& study, MPI_Comm comm) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  if (ranks > 1)
    throw InputError({.key = "--ranks"},
                     "one run of a command cannot be shared. Leave it out, and put mpirun in the "
                     "command if that is an MPI program.");
  return campaign::make_command_model(study);
}

const std::map<std::string, ModelMaker*> catalogue{
    {"command", make_command_on},     {"dynamic", fem::make_dynamic_model},
    {"modal", fem::make_modal_model}, {"static", fem::make_static_model},
    {"heat", fem::make_heat_model},
};

}  // namespace

std::unique_ptr<Model> make_model(const Study& study, MPI_Comm comm) {
  std::vector<std::string> types;
  types.reserve(catalogue.size());
  for (const auto& entry : catalogue) types.push_back(entry.first);
  const auto section = study.root.at("model").section();
  auto model = catalogue.at(section.at("type").choice(types))(study, comm);
  section.reject_unknown_keys();
  if (const auto outputs = study.root.find("outputs")) outputs->section().reject_unknown_keys();
  return model;
}

}  // namespace fieldcast::app
