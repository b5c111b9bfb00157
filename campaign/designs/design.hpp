#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "campaign/designs/space.hpp"
#include "core/model.hpp"
#include "core/study.hpp"

namespace fieldcast::campaign {

inline constexpr std::int64_t most_points = 1'000'000;

/// The low-fidelity runs of a multi-fidelity design. The surrogate learns their discrepancy.
struct LowFidelityLevel {
  Fidelity steps;          ///< The offset from the campaign's own mesh and time levels.
  std::size_t points = 0;  ///< Zero if `share` decides.
  double share = 0;        ///< The fraction of the design's budget to spend on these runs.
  Place place;
};

/// Which points a campaign runs.
struct Design {
  std::string type = "lhs";
  std::size_t count = 0;  ///< For an adaptive design, the budget.
  std::uint64_t seed = 1;
  std::vector<std::size_t> levels;  ///< The number of levels of each input, in a factorial design.
  std::vector<Point> table;
  std::vector<Constraint> constraints;
  /// The runs of each point, with common random numbers. Zero gives one run with its own seed.
  std::size_t replications = 0;
  std::optional<LowFidelityLevel> cheap;

  // Settings of an adaptive design.
  std::size_t initial = 0;  ///< The size of the initial design. Zero chooses it automatically.
  std::size_t batch = 0;    ///< The points added in each round. Zero lets it grow with the design.
  double target = 0;        ///< The held-out relative RMSE that every output should reach.
  double core_hours = INFINITY;

  [[nodiscard]] std::size_t runs_a_point() const { return replications > 0 ? replications : 1; }
  /// The number of high-fidelity points: `count`, less the low-fidelity level's share.
  [[nodiscard]] std::size_t high_fidelity_count() const;
  /// Whether the design is space-filling, and so can have any number of points.
  [[nodiscard]] bool is_spread() const { return type != "table" && type != "factorial"; }
};

/// The `[design]` section of a study, if it has one.
[[nodiscard]] std::optional<Design> read_design(const Study& study);

/// The design's points, in the inputs' own units. For an adaptive design, its initial points.
[[nodiscard]] std::vector<Point> design_points(const Design& design, std::span<const Input> inputs);

/// Extends `points` to `count` points by filling the gaps between them.
[[nodiscard]] std::vector<Point> extended_points(const Design& design,
                                                 std::span<const Input> inputs,
                                                 std::vector<Point> points, std::size_t count);

/// A request for each run of each point, and otherwise like `base`. No seed depends on where a
/// point stands in the design.
[[nodiscard]] std::vector<Request> point_requests(const Design& design,
                                                  std::span<const Point> points,
                                                  const Request& base = {});

/// The requests for design_points().
[[nodiscard]] std::vector<Request> design_requests(const Design& design,
                                                   std::span<const Input> inputs,
                                                   Fidelity fidelity = {});

/// CSV with a numbered row for each request, and with its outputs and status if `results` are
/// given.
[[nodiscard]] std::string design_table(std::span<const Input> inputs,
                                       std::span<const Request> requests,
                                       std::span<const Output> outputs = {},
                                       std::span<const Result> results = {});

}  // namespace fieldcast::campaign
