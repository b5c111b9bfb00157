#pragma once

#include "twin/definition/file_model.hpp"
#include "twin/plant/object.hpp"

namespace fieldcast::twin {

class FormulaMonitor;
class PartSource;

/// A discrete-event model of a plant, from the JSON that docs/plant.md describes. Build it once and
/// start() it for each run: that reads nothing and allocates next to nothing.
///
/// Its solver's method is "events", or "ticks" for a fixed increment of `step`.
class Plant final : public FileModel {
 public:
  explicit Plant(const std::shared_ptr<Sources>& sources, Behaviours behaviours = {});
  ~Plant() override;

  [[nodiscard]] std::unique_ptr<Simulator> copy() const override;
  void start(std::span<const double> inputs, const Randomness& randomness,
             const Solver& solver) override;
  [[nodiscard]] double instant() const override { return shown(floor_.now()); }
  [[nodiscard]] State state() const override;
  void set_state(const State& state) override;
  Quality advance(double until, std::span<const double> inputs) override;
  Quality read(std::span<const double> inputs, std::span<Estimate> estimates) override;
  [[nodiscard]] Solver solver() const override { return solver_; }
  [[nodiscard]] std::uint64_t steps() const override {
    return earlier_events_ + floor_.engine.events();
  }
  /// "objects" with their statistics, the "bottleneck", and the "unfinished" parts.
  void report(Json& findings) const override;

  /// Handles one event, if there is one by `until`.
  bool step(double until = never);
  [[nodiscard]] const std::vector<std::unique_ptr<Object>>& objects() const {
    return floor_.objects;
  }
  /// Null if nothing has worked yet.
  [[nodiscard]] const Object* bottleneck() const;
  /// A formula's value now. Like an output, it may draw nothing.
  [[nodiscard]] double evaluate(const std::string& formula);

  // These three take effect at the next start(). Recording and watching never change a run. A copy
  // of the plant inherits the replay, but not the recording or the watcher.
  void record(EventLog* log) { floor_.engine.record(log); }
  void replay(EventLog log);
  void watch(std::function<void(const Part&, const Object& from, const Object& to)> on_move);

  /// Writes the model as it was given, with its classes and frames.
  void save(const std::filesystem::path& file) const;

 private:
  Plant(const std::shared_ptr<Sources>& sources, Behaviours behaviours, const Section& root);
  void read_objects(const Section& root);
  void read_links(const Section& root);
  void visit(StateSerializer& snapshot);
  void clear(double instant);
  void load(const State& state);
  void time_warm_up();
  void go_on();
  void handle_events(double until);
  void end_warm_up();
  void follow(std::span<const double> inputs);

  Floor floor_;
  std::vector<std::pair<double*, Formula>> variables_;  ///< With their initial values.
  std::vector<FormulaMonitor*> monitors_;
  std::vector<PartSource*> followers_;  ///< The sources whose arrival rates any event may change.
  Timer& warm_up_end_;
  double warm_at_ = 0;  ///< When the warm-up ends.
  Solver solver_;
  bool is_started_ = false;
  bool may_deadlock_ = false;
  std::uint64_t earlier_events_ = 0;
  std::shared_ptr<const EventLog> script_;
};

[[nodiscard]] std::unique_ptr<Plant> open_plant(const std::filesystem::path& file,
                                                const std::filesystem::path& store = {},
                                                Behaviours behaviours = {});

}  // namespace fieldcast::twin
