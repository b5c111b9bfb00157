#include "runtime/modal/modal_system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "runtime/format/artifact_reader.hpp"

namespace fieldcast {

void ModalSystem::forces(std::span<const double> values, std::span<double> result) const {
  const auto count = modes.size();
  for (std::size_t i = 0; i < count; ++i) {
    double force = loads[values.size() * count + i];
    for (std::size_t input = 0; input < values.size(); ++input)
      force += values[input] * loads[input * count + i];
    result[i] = force;
  }
}

Harmonic ModalSystem::response(std::size_t output, std::size_t drive, double hertz,
                               std::size_t row) const {
  const auto& sensor = sensors[output];
  const auto count = modes.size();
  std::complex<double> value;
  std::complex<double> error;
  for (std::size_t i = 0; i < count; ++i) {
    const double share = sensor.rows[row * count + i] * loads[drive * count + i];
    const auto motion = modes.receptance(i, hertz);
    // Held inputs have no rate of change, so the static correction serves positions alone.
    const auto counted = i < kept                 ? motion
                         : sensor.derivative == 0 ? 1 / modes.eigenvalues()[i]
                                                  : 0;
    value += share * counted;
    error += share * (motion - counted);
  }
  std::complex<double> factor = 1;
  for (int i = 0; i < sensor.derivative; ++i)
    factor *= std::complex(0.0, 2 * std::numbers::pi * hertz);
  const double direct =
      sensor.direct.empty() ? 0 : sensor.direct[row * (drives().size() + 1) + drive];
  return {factor * value + direct, std::abs(factor * error)};
}

Artifact to_artifact(const ModalSystem& system) {
  auto artifact = new_artifact("modal", system.inputs, system.outputs);
  auto& manifest = artifact.manifest;
  auto& document = manifest.document;
  const auto& modes = system.modes;
  const auto count = modes.size();
  const auto add_rows = [&](const std::string& name, std::span<const double> values) {
    artifact.arrays[name] = {{values.size() / count, count}, {values.begin(), values.end()}};
  };
  artifact.add_array("eigenvalues", modes.eigenvalues());
  artifact.add_array("rates", modes.rates());
  add_rows("loads", system.loads);
  add_rows("initial_state", system.initial_state);

  for (std::size_t i = 0; i < system.sensors.size(); ++i) {
    const auto& [rows, derivative, spread_limit, margin, least_sd, direct] = system.sensors[i];
    add_rows(fmt::format("sensors/{}", i), rows);
    manifest.outputs[i].spread_limit = spread_limit;
    document["outputs"][i].update(
        {{"derivative", derivative}, {"margin", margin}, {"least_sd", least_sd}});
    if (!direct.empty()) document["outputs"][i]["direct"] = direct;
  }
  for (std::size_t i = 0; i < system.kept; ++i) {
    document["frequencies"].push_back(modes.frequency(i));
    document["damping_ratios"].push_back(modes.damping_ratio(i));
  }
  if (system.formulas.size() > 0) document["drives"] = system.formulas.record();
  document["shapes_per_load"] = system.shapes_per_load;
  manifest.domain.band = std::array{0.0, system.band};
  return artifact;
}

ModalSystem read_modal_system(const Artifact& artifact) try {
  const ArtifactReader reader(artifact, "modal");
  const auto& manifest = artifact.manifest;
  const auto& document = manifest.document;
  const auto& eigenvalues = reader.array("eigenvalues");
  const auto count = eigenvalues.size();
  const auto& rates = reader.array("rates", count);
  ModalSystem system{.inputs = manifest.inputs,
                     .outputs = reader.outputs(),
                     .modes = Oscillators(count),
                     .kept = document.at("frequencies").size(),
                     .initial_state = reader.array("initial_state", 2 * count),
                     .band = reader.band()};
  system.shapes_per_load = reader.count(document.value("shapes_per_load", 2.0), 100);
  if (document.contains("drives"))
    system.formulas = Variables::read(document.at("drives"), system.inputs, {artifact.file});
  system.loads = reader.array("loads", (system.drives().size() + 1) * count);
  reader.require(
      system.kept > 0 && system.kept <= count && system.band >= 0 && system.shapes_per_load > 0,
      "modes");
  for (std::size_t i = 0; i < count; ++i) {
    reader.require(rates[i] >= 0 && (i < system.kept ? eigenvalues[i] >= 0 : eigenvalues[i] > 0),
                   "modes");
    system.modes.set(i, eigenvalues[i], rates[i]);
  }
  for (std::size_t i = 0; i < manifest.outputs.size(); ++i) {
    const auto& output = document.at("outputs").at(i);
    const auto& rows = reader.rows(fmt::format("sensors/{}", i), count);
    reader.require(!rows.empty(), "sensors");
    system.sensors.push_back({rows, static_cast<int>(reader.count(output.at("derivative"), 2)),
                              reader.stated(manifest.outputs[i].spread_limit, "spread_limit"),
                              output.value("margin", 1.0), output.value("least_sd", 0.0),
                              output.value("direct", std::vector<double>())});
    const auto direct = system.sensors.back().direct.size();
    reader.require(direct == 0 || direct == rows.size() / count * (system.drives().size() + 1),
                   "sensors");
  }
  return system;
} catch (const Json::exception& error) {
  reject_incomplete(artifact, error);
}

}  // namespace fieldcast
