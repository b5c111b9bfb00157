#include "app/worker/reductions.hpp"

#include <map>

#include "app/worker/catalogue.hpp"
#include "rom/components/reduction.hpp"
#include "rom/heat/stepping.hpp"
#include "rom/modal/reduction.hpp"
#include "rom/parametric/reduction.hpp"

namespace fieldcast::app {
namespace {

using ReductionMaker = std::unique_ptr<rom::Reduction>(const Study&, MPI_Comm);

const std::map<std::string, ReductionMaker*> reductions{
    {"modal", rom::make_modal_reduction},
    {"stepping", rom::make_stepping_reduction},
    {"parametric", rom::make_parametric_reduction},
    {"components", rom::make_component_reduction},
};

}  // namespace

std::unique_ptr<rom::Reduction> make_reduction(const Study& study, MPI_Comm comm) {
  std::vector<std::string> types;
  types.reserve(reductions.size());
  for (const auto& entry : reductions) types.push_back(entry.first);
  const auto section = study.root.at("reduced").section();
  auto reduction = reductions.at(section.at("type").choice(types))(study, comm);
  section.reject_unknown_keys();
  return reduction;
}

}  // namespace fieldcast::app
