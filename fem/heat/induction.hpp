#pragma once

#include <map>
#include <numbers>

#include "fem/heat/body.hpp"
#include "fem/heat/skin.hpp"

namespace fieldcast::fem::heat {

/// Equal coils in a row, which share one converter.
struct CoilRow {
  Expression start;
  Expression length;
  Expression gap{0};
  int count = 1;
  Law power{0};
};

/// A `[[model.induction]]` entry: coils around a straight bar, which may move along its axis.
struct Inductor final : LoadTerm {
  Inductor(const Section& section, const LoadContext& context);

  /// The powers and the travel. The bar's electrical properties only distribute the heat.
  [[nodiscard]] std::vector<const Law*> laws() const override;
  void add_effects(std::size_t input, Effects& effects) const override;
  [[nodiscard]] std::unique_ptr<DiscreteLoad> bind(const MeshedBody& body,
                                                   std::span<const double> inputs) const override;
  [[nodiscard]] double efficiency_at(std::span<const double> inputs) const override {
    return efficiency(inputs);
  }
  [[nodiscard]] double travel_at(std::span<const double> inputs, double time) const {
    return travelled + travel(inputs, {.t = time});
  }

  Selection surface;
  int axis = 0;
  Expression frequency{1};
  Law resistivity{1};
  Law permeability{1};
  Expression efficiency{1};
  Law travel{0};
  double travelled = 0;  ///< The distance covered before the run began.
  double vacuum_permeability = 4e-7 * std::numbers::pi;  ///< In the study's units.
  std::vector<CoilRow> rows;
};

/// The skin depth at this temperature, as a fractional index into a geometric series of depths.
[[nodiscard]] double depth_level(const Inductor& inductor, std::span<const double> inputs,
                                 double temperature);

/// The heat that coils induce in a bar. Each plane of nodes absorbs the power per length of the
/// coil that it is in, spread by the skin depth at the mean temperature of its rim.
class Induction final : public DiscreteLoad {
 public:
  struct Coil {
    double start;
    double end;
  };
  struct Row {
    std::vector<Coil> coils;
    const Law* power;
    double per_length;  ///< Absorbed watts per metre for each watt of the converter.
  };

  Induction(const Inductor& inductor, const MeshedBody& body, std::span<const double> inputs);

  /// The weak dependence of the skin depth on temperature is left out of the Jacobian.
  [[nodiscard]] Traits traits() const override {
    return {.uses_time = false, .symmetric = true, .slopes_use_time = false};
  }
  /// Ends a step wherever one of `probes` enters or leaves a coil.
  void schedule(StepSchedule& schedule, std::span<const Point> probes) const override;
  [[nodiscard]] double limit_step(double time, double step, double share) const override;

  /// Averages each plane's power over the step, so that energy is conserved when the plane passes
  /// the end of a coil.
  void begin_step(double time, double step) override;
  double add(double time, std::span<const double> temperature, std::span<double> load,
             std::vector<double>* slopes, Range& drivers) override;

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  /// The length of the shortest coil or gap.
  [[nodiscard]] double shortest() const { return shortest_; }
  [[nodiscard]] const std::vector<std::pair<int, double>>& rim() const { return rim_; }
  /// The share of a plane's power that each owned column takes, at a level of depth_level().
  [[nodiscard]] const double* shares(int level);

 private:
  /// A part of one plane's power that goes to a plane near it.
  struct Coupling {
    int from;
    int to;
    double length;
  };

  [[nodiscard]] double travel(double time) const { return inductor_.travel_at(inputs_, time); }
  void lay_out_coils();
  void couple_planes();

  const Inductor& inductor_;
  const MeshedBody& body_;
  const Extrusion& extrusion_;
  std::span<const double> inputs_;
  std::vector<Row> rows_;
  double shortest_ = infinity;
  std::vector<std::pair<int, double>> rim_;  ///< Owned columns, with their shares of the rim.
  std::vector<Coupling> couplings_;
  std::unique_ptr<SkinEffect> skin_;
  std::map<int, std::vector<double>> shares_;  ///< The cache of shares(), by level.
  std::vector<double> power_;                  ///< Each plane's power per unit length.
};

}  // namespace fieldcast::fem::heat
