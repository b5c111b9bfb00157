#include "runtime/modal/modal_system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "runtime/format/reduced.hpp"

namespace fieldcast {
namespace {

ModalSystem read_modal_parts(const Artifact& artifact) {
  const ArtifactReader reader(artifact, "modal");
  const auto& manifest = artifact.manifest;
  const auto& eigenvalues = reader.array("eigenvalues");
  const auto count = eigenvalues.size();
  const auto& rates = reader.array("rates", count);
  ModalSystem system{.inputs = reader.inputs(),
                     .outputs = reader.outputs(),
                     .modes = Oscillators(count),
                     .kept = manifest.at("frequencies").size(),
                     .initial_state = reader.array("initial_state", 2 * count),
                     .band = manifest.at("domain").at("band").at(1)};
  system.shapes_per_load = reader.count(manifest.value("shapes_per_load", 2.0), 100);
  if (manifest.contains("drives"))
    system.formulas = Variables::read(manifest.at("drives"), system.inputs, {artifact.file});
  system.loads = reader.array("loads", (system.drives().size() + 1) * count);
  reader.require(
      system.kept > 0 && system.kept <= count && system.band >= 0 && system.shapes_per_load > 0,
      "modes");
  for (std::size_t i = 0; i < count; ++i) {
    reader.require(rates[i] >= 0 && (i < system.kept ? eigenvalues[i] >= 0 : eigenvalues[i] > 0),
                   "modes");
    system.modes.set(i, eigenvalues[i], rates[i]);
  }
  for (const auto& output : manifest.at("outputs")) {
    const auto& rows = reader.array(fmt::format("sensors/{}", system.sensors.size()));
    const double derivative = output.at("derivative");
    reader.require(!rows.empty() && rows.size() % count == 0 && derivative >= 0 && derivative <= 2,
                   "sensors");
    system.sensors.push_back({rows, static_cast<int>(derivative), output.at("spread_limit"),
                              output.value("margin", 1.0), output.value("least_sd", 0.0),
                              output.value("direct", std::vector<double>())});
    const auto direct = system.sensors.back().direct.size();
    reader.require(direct == 0 || direct == rows.size() / count * (system.drives().size() + 1),
                   "sensors");
  }
  return system;
}

}  // namespace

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
  const auto& modes = system.modes;
  const auto count = modes.size();
  const auto add_rows = [&](const std::string& name, std::span<const double> values) {
    artifact.arrays[name] = {{values.size() / count, count}, {values.begin(), values.end()}};
  };
  add_rows("eigenvalues", modes.eigenvalues());
  add_rows("rates", modes.rates());
  add_rows("loads", system.loads);
  add_rows("initial_state", system.initial_state);
  for (const auto* name : {"eigenvalues", "rates"}) artifact.arrays[name].shape = {count};

  for (std::size_t i = 0; i < system.sensors.size(); ++i) {
    const auto& [rows, derivative, spread_limit, margin, least_sd, direct] = system.sensors[i];
    add_rows(fmt::format("sensors/{}", i), rows);
    manifest["outputs"][i].update({{"derivative", derivative},
                                   {"spread_limit", spread_limit},
                                   {"margin", margin},
                                   {"least_sd", least_sd}});
    if (!direct.empty()) manifest["outputs"][i]["direct"] = direct;
  }
  for (std::size_t i = 0; i < system.kept; ++i) {
    const double angular = std::sqrt(modes.eigenvalues()[i]);
    manifest["frequencies"].push_back(angular / (2 * std::numbers::pi));
    manifest["damping_ratios"].push_back(angular > 0 ? modes.rates()[i] / (2 * angular) : 0);
  }
  if (system.formulas.size() > 0) manifest["drives"] = system.formulas.record();
  manifest["shapes_per_load"] = system.shapes_per_load;
  manifest["domain"] = {{"band", {0.0, system.band}}};
  return artifact;
}

ModalSystem read_modal_system(const Artifact& artifact) {
  try {
    return read_modal_parts(artifact);
  } catch (const Json::exception& error) {
    reject_damaged(artifact.file, fmt::format("its manifest is incomplete ({})", error.what()));
  }
}

}  // namespace fieldcast
