#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "twin/retraining/services.hpp"
#include "twin/simulator.hpp"

namespace fieldcast::twin {

/// What the operator lets a twin do about a stale surrogate. docs/retraining.md describes each key.
struct Policy {
  Policy(const std::filesystem::path& file, const Description& model);

  /// Whether a campaign may cover that query.
  [[nodiscard]] bool allows(const Description& model, std::span<const double> query) const;

  /// The campaign for a model of `points` runs that covers `queries` too, row after row.
  [[nodiscard]] Order order(const Description& model, int points,
                            std::span<const double> queries) const;

  Order base;
  std::size_t window = 50;
  double share = 0.2;
  double margin = 0.1;
  int most_points = 0;
  int campaigns_per_day = 2;
  std::vector<Input> limits;  ///< The outer limits of the inputs whose ranges may grow.
};

}  // namespace fieldcast::twin
