#pragma once

#include <cmath>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/inputs.hpp"

namespace fieldcast {

struct Artifact;
class ErrorBudget;
struct Surrogate;
struct Workspace;

/// One output at one point. `low` to `high` should hold the converged value 95 times in 100.
struct Estimate {
  double mean = 0;
  double sd = 0;
  double low = 0;
  double high = 0;
  /// `model` and `mesh` are the two parts of `sd`, which add in quadrature. The ErrorBudget sets
  /// them.
  double model = sd;  ///< The error against the full model. More runs can reduce it.
  double mesh = 0;    ///< The full model's discretisation error. NaN if never studied.
};

/// A 95% interval reaches this many standard deviations to each side.
inline constexpr double interval_reach = 1.959963984540054;

/// An estimate with the 95% interval of a normal distribution.
[[nodiscard]] inline Estimate estimate_of(double mean, double sd) {
  return {mean, sd, mean - interval_reach * sd, mean + interval_reach * sd};
}

/// What a refused point gets.
inline constexpr Estimate no_estimate{NAN, NAN, NAN, NAN, NAN, NAN};

enum class Status { ok, uncertain, refused };
[[nodiscard]] std::string_view to_string(Status status);

enum class Cause {
  none,
  wide_spread,
  not_a_number,
  outside_range,
  runs_failed,
  no_data,
  // These come from the ErrorBudget, which also gives their reasons.
  failed_gate,
  missed_nearby,
  coarse_mesh,
  singular,
  past_limit,
};

/// Whether a prediction may be used.
struct Verdict {
  Status status = Status::ok;
  Cause cause = Cause::none;
  std::size_t index = 0;  ///< The output with the wide spread, or the input at fault.
  double value = 0;       ///< The standard deviation of that output, or the input's value.

  /// What to do instead. Empty if the status is ok.
  [[nodiscard]] std::string_view fallback() const;
  /// Whether only the full model is at fault, which no more runs of it can mend.
  [[nodiscard]] bool blames_full_model() const {
    return cause == Cause::coarse_mesh || cause == Cause::singular || cause == Cause::past_limit;
  }
};

/// Evaluates a surrogate. Calls on one point allocate nothing. A Predictor serves one thread at a
/// time; copies share the model and are cheap, so give each thread its own.
///
/// Points and results follow the order of inputs() and outputs(); in a batch, row after row.
/// Spans of the wrong size throw std::invalid_argument.
class Predictor {
 public:
  /// Throws InputError if the artifact is damaged or holds another kind of model.
  explicit Predictor(const Artifact& artifact);
  Predictor(const Predictor& other);
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor();

  /// The inputs' ranges are those in which the surrogate answers.
  [[nodiscard]] const std::vector<Input>& inputs() const;
  [[nodiscard]] const std::vector<Output>& outputs() const;

  /// A refused point gets NaN for every estimate.
  Verdict predict(std::span<const double> point, std::span<Estimate> estimates);
  /// The same results for many points. Zero `threads` means one for each core.
  void predict(std::span<const double> points, std::span<Estimate> estimates,
               std::span<Verdict> verdicts, int threads = 0) const;

  /// The means alone, at a fraction of the cost. Never `uncertain`, as no spread is computed.
  Verdict mean(std::span<const double> point, std::span<double> means);
  /// The means at many points, with NaN at those that are refused.
  void means(std::span<const double> points, std::span<double> results, int threads = 0) const;
  /// Like means(), but refuses only points outside the ranges: for integrals over the whole box.
  void means_in_box(std::span<const double> points, std::span<double> results,
                    int threads = 0) const;

  /// The slopes of the means in the user's units: a row for each output, a column for each input.
  Verdict gradient(std::span<const double> point, std::span<double> slopes);

  /// Whether the point lies in the validity domain.
  [[nodiscard]] Verdict check(std::span<const double> point);
  /// The verdict's cause in words. Empty if the status is ok.
  [[nodiscard]] std::string reason(const Verdict& verdict) const;

 private:
  void predict_group(const double* points, std::size_t count, Estimate* estimates,
                     Verdict* verdicts);
  void batch_means(std::span<const double> points, std::span<double> results, int threads,
                   bool whole_box) const;
  void write_means(const Verdict& verdict, double* results);

  std::shared_ptr<const Surrogate> model_;
  std::shared_ptr<const ErrorBudget> budget_;
  std::unique_ptr<Workspace> work_;
};

}  // namespace fieldcast
