#pragma once

#include "runtime/fields.hpp"

namespace fieldcast {

/// The two parts of a field's squared error at a usual point, summed over its nodes.
struct FieldDoubt {
  double left_out = 0;    ///< By the modes.
  double amplitudes = 0;  ///< The sum of their variances.

  /// The factor on the usual squared error, where the amplitudes' variances add up to `here`.
  [[nodiscard]] double weight(double here) const {
    return left_out + amplitudes > 0 ? (left_out + here) / (left_out + amplitudes) : 1;
  }
};

/// The fields of a surrogate. Each is a mean plus modes, whose amplitudes another surrogate
/// predicts. The manifest's "fields" lists them. Field i has the arrays "fields/i/mean", "modes"
/// and "residual", the variance of each node's error at a usual point.
[[nodiscard]] std::unique_ptr<FieldReader> make_field_surrogate(const Artifact& artifact);

/// Puts the surrogate of a field's amplitudes into the artifact.
void add_amplitudes(Artifact& artifact, std::size_t field, Artifact amplitudes);

}  // namespace fieldcast
