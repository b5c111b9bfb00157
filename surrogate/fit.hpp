#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/inputs.hpp"
#include "runtime/artifact.hpp"
#include "runtime/predictor.hpp"
#include "runtime/validity/constraint.hpp"

namespace fieldcast {

class Section;

inline constexpr std::size_t most_surrogate_inputs = 100;

/// One run of the full model.
struct Run {
  std::vector<double> inputs;
  /// Empty if the run failed. NaN marks a single result that is missing.
  std::vector<double> outputs;
  /// The standard error of each output, where replications have measured it; else empty.
  std::vector<double> noise;
  /// Whether this is an audit run, placed where a fit is likeliest to be wrong. It is predicted by
  /// a refit that leaves it out, and also trains the published fit.
  bool audit = false;
};

struct TrainingData {
  /// Their ranges and scales become the validity domain's box.
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  /// In design order, failed ones included.
  std::vector<Run> runs;
  /// Runs of a low-fidelity model, at any points. The fit then learns a correction to them.
  std::vector<Run> cheap_runs;
  std::vector<Constraint> constraints;  ///< They become part of the validity domain.
  /// Whether the runs were designed to cover all that the ranges and constraints allow. If not, the
  /// domain shrinks to where they lie.
  bool fills_domain = false;
  /// For each output, a standard error that all runs have in common, as from common random numbers.
  /// No number of points averages it away, so it is added to every spread.
  std::vector<double> shared_noise;
  /// Formulas of the inputs that serve as further coordinates of the fit. See Box.
  std::vector<Input> features;
};

/// "auto" leaves a choice to cross-validation. docs/surrogates.md describes each option.
struct FitOptions {
  std::string type = "kriging";  ///< Or "polynomial".
  std::string kernel = "auto";   ///< Or one of kernel_names().
  std::string trend = "auto";    ///< Or "constant", "linear", "quadratic".
  int degree = 0;                ///< The polynomial's degree; zero chooses it.
  bool warp = true;
  /// If false, accuracy and intervals come from hyperparameters that were tuned on every run.
  bool calibrate = true;
  /// By output name: the standard deviation above which a prediction is uncertain.
  std::map<std::string, double> spread_limits;
  /// The outputs that are non-negative by definition, such as frequencies.
  std::vector<std::string> positive;
  std::size_t exact_limit = 2000;  ///< Above this many runs, the fit is approximate.
  std::uint64_t seed = 1;
  int threads = 0;  ///< Zero means one for each core. Results do not depend on it.
};

[[nodiscard]] std::vector<std::string> kernel_names();

/// Throws InputError for an option that has no meaning.
void check_fit_options(const FitOptions& options);

/// The `[surrogate]` section of a study, which may be absent. Other keys in it are left to the
/// study's own check for unknown keys.
[[nodiscard]] FitOptions read_fit_options(const Section& study, std::span<const Output> outputs);

/// A prediction of a run by a model that had not seen it.
struct HeldOut {
  std::size_t run = 0;  ///< Its index in TrainingData::runs.
  double actual = 0;
  Estimate predicted;
};

/// An output's errors, measured on held-out runs.
struct Accuracy {
  double rmse = 0;
  double relative_rmse = 0;  ///< Divided by the output's standard deviation.
  double max_error = 0;
  double max_relative_error = 0;  ///< Relative to each run's result, where that is not zero.
  double coverage = 0;            ///< The share of results inside their 95% interval.
};

struct OutputFit {
  std::string model;  ///< What was chosen, in words.
  Accuracy accuracy;
  std::vector<HeldOut> held_out;
};

struct Fit {
  Artifact artifact;
  std::vector<OutputFit> outputs;
  std::vector<std::string> notes;  ///< What was done about flaws in the data.
};

/// Rises whenever the same data and options would give another surrogate.
inline constexpr int fit_revision = 3;

/// Throws InputError if an output has too few results to fit.
[[nodiscard]] Fit fit_surrogate(const TrainingData& data, const FitOptions& options = {});

}  // namespace fieldcast
