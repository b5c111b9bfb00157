#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/format/artifact_reader.hpp"
#include "runtime/parametric/parametric_stepper.hpp"

namespace fieldcast {
namespace {

class ParametricFields final : public FieldReader {
 public:
  explicit ParametricFields(const Artifact& artifact)
      : stepper_(artifact),
        estimates_(stepper_.outputs().size()),
        amplitudes_(stepper_.model().leading) {
    const ArtifactReader reader(artifact, "parametric");
    const auto& model = stepper_.model();
    grid_ = reader.grid();
    shapes_ = reader.array("fields/displacement",
                           (model.layout.rigid + model.leading) * grid_.points.size());
    if (model.analysis != ParametricModel::Analysis::modal) fields_.push_back({"displacement", 3});
    for (std::size_t i = 0; i < model.outputs.size(); ++i) {
      if (model.readings[i].mode < 0) continue;
      fields_.push_back({model.outputs[i].name, 3});
      modes_.push_back(model.readings[i].mode);
    }
  }

  [[nodiscard]] const Grid& grid() const override { return grid_; }
  [[nodiscard]] const std::vector<FieldLayout>& fields() const override { return fields_; }
  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    return stepper_.reason(verdict);
  }

  Verdict read_field(std::size_t field, std::span<const double> state,
                     std::span<const double> inputs, std::span<double> mean,
                     std::span<double> sd) override {
    const auto verdict = stepper_.read(state, inputs, estimates_);
    if (!can_fill(verdict, field, mean, sd)) return verdict;
    const double error = find_amplitudes(field, state);
    const auto& layout = stepper_.model().layout;
    std::fill(mean.begin(), mean.end(), 0);
    for (std::size_t shape = 0; shape < layout.rigid + amplitudes_.size(); ++shape) {
      const double amplitude =
          shape >= layout.rigid
              ? amplitudes_[shape - layout.rigid]
              : std::transform_reduce(amplitudes_.begin(), amplitudes_.end(),
                                      &stepper_.solver().numbers()[layout.rigid_coupling(shape)],
                                      0.0);
      for (std::size_t i = 0; i < mean.size(); ++i)
        mean[i] += amplitude * shapes_[shape * mean.size() + i];
    }
    const double squares = std::transform_reduce(mean.begin(), mean.end(), mean.begin(), 0.0);
    std::fill(sd.begin(), sd.end(), error * std::sqrt(squares / static_cast<double>(mean.size())));
    return verdict;
  }

 private:
  /// Sets a field's reduced coordinates, and returns their relative error in the energy norm.
  double find_amplitudes(std::size_t field, std::span<const double> state) {
    auto& solver = stepper_.solver();
    const auto& pencil = solver.pencil();
    if (!modes_.empty()) {
      const int rank = solver.tracked_mode(modes_[field]).value_or(0);
      const auto shape = pencil.shape(rank);
      const double sign = std::copysign(1.0, shape[modes_[field]]);
      std::transform(shape.begin(), shape.end(), amplitudes_.begin(),
                     [&](double value) { return sign * value; });
      return std::sqrt(pencil.truncation_error(rank));
    }
    if (state.empty()) {
      std::copy(solver.deflection().begin(), solver.deflection().end(), amplitudes_.begin());
      return solver.deflection_error();
    }
    // The modes beyond those kept move only roughly as the full model's do.
    pencil.to_modes(state, amplitudes_);
    double energy = 0;
    double rough = 0;
    for (std::size_t mode = 0; mode < amplitudes_.size(); ++mode) {
      const double part = pencil.eigenvalues()[mode] * amplitudes_[mode] * amplitudes_[mode];
      energy += part;
      if (mode >= stepper_.model().kept + 2) rough += part;
    }
    std::copy_n(state.begin(), amplitudes_.size(), amplitudes_.begin());
    return energy > 0 ? std::sqrt(rough / energy) : 0;
  }

  ParametricStepper stepper_;
  Grid grid_;
  std::vector<FieldLayout> fields_;
  std::vector<int> modes_;  ///< For each field of a modal model, its reference vector.
  std::vector<double> shapes_;
  std::vector<Estimate> estimates_;
  std::vector<double> amplitudes_;
};

}  // namespace

std::unique_ptr<FieldReader> make_parametric_fields(const Artifact& artifact) {
  return std::make_unique<ParametricFields>(artifact);
}

}  // namespace fieldcast
