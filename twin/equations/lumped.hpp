#pragma once

#include "twin/definition/file_model.hpp"
#include "twin/definition/state_serializer.hpp"
#include "twin/equations/transition.hpp"

namespace fieldcast::twin {

/// A lumped or hybrid model, from the TOML that docs/equations.md describes.
///
/// The integrator steps ahead of the clock, and results are interpolated, so that pauses change
/// nothing. Each step is searched for the first transition within it.
class Lumped final : public FileModel {
 public:
  struct Switch {
    double time;
    std::size_t transition;
    std::size_t mode;  ///< The mode after the transition.
  };

  explicit Lumped(const std::shared_ptr<Sources>& sources);

  [[nodiscard]] std::unique_ptr<Simulator> copy() const override;
  void start(std::span<const double> inputs, const Randomness& randomness,
             const Solver& solver) override;
  [[nodiscard]] double instant() const override { return shown(run_.now); }
  [[nodiscard]] State state() const override;
  void set_state(const State& state) override;
  Quality advance(double until, std::span<const double> inputs) override;
  [[nodiscard]] bool finished() const override { return run_.is_finished; }
  [[nodiscard]] bool is_meant_to_finish() const override;
  Quality read(std::span<const double> inputs, std::span<Estimate> estimates) override;
  bool coarsen() override;
  [[nodiscard]] Solver solver() const override { return solver_; }
  [[nodiscard]] std::uint64_t steps() const override { return run_.steps; }
  /// The "mode", "switches", "restarts", "searches", "evaluations" and "stiffness".
  void report(Json& findings) const override;

 private:
  /// All that changes in a run, beside the integrator and the equations' own few values.
  struct RunState {
    double now = 0;
    double residue = 0;  ///< The compensation term of `now`, if a delay led to it.
    std::vector<double> y;
    double origin = 0;  ///< Where the run began.
    std::vector<Transition::Progress> progress;
    double next_sample = INFINITY;
    double last_sample = 0;
    double averaged_from = 0;
    double warm_at = 0;  ///< When the warm-up ends.
    bool is_finished = false;
    Quality quality;

    bool is_unsettled = true;  ///< Whether transitions may be due at this very instant.
    bool is_entering = true;   ///< Whether the mode's delays have yet to be started.
    bool needs_restart = true;
    bool is_new_mode = true;
    double from = 0;  ///< The last step's ends.
    double to = 0;
    double reach = 0;                     ///< The time up to which the last step is valid.
    double stop = 0;                      ///< The timed event or corner at which it had to end.
    bool is_scheduled = false;            ///< Whether a timed event is due at `stop`.
    std::optional<std::size_t> crossing;  ///< The transition at `reach`.
    std::vector<double> kicks;            ///< The noise in the last step, for each state.
    std::vector<double> spreads;          ///< Its standard deviation.
    /// The formulas' next switch in time, or the time up to which they have none.
    FormulaSwitch ahead;

    std::uint64_t steps = 0;
    std::uint64_t restarts = 0;
    std::uint64_t searches = 0;
    double marked_time = 0;
    std::vector<Switch> switches;  ///< Only the first ten thousand are kept.
  };

  struct Margin {
    double value = 0;
    double variance = 0;  ///< From the noise of one step.
  };

  Lumped(const std::shared_ptr<Sources>& sources, const Section& root);
  void read_outputs(const Section& root);
  void choose_solver(const Solver& asked);
  void begin_at(double instant);
  void visit(StateSerializer& snapshot);

  // In lumped_events.cpp.
  /// Forgets the rest of the last step.
  void cut_step();
  [[nodiscard]] bool evaluate_now(double rounding);
  /// Handles a failed evaluation: records an artifact's refusal, or else throws WorkError.
  void break_down();
  /// The time after a delay or a dwell that begins now.
  [[nodiscard]] double start_delay(Transition::Progress& progress, const Formula& delay) const;
  void enter_mode();
  /// Moves every event that is due within rounding of now to exactly now.
  void align_times();
  /// The first transition that fires now. It also reschedules the timed transitions that are due.
  [[nodiscard]] std::optional<std::size_t> next_to_fire();
  void settle(double until);
  [[nodiscard]] bool sample();
  void fire(std::size_t index, double until);
  [[nodiscard]] bool is_watching(std::size_t index, double t) const;

  // In lumped_steps.cpp.
  [[nodiscard]] double next_stop() const;
  /// Brings `run_.ahead` up to date, for a step that goes no further than `reach`.
  void foresee(double reach);
  /// Sets `run_.stop`, and gives the latest end for the next step.
  [[nodiscard]] double plan_step(double until);
  void take_step(double until);
  /// Shortens the step to the start of any state-dependent pulse that its stages may have missed.
  void search_pulses();
  void solution_at(double t, std::span<double> y) const;
  [[nodiscard]] std::optional<std::size_t> holding_at(double t, bool may_arm);
  void search_step(bool is_first);
  void draw_noise();
  /// Leaves in `slopes_` the margin's change for one standard deviation of each state's noise.
  [[nodiscard]] Margin margin_at(const Formula& margin, double t, std::span<double> y);
  void search_noise();
  void land_on_crossing();

  mutable Equations equations_;  ///< Evaluating it changes only scratch values.
  std::vector<Transition> transitions_;
  std::vector<std::size_t> averages_;  ///< The states that integrate for a mean.
  double period_ = 0;
  bool has_noise_ = false;
  bool has_rates_ = false;
  bool has_conditions_ = false;
  Stream* bridge_ = nullptr;
  Solver own_solver_;

  Solver solver_;
  std::unique_ptr<Integrator> integrator_;
  RunState run_;
  std::vector<double> probe_;
  std::vector<double> slopes_;
};

[[nodiscard]] std::unique_ptr<Lumped> open_lumped(const std::filesystem::path& file,
                                                  const std::filesystem::path& store = {});

}  // namespace fieldcast::twin
