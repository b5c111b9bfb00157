#pragma once

#include "core/model.hpp"
#include "fem/heat/explicit.hpp"
#include "fem/heat/progress.hpp"
#include "fem/heat/readings.hpp"
#include "fem/heat/run_history.hpp"

namespace fieldcast::fem::heat {

/// The run of one design point. It takes explicit steps, which its caller hands to the kernels,
/// for as long as those are the cheaper kind, and finish() does the rest. Its calls are collective.
class Run {
 public:
  /// `guess` is the temperature from which to seek a steady state. `model` is as for a Checkpoint.
  /// Throws InputError for what is wrong at this point, before anything is solved.
  Run(std::unique_ptr<Problem> problem, std::span<const Gauge> gauges, Request request,
      double guess, std::string_view model = "");

  [[nodiscard]] const Problem& problem() const { return *problem_; }

  /// Takes up the checkpoint, or else the initial temperatures.
  void start();
  /// Does the whole run, from these temperatures in the mesh's order or, without any, as start().
  /// The result keeps its overshoots, so that another run or a reduction can take it up.
  [[nodiscard]] Result complete(std::span<const double> temperature);
  /// Does the whole run for its history alone. It does not stop where a material's range ends.
  [[nodiscard]] RunHistory trace();
  /// Nothing once the run has ended or needs implicit steps.
  [[nodiscard]] std::optional<kernels::Step> begin_explicit_step();
  void end_explicit_step();
  [[nodiscard]] Result finish();
  /// Of a run that has finished. Only trace() keeps the steps.
  [[nodiscard]] RunHistory history() const;

 private:
  /// In kelvin.
  struct Tolerances {
    double step;
    double equations;
  };

  [[nodiscard]] bool ended() const { return progress_.now.time >= schedule_.duration(); }
  [[nodiscard]] bool keeps_frames() const {
    return request_.keep_fields && description_.keep_frames;
  }
  [[nodiscard]] double frame_time(int frame) const;
  [[nodiscard]] Tolerances tolerances(const Range& seen) const;
  /// The temperatures that may be reported.
  [[nodiscard]] Range bounds() const { return keeps_overshoots_ ? unbounded : problem_->bounds(); }
  /// The present temperatures in the mesh's order, within those.
  [[nodiscard]] Field field() const;
  [[nodiscard]] bool resume();
  [[nodiscard]] Result step_alone();
  void propose_step();
  /// The error of a step, or infinity if it cannot be taken at this length.
  [[nodiscard]] double attempt(const std::function<double()>& step);
  /// Throws WorkError if steps keep failing while the time all but stands still.
  void note_rejection();
  void judge_step(double error);
  void record(double step, double error = 0);
  void take_frame();
  void keep_fields();
  void save_if_due();
  void report_balance(double through_held);

  std::unique_ptr<Problem> problem_;
  const Description& description_;
  Request request_;
  Checkpoint checkpoint_;
  StepSchedule schedule_;
  std::vector<double> initial_;
  Readings readings_;
  Progress progress_;
  State next_;
  std::optional<ExplicitStepper> explicit_;
  std::string obstacle_;  ///< Why the last step could not be taken.
  Field frames_{"temperature_frames"};
  Result result_;
  bool keeps_overshoots_ = false;
  bool traces_ = false;
  /// Is decided before the step, since the kernels give the enthalpies back only on request.
  bool saves_explicit_step_ = false;
  std::vector<RunHistory::Step> trace_;
  int rejections_ = 0;
  double marked_time_ = 0;  ///< When they were last looked at.
};

}  // namespace fieldcast::fem::heat
