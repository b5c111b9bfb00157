#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "updating/measurements/measured_modes.hpp"
#include "updating/measurements/test_geometry.hpp"

namespace fieldcast::updating {
namespace {

using Channel = std::pair<int, int>;  ///< A node and a component.

struct NodalMode {
  MeasuredMode mode;
  std::complex<double> pole;  ///< Zero for a normal mode.
  std::map<Channel, std::complex<double>> motions;
};

/// The translations of a dataset 55 or 2414, if it holds a mode.
std::optional<NodalMode> read_nodal_mode(Dataset& dataset) {
  const bool general = dataset.type == 2414;
  if (general) {
    dataset.skip(2);
    if (dataset.line(1)[0] != 1) return std::nullopt;  // Its data are not at nodes.
  }
  dataset.skip(5);
  const auto definition = dataset.line(6);
  const int analysis = std::abs(dataset.whole(definition[1]));
  const bool normal = analysis == 2;
  const bool vectors = definition[2] == 2 || definition[2] == 3;
  const bool forces = definition[3] == 4 || definition[3] == 9;
  if ((!normal && analysis != 3 && analysis != 7) || !vectors || forces) return std::nullopt;
  const std::size_t parts = definition[4] == 5 || definition[4] == 6 ? 2 : 1;
  const int components = dataset.whole(definition[5]);
  if (components < 3)
    throw InputError(dataset.place(), "gives a node {} values, not 3 or 6. Export the file again.",
                     components);

  std::vector<double> reals;
  if (general) {
    dataset.skip(2);
    reals = dataset.numbers(12);
    reals = normal ? std::vector{reals[1], reals[3], reals[4]} : std::vector{reals[6], reals[7]};
  } else {
    const auto counts = dataset.line(2);
    if (counts[0] > 6 && counts.size() <= 8) dataset.skip(1);
    reals = dataset.numbers(std::max(1, dataset.whole(counts[1])));
    reals.resize(3);
  }
  NodalMode nodal;
  if (!normal) nodal.pole = {reals[0], reals[1]};
  nodal.mode.frequency = normal ? reals[0] : std::abs(nodal.pole) / (2 * std::numbers::pi);
  // A rigid mode's frequency is zero but for rounding, which may make it negative.
  nodal.mode.frequency = std::max(nodal.mode.frequency, 0.0);
  const double damping = normal ? reals[2] : -nodal.pole.real() / std::abs(nodal.pole);
  if (damping > 0) nodal.mode.damping = damping;

  while (!dataset.ended()) {
    const int node = dataset.whole(dataset.line(1)[0]);
    const auto values = dataset.numbers(parts * components);
    for (int i = 0; i < 3; ++i)
      nodal.motions[{node, i}] = {values[parts * i], parts == 2 ? values[2 * i + 1] : 0};
  }
  return nodal;
}

/// Gives each mode its shape. A channel that is zero in every mode is taken as not measured.
void add_shapes(std::vector<NodalMode>& modes, const TestGeometry& geometry, const Options& options,
                MeasuredModes& measured) {
  std::set<Channel> channels;
  std::set<int> unplaced;
  for (const auto& nodal : modes)
    for (const auto& [channel, motion] : nodal.motions) {
      if (motion == 0.0) continue;
      if (geometry.has(channel.first))
        channels.insert(channel);
      else
        unplaced.insert(channel.first);
    }
  if (geometry.size() == 0)
    measured.notes.emplace_back(
        "The file places no nodes, so its shapes are not used. Name the universal file with the "
        "test's geometry as update.nodes.");
  else if (!unplaced.empty())
    measured.notes.push_back(
        fmt::format("{} nodes have shapes but no coordinates, and are left out. The first is {}.",
                    unplaced.size(), *unplaced.begin()));
  for (const auto& channel : channels) {
    measured.sensors.push_back(geometry.sensor(channel.first, channel.second, options.length_unit));
    for (double& coordinate : measured.sensors.back().at) coordinate *= options.metre;
    for (auto& nodal : modes) {
      const auto found = nodal.motions.find(channel);
      nodal.mode.shape.push_back(found == nodal.motions.end() ? not_stated : found->second);
    }
  }
}

std::string describe_contents(const std::set<int>& types) {
  if (types.contains(55) || types.contains(2414))
    return "its results at nodes are not the shapes of normal or complex modes";
  if (types.contains(58))
    return "it has time histories or spectra, from which none were identified";
  return types.contains(15) || types.contains(2411) ? "it has a geometry only"
                                                    : "it has no results";
}

}  // namespace

MeasuredModes read_universal_modes(const std::filesystem::path& file, const Options& options) {
  TestGeometry geometry;
  if (!options.nodes.empty())
    for (auto& dataset : read_datasets(options.nodes)) geometry.add(dataset);
  std::vector<NodalMode> modes;
  std::set<int> types;
  for (auto& dataset : read_datasets(file)) {
    types.insert(dataset.type);
    geometry.add(dataset);
    if (dataset.type != 55 && dataset.type != 2414) continue;
    auto nodal = read_nodal_mode(dataset);
    if (!nodal) continue;
    const auto is_conjugate = [&](const NodalMode& other) {
      return other.pole.imag() != 0 && other.pole == std::conj(nodal->pole);
    };
    if (std::none_of(modes.begin(), modes.end(), is_conjugate)) modes.push_back(std::move(*nodal));
  }
  if (modes.empty())
    throw InputError({file.string()},
                     "holds no modes: {} (datasets {}). Export the modes as dataset 55 or 2414.",
                     describe_contents(types), fmt::join(types, ", "));
  MeasuredModes measured;
  add_shapes(modes, geometry, options, measured);
  for (auto& nodal : modes) measured.modes.push_back(std::move(nodal.mode));
  return measured;
}

}  // namespace fieldcast::updating
