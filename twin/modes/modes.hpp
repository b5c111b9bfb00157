#pragma once

#include "twin/modes/cycles.hpp"

namespace fieldcast::twin {

class RunLinks;

/// The context that the run modes share during a run.
struct RunContext {
  RunRequest request;
  const Services& services;
  const RunLinks& links;
  Recorder recorder;
  const Json* recorded;  ///< The provenance of a run to follow, or null.
  /// What the mode has to add to the provenance.
  Json facts = Json::object();

  /// Starts `simulator` at `instant`, or in the state that the request gives, with these measured
  /// inputs where they are numbers. Leaves that state in the scenario, unless it is the model's
  /// own.
  [[nodiscard]] Timetable begin(Simulator& simulator, double instant = 0,
                                std::span<const double> measured = {});
  [[nodiscard]] Cycles cycles(std::unique_ptr<Simulator> simulator, Timetable timetable);
  /// Whether to end before the cycle of that number.
  [[nodiscard]] bool is_interrupted(std::size_t cycle);
  /// The outputs and findings at the end of the cycles. Also adds to `facts`.
  [[nodiscard]] Json conclude(const Cycles& cycles);
};

/// The modes predict and what-if.
[[nodiscard]] Json predict(const Simulator& model, RunContext& run);

/// The modes replay and shadow. `store` is where to watch for new versions, if anywhere.
[[nodiscard]] Json follow(const Simulator& model, RunContext& run,
                          const std::optional<std::filesystem::path>& store);

}  // namespace fieldcast::twin
