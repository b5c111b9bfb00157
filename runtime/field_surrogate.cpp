#include "runtime/field_surrogate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "runtime/reduced.hpp"

namespace fieldcast {
namespace {

std::string amplitudes_folder(std::size_t field) {
  return fmt::format("fields/{}/amplitudes/", field);
}

Artifact amplitudes_of(const Artifact& artifact, std::size_t field) {
  Artifact inner{
      artifact.manifest.at("model").at("amplitudes").at(std::to_string(field)), {}, artifact.file};
  const auto folder = amplitudes_folder(field);
  for (const auto& [name, array] : artifact.arrays)
    if (name.starts_with(folder)) inner.arrays[name.substr(folder.size())] = array;
  return inner;
}

class FieldSurrogate final : public FieldReader {
 public:
  explicit FieldSurrogate(const Artifact& artifact) : guard_(artifact) {
    const ArtifactReader reader(artifact, "surrogate");
    grid_ = reader.grid();
    const auto& entries = artifact.manifest.at("fields");
    parts_.reserve(entries.size());
    for (const auto& entry : entries) {
      const auto field = parts_.size();
      const auto array = [&](const char* name) { return fmt::format("fields/{}/{}", field, name); };
      auto& part = parts_.emplace_back();
      layouts_.push_back({entry.at("name"), entry.at("components")});
      reader.require(layouts_[field].components < 1'000'000, "fields");
      part.mean = reader.array(array("mean"), size_of(field));
      part.residual = reader.array(array("residual"), size_of(field));
      part.calibration = entry.at("calibration");
      if (entry.at("modes") == 0) continue;
      part.amplitudes.emplace(amplitudes_of(artifact, field));
      reader.require(part.amplitudes->inputs().size() == guard_.inputs().size(), "amplitudes");
      part.estimates.resize(part.amplitudes->outputs().size());
      part.modes = reader.array(array("modes"), part.estimates.size() * part.mean.size());
    }
    outputs_.resize(guard_.outputs().size());
  }

  [[nodiscard]] const Grid& grid() const override { return grid_; }
  [[nodiscard]] const std::vector<FieldLayout>& fields() const override { return layouts_; }

  Verdict read_field(std::size_t field, std::span<const double> /*state*/,
                     std::span<const double> inputs, std::span<double> mean,
                     std::span<double> sd) override {
    auto& part = parts_.at(field);
    // The outputs have limits to their spread; an amplitude that hardly matters has no sound one.
    auto verdict = sd.empty() ? guard_.check(inputs) : guard_.predict(inputs, outputs_);
    if (part.amplitudes && verdict.status != Status::refused)
      if (const auto own = part.amplitudes->predict(inputs, part.estimates);
          own.status == Status::refused)
        verdict = own;
    if (!can_fill(verdict, field, mean, sd)) return verdict;

    std::copy(part.mean.begin(), part.mean.end(), mean.begin());
    std::copy_n(part.residual.begin(), sd.size(), sd.begin());
    const double* mode = part.modes.data();
    for (const auto& estimate : part.estimates) {
      const double amplitude = estimate.mean, variance = estimate.sd * estimate.sd;
      for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += amplitude * mode[i];
      for (std::size_t i = 0; i < sd.size(); ++i) sd[i] += variance * mode[i] * mode[i];
      mode += mean.size();
    }
    for (double& spread : sd) spread = part.calibration * std::sqrt(spread);
    return verdict;
  }

  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    return guard_.reason(verdict);
  }

 private:
  struct Part {
    std::vector<double> mean, modes, residual;
    double calibration = 1;
    std::optional<Predictor> amplitudes;  ///< None if the field never varied.
    std::vector<Estimate> estimates;
  };

  Predictor guard_;
  std::vector<Estimate> outputs_;
  Grid grid_;
  std::vector<FieldLayout> layouts_;
  std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<FieldReader> make_field_surrogate(const Artifact& artifact) {
  return std::make_unique<FieldSurrogate>(artifact);
}

void add_amplitudes(Artifact& artifact, std::size_t field, Artifact amplitudes) {
  artifact.manifest["model"]["amplitudes"][std::to_string(field)] = std::move(amplitudes.manifest);
  for (auto& [name, array] : amplitudes.arrays)
    artifact.arrays[amplitudes_folder(field) + name] = std::move(array);
}

}  // namespace fieldcast
