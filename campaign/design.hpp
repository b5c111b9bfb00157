#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model.hpp"
#include "core/study.hpp"

namespace fieldcast::campaign {

using Point = std::vector<double>;

/// Which points a campaign runs.
struct Design {
  std::string type = "lhs";
  std::size_t count = 0;
  std::uint64_t seed = 1;
  std::vector<std::size_t> levels;  ///< Of a factorial design, for each input.
  std::vector<Point> table;
};

/// The `[design]` section of a study, if it has one.
[[nodiscard]] std::optional<Design> read_design(const Study& study);

/// In the inputs' own units.
[[nodiscard]] std::vector<Point> design_points(const Design& design, std::span<const Input> inputs);

/// A request for each point. Its seed follows from the design's and the point's values, so a point
/// is the same run wherever it stands in a design.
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
