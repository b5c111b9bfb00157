#pragma once

#include "twin/definition/artifact_call.hpp"
#include "twin/plant/object.hpp"
#include "twin/plant/shifts.hpp"

namespace fieldcast::twin {

class Machine;
class Resource;

/// Units of several resources, which are taken all at once or not at all.
class Needs {
 public:
  void read(const Section& section, Floor& floor, const std::string& within, Machine& user);
  /// Throws InputError if a resource could never give that many.
  void check() const;
  [[nodiscard]] bool empty() const { return needs_.empty(); }
  [[nodiscard]] bool are_free() const;
  void take() const;
  void restore() const;
  /// Releases the units. Call offer() afterwards to wake the waiting machines.
  void give_back() const;
  void offer() const;

 private:
  struct Need {
    Resource* resource;
    const double* units;
    Place place;
  };
  std::vector<Need> needs_;
};

/// Works on one part on each of its servers. A failure or the end of a shift interrupts the work,
/// which later resumes. A finished part stays on its server until there is room for it.
class Machine : public Object {
 public:
  enum Activity : std::uint8_t { starved, working, setup, blocked, failed, waiting, off_shift };
  static constexpr std::array activity_names{"starved", "working", "setup",    "blocked",
                                             "failed",  "waiting", "off_shift"};

  struct Server {
    enum class Phase : std::uint8_t { setup, work, done };
    void on_finish() { machine->finish(*this); }
    void on_failure() { machine->fail(*this); }
    void on_repair() { machine->mend(*this); }

    Machine* machine = nullptr;
    std::int64_t index = 0;
    Timer* finish = nullptr;
    Timer* failure = nullptr;
    Timer* repair = nullptr;

    Part* part = nullptr;
    Phase phase = Phase::work;
    Activity activity = starved;
    bool is_running = false;
    bool is_down = false;
    bool is_in_repair = false;
    double since = 0;      ///< When its activity times were last accumulated.
    double remaining = 0;  ///< The time left in this phase when it last started or stopped.
    double duration = 0;   ///< The total duration of this phase.
    double life = never;   ///< Working time until it fails.
    double asked = never;  ///< Since when it has waited for resources.
    std::uint64_t finished_at = 0;  ///< The sequence number of its last finish on this machine.
    double type = 0;                ///< What it is set up for.
  };

  Machine(Floor& floor, const std::string& full_name, const Place& where);
  void read(const Section& section) override;
  void clear() override;
  void visit(StateSerializer& snapshot) override;
  void begin() override;
  void reset_statistics() override;
  [[nodiscard]] double load() const override;
  [[nodiscard]] ObjectView view() const override;

  /// Starts whatever the server should be doing now, if it can.
  void proceed(Server& server);
  [[nodiscard]] const std::vector<Server*>& servers() const { return servers_; }
  [[nodiscard]] std::int64_t priority() const { return priority_; }

 protected:
  void arrive(Part& part, Object& from) override;

 private:
  void read_failures(const Section& section);
  void read_artifact(const Section& section);
  void visit(StateSerializer& snapshot, Server& server);
  void departed(Part& part) override;
  [[nodiscard]] bool is_jammed() const override;
  [[nodiscard]] bool is_active() const override;
  [[nodiscard]] double time_spent(Activity activity) const;
  [[nodiscard]] double time_on_shift() const;
  [[nodiscard]] double share_on_shift(double time) const;

  void set_activity(Server& server, Activity activity);
  void begin_work(Server& server);
  bool consult_artifact(Part& part);
  bool obtain(Server& server, const Needs& needs) const;
  void stop(Server& server);
  void start_ageing(Server& server);
  void finish(Server& server);
  void fail(Server& server);
  void mend(Server& server);
  void change_shift();

  std::deque<Server> all_servers_;  ///< Timers point to these, so they outlast a smaller size.
  std::vector<Server*> servers_;
  const double* size_ = nullptr;
  std::int64_t on_duty_ = 0;
  std::array<double, activity_names.size()> times_{};
  double failures_ = 0;
  std::uint64_t finishes_ = 0;

  Formula time_;
  std::optional<Formula> setup_;
  std::size_t type_attribute_ = 0;
  std::optional<Formula> between_failures_;
  Formula repair_time_;
  bool ages_at_work_only_ = false;
  Needs needs_;
  Needs repair_needs_;
  std::int64_t priority_ = 0;
  Shifts shifts_;
  Timer& shift_change_;

  std::optional<ArtifactCall> artifact_;
  std::optional<Formula> artifact_time_;
  std::vector<std::size_t> artifact_outputs_;
  std::optional<std::size_t> refusal_attribute_;
};

/// A machine that first gathers a set number of parts from each predecessor. The first part from
/// the first of them goes on, and the others are used up.
class Assembly final : public Machine {
 public:
  using Machine::Machine;
  void read(const Section& section) override;
  void clear() override;
  void visit(StateSerializer& snapshot) override;

 private:
  struct Bin {
    const Object* from;
    const double* wanted;
    PartList parts;
    double count = 0;
  };
  Bin& bin_of(const Object& from);
  [[nodiscard]] bool is_complete() const;
  bool wants(Part& part, Object& from) override;
  void arrive(Part& part, Object& from) override;

  std::vector<Bin> bins_;
};

/// Operators, tools or repair crews that machines share. Those who wait are served by priority,
/// then in order. Work under way is finished when a shift ends.
class Resource final : public Object {
 public:
  Resource(Floor& floor, const std::string& full_name, const Place& where);
  void read(const Section& section) override;
  void clear() override;
  void visit(StateSerializer& snapshot) override;
  void begin() override;
  void reset_statistics() override;
  [[nodiscard]] double load() const override;

  [[nodiscard]] double most_on_duty() const { return shifts_.most(*capacity_); }
  [[nodiscard]] double free() const { return static_cast<double>(on_duty_) - in_use_; }
  void use(double units);
  /// For units that a saved state shows to be in use.
  void restore(double units) { in_use_ += units; }
  void offer();

  std::vector<Machine*> users;

 private:
  /// The units that are on duty or are finishing work after their shift.
  [[nodiscard]] double present() const;
  void change_shift();

  const double* capacity_ = nullptr;
  Shifts shifts_;
  Timer& shift_change_;
  std::int64_t on_duty_ = 0;
  double in_use_ = 0;
  double since_ = 0;
  double time_used_ = 0;
  double time_present_ = 0;
};

}  // namespace fieldcast::twin
