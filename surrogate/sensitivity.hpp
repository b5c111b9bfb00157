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
  /// For each output, the root-mean-square difference from what the function stands for.
  std::vector<double> errors;
  /// Points in and results out, row after row.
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

/// By output and input, for independent inputs. Evaluates `samples` times two more than the number
/// of inputs. Every share of a constant output is zero.
[[nodiscard]] std::vector<std::vector<SobolIndex>> sobol_indices(
    const Emulator& emulator, std::span<const Distribution> inputs, Sampling sampling = {});

/// The outputs along one input, averaged over all the others.
struct MainEffect {
  std::vector<double> values;              ///< Of the input, rising.
  std::vector<std::vector<double>> means;  ///< By output and value.
};

/// One for each input.
[[nodiscard]] std::vector<MainEffect> main_effects(const Emulator& emulator,
                                                   std::span<const Distribution> inputs);

}  // namespace fieldcast
