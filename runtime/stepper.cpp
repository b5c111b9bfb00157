#include "runtime/stepper.hpp"

#include <map>

#include "core/error.hpp"
#include "runtime/artifact.hpp"
#include "runtime/components/assembly.hpp"
#include "runtime/heat/network_stepper.hpp"
#include "runtime/modal/modal_stepper.hpp"
#include "runtime/parametric/parametric_stepper.hpp"
#include "runtime/surrogate/steady_surrogate.hpp"
#include "runtime/validity/budgeted.hpp"
#include "runtime/validity/design_domain.hpp"

namespace fieldcast {
namespace {

template <class Kind>
std::unique_ptr<Stepper> make_kind(const Artifact& artifact) {
  return std::make_unique<Kind>(artifact);
}

}  // namespace

std::unique_ptr<Stepper> make_stepper(const Artifact& artifact) {
  using Maker = std::unique_ptr<Stepper>(const Artifact&);
  static const std::map<std::string, Maker*> kinds{
      {"surrogate", make_kind<SteadySurrogate>}, {"modal", make_kind<ModalStepper>},
      {"stepping", make_kind<NetworkStepper>},   {"parametric", make_kind<ParametricStepper>},
      {"components", make_kind<Assembly>},
  };
  const auto stated = artifact.manifest.value("kind", Json());
  const std::string kind = stated.is_string() ? stated.get<std::string>() : stated.dump();
  const auto found = kinds.find(kind);
  if (kind == "model")
    throw InputError({artifact.file},
                     "is a version of a field model, which only the solver evaluates. `run` its "
                     "study, and predict with what that publishes.");
  if (found == kinds.end())
    throw InputError({artifact.file},
                     "holds a model of the kind '{}', which this release cannot evaluate. See what "
                     "it is with `fieldcast inspect`.",
                     kind);
  try {
    auto model = within_design_domain(found->second(artifact), artifact);
    // A Predictor is also used by itself, and so brings its own budget.
    return kind == "surrogate" ? std::move(model) : with_error_budget(std::move(model), artifact);
  } catch (const Json::exception& error) {
    reject_damaged(artifact.file, fmt::format("its manifest is incomplete ({})", error.what()));
  }
}

}  // namespace fieldcast
