#pragma once

#include "fem/heat/induction.hpp"
#include "fem/heat/robin_term.hpp"

namespace fieldcast::fem::heat {

/// The heat that enters at one instant.
struct Load {
  std::vector<double> nodal;  ///< At the owned nodes.
  std::vector<double> flows;  ///< This rank's part, for each of Description::terms.
  std::vector<double>
      slopes;  ///< How fast `nodal` falls as temperatures rise; see slope_entries().
};

/// All that acts on a body at one design point. Making and evaluating it is collective.
class Loads {
 public:
  Loads(const Description& description, const Body& body, std::span<const double> inputs);

  /// The owned nodes whose temperature is fixed, and the term that fixes each.
  [[nodiscard]] const std::vector<int>& held() const { return held_; }
  [[nodiscard]] int term_holding(int node) const { return term_holding_[node]; }
  /// For any local node.
  [[nodiscard]] bool is_held(int node) const { return term_holding_[node] >= 0; }
  [[nodiscard]] std::vector<double> held_temperatures(double time);

  /// Sets the flag of each owned node that may carry a load, in a list of as many.
  void mark_loaded(std::vector<bool>& loaded) const;

  [[nodiscard]] std::span<Induction> inductions() { return inductions_; }

  [[nodiscard]] bool linear() const;
  [[nodiscard]] bool has_temperature_law() const;
  /// Whether anything but induction changes within a step at a given temperature.
  [[nodiscard]] bool uses_time() const;
  /// Of linear loads.
  [[nodiscard]] bool slopes_use_time() const;
  /// The local row and column of each of Load::slopes.
  [[nodiscard]] std::vector<std::pair<int, int>> slope_entries() const;

  void schedule(StepSchedule& schedule, std::span<const Point> probes, double temperature) const;
  /// See Induction.
  [[nodiscard]] double limit_step(double time, double step, double share) const;
  void begin_step(double time, double step);

  void evaluate(double time, std::span<const double> temperature, Load& load, bool with_slopes);

  /// The temperatures that this rank's loads have driven the body towards so far. Conduction
  /// cannot take it beyond them and its initial temperatures.
  Range drivers;

 private:
  struct Term {
    int index;
    RobinTerm exchange;
  };

  /// Sums the exchanges that do not depend on temperature.
  void update_given(double time, std::span<const double> temperature);

  const Description& description_;
  const Body& body_;
  std::span<const double> inputs_;
  std::vector<int> held_;
  std::vector<int> term_holding_;
  std::vector<Term> given_terms_;
  std::vector<Term> responsive_terms_;
  std::vector<Induction> inductions_;
  Load given_;
  std::optional<double> given_time_;
};

}  // namespace fieldcast::fem::heat
