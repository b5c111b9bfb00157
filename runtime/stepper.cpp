#include "runtime/stepper.hpp"

#include "core/error.hpp"
#include "runtime/components/assembly.hpp"
#include "runtime/format/artifact_reader.hpp"
#include "runtime/heat/network_stepper.hpp"
#include "runtime/modal/modal_stepper.hpp"
#include "runtime/parametric/parametric_stepper.hpp"
#include "runtime/surrogate/steady_surrogate.hpp"
#include "runtime/validity/guard.hpp"

namespace fieldcast {
namespace {

std::unique_ptr<Stepper> make_reduced_model(const Artifact& artifact) {
  const auto& kind = artifact.manifest.kind;
  if (kind == "modal") return std::make_unique<ModalStepper>(artifact);
  if (kind == "stepping") return std::make_unique<NetworkStepper>(artifact);
  if (kind == "parametric") return std::make_unique<ParametricStepper>(artifact);
  if (kind == "components") return std::make_unique<ComponentAssembly>(artifact);
  if (kind == "model")
    throw InputError({artifact.file},
                     "is a version of a field model, which only the solver evaluates. `run` its "
                     "study, and predict with what that publishes.");
  throw InputError({artifact.file},
                   "holds a model of the kind '{}', which this release cannot evaluate. See what "
                   "it is with `fieldcast inspect`.",
                   kind);
}

}  // namespace

std::unique_ptr<Stepper> make_stepper(const Artifact& artifact) try {
  // A Predictor is also used by itself, and so guards its own answers.
  if (artifact.manifest.kind == "surrogate") return std::make_unique<SteadySurrogate>(artifact);
  return with_guard(make_reduced_model(artifact), artifact);
} catch (const Json::exception& error) {
  reject_incomplete(artifact, error);
}

}  // namespace fieldcast
