#pragma once

#include <cstdint>
#include <string_view>

#include "twin/simulator.hpp"

namespace fieldcast::twin {

/// Times are in seconds.
struct Demand {
  double real_time_factor = 0;  ///< Simulated over wall time, on one core.
  double horizon = 0;
  double budget = 0;    ///< From a question to its answer.
  double overhead = 0;  ///< A fixed cost within the budget, such as fetching the state.
  std::int64_t scenarios = 1;
  bool is_artifact = false;  ///< Only an artifact can run on the C runtime.
};

struct Sizing {
  double seconds_per_scenario = 0;
  double longest_horizon = 0;  ///< The longest horizon of one scenario that fits the budget.
  std::int64_t scenarios_that_fit = 0;
  std::string_view placement;  ///< "embedded", "edge", "container" or "batch".
  std::string_view reason;
};

[[nodiscard]] Sizing size_for(const Demand& demand);

/// The wall time of one run, measured over several and excluding warm-up.
[[nodiscard]] double time_one_run(const Simulator& model, double horizon);

struct CampaignCost {
  double core_hours = 0;
  double days = 0;
};

[[nodiscard]] CampaignCost campaign_cost(double runs, double seconds_per_run, int cores_per_run,
                                         int cores);

}  // namespace fieldcast::twin
