#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/study.hpp"
#include "surrogate/distribution.hpp"

namespace fieldcast::updating {

using Triple = std::array<double, 3>;

/// A transducer that measures motion along one direction.
struct Sensor {
  std::string name;
  Triple at{};         ///< In the study's unit.
  Triple direction{};  ///< A unit vector.
  Place place;
};

/// The direction that "x", "+y" or "-Z" names.
[[nodiscard]] std::optional<Triple> named_direction(std::string_view name);
/// Throws InputError if `vector` has no length.
[[nodiscard]] Triple unit_direction(const Triple& vector, const Place& place);
/// The size in metres of "m", "cm", "mm", "in" and "ft".
[[nodiscard]] const std::map<std::string, double>& length_units();

/// How the error of the study's mesh is estimated.
enum class Discretisation { automatic, finer, none };

inline constexpr int fewest_samples = 100;
inline constexpr int most_samples = 1'000'000;

/// The `[update]` section of a study, which may be absent. docs/updating.md describes each key.
struct Options {
  Options() = default;
  explicit Options(const Study& study);

  std::string model;                    ///< The study whose finite-element model this one shares.
  std::vector<std::string> parameters;  ///< Empty for every input.
  std::map<std::string, Distribution> priors;
  bool hold = false;  ///< Whether campaigns keep the parameters at their updated values.

  std::vector<Sensor> sensors;
  std::filesystem::path nodes;        ///< A universal file with the test's geometry.
  std::optional<double> length_unit;  ///< In metres.
  double metre = 1;                   ///< One metre, in the study's unit.

  double relative_sd = 0.005;  ///< The default for measurements that state no sd.
  double shape_sd = 0.05;      ///< Relative to the shape's root mean square.
  double shape_weight = 1;
  double min_mac = 0.5;
  Discretisation discretisation = Discretisation::automatic;

  int samples = 4000;
  std::uint64_t seed = 1;
};

}  // namespace fieldcast::updating
