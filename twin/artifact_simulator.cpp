#include <algorithm>

#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "runtime/artifact.hpp"
#include "runtime/stepper.hpp"
#include "twin/catalogue.hpp"

namespace fieldcast::twin {
namespace {

Description describe_artifact(const Artifact& artifact, const Stepper& stepper) {
  const std::filesystem::path file = artifact.file;
  const auto& manifest = artifact.manifest;
  const auto size = stepper.initial_state().size();
  Description model{.name = manifest.name.empty() ? file.stem().string() : manifest.name,
                    .version = manifest.version,
                    .reference = absolute(file).lexically_normal(),
                    .digest = digest(read_file(file)),
                    .inputs = stepper.inputs(),
                    .outputs = stepper.outputs(),
                    .is_steady = size == 0,
                    .accumulates = size > 0};
  model.states.reserve(size);
  for (std::size_t i = 1; i <= size; ++i) model.states.push_back({fmt::format("x{}", i)});
  return model;
}

class ArtifactSimulator final : public Simulator {
 public:
  explicit ArtifactSimulator(const Artifact& artifact)
      : stepper_(make_stepper(artifact)),
        description_(std::make_shared<Description>(describe_artifact(artifact, *stepper_))) {}
  ArtifactSimulator(const ArtifactSimulator& other)
      : stepper_(other.stepper_->copy()),
        description_(other.description_),
        state_(other.state_),
        steps_(other.steps_) {}

  [[nodiscard]] std::unique_ptr<Simulator> copy() const override {
    return std::make_unique<ArtifactSimulator>(*this);
  }
  [[nodiscard]] const Description& description() const override { return *description_; }

  void start(std::span<const double> /*inputs*/, const Randomness& /*randomness*/,
             const Solver& solver) override {
    if (!solver.method.empty() || solver.step != 0 || solver.relative_tolerance != 0 ||
        solver.absolute_tolerance != 0)
      throw InputError({description_->name},
                       "is an artifact, which brings its own solver. Leave the settings out.");
    const auto initial = stepper_->initial_state();
    state_ = {.values = {initial.begin(), initial.end()}};
    steps_ = 0;
  }

  [[nodiscard]] double instant() const override { return state_.instant; }
  [[nodiscard]] State state() const override { return state_; }
  void set_state(const State& state) override {
    if (state.values.size() != description_->states.size() || !state.mode.empty())
      throw InputError({description_->name},
                       "has a state of {} values and no modes. Give a state of this model.",
                       description_->states.size());
    state_ = state;
  }

  Quality advance(double until, std::span<const double> inputs) override {
    // What a steady model is asked between two readings has no bearing on either.
    const auto verdict = description_->is_steady
                             ? Verdict()
                             : stepper_->step(state_.values, inputs, until - state_.instant);
    if (verdict.status != Status::refused) {
      state_.instant = until;
      ++steps_;
    }
    return quality_of(verdict);
  }

  Quality read(std::span<const double> inputs, std::span<Estimate> estimates) override {
    return quality_of(stepper_->read(state_.values, inputs, estimates));
  }

  [[nodiscard]] std::uint64_t steps() const override { return steps_; }

 private:
  [[nodiscard]] Quality quality_of(const Verdict& verdict) const {
    if (verdict.status == Status::ok) return {};
    return {verdict.status, stepper_->reason(verdict), verdict.blames_full_model()};
  }

  std::unique_ptr<Stepper> stepper_;
  std::shared_ptr<const Description> description_;
  State state_;
  std::uint64_t steps_ = 0;
};

}  // namespace

std::unique_ptr<Simulator> open_artifact(const std::filesystem::path& file) {
  return std::make_unique<ArtifactSimulator>(load_artifact(file));
}

}  // namespace fieldcast::twin
