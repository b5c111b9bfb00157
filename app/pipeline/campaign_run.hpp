#pragma once

#include <memory>

#include "app/pipeline/evidence.hpp"
#include "app/pipeline/pipeline.hpp"
#include "campaign/experiment.hpp"

namespace fieldcast::app {

inline constexpr const char* results_file = "results.csv";
inline constexpr const char* report_file = "report.html";

/// The results of a campaign. It holds the run folder's lease for as long as it lives.
struct CampaignRun : campaign::Findings {
  std::vector<Output> outputs;
  Json provenance;
  Evidence evidence;
  std::shared_ptr<campaign::Journal> journal;
  Grid grid;  ///< The mesh at the nominal inputs, if the plan has fields.

  /// Reads from disk the fields of a point that did not fail, in a campaign that keeps them. Safe
  /// from several threads. Throws WorkError if they are damaged.
  [[nodiscard]] std::vector<Field> fields(std::size_t point) const;
};

/// Studies convergence if asked, runs the design, and leaves the table of results in the run
/// folder. Gives the plan the folder's reference point.
[[nodiscard]] CampaignRun run_campaign(Plan& plan, const RunOptions& options);

/// The plan's design, as it would run in the options' folder on a model with this provenance.
[[nodiscard]] campaign::Experiment experiment_of(const Plan& plan, const RunOptions& options,
                                                 const Json& provenance);

}  // namespace fieldcast::app
