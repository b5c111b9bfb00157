#include "runtime/stepper.hpp"

#include <map>

#include "core/error.hpp"
#include "runtime/artifact.hpp"
#include "runtime/modal_stepper.hpp"

namespace fieldcast {
namespace {

class SteadySurrogate final : public Stepper {
 public:
  explicit SteadySurrogate(const Artifact& artifact) : predictor_(artifact) {}

  [[nodiscard]] std::unique_ptr<Stepper> copy() const override {
    return std::make_unique<SteadySurrogate>(*this);
  }
  [[nodiscard]] const std::vector<Input>& inputs() const override { return predictor_.inputs(); }
  [[nodiscard]] const std::vector<Output>& outputs() const override { return predictor_.outputs(); }
  [[nodiscard]] std::span<const double> initial_state() const override { return {}; }

  Verdict step(std::span<double> /*state*/, std::span<const double> inputs,
               double /*seconds*/) override {
    return predictor_.check(inputs);
  }
  Verdict read(std::span<const double> /*state*/, std::span<const double> inputs,
               std::span<Estimate> estimates) override {
    return predictor_.predict(inputs, estimates);
  }
  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    return predictor_.reason(verdict);
  }

 private:
  Predictor predictor_;
};

template <class Kind>
std::unique_ptr<Stepper> make_kind(const Artifact& artifact) {
  return std::make_unique<Kind>(artifact);
}

}  // namespace

std::unique_ptr<Stepper> make_stepper(const Artifact& artifact) {
  using Maker = std::unique_ptr<Stepper>(const Artifact&);
  static const std::map<std::string, Maker*> kinds{
      {"surrogate", make_kind<SteadySurrogate>},
      {"modal", make_kind<ModalStepper>},
  };
  const std::string kind = artifact.manifest.value("kind", "");
  const auto found = kinds.find(kind);
  if (found == kinds.end())
    throw InputError({artifact.file},
                     "holds a model of the kind '{}', which this release cannot evaluate. See what "
                     "it is with `fieldcast inspect`.",
                     kind);
  return found->second(artifact);
}

}  // namespace fieldcast
