#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "runtime/parallel/lanes.hpp"

namespace fieldcast {

struct Artifact;
class ArtifactReader;

/// A map of where the cross-validation errors were larger or smaller than the fit predicted. It
/// captures kinks and varying noise, which a stationary Gaussian process cannot.
struct ErrorMap {
  Rows sites;  ///< The held-out runs in the unit box, with a row for each axis.
  /// These three have a value for each site, and are padded with zeros.
  AlignedVector scores;   ///< The squared error over the stated variance.
  AlignedVector squares;  ///< The squared error itself, where it is to be a floor.
  AlignedVector reaches;  ///< The squared distance over which the site's own score counts in full.
  std::vector<double> precisions;  ///< For each axis, the inverse square of the smoothing length.
  double level = 1;  ///< The score expected far from all sites. It weighs as one site.

  struct Reading {
    double factor = 1;  ///< The factor on the stated variance.
    double square = 0;  ///< The squared error of the nearest sites.
    double gap = 0;     ///< The squared distance to the nearest site.
  };

  [[nodiscard]] bool empty() const { return sites.length() == 0; }
  /// Ignores the site `left_out`, for leave-one-out checks. An empty map changes nothing.
  [[nodiscard]] Reading at(const double* unit, std::size_t left_out = SIZE_MAX) const;
};

/// Adds its arrays under `path`, and returns its entry for the manifest.
[[nodiscard]] Json write_error_map(const ErrorMap& map, Artifact& artifact,
                                   const std::string& path);

/// Throws InputError if it is damaged, or a Json::exception if the entry is incomplete.
[[nodiscard]] ErrorMap read_error_map(const Json& entry, const ArtifactReader& reader,
                                      std::size_t axes);

}  // namespace fieldcast
