#pragma once

#include <deque>

#include "core/formula_switches.hpp"
#include "twin/definition/artifact_call.hpp"
#include "twin/definition/reading.hpp"
#include "twin/equations/integrator.hpp"

namespace fieldcast::twin {

/// The states, variables, artifacts and modes of a model file, as y' = f(t, y). Variables are
/// worked out in the order of their dependence. Constraints and algebraic loops are solved inside
/// each evaluation, so every state is consistent, and any integrator serves.
class Equations final : public Rates {
 public:
  struct StateVariable {
    std::string name;
    std::string unit;
    double* value = nullptr;
    Formula initial;
    std::optional<Formula> noise;  ///< The diffusion coefficient of its Wiener process.
    Stream* noise_stream = nullptr;
    std::optional<Formula> next;  ///< Its discrete update at each sample time.
    bool has_rate = false;
  };

  Equations(const Section& root, Sources& sources, Scope& scope);
  /// Adds a state that integrates `integrand` from zero.
  std::size_t add_integral(const std::string& name, const Formula& integrand);

  /// Resets the initial guesses and the artifacts' states.
  void reset();
  void set_mode(std::size_t index);
  [[nodiscard]] std::size_t mode() const { return mode_; }

  /// Makes every name in the scope stand for its value at this point. False if an artifact refuses
  /// or a constraint has no solution; `trouble` then says which.
  bool evaluate(double t, std::span<const double> y);
  /// Like evaluate(), between steps: `t` is not clamped, and comparisons use the tolerance
  /// `rounding`.
  bool evaluate_instant(double t, std::span<const double> y, double rounding);
  void rates(double t, std::span<const double> y, std::span<double> slopes) override;
  void settle(double t, std::span<const double> y) override;
  [[nodiscard]] const Sparsity* sparsity() override;

  /// Notes whether a formula reads the time.
  void note_times(const Formula& formula);
  [[nodiscard]] bool depends_on_time() const override { return depends_on_time_; }

  /// The switches of the rates and of the watched conditions, in one mode.
  struct Switching {
    FormulaSwitches in_time;  ///< The switches that depend on time alone.
    /// The switches that depend on the states. The moving values are the states, followed by the
    /// time.
    FormulaSwitches by_states;
  };
  /// Includes a condition in the search for switches, in the modes for which `applies` is true.
  void watch(const Formula& condition, const std::vector<bool>& applies);
  /// The switches of the current mode. A search reads the constant states from place_states().
  [[nodiscard]] Switching& switching();
  void place_states(std::span<const double> y);

  /// The name of a variable or rate that is not finite at this point, if there is one.
  [[nodiscard]] std::string culprit(double t, std::span<const double> y);

  /// The time is clamped to this window during a step, so that a jump at its end belongs to the
  /// next step.
  struct Window {
    double earliest = -HUGE_VAL;
    double latest = HUGE_VAL;

    [[nodiscard]] double clamp(double t) const { return std::min(std::max(t, earliest), latest); }
  } window;
  std::vector<StateVariable> states;
  std::vector<std::string> modes;
  std::deque<ArtifactCall> artifacts;
  Quality quality;      ///< The worst quality that an artifact has returned since this was cleared.
  std::string trouble;  ///< Why the constraints could not be solved, since this was cleared.

 private:
  /// A variable, or the outputs of an artifact.
  struct Node {
    std::string name;
    std::vector<double*> values;
    std::vector<Formula> formulas;  ///< For each mode.
    ArtifactCall* artifact = nullptr;
    bool is_constraint = false;  ///< Whether its formula is to be zero, rather than its value.
    bool is_unknown = false;
    Formula guess;
  };

  void read_states(const Section& root);
  void read_nodes(const Section& root, Sources& sources);
  void read_modes(const Section& root);
  void put_in_order();
  [[nodiscard]] FormulaSwitches find_switching(bool follows_states) const;
  bool work_out();
  bool solve_unknowns();

  Scope& scope_;
  double& time_;
  std::size_t mode_ = 0;
  std::vector<double*> mode_flags_;
  std::vector<std::vector<Formula>> rates_;  ///< For each mode and state.
  std::deque<Node> nodes_;
  std::vector<Node*> order_;
  std::vector<Node*> unknowns_;
  std::vector<double> solution_;
  bool depends_on_time_ = false;
  std::vector<std::pair<Formula, std::vector<bool>>> conditions_;
  std::vector<std::optional<Switching>> switching_;  ///< For each mode, once it is needed.
  std::optional<Sparsity> sparsity_;
};

}  // namespace fieldcast::twin
