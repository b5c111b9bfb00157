#pragma once

#include "core/model.hpp"
#include "fem/heat/explicit.hpp"
#include "fem/heat/readings.hpp"
#include "fem/heat/restart_state.hpp"
#include "fem/heat/run_history.hpp"

namespace fieldcast::fem::heat {

/// The run of one design point. It takes explicit steps, which its caller hands to the kernels,
/// for as long as those are the cheaper kind, and finish() does the rest. Its calls are collective.
class Simulation {
 public:
  /// `guess` is the initial guess for a steady solve. `model` identifies the model to the
  /// Checkpoint. Throws InputError if the design point is invalid, before anything is solved.
  Simulation(std::unique_ptr<Problem> problem, std::span<const Monitor> monitors, Request request,
             double guess, std::string_view model = "");

  [[nodiscard]] const Problem& problem() const { return *problem_; }

  using Watcher = std::function<void(double time, std::vector<double> temperatures)>;
  /// Has `watcher` called at the start and after each step. Steps also end at these `times`.
  void watch(std::span<const double> times, Watcher watcher);

  /// Resumes from the checkpoint, or else starts from the initial temperatures.
  void start();
  /// Runs to the end from these temperatures, in the mesh's order, or from the initial ones if
  /// there are none. The result is not clamped to the physical bounds, so another run can continue
  /// from it.
  [[nodiscard]] Result complete(std::span<const double> temperature);
  /// Runs to the end and records every step, without checking the materials' valid ranges.
  [[nodiscard]] RunHistory trace();
  /// The kernels' next step, or nothing once the run has ended or needs implicit steps.
  [[nodiscard]] std::optional<kernels::Step> begin_explicit_step();
  void end_explicit_step();
  [[nodiscard]] Result finish();
  /// The history of a finished run. It has steps only after trace().
  [[nodiscard]] RunHistory history() const;

 private:
  /// In kelvin.
  struct Tolerances {
    double step;
    double equations;
  };

  [[nodiscard]] bool ended() const { return state_.now.time >= schedule_.duration(); }
  [[nodiscard]] bool keeps_frames() const {
    return request_.keep_fields && description_.keep_frames;
  }
  [[nodiscard]] double frame_time(int frame) const;
  [[nodiscard]] Tolerances tolerances(const Range& seen) const;
  /// The temperatures that may be reported.
  [[nodiscard]] Range bounds() const { return keeps_overshoots_ ? unbounded : problem_->bounds(); }
  /// The current temperatures in the mesh's order, clamped to bounds().
  [[nodiscard]] Field field() const;
  [[nodiscard]] bool resume();
  [[nodiscard]] Result step_alone();
  void propose_step();
  /// The error of a step, or infinity if it cannot be taken at this length.
  [[nodiscard]] double attempt(const std::function<double()>& step);
  /// Throws WorkError if steps keep failing while the time all but stands still.
  void note_rejection();
  void accept_or_reject(double error);
  void record(double step, double error = 0);
  void take_frame();
  void keep_fields();
  void save_if_due();
  void report_balance(double reaction_flow);

  std::unique_ptr<Problem> problem_;
  const Description& description_;
  Request request_;
  Checkpoint checkpoint_;
  StepSchedule schedule_;
  std::vector<double> initial_;
  Readings readings_;
  RestartState state_;
  State next_;
  std::optional<ExplicitStepper> explicit_;
  std::string last_failure_;  ///< Why the last step could not be taken.
  Field frames_{"temperature_frames"};
  Watcher watcher_;
  Result result_;
  bool keeps_overshoots_ = false;
  bool traces_ = false;
  /// Whether to checkpoint after this step. The kernels must know beforehand, to return the
  /// enthalpies.
  bool saves_explicit_step_ = false;
  std::vector<RunHistory::Step> trace_;
  int rejections_ = 0;
  double marked_time_ = 0;  ///< The time at the last check for chatter.
};

}  // namespace fieldcast::fem::heat
