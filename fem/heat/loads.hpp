#pragma once

#include "fem/heat/body.hpp"

namespace fieldcast::fem::heat {

/// The heat that enters at one instant.
struct LoadVector {
  std::vector<double> nodal;   ///< At the owned nodes.
  std::vector<double> flows;   ///< This rank's part, for each of Description::terms.
  std::vector<double> slopes;  ///< -d(nodal)/dT, at Loads::couplings().
};

/// The sum of the load terms on a body at one design point. Constructing and evaluating it are
/// collective.
class Loads {
 public:
  Loads(const Description& description, const MeshedBody& body, std::span<const double> inputs);

  /// The owned nodes whose temperature is fixed, and the term that fixes each.
  [[nodiscard]] const std::vector<int>& dirichlet_nodes() const { return dirichlet_nodes_; }
  [[nodiscard]] int dirichlet_term(int node) const { return dirichlet_term_[node]; }
  /// `node` may be a ghost.
  [[nodiscard]] bool is_dirichlet(int node) const { return dirichlet_term_[node] >= 0; }
  [[nodiscard]] std::vector<double> dirichlet_values(double time);

  /// Sets the flag of each owned node that may carry a load, in a list of as many.
  void mark_loaded(std::vector<bool>& loaded) const;

  template <typename Type>
  [[nodiscard]] std::vector<Type*> loads_of() {
    std::vector<Type*> found;
    for (const auto& term : terms_)
      if (auto* typed = dynamic_cast<Type*>(term.load.get())) found.push_back(typed);
    return found;
  }

  /// The traits of the sum of all the terms.
  [[nodiscard]] const DiscreteLoad::Traits& traits() const { return traits_; }
  /// The local row and column of each of LoadVector::slopes.
  [[nodiscard]] NodePairs couplings() const;

  void schedule(StepSchedule& schedule, std::span<const Point> probes, double temperature) const;
  /// See DiscreteLoad.
  [[nodiscard]] double limit_step(double time, double step, double share) const;
  void begin_step(double time, double step);

  void evaluate(double time, std::span<const double> temperature, LoadVector& load,
                bool with_slopes);

  /// The range of temperatures towards which this rank's loads have driven the body so far. By the
  /// maximum principle, the solution stays within this range and the initial one.
  Range drivers;

 private:
  /// The groups in which the terms are summed, in order.
  enum class Group { prescribed, temperature_dependent, collective };
  struct Term {
    int index;  ///< Into Description::terms.
    Group group;
    std::unique_ptr<DiscreteLoad> load;
  };

  void add(Group group, double time, std::span<const double> temperature, LoadVector& load,
           bool with_slopes);
  /// Sums the terms that do not depend on temperature, unless the last sum still holds.
  void update_prescribed(double time, std::span<const double> temperature);

  const Description& description_;
  const MeshedBody& body_;
  std::span<const double> inputs_;
  std::vector<int> dirichlet_nodes_;
  std::vector<int> dirichlet_term_;
  std::vector<Term> terms_;  ///< Without the Dirichlet conditions.
  DiscreteLoad::Traits traits_{.uses_time = false,
                               .uses_temperature = false,
                               .linear = true,
                               .symmetric = true,
                               .slopes_use_time = false,
                               .collective = false};
  bool prescribed_uses_time_ = false;
  LoadVector prescribed_;
  std::optional<double> prescribed_time_;
};

}  // namespace fieldcast::fem::heat
