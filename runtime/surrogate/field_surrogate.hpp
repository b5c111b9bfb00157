#pragma once

#include "runtime/artifact.hpp"
#include "runtime/fields.hpp"
#include "runtime/surrogate/error_map.hpp"

namespace fieldcast {

/// The two parts of a field's squared error at a typical point, summed over its nodes.
struct FieldVariance {
  double left_out = 0;    ///< The truncation error of the POD basis.
  double amplitudes = 0;  ///< The sum of the amplitudes' variances.

  /// The factor on the usual squared error, where the amplitudes' variances add up to `here`.
  [[nodiscard]] double weight(double here) const {
    return left_out + amplitudes > 0 ? (left_out + here) / (left_out + amplitudes) : 1;
  }
};

/// One field of a surrogate: a mean plus POD modes, whose amplitudes another surrogate predicts.
struct PodField {
  std::vector<double> mean, modes;
  std::vector<double> residual;  ///< The variance of each node's error at a typical point.
  /// Format 1 has none of these three, and its residual is the same at all inputs.
  ErrorMap errors;
  FieldVariance usual;
  double spread_limit = INFINITY;
};

/// Adds a field to a surrogate's artifact. `left_out` is the fraction of its variation that the
/// modes miss. A field without modes needs no `amplitudes`.
void add_field(Artifact& artifact, const FieldRecord& record, PodField field, double left_out,
               const Artifact& amplitudes);

[[nodiscard]] std::unique_ptr<FieldReader> make_field_surrogate(const Artifact& artifact);

}  // namespace fieldcast
