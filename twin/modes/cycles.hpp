#pragma once

#include <memory>
#include <optional>

#include "twin/readings.hpp"
#include "twin/records.hpp"
#include "twin/request.hpp"
#include "twin/retraining/services.hpp"

namespace fieldcast::twin {

/// How real-time pacing degraded a cycle. A run records this, since it depends on the wall clock
/// and could not otherwise be reproduced.
struct Decision {
  int relief = 0;  ///< How many times the work was halved.
  bool dropped = false;

  friend bool operator==(const Decision&, const Decision&) = default;
};

/// Advances a simulator cycle by cycle, and computes its outputs in each. Every run mode except
/// data generation uses it.
class Cycles {
 public:
  /// `simulator` has started, under `timetable`. `recorded` holds the decisions of an earlier run
  /// to follow instead of the clock; else it is null.
  Cycles(std::unique_ptr<Simulator> simulator, Timetable timetable, const RunRequest& request,
         const Services& services, Recorder& recorder, const Json* recorded);

  /// Waits until the cycle is due, advances to the reading, takes up its inputs and answers.
  /// Values beyond the inputs are measured outputs, and give residuals.
  void run(const Reading& reading, bool is_live, bool may_drop);

  /// Switches to another model version between two cycles. False if the state cannot be
  /// transferred.
  bool take_up(std::unique_ptr<Simulator> successor);

  [[nodiscard]] const Simulator& simulator() const { return *simulator_; }
  [[nodiscard]] std::span<const double> inputs() const { return timetable_.values(); }
  [[nodiscard]] const Answer& answer() const { return answer_; }
  /// The model's own status for the last query. Nothing if it was not queried.
  [[nodiscard]] std::optional<Status> verdict() const { return verdict_; }
  /// Why a prediction must not go on; else empty.
  [[nodiscard]] const std::string& stop() const { return stop_; }
  [[nodiscard]] std::uint64_t steps() const { return simulator_->steps() + other_steps_; }
  [[nodiscard]] const Json& decisions() const { return decisions_; }
  /// Adds the counts of answers, the residuals and the timing to a result.
  void report(Json& result) const;

 private:
  struct Residuals {
    std::size_t count = 0;
    double sum = 0;
    double squares = 0;
    double worst = 0;
  };

  Decision decide(double instant, bool is_live, bool may_drop);
  void follow_recorded();
  Quality advance(double instant);
  void take_inputs(const Reading& reading);
  void compare(const Reading& reading);
  void take_state(const std::string& seen);

  std::unique_ptr<Simulator> simulator_;
  Timetable timetable_;
  /// The inputs before any measurement. A steady model treats readings as independent, so each
  /// starts from these.
  std::optional<Timetable> unmeasured_;
  const RunRequest& request_;
  const Notify& notify_;
  Recorder& recorder_;
  Clock wall_clock_;
  std::optional<Pacer> pacer_;

  const Json* recorded_;
  std::size_t next_recorded_ = 0;
  Json decisions_ = Json::array();
  Decision decision_;
  int coarseness_ = 0;

  /// The input history of a stateful model, which is replayed into a new version.
  struct History {
    Timetable timetable;
    double start;
    std::vector<double> readings;  ///< Row after row: the instant, then the inputs.
  };
  std::optional<History> history_;

  std::size_t cycle_ = 0;
  Answer answer_;
  std::optional<Status> verdict_;
  std::string stop_;
  Quality doubt_;  ///< Any loss of quality in the state or the model, which later answers inherit.
  std::array<std::size_t, 3> answers_{};
  std::size_t dropped_ = 0;
  std::size_t unfit_states_ = 0;
  std::vector<Residuals> residuals_;
  std::uint64_t other_steps_ = 0;
};

}  // namespace fieldcast::twin
