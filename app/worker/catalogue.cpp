#include "app/worker/catalogue.hpp"

#include <map>

#include "campaign/models/command_model.hpp"
#include "campaign/models/formula_model.hpp"
#include "fatigue/fatigue_model.hpp"
#include "fem/models.hpp"
#include "plugin/plugin_model.hpp"
#include "twin/ensemble/study_model.hpp"

namespace fieldcast::app {
namespace {

using ModelMaker = std::unique_ptr<Model>(const Study&, MPI_Comm);

template <auto make>
std::unique_ptr<Model> without_ranks(const Study& study, MPI_Comm /*comm*/) {
  return make(study);
}

const std::map<std::string, ModelMaker*> catalogue{
    {"command", without_ranks<campaign::make_command_model>},
    {"formula", without_ranks<campaign::make_formula_model>},
    {"dynamic", fem::make_dynamic_model},
    {"modal", fem::make_modal_model},
    {"static", fem::make_static_model},
    {"heat", fem::make_heat_model},
    {"fatigue", fatigue::make_fatigue_model},
    {"plugin", plugin::make_plugin_model},
    {"twin", without_ranks<twin::make_study_model>},
};

}  // namespace

std::unique_ptr<Model> make_model(const Study& study, MPI_Comm comm) {
  std::vector<std::string> types;
  types.reserve(catalogue.size());
  for (const auto& entry : catalogue) types.push_back(entry.first);
  const auto section = study.root.at("model").section();
  static_cast<void>(section.find("timeout"));  // The campaign reads it.
  auto model = catalogue.at(section.at("type").choice(types))(study, comm);
  section.reject_unknown_keys();
  if (const auto outputs = study.root.find("outputs")) outputs->section().reject_unknown_keys();
  return model;
}

}  // namespace fieldcast::app
