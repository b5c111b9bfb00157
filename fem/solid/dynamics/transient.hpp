#pragma once

#include <deque>

#include "fem/checkpoint.hpp"
#include "fem/solid/dynamics/superposition.hpp"
#include "fem/solid/dynamics/trace.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/quantities.hpp"
#include "fem/solid/timing.hpp"

namespace fieldcast::fem {

/// One number from an output's time history: its value at a time, an extreme or its rms.
struct HistoryOutput {
  using Statistic = Timing::Statistic;
  Statistic statistic = Statistic::at_time;
  double time = 0;
  OutputReader gauge;
  bool of_acceleration = false;
};

/// The transient response of a solid. Unless a time step is given, the integration is repeated with
/// half the step until it converges. Collective. All arguments must outlive it.
class Transient {
 public:
  struct Settings {
    double duration = 0;
    Damping damping;
    bool settled = false;    ///< Whether it starts in equilibrium, rather than unloaded.
    bool prestress = false;  ///< Whether the loads at time zero change the stiffness.
    double time_step = 0;    ///< Zero to choose one.
    double tolerance = 0;    ///< The error allowed in displacements, over their range.
    int level = 0;           ///< How many more times to halve the chosen step.
    std::filesystem::path fields;
    bool traced = false;  ///< Whether errors() will be called.
  };
  struct Outcome {
    std::vector<double> values;  ///< One for each output.
    int steps = 0;
    bool superposed = false;
    Vectors displacements;  ///< The nodal displacements at the end.
  };

  Transient(const Solid& solid, const Settings& settings, std::span<const HistoryOutput> readings,
            Checkpoint& checkpoint);

  [[nodiscard]] Outcome run();
  /// The time-step and mesh errors of each of the `quantities`. Call it after run(), with the
  /// number of `steps` that run() took.
  [[nodiscard]] std::vector<OutputError> errors(std::span<const Quantity> quantities, int steps);

 private:
  /// The state of one integration from start to end, with a fixed step.
  struct Pass {
    int steps = 0;
    bool last = false;
    int done = 0;
    Motion motion;
    std::vector<double> values;
    std::vector<double> samples;  ///< Some displacements at each frame, to compare passes by.
    std::vector<double> earlier_samples;
    std::vector<Trace> traces;  ///< For each reading, if wanted and the pass was not resumed.
    bool trial = false;         ///< Whether it only serves the errors, and so is not saved.
    double softening = 0;       ///< The share by which all squared frequencies are lowered.
  };

  [[nodiscard]] Pass begin(int steps, bool last) const;
  [[nodiscard]] std::unique_ptr<Stepping> stepping_for(const Pass& pass);
  void finish(Pass& pass);
  /// A pass with traces. It reuses a stored one if that matches.
  [[nodiscard]] Pass traced_pass(int steps, double softening = 0);
  [[nodiscard]] Vectors free_shapes_near(std::span<const ErrorEstimator::Instant> instants) const;
  [[nodiscard]] ErrorEstimator::OfMotion mesh_errors(std::span<const Quantity> quantities,
                                                     const Pass& pass) const;
  [[nodiscard]] Vectors mean_over(int step, int steps,
                                  const std::function<Vectors(double time)>& at) const;
  void read_accelerometers(Pass& pass, Stepping& stepping) const;
  void read_gauges(Pass& pass, Stepping& stepping) const;
  void record_frame(Pass& pass, const Vectors& displacement, double time,
                    FieldSeries& series) const;
  void save(const Pass& pass);
  [[nodiscard]] std::optional<Pass> resume();

  const Solid& solid_;
  const Settings& settings_;
  std::span<const HistoryOutput> readings_;
  Checkpoint& checkpoint_;
  CoarseSpace space_;
  Loading loading_;
  std::vector<double> break_times_;
  std::optional<Matrices> matrices_;
  Vectors stressed_;  ///< The nodal displacements of the prestress, if there is one.
  Vectors start_;
  bool may_superpose_;
  std::optional<Superposition> superposition_;
  std::deque<Pass> traced_;  ///< The last two passes that have traces.
};

}  // namespace fieldcast::fem
