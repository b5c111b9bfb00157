#pragma once

#include <deque>
#include <memory>

#include "core/expression.hpp"
#include "core/model.hpp"
#include "core/study.hpp"
#include "fem/mesh/element.hpp"

namespace fieldcast::fem {

namespace heat {
class ProblemFactory;
}

/// The temperatures that another study solves for, at the inputs of this one. Each rank solves the
/// whole heat model, so no call is collective.
class HeatField final : public TemperatureField {
 public:
  /// `file` names the heat study. Its inputs take the values of those of `study` with their names.
  HeatField(const Setting& file, const Study& study);
  ~HeatField() override;

  /// At the selected time. At new inputs it solves first, and selects the end.
  double operator()(std::span<const double> inputs, const Locals& place) const override;
  [[nodiscard]] bool uses_input(std::size_t index) const override;

  /// Zero for a steady study.
  [[nodiscard]] double duration(std::span<const double> inputs) const;
  /// Applies to the solves that follow.
  void set_fidelity(Fidelity fidelity);
  /// Solves, and returns the times that can be selected: `times` and the end. If `traced`, there
  /// are also enough others for the field to be almost linear between them.
  std::vector<double> solve(std::span<const double> inputs, std::vector<double> times = {},
                            bool traced = false) const;
  /// Those of the last solve.
  [[nodiscard]] std::vector<double> times() const;
  /// Selects the nearest of those times.
  void select(double time) const;
  /// Whether the study leaves its mesh to the model, and that is not yet large.
  [[nodiscard]] bool can_refine() const;
  /// Makes every later mesh one level finer.
  void refine() {
    ++refinements_;
    ++fidelity_.mesh;
  }

  /// Throws InputError if a point is over `reach` outside the heat study's body.
  void require_within(std::span<const double> inputs, const Point& point, double reach) const;
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  [[nodiscard]] Json provenance() const;

 private:
  struct Solution;

  [[nodiscard]] std::vector<double> own_inputs(std::span<const double> inputs) const;
  [[nodiscard]] Solution& current(std::span<const double> inputs) const;

  Place place_;
  Study study_;
  std::vector<int> sources_;  ///< For each of its inputs, the structure's, or -1.
  double scale_;              ///< From the structure's lengths to its own.
  std::unique_ptr<heat::ProblemFactory> factory_;
  std::vector<std::string> notes_;
  int refinements_ = 0;
  Fidelity fidelity_;
  mutable std::deque<std::unique_ptr<Solution>> solutions_;  ///< The current one comes first.
};

}  // namespace fieldcast::fem
