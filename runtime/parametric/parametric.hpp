#pragma once

#include "runtime/parametric/interpolant.hpp"
#include "runtime/parametric/pencil.hpp"
#include "runtime/parametric/residual_form.hpp"
#include "runtime/validity/input_formula.hpp"

namespace fieldcast {

struct Artifact;

/// The offsets of a structure's reduced matrices and vectors within one flat array.
struct ProjectionLayout {
  std::size_t size = 0;   ///< The number of basis vectors, without rigid-body modes.
  std::size_t loads = 0;  ///< The number of load vectors, each of `size` entries.
  std::size_t rows = 0;   ///< The number of gauge rows, each of `size` entries and a constant.
  /// The number of rigid-body modes. Each has a row of mass couplings to the basis, and a row of
  /// the rigid-body mass matrix. After condensation, the couplings are replaced by the rigid motion
  /// that accompanies each basis vector.
  std::size_t rigid = 0;

  static constexpr std::size_t own_mass = 0;
  static constexpr std::size_t damping = 1;  ///< Rayleigh's coefficients of mass and stiffness.
  static constexpr std::size_t stiffness = 3;
  [[nodiscard]] std::size_t mass() const { return stiffness + packed_size(size); }
  [[nodiscard]] std::size_t load(std::size_t i) const {
    return mass() + packed_size(size) + i * size;
  }
  [[nodiscard]] std::size_t row(std::size_t i) const { return load(loads) + i * (size + 1); }
  [[nodiscard]] std::size_t rigid_coupling(std::size_t i) const { return row(rows) + i * size; }
  [[nodiscard]] std::size_t rigid_mass(std::size_t i) const {
    return rigid_coupling(rigid) + i * rigid;
  }
  [[nodiscard]] std::size_t width() const { return rigid_mass(rigid); }
};

/// One term of the affine decomposition: a formula of the study times a block of the flat array.
struct ProjectionTerm {
  std::size_t factor = 0;
  std::size_t first = 0;
  Interpolant entries;  ///< Constant, unless the model has axes.
};

/// How one output follows from a projection. With neither a mode nor rows, it is the mass.
struct ParametricOutput {
  int mode = -1;  ///< For a frequency, the vector that is its shape at the nominal inputs.
  std::size_t first_row = 0;
  std::size_t rows = 0;  ///< With several rows, the output is the norm of their values.
  int derivative = 0;
  double least_size = 0;       ///< Errors are relative to its value, or to this if that is less.
  double unseen_error = 0;     ///< The relative error measured beyond the estimate.
  double spread_limit = 0;     ///< The limit on a dynamic model's estimated error.
  std::vector<double> direct;  ///< As ModalSensor::direct.
};

/// A structure projected on one basis, for any inputs within their ranges.
struct ParametricModel {
  enum class Analysis { modal, statics, dynamic };
  Analysis analysis = Analysis::modal;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<ParametricOutput> readings;  ///< One for each output.
  /// In a dynamic model, the input that scales each load but the last, which is constant.
  std::vector<std::size_t> load_inputs;

  ProjectionLayout layout;
  /// The number of basis vectors that give the answers. The others estimate their errors.
  std::size_t leading = 0;
  /// The eigenvalues of the first basis vectors, which are modes at the nominal inputs.
  std::vector<double> reference_eigenvalues;
  /// Whether mode tracking allows for veering. False in format 1, whose reference modes need not be
  /// the lowest ones, so that only their shapes identify them.
  bool modes_veer = true;
  std::vector<InputFormula> factors;
  /// The inputs on which the matrices depend non-affinely, and so are interpolated over.
  std::vector<std::size_t> axes;
  std::vector<ProjectionTerm> terms;
  bool condensed = false;  ///< Whether rigid-body motion is already condensed out of the mass.
  ResidualForm residual;   ///< Empty unless the errors have a bound.
  double tolerance = 0;

  std::size_t kept = 0;  ///< The number of modes that a dynamic model steps.
  double band = 0;       ///< The highest frequency at which it answers, in hertz.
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
