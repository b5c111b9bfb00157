#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "core/inputs.hpp"
#include "runtime/predictor.hpp"
#include "runtime/response.hpp"

namespace fieldcast {

class InputFormula;

/// The inputs' ranges, and the map from them to the unit box. An input whose range is a single
/// value has no axis in that box. A feature is a formula of the inputs, held as the name of an
/// Input, and adds an axis after those of the inputs.
class Box {
 public:
  static constexpr std::size_t most_inputs = 100;  ///< The limit for a box with features.

  Box() = default;
  explicit Box(std::vector<Input> inputs, std::vector<Input> features = {},
               const Place& place = {});

  [[nodiscard]] const std::vector<Input>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<Input>& features() const { return features_; }
  [[nodiscard]] std::size_t dimensions() const { return axes_.size() + features_.size(); }

  [[nodiscard]] Verdict check(const double* point) const;
  /// Why check() refused a point, in words.
  [[nodiscard]] std::string reason(const Verdict& verdict) const;
  void to_unit(const double* point, double* unit) const;
  /// Turns slopes in the unit box into slopes by each input.
  void from_unit_slopes(const double* point, const double* unit_slopes, double* slopes) const;

 private:
  struct Axis {
    std::size_t input;
    double origin;
    double length;
  };
  [[nodiscard]] double feature_at(std::size_t feature, const double* point) const;

  std::vector<Input> inputs_;
  std::vector<Axis> axes_;
  std::vector<Input> features_;
  std::vector<std::shared_ptr<const InputFormula>> formulas_;
};

/// The part of the unit box that the training data cover, where the inputs are correlated.
struct DataSupport {
  /// Rows (a, b) of a hull, inside which a . unit <= b.
  std::vector<double> facets;
  /// A square matrix that decorrelates the inputs; empty if distance is not tested.
  std::vector<double> decorrelation;
  NeighbourTree rows;  ///< The training points in decorrelated coordinates.
  double reach = 0;    ///< The farthest that a query may lie from the nearest row.

  [[nodiscard]] bool contains(std::span<const double> unit, Workspace& work) const;
};

/// The part of the unit box where the full model fails.
struct FailureRegion {
  NeighbourTree runs;
  std::vector<double> radii;  ///< For each failed run, half the distance to the nearest good one.
  /// A classifier for the space between the runs, fitted to 1 at failed runs and 0 at good ones.
  std::optional<Response> rate;

  [[nodiscard]] bool contains(double* unit, Workspace& work) const;
};

}  // namespace fieldcast
