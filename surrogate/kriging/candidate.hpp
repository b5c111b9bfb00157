#pragma once

#include <string>
#include <vector>

#include "runtime/surrogate/process.hpp"
#include "surrogate/samples.hpp"

namespace fieldcast {

/// The form of a Gaussian process, without values for its hyperparameters.
struct Recipe {
  Profile profile = profile_named("gaussian");
  bool additive = false;
  int trend_degree = 0;
  bool warp_inputs = false;
  bool warp_output = false;
  std::size_t obliques = 0;  ///< Learned directions, beside the inputs' own axes.

  /// As the `kernel` option spells it.
  [[nodiscard]] std::string kernel_name() const;
  [[nodiscard]] std::string describe() const;
  friend bool operator==(const Recipe&, const Recipe&) = default;
};

enum class Role {
  log_scale,  ///< The logarithm of an input's inverse length scale.
  logit_share,
  input_pole,
  input_power,
  oblique,  ///< Its index runs over the directions, and within each over the inputs.
  output_pole,
  output_power,
  log_nugget,
  log_variance,  ///< Fitted only where the noise is known; otherwise it has a closed form.
};

/// A hyperparameter, with its bounds and its normal prior.
struct Parameter {
  Role role;
  std::size_t index;
  double value;
  double low;
  double high;
  double prior_mean;
  double prior_sd;
  double stride;  ///< How far one step of the search may move it.
};

/// A recipe with values for its parameters.
struct Candidate {
  Candidate(const Recipe& form, const Samples& samples);

  /// Copies the values of the hyperparameters that it shares with `other`.
  Candidate& inherit(const Candidate& other);
  /// Sets every parameter in that role.
  Candidate& set(Role role, double value);

  /// The process with these parameters, before it has seen any data.
  [[nodiscard]] GaussianProcess prior() const;

  Recipe recipe;
  std::size_t inputs;
  PolynomialTrend trend;
  std::vector<Parameter> parameters;
  double loss = 0;       ///< The negative log posterior, once tuned.
  double log_error = 0;  ///< The logarithm of the leave-one-out error, set by Pool.
};

}  // namespace fieldcast
