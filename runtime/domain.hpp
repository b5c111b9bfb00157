#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/inputs.hpp"
#include "runtime/predictor.hpp"
#include "runtime/response.hpp"

namespace fieldcast {

/// The inputs' ranges, and the map from them to the unit box. An input whose range is a single
/// value has no axis in that box.
class Box {
 public:
  Box() = default;
  explicit Box(std::vector<Input> inputs);

  [[nodiscard]] const std::vector<Input>& inputs() const { return inputs_; }
  [[nodiscard]] std::size_t dimensions() const { return axes_.size(); }

  [[nodiscard]] Verdict check(const double* point) const;
  void to_unit(const double* point, double* unit) const;
  /// Turns slopes in the unit box into slopes by each input.
  void from_unit_slopes(const double* point, const double* unit_slopes, double* slopes) const;

 private:
  struct Axis {
    std::size_t input;
    double origin;
    double length;
  };
  std::vector<Input> inputs_;
  std::vector<Axis> axes_;
};

/// The part of the unit box that a correlated table covers.
struct Support {
  /// Rows (a, b) of a hull, inside which a . unit <= b.
  std::vector<double> facets;
  /// A square matrix that decorrelates the inputs; empty if distance is not tested.
  std::vector<double> decorrelation;
  NeighbourTree rows;  ///< Decorrelated.
  double reach = 0;    ///< The farthest that a query may lie from the nearest row.

  [[nodiscard]] bool contains(std::span<const double> unit, Workspace& work) const;
};

/// The part of the unit box where the full model fails.
struct Failures {
  NeighbourTree runs;
  std::vector<double> radii;  ///< Around each failed run: half the way to the nearest good one.
  /// Fitted to 1 at failed runs and 0 at good ones, and so carries the region between them.
  std::optional<Response> rate;

  [[nodiscard]] bool contains(double* unit, Workspace& work) const;
};

}  // namespace fieldcast
