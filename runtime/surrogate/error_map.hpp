#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "runtime/parallel/lanes.hpp"

namespace fieldcast {

struct Artifact;

/// Where a fit's held-out errors were larger or smaller than it had stated. A stationary process
/// is blind to kinks, to corners that it missed and to noise that varies, and this sees them.
struct ErrorMap {
  Rows sites;  ///< The held-out runs in the unit box, with a row for each axis.
  /// These three have a value for each site, and are padded with zeros.
  AlignedVector scores;   ///< The squared error over the stated variance.
  AlignedVector squares;  ///< The squared error itself, where it is to be a floor.
  AlignedVector reaches;  ///< The squared distance over which the site's own score counts in full.
  std::vector<double> precisions;  ///< For each axis, the inverse square of the smoothing length.
  double level = 1;  ///< The score expected far from all sites. It weighs as one site.

  struct Reading {
    double factor = 1;  ///< On the stated variance.
    double square = 0;  ///< The squared error of the nearest sites.
    double gap = 0;     ///< The squared distance to the nearest site.
  };

  [[nodiscard]] bool empty() const { return sites.length() == 0; }
  /// The site `blind_to`, if any, has no say. An empty map changes nothing.
  [[nodiscard]] Reading at(const double* unit, std::size_t blind_to = SIZE_MAX) const;
};

/// Adds its arrays under `path`, and returns its entry for the manifest.
[[nodiscard]] Json write_error_map(const ErrorMap& map, Artifact& artifact,
                                   const std::string& path);

/// Throws InputError if it is damaged, or a Json::exception if the entry is incomplete.
[[nodiscard]] ErrorMap read_error_map(const Json& entry, const Artifact& artifact,
                                      std::size_t axes);

}  // namespace fieldcast
