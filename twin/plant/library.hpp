#pragma once

#include "twin/plant/arrival_rate.hpp"
#include "twin/plant/object.hpp"

namespace fieldcast::twin {

/// Makes parts: at intervals, at a rate, at set times, or whenever there is room for one.
class PartSource final : public Object {
 public:
  PartSource(Floor& floor, const std::string& full_name, const Place& where);
  void read(const Section& section) override;
  void clear() override;
  void visit(StateSerializer& snapshot) override;
  void begin() override;
  void reset_statistics() override;
  [[nodiscard]] bool holds_stock() const override { return !is_endless(); }
  [[nodiscard]] bool is_exhausted() const { return arrivals_ >= *limit_; }
  [[nodiscard]] bool follows_events() const { return rate_ && rate_->follows_events(); }
  /// Moves the next arrival, if what its rate reads has changed.
  void revise();

 private:
  [[nodiscard]] bool is_endless() const { return !interval_ && !at_ && !rate_; }
  void read_arrivals(const Section& section);
  [[nodiscard]] bool is_active() const override;
  void departed(Part& part) override;
  void make();
  void schedule_next();
  /// Plans for the time at which the rate's integral reaches `draw`.
  void schedule_by_rate(double draw);
  void on_look() { schedule_by_rate(unspent_); }
  void on_arrival();

  Timer& timer_;
  std::unique_ptr<ArrivalRate> rate_;  ///< Set for a non-homogeneous Poisson process.
  Stream* rate_stream_ = nullptr;
  Timer* look_ = nullptr;  ///< Resumes the integration of the rate if it has found no arrival yet.
  double planned_ = 0;  ///< The time of the next arrival or resumption, before rounding to a tick.
  double unspent_ = 0;  ///< The remainder of the exponential draw at `planned_`.
  bool knows_rate_ = false;
  std::optional<Formula> interval_;
  std::optional<Formula> first_;
  std::optional<Formula> at_;
  std::optional<Formula> batch_;
  std::vector<std::pair<std::size_t, Formula>> attributes_;
  const double* limit_ = nullptr;
  bool loses_ = false;
  double arrivals_ = 0;
  double lost_ = 0;
};

/// Holds parts until they can move on. With zero capacity it acts as a router.
class Buffer : public Object {
 public:
  Buffer(Floor& floor, const std::string& full_name, const Place& where);
  void read(const Section& section) override;
  void clear() override;
  void stock() override;
  void visit(StateSerializer& snapshot) override;

 protected:
  const double* capacity_ = nullptr;
  const double* initial_ = nullptr;

 private:
  bool wants(Part& part, Object& from) override;
  void arrive(Part& part, Object& from) override;
  void departed(Part& /*part*/) override { ++room_; }
  [[nodiscard]] bool is_jammed() const override { return room_ <= 0; }
  void queue(Part& part);

  std::optional<Formula> rank_;
  /// The successor chosen for the part that a zero-capacity buffer has just admitted.
  Object* onward_ = nullptr;
};

class Router final : public Buffer {
 public:
  using Buffer::Buffer;
  void read(const Section& section) override;
};

/// A belt on which parts keep their order and a least distance.
class Conveyor final : public Object {
 public:
  Conveyor(Floor& floor, const std::string& full_name, const Place& where);
  void read(const Section& section) override;
  void clear() override;
  void visit(StateSerializer& snapshot) override;
  void begin() override;
  [[nodiscard]] double load() const override;
  [[nodiscard]] ObjectView view() const override;

 private:
  bool wants(Part& part, Object& from) override;
  void arrive(Part& part, Object& from) override;
  void departed(Part& part) override;
  [[nodiscard]] bool is_jammed() const override { return room_ <= 0 || is_stopped(); }
  [[nodiscard]] bool is_active() const override { return end_.pending() || gate_.pending(); }
  [[nodiscard]] bool is_stopped() const { return !accumulates_ && ready_.front() != nullptr; }
  /// How far the belt has run. A part's mark is that distance when it got on.
  [[nodiscard]] double travel() const;
  /// Sets `timer` for when the belt has run `distance` beyond `mark`.
  void schedule(Timer& timer, double mark, double distance);
  void rewind();
  void on_end();
  void on_gate();

  Timer& end_;
  Timer& gate_;
  const double* length_ = nullptr;
  const double* speed_ = nullptr;
  const double* pitch_ = nullptr;
  bool accumulates_ = true;
  PartList moving_;
  bool is_open_ = true;
  double travel_ = 0;  ///< At `travel_time_`.
  CompensatedTime travel_time_;
  double last_entry_ = 0;
  double last_exit_ = 0;
};

/// Takes parts out of the plant, and measures how long they were in it.
class PartSink final : public Object {
 public:
  PartSink(Floor& floor, const std::string& full_name, const Place& where);
  void read(const Section& section) override;
  void clear() override;
  void visit(StateSerializer& snapshot) override;
  void reset_statistics() override;

 private:
  void arrive(Part& part, Object& from) override;
  [[nodiscard]] double percentile(double percent) const;

  double total_age_ = 0;
  double last_time_ = 0;
  bool keeps_histogram_ = false;
  /// Counts of time in system, binned by its leading bits.
  std::map<std::uint64_t, std::uint64_t> histogram_;
};

/// Follows a formula's value from event to event.
class FormulaMonitor final : public Object {
 public:
  FormulaMonitor(Floor& floor, const std::string& full_name, const Place& where);
  void read(const Section& section) override;
  void clear() override { value_ = 0; }
  void visit(StateSerializer& snapshot) override;
  void reset_statistics() override;
  void sample();

 private:
  Formula formula_;
  double value_ = 0;
  double since_ = 0;
  double integral_ = 0;
  double lowest_ = 0;
  double highest_ = 0;
};

}  // namespace fieldcast::twin
