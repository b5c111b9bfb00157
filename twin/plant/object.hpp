#pragma once

#include <algorithm>

#include "twin/plant/floor.hpp"

namespace fieldcast::twin {

/// What an object looks like now, for a display.
struct ObjectView {
  std::string activity;
  /// The id of each part in it, and how far that has come, from 0 to 1.
  std::vector<std::pair<std::uint64_t, double>> parts;
};

/// A permanent part of a plant. An object pushes each part that is ready on to a successor that has
/// room; if none has, it is blocked until one wakes it. All its state is plain data, so that a run
/// can be saved at any event.
class Object {
 public:
  /// A class's constructor defines its statistics, so that any object's formulas can use them.
  Object(Floor& floor, const std::string& full_name, Place where);
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// Reads its settings, once all objects exist and are linked.
  virtual void read(const Section& section);
  /// Empties the object and applies its sizes. Statistics are reset afterwards.
  virtual void clear();
  /// Puts in the parts with which the model itself begins.
  virtual void stock() {}
  /// Saves or loads the object's state.
  virtual void visit(StateSerializer& snapshot);
  /// Schedules whatever should be pending and is not.
  virtual void begin() {}
  virtual void reset_statistics();
  /// Sends on every part that can go.
  void push();

  [[nodiscard]] std::int64_t count() const { return count_; }
  /// Whether its parts count as work in progress.
  [[nodiscard]] virtual bool holds_stock() const { return true; }
  [[nodiscard]] double mean_count() const;
  /// The share of its time in which it works or is broken. The highest marks the bottleneck.
  [[nodiscard]] virtual double load() const { return 0; }
  [[nodiscard]] virtual ObjectView view() const;

  const std::string name;
  const Place place;
  std::vector<Object*> successors;
  std::vector<Object*> predecessors;
  std::vector<std::pair<std::string, std::function<double()>>> statistics;

 protected:
  friend class Deadlocks;

  /// Takes in a part that was admitted.
  virtual void arrive(Part& /*part*/, Object& /*from*/) {}
  /// Called when a part has left. It must not wake other objects, since the part has not yet
  /// entered its successor.
  virtual void departed(Part& /*part*/) {}
  /// An extra admission test, used if `is_selective_` is set.
  virtual bool wants(Part& /*part*/, Object& /*from*/) { return true; }
  /// Whether it can take nothing more until a part leaves it.
  [[nodiscard]] virtual bool is_jammed() const { return false; }
  /// Whether a part may become ready here with no help from elsewhere.
  [[nodiscard]] virtual bool is_active() const { return false; }

  void add_statistic(const std::string& key, std::function<double()> value);
  /// Adds the statistics common to all objects that parts pass through.
  void add_flow_statistics();
  [[nodiscard]] Formula formula(const Setting& setting, const std::string& stream = {}) const;
  /// A whole number that shapes the plant.
  const double& whole_size(const Section& section, const std::string& key, double least,
                           double otherwise) const;
  [[nodiscard]] Visit visit_of(Part& part) const;

