#pragma once

#include <map>

#include "fem/heat/body.hpp"
#include "fem/heat/skin.hpp"
#include "fem/heat/step_schedule.hpp"

namespace fieldcast::fem::heat {

/// Where the skin depth at this temperature lies on a ladder of depths.
[[nodiscard]] double depth_level(const Inductor& inductor, std::span<const double> inputs,
                                 double temperature);

/// The heat that coils induce in a bar. Each plane of nodes absorbs the power per length of the
/// coil that it is in, spread by the skin depth at the mean temperature of its rim.
class Induction {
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

  Induction(const Inductor& inductor, const Body& body, std::span<const double> inputs);

  /// Adds stops where the powers change, and where one of `probes` enters or leaves a coil.
  void schedule(StepSchedule& schedule, std::span<const Point> probes) const;
  /// Shortens a step until the bar moves by at most `share` of the shortest coil or gap.
  [[nodiscard]] double limit_step(double time, double step, double share) const;

  /// From now on each plane absorbs its mean power over this step, so that none is lost or gained
  /// when it passes the end of a coil.
  void begin_step(double time, double step);
  /// Adds to the loads of the owned nodes, and returns the sum. Collective.
  double add(std::span<const double> temperature, std::span<double> load);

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

  [[nodiscard]] double travel(double time) const {
    return inductor_.travelled + inductor_.travel(inputs_, {.t = time});
  }
  void lay_out_coils();
  void couple_planes();

  const Inductor& inductor_;
  const Body& body_;
  const Extrusion& extrusion_;
  std::span<const double> inputs_;
  std::vector<Row> rows_;
  double shortest_ = infinity;
  std::vector<std::pair<int, double>> rim_;  ///< Owned columns, with their shares of the rim.
  std::vector<Coupling> couplings_;
  std::unique_ptr<SkinEffect> skin_;
  std::map<int, std::vector<double>> shares_;  ///< Of the columns, on a ladder of depths.
  std::vector<double> power_;                  ///< Per length, of each plane.
};

}  // namespace fieldcast::fem::heat
