#pragma once

#include <filesystem>
#include <optional>

#include "core/error.hpp"
#include "runtime/predictor.hpp"

namespace fieldcast::fatigue {

inline constexpr double seconds_a_year = 365.25 * 24 * 3600;

/// One row of a site's scatter table.
struct SiteState {
  std::vector<double> inputs;
  double share = 0;  ///< The fraction of the time for which the state occurs.
  int line = 0;
};

/// The rows of a scatter table that occur, weighted by its column `probability`, `percent`, `hours`
/// (a year) or `count`. `fixed` holds, for each input, the value that stands in for a column.
[[nodiscard]] std::vector<SiteState> read_scatter_table(
    const std::filesystem::path& file, std::span<const Input> inputs,
    std::span<const std::optional<double>> fixed);

/// The damage of a year at a site.
struct YearlyDamage {
  Status status = Status::ok;  ///< Refused if any state is.
  std::string reason;
  double damage = 0;
  double sd = 0;       ///< Assumes that the surrogate's errors are fully correlated.
  double covered = 0;  ///< The fraction of the time that the states cover.
};

/// The surrogate's `output` is the damage of a record of that many `seconds`.
[[nodiscard]] YearlyDamage yearly_damage(Predictor& predictor, std::size_t output, double seconds,
                                         std::span<const SiteState> states);

}  // namespace fieldcast::fatigue
