#pragma once

#include "runtime/parametric/interpolant.hpp"
#include "runtime/parametric/pencil.hpp"
#include "runtime/parametric/residual_form.hpp"
#include "runtime/validity/input_formula.hpp"

namespace fieldcast {

struct Artifact;

/// Where the parts of a structure's projection on a basis stand in one list of numbers.
struct ProjectionLayout {
  std::size_t size = 0;   ///< Of the basis, without rigid motions.
  std::size_t loads = 0;  ///< Rows of `size`.
  std::size_t rows = 0;   ///< Of gauges: `size` readings, and then one for no displacement.
  /// Rows of `size`, and then a square: the mass between the rigid motions and the vectors, and
  /// among those motions. Once condensed, the rows are the rigid motion that each vector carries
  /// along.
  std::size_t rigid = 0;

  static constexpr std::size_t own_mass = 0;
  static constexpr std::size_t damping = 1;  ///< Rayleigh's coefficients of mass and stiffness.
  static constexpr std::size_t stiffness = 3;
  [[nodiscard]] std::size_t mass() const { return stiffness + packed_size(size); }
  [[nodiscard]] std::size_t load(std::size_t i) const {
    return mass() + packed_size(size) + i * size;
  }
  [[nodiscard]] std::size_t row(std::size_t i) const { return load(loads) + i * (size + 1); }
  [[nodiscard]] std::size_t recoil(std::size_t i) const { return row(rows) + i * size; }
  [[nodiscard]] std::size_t rigid_mass(std::size_t i) const { return recoil(rigid) + i * rigid; }
  [[nodiscard]] std::size_t width() const { return rigid_mass(rigid); }
};

/// A formula of the study times a run of numbers. A projection is the sum of its terms.
struct ProjectionTerm {
  std::size_t factor = 0;
  std::size_t first = 0;
  Interpolant amounts;  ///< Constant, unless the model has axes.
};

/// How one output follows from a projection. With neither a mode nor rows, it is the mass.
struct ParametricOutput {
  int mode = -1;  ///< For a frequency, the vector that is its shape at the nominal inputs.
  std::size_t first_row = 0;
  std::size_t rows = 0;  ///< With several, it is the length of their readings.
  int derivative = 0;
  double least_size = 0;       ///< Errors are relative to its value, or to this if that is less.
  double unseen_error = 0;     ///< Relative: what was measured beyond the reach of the estimate.
  double spread_limit = 0;     ///< Of a dynamic model's estimate.
  std::vector<double> direct;  ///< See Sensor.
};

/// A structure projected on one basis, for any inputs within their ranges.
struct ParametricModel {
  enum class Analysis { modal, statics, dynamic };
  Analysis analysis = Analysis::modal;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<ParametricOutput> readings;  ///< One for each output.
  /// Of a dynamic model: the input that scales each load but the last, which is steady.
  std::vector<std::size_t> load_inputs;

  ProjectionLayout layout;
  /// The vectors that give the answers. The others estimate their errors.
  std::size_t leading = 0;
  /// Of the first vectors, which are modes at the nominal inputs.
  std::vector<double> reference_eigenvalues;
  /// False in format 1, where those need not be the lowest modes, so that only shape can tell.
  bool modes_veer = true;
  std::vector<InputFormula> factors;
  /// The inputs that do more than scale fixed parts, and so are interpolated over.
  std::vector<std::size_t> axes;
  std::vector<ProjectionTerm> terms;
  bool condensed = false;  ///< Whether the terms' mass is already without rigid motion.
  ResidualForm residual;   ///< Empty unless the errors have a bound.
  double tolerance = 0;

  std::size_t kept = 0;  ///< The modes that a dynamic model steps.
  double band = 0;       ///< In hertz.
  std::vector<double> initial_state;

  /// The index of the factor with that text, which is added if it is new.
  [[nodiscard]] std::size_t factor_for(const std::string& text);
  /// The greatest size of the input that scales a load; 1 if none does.
  [[nodiscard]] double load_reach(std::size_t load) const;
  /// Copies the inputs that the projection depends on.
  void select_parameters(std::span<const double> all, std::span<double> parameters) const;
};

[[nodiscard]] Artifact to_artifact(const ParametricModel& model);

/// Throws InputError if the artifact is damaged or holds another kind of model.
[[nodiscard]] ParametricModel read_parametric_model(const Artifact& artifact);

}  // namespace fieldcast
