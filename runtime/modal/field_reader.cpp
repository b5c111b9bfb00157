#include <algorithm>
#include <cmath>

#include "runtime/artifact.hpp"
#include "runtime/modal/modal_fields.hpp"
#include "runtime/modal/modal_stepper.hpp"

namespace fieldcast {
namespace {

/// The same system, with each shape's modal coordinate as an output.
ModalSystem with_shapes_as_outputs(ModalSystem system) {
  const auto count = system.modes.size();
  system.outputs.assign(count, {});
  system.sensors.assign(count, {std::vector<double>(count)});
  for (std::size_t i = 0; i < count; ++i) system.sensors[i].rows[i] = 1;
  return system;
}

class ModalFieldReader final : public FieldReader {
 public:
  explicit ModalFieldReader(const Artifact& artifact)
      : grid_(ModalFields(artifact).grid()),
        further_nodes_(ModalFields(artifact).further_nodes()),
        model_(artifact),
        shares_(with_shapes_as_outputs(read_modal_system(artifact))),
        outputs_(model_.outputs().size()),
        weights_(shares_.outputs().size()),
        means_(artifact.arrays.at("fields/stress").values.size() / weights_.size()),
        spreads_(means_.size()) {
    for (const auto& field : fields_)
      shapes_.push_back(artifact.arrays.at("fields/" + field.name).values);
  }

  [[nodiscard]] const Grid& grid() const override { return grid_; }
  [[nodiscard]] const std::vector<FieldLayout>& fields() const override { return fields_; }
  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    return model_.reason(verdict);
  }

  Verdict read_field(std::size_t field, std::span<const double> state,
                     std::span<const double> inputs, std::span<double> mean,
                     std::span<double> sd) override {
    const auto verdict = model_.read(state, inputs, outputs_);
    if (!can_fill(verdict, field, mean, sd)) return verdict;
    shares_.read(state, inputs, weights_);
    const auto size = shapes_[field].size() / weights_.size();
    const auto means = std::span(means_).first(size);
    const auto spreads = std::span(spreads_).first(sd.empty() ? 0 : size);
    for (const auto values : {means, spreads}) std::fill(values.begin(), values.end(), 0.0);
    const double* shape = shapes_[field].data();
    for (const auto& weight : weights_) {
      for (std::size_t i = 0; i < size; ++i) means[i] += weight.mean * shape[i];
      for (std::size_t i = 0; i < spreads.size(); ++i)
        spreads[i] += std::pow(weight.sd * shape[i], 2);
      shape += size;
    }
    if (size > mean.size()) keep_worst_stresses(further_nodes_, means, spreads);
    std::copy_n(means.begin(), mean.size(), mean.begin());
    for (std::size_t i = 0; i < sd.size(); ++i) sd[i] = std::sqrt(spreads[i]);
    return verdict;
  }

 private:
  Grid grid_;
  std::vector<std::size_t> further_nodes_;
  std::vector<FieldLayout> fields_{{"displacement", 3}, {"stress", 6}};
  std::vector<std::vector<double>> shapes_;  ///< The mode shapes of each field.
  ModalStepper model_;                       ///< Its outputs decide the verdict.
  ModalStepper shares_;
  std::vector<Estimate> outputs_;
  std::vector<Estimate> weights_;
  std::vector<double> means_;  ///< Room for all the stress points.
  std::vector<double> spreads_;
};

}  // namespace

std::unique_ptr<FieldReader> make_modal_field_reader(const Artifact& artifact) {
  return std::make_unique<ModalFieldReader>(artifact);
}

}  // namespace fieldcast
