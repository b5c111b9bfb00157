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

/// Runs of a coarser model, which the surrogate learns to correct.
struct CheapLevel {
  Fidelity steps;          ///< From the campaign's own levels.
  std::size_t points = 0;  ///< Zero if `share` decides.
  double share = 0;        ///< Of the design's budget.
  Place place;
};

/// Which points a campaign runs.
struct Design {
  std::string type = "lhs";
  std::size_t count = 0;  ///< For an adaptive design, the budget.
  std::uint64_t seed = 1;
  std::vector<std::size_t> levels;  ///< Of a factorial design, for each input.
  std::vector<Point> table;
  std::vector<Constraint> constraints;
  /// Runs of each point, on seeds common to all points. Zero gives one, on a seed of its own.
  std::size_t replications = 0;
  std::optional<CheapLevel> cheap;

  // Of an adaptive design.
  std::size_t initial = 0;  ///< Zero chooses it.
  std::size_t batch = 0;    ///< Zero grows it with the design.
  double target = 0;        ///< The held-out relative RMSE that every output should reach.
  double core_hours = INFINITY;

  [[nodiscard]] std::size_t runs_a_point() const { return replications > 0 ? replications : 1; }
  /// The points at the campaign's own level: `count`, less the cheap level's share.
  [[nodiscard]] std::size_t dear_count() const;
  /// Whether its points are spread by us, so that there may be any number of them.
  [[nodiscard]] bool is_spread() const { return type != "table" && type != "factorial"; }
};

/// The `[design]` section of a study, if it has one.
[[nodiscard]] std::optional<Design> read_design(const Study& study);

/// In the inputs' own units. For an adaptive design, those that it starts from.
[[nodiscard]] std::vector<Point> design_points(const Design& design, std::span<const Input> inputs);

/// `points`, and more in the gaps between them up to `count`.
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
