#pragma once

#include "campaign/designs/design.hpp"
#include "surrogate/fit.hpp"

namespace fieldcast::campaign {

/// The points of a design at one level of fidelity, and their results.
struct Trials {
  /// The request of each point's first replication.
  std::vector<Request> requests;
  /// One for each point. Its outputs are the means of its replications, and its seconds their sum.
  /// It has failed if any of them has, since the mean of the survivors would be biased.
  std::vector<Result> results;
  /// With two replications or more: for each point, the standard error of each output.
  std::vector<std::vector<double>> errors;
  /// With two replications or more: for each replication, each output's sum over the successful
  /// points.
  std::vector<std::vector<double>> totals;

  /// Runs every replication of the points `more`, with requests based on `base`. The points whose
  /// indices are in `estimated` also estimate their discretisation errors.
  void add(Model& model, const Design& design, std::span<const Point> more, const Request& base,
           std::span<const std::size_t> estimated = {});

  [[nodiscard]] std::vector<Point> points() const;
  [[nodiscard]] std::vector<Run> runs() const;
  /// For each output, the part of the standard error that all points have in common.
  [[nodiscard]] std::vector<double> shared_errors() const;
  [[nodiscard]] double seconds() const;
};

}  // namespace fieldcast::campaign
