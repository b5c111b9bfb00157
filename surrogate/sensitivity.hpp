#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "surrogate/distribution.hpp"

namespace fieldcast {

struct Artifact;

/// A function of several inputs, with several outputs, that is cheap to evaluate.
struct Emulator {
  /// For each output, the root-mean-square error against the full model.
  std::vector<double> errors;
  /// Evaluates points into results, both stored row after row.
  std::function<void(std::span<const double>, std::span<double>)> evaluate;
};

/// A surrogate's means over its whole box, with its held-out errors.
[[nodiscard]] Emulator emulator_of(const Artifact& surrogate);

/// A share of an output's variance. The interval covers the sampling error, at 95%, and the most
/// that the emulator's own error can change the share.
struct Share {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct SobolIndex {
  Share first;  ///< Due to the input alone.
  Share total;  ///< Due to the input and all its interactions.
};

struct Sampling {
  std::size_t samples = 16'384;
  std::uint64_t seed = 1;
};

/// Sobol indices by output and input, for independent inputs. It takes `samples` * (inputs + 2)
/// evaluations. Every index of a constant output is zero.
[[nodiscard]] std::vector<std::vector<SobolIndex>> sobol_indices(
    const Emulator& emulator, std::span<const Distribution> inputs, Sampling sampling = {});

/// The outputs along one input, averaged over all the others.
struct MainEffect {
  std::vector<double> values;              ///< The input's values, in ascending order.
  std::vector<std::vector<double>> means;  ///< By output and value.
};

/// The main effect of each input.
[[nodiscard]] std::vector<MainEffect> main_effects(const Emulator& emulator,
                                                   std::span<const Distribution> inputs);

}  // namespace fieldcast