  /// The successor that takes the part now, if any.
  Object* next_for(Part& part) {
    if (receiver_ == nullptr) return routed(part);
    return receiver_->admits(part, *this) ? receiver_ : nullptr;
  }
  void hand_over(Part& part, Object& to) {
    const double now = floor_.now();
    leave(part, now);
    departed(part);
    if (is_watched_) [[unlikely]]
      note_move(part, to);
    if (!to.is_outlet_) to.enter(part, now);
    to.arrive(part, *this);
  }
  void enter(Part& part, double now) {
    most_ = std::max(most_, ++count_);
    area_ -= now;
    ++entered_;
    part.entered = now;
    if (has_actions_) [[unlikely]]
      act(part, Moment::entry);
  }
  void leave(Part& part, double now) {
    const double stay = now - part.entered;
    --count_;
    area_ += now;
    ++exited_;
    total_stay_ += stay;
    waited_ += static_cast<std::uint64_t>(stay > 0);
    if (has_actions_) [[unlikely]]
      act(part, Moment::exit);
  }
  /// Replaces enter(), finish_with() and leave() for a sink.
  void pass_out(Part& part) {
    ++entered_;
    if (has_actions_) [[unlikely]]
      for (const auto moment : {Moment::entry, Moment::done, Moment::exit}) act(part, moment);
  }
  /// Destroys a part, which does not count as having left.
  void discard(Part& part) {
    --count_;
    area_ += floor_.now();
    floor_.scrap(part);
  }
  /// To be called before a part joins `ready_`.
  void finish_with(Part& part) {
    if (has_actions_) [[unlikely]]
      act(part, Moment::done);
  }
  /// Offers room to the blocked predecessors, the longest blocked first.
  void wake_upstream() {
    if (supplier_ != nullptr) {
      if (supplier_->is_blocked_) supplier_->push();
    } else if (!predecessors.empty()) {
      wake_in_turn();
    }
  }
  /// Records that a zero-capacity object refused a part, so that it is woken when there is room.
  void refuse_passage();
  /// Counts parts that a saved state put here.
  void restore_count(std::int64_t parts) {
    count_ = parts;
    most_ = std::max(most_, parts);
    if (!has_saved_area_) area_ = -static_cast<double>(parts) * floor_.now();
  }
  /// Whether its own actions could bear on its route.
  [[nodiscard]] bool acts_before_routing() const;

  Floor& floor_;
  PartList ready_;
  std::int64_t room_ = 0;
  bool is_selective_ = false;
  bool is_passage_ = false;  ///< Whether it has zero capacity, so that parts only pass through.
  bool is_outlet_ = false;   ///< Whether parts end here, and so are never counted as present.
  bool overtakes_ = false;   ///< Whether a part may leave while one ahead of it cannot.
  bool is_blocked_ = false;
  std::uint64_t entered_ = 0;
  std::uint64_t exited_ = 0;
  std::shared_ptr<Behaviour> behaviour_;

 private:
  enum class Routing { first, shortest, cyclic, random, formula };
  enum class Moment { entry, done, exit };
  struct Action {
    Moment moment;
    std::function<void(double)> set;
    Formula value;
  };

  bool admits(Part& part, Object& from) {
    return room_ > 0 && (!is_selective_ || wants(part, from));
  }
  void read_route(const Section& section);
  /// The one successor that the part must go to, or null if any will do.
  Object* chosen_for(Part& part);
  Object* routed(Part& part);
  void note_move(const Part& part, const Object& to);
  void act(Part& part, Moment moment);
  void wake_in_turn();

  // The only neighbours, if there is no choice to make.
  Object* supplier_ = nullptr;
  Object* receiver_ = nullptr;
  bool is_pushing_ = false;
  bool is_watched_ = false;
  bool has_actions_ = false;

  double blocked_since_ = 0;

  std::int64_t count_ = 0;
  std::int64_t most_ = 0;
  /// The sum of exit times less the sum of entry times, for the time-averaged count.
  double area_ = 0;
  bool has_saved_area_ = false;
  double total_stay_ = 0;
  std::uint64_t waited_ = 0;

  Routing rule_ = Routing::first;
  std::vector<Formula> route_;  ///< The formula, or a weight for each successor.
  Stream* route_stream_ = nullptr;
  double route_draw_ = 0;  ///< The routing draw for the next part, or zero if it has not been made.
  std::size_t turn_ = 0;
  std::vector<Action> actions_;
  std::function<std::shared_ptr<Behaviour>()> make_behaviour_;
};

using ObjectMaker = std::unique_ptr<Object>(Floor& floor, const std::string& name,
                                            const Place& place);

template <class Class>
std::unique_ptr<Object> make_object(Floor& floor, const std::string& name, const Place& place) {
  return std::make_unique<Class>(floor, name, place);
}

}  // namespace fieldcast::twin
