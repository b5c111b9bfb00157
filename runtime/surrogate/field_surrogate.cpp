#include "runtime/surrogate/field_surrogate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "runtime/format/artifact_reader.hpp"
#include "runtime/validity/domain.hpp"

namespace fieldcast {
namespace {

std::string field_entry(std::size_t field, std::string_view part) {
  return fmt::format("fields/{}/{}", field, part);
}

Artifact amplitudes_of(const Artifact& artifact, std::size_t field) {
  const auto& stored = artifact.manifest.document.at("model").at("amplitudes");
  Artifact inner{
      Manifest::read(stored.at(std::to_string(field)), artifact.file), {}, artifact.file};
  const auto folder = field_entry(field, "amplitudes/");
  for (const auto& [name, array] : artifact.arrays)
    if (name.starts_with(folder)) inner.arrays[name.substr(folder.size())] = array;
  return inner;
}

class FieldSurrogate final : public FieldReader {
 public:
  explicit FieldSurrogate(const Artifact& artifact)
      : guard_(artifact), box_(guard_.inputs()), unit_(box_.dimensions()) {
    const ArtifactReader reader(artifact, "surrogate");
    grid_ = reader.grid();
    parts_.reserve(artifact.manifest.fields.size());
    for (const auto& record : artifact.manifest.fields) {
      const auto field = parts_.size();
      const auto& entry = artifact.manifest.document.at("fields").at(field);
      auto& part = parts_.emplace_back();
      layouts_.push_back({record.name, record.components});
      part.mean = reader.array(field_entry(field, "mean"), size_of(field));
      part.residual = reader.array(field_entry(field, "residual"), size_of(field));
      part.calibration = entry.at("calibration");
      if (record.modes == 0U) continue;
      part.amplitudes.emplace(amplitudes_of(artifact, field));
      reader.require(part.amplitudes->inputs().size() == guard_.inputs().size(), "amplitudes");
      part.estimates.resize(part.amplitudes->outputs().size());
      part.modes =
          reader.array(field_entry(field, "modes"), part.estimates.size() * part.mean.size());
      if (!entry.contains("errors")) continue;
      part.errors = read_error_map(entry.at("errors"), reader, unit_.size());
      part.usual = {entry.at("doubt").at("left_out"), entry.at("doubt").at("amplitudes")};
      part.spread_limit = entry.at("spread_limit");
    }
    outputs_.resize(guard_.outputs().size());
  }

  [[nodiscard]] const Grid& grid() const override { return grid_; }
  [[nodiscard]] const std::vector<FieldLayout>& fields() const override { return layouts_; }

  Verdict read_field(std::size_t field, std::span<const double> /*state*/,
                     std::span<const double> inputs, std::span<double> mean,
                     std::span<double> sd) override {
    auto& part = parts_.at(field);
    // The outputs decide the verdict, as a minor mode's amplitude has no meaningful spread limit.
    auto verdict = sd.empty() ? guard_.check(inputs) : guard_.predict(inputs, outputs_);
    if (part.amplitudes && verdict.status != Status::refused)
      if (const auto own = part.amplitudes->predict(inputs, part.estimates);
          own.status == Status::refused)
        verdict = own;
    if (!can_fill(verdict, field, mean, sd)) return verdict;

    std::copy(part.mean.begin(), part.mean.end(), mean.begin());
    const double weight = sd.empty() ? 0 : residual_weight(part, inputs);
    for (std::size_t i = 0; i < sd.size(); ++i) sd[i] = weight * part.residual[i];
    const double* mode = part.modes.data();
    for (const auto& estimate : part.estimates) {
      const double amplitude = estimate.mean, variance = estimate.sd * estimate.sd;
      for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += amplitude * mode[i];
      for (std::size_t i = 0; i < sd.size(); ++i) sd[i] += variance * mode[i] * mode[i];
      mode += mean.size();
    }
    if (sd.empty()) return verdict;
    const double rms =
        std::sqrt(std::reduce(sd.begin(), sd.end()) / static_cast<double>(sd.size()));
    for (double& spread : sd) spread = part.calibration * std::sqrt(spread);
    // The fields are numbered after the outputs.
    if (rms > part.spread_limit && (verdict.status == Status::ok || verdict.blames_full_model()))
      return {Status::uncertain, Cause::wide_spread, outputs_.size() + field, rms};
    return verdict;
  }

  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    if (verdict.cause != Cause::wide_spread || verdict.index < outputs_.size())
      return guard_.reason(verdict);
    const auto field = verdict.index - outputs_.size();
    return fmt::format(
        "the rms standard deviation of the field {} is {:.3g}, above its limit of {:.3g}",
        layouts_[field].name, verdict.value, parts_[field].spread_limit);
  }

 private:
  struct Part : PodField {
    double calibration = 1;
    std::optional<Predictor> amplitudes;  ///< None if the field never varied.
    std::vector<Estimate> estimates;
  };

  /// The truncation error tends to be large where the amplitudes are most uncertain.
  double residual_weight(const Part& part, std::span<const double> inputs) {
    double variance = 0;
    for (const auto& estimate : part.estimates) variance += estimate.sd * estimate.sd;
    box_.to_unit(inputs.data(), unit_.data());
    return part.usual.weight(variance) * part.errors.at(unit_.data()).factor;
  }

  Predictor guard_;
  Box box_;
  std::vector<double> unit_;
  std::vector<Estimate> outputs_;
  Grid grid_;
  std::vector<FieldLayout> layouts_;
  std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<FieldReader> make_field_surrogate(const Artifact& artifact) {
  return std::make_unique<FieldSurrogate>(artifact);
}

void add_field(Artifact& artifact, const FieldRecord& record, PodField field, double left_out,
               const Artifact& amplitudes) {
  auto& manifest = artifact.manifest;
  const auto index = manifest.fields.size(), size = field.mean.size();
  manifest.fields.push_back(record);
  artifact.add_array(field_entry(index, "mean"), field.mean);
  artifact.add_array(field_entry(index, "residual"), field.residual);
  auto& entry = manifest.document["fields"][index] = {{"left_out", left_out}, {"calibration", 1}};
  if (field.modes.empty()) return;
  const auto& usual = field.usual;
  entry.update({{"spread_limit", field.spread_limit},
                {"errors", write_error_map(field.errors, artifact, field_entry(index, "errors"))},
                {"doubt", {{"left_out", usual.left_out}, {"amplitudes", usual.amplitudes}}}});
  auto& modes = artifact.arrays[field_entry(index, "modes")];
  modes.shape = {field.modes.size() / size, size};
  modes.values = std::move(field.modes);
  manifest.document["model"]["amplitudes"][std::to_string(index)] = amplitudes.manifest.json();
  for (const auto& [name, array] : amplitudes.arrays)
    artifact.arrays[field_entry(index, "amplitudes/" + name)] = array;
}

}  // namespace fieldcast
