#include "app/worker/catalogue.hpp"

#include <map>

#include "campaign/models/command_model.hpp"
#include "campaign/models/formula_model.hpp"
#include "fatigue/fatigue_model.hpp"
#include "fem/models.hpp"
#include "plugin/plugin_model.hpp"
#include "rom/components/reduction.hpp"
#include "rom/heat/stepping.hpp"
#include "rom/modal/reduction.hpp"
#include "rom/parametric/reduction.hpp"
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
    {"buckling", fem::make_buckling_model},
    {"harmonic", fem::make_harmonic_model},
    {"random", fem::make_random_model},
    {"analyses", fem::make_analyses_model},
    {"heat", fem::make_heat_model},
    {"matrices", without_ranks<fem::make_matrix_model>},
    {"fatigue", fatigue::make_fatigue_model},
    {"plugin", plugin::make_plugin_model},
    {"twin", without_ranks<twin::make_study_model>},
};

using ReductionMaker = std::unique_ptr<rom::Reduction>(const Study&, MPI_Comm);

const std::map<std::string, ReductionMaker*> reductions{
    {"modal", rom::make_modal_reduction},
    {"stepping", rom::make_stepping_reduction},
    {"parametric", rom::make_parametric_reduction},
    {"components", rom::make_component_reduction},
};

template <typename Maker>
Maker* maker_for(const Section& section, const std::map<std::string, Maker*>& makers) {
  std::vector<std::string> types;
  types.reserve(makers.size());
  for (const auto& entry : makers) types.push_back(entry.first);
  return makers.at(section.at("type").choice(types));
}

}  // namespace

std::unique_ptr<Model> make_model(const Study& study, MPI_Comm comm) {
  const auto section = study.root.at("model").section();
  static_cast<void>(section.find("timeout"));  // The campaign reads it.
  auto model = maker_for(section, catalogue)(study, comm);
  section.reject_unknown_keys();
  if (const auto outputs = study.root.find("outputs")) outputs->section().reject_unknown_keys();
  return model;
}

std::unique_ptr<rom::Reduction> make_reduction(const Study& study, MPI_Comm comm) {
  const auto section = study.root.at("reduced").section();
  auto reduction = maker_for(section, reductions)(study, comm);
  section.reject_unknown_keys();
  return reduction;
}

}  // namespace fieldcast::app
