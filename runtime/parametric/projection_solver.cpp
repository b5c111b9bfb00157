#include "runtime/parametric/projection_solver.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace fieldcast {
namespace {

constexpr std::array whole_load{1.0};

double dot_with(std::span<const double> amplitudes, const double* row) {
  return std::transform_reduce(amplitudes.begin(), amplitudes.end(), row, 0.0);
}

}  // namespace

ProjectionSolver::ProjectionSolver(const ParametricModel& model)
    : model_(model),
      numbers_(model.layout.width()),
      pencil_(model.layout.size, model.leading),
      coarse_(model.leading),
      fine_(model.layout.size),
      tracker_(static_cast<int>(model.reference_eigenvalues.size()),
               static_cast<int>(model.leading), model.modes_veer),
      momentum_(model.leading),
      factors_(model.factors.size()),
      place_(model.axes.size()),
      auxiliary_(model.layout.size),
      residual_(model.residual.rank()) {
  for (const auto& term : model.terms)
    table_.resize(std::max(table_.size(), place_.size() * term.entries.nodes.size()));
}

bool ProjectionSolver::move_to(std::span<const double> inputs) {
  for (std::size_t i = 0; i < factors_.size(); ++i) {
    factors_[i] = model_.factors[i](inputs.data());
    if (!std::isfinite(factors_[i])) return false;
  }
  for (std::size_t i = 0; i < place_.size(); ++i) place_[i] = inputs[model_.axes[i]];
  std::fill(numbers_.begin(), numbers_.end(), 0);
  for (const auto& [factor, first, entries] : model_.terms)
    entries.add_to(place_, factors_[factor], table_, &numbers_[first]);
  return true;
}

/// Condenses out the rigid-body modes by Gaussian elimination, so that each basis vector is mass-
/// orthogonal to them.
void ProjectionSolver::condense() {
  const auto& layout = model_.layout;
  const auto subtract = [&](std::size_t from, double times, std::size_t row, std::size_t count) {
    for (std::size_t j = 0; j < count; ++j) numbers_[from + j] -= times * numbers_[row + j];
  };
  for (std::size_t i = 0; i < layout.rigid; ++i) {
    const double pivot = numbers_[layout.rigid_mass(i) + i];
    for (std::size_t k = 0; k < layout.size; ++k)
      subtract(layout.mass() + packed_size(k), numbers_[layout.rigid_coupling(i) + k] / pivot,
               layout.rigid_coupling(i), k + 1);
    for (auto k = i + 1; k < layout.rigid; ++k) {
      const double ratio = numbers_[layout.rigid_mass(k) + i] / pivot;
      subtract(layout.rigid_coupling(k), ratio, layout.rigid_coupling(i), layout.size);
      subtract(layout.rigid_mass(k), ratio, layout.rigid_mass(i), layout.rigid);
    }
  }
  for (auto i = layout.rigid; i-- > 0;) {
    const double* masses = &numbers_[layout.rigid_mass(i)];
    for (auto k = i + 1; k < layout.rigid; ++k)
      subtract(layout.rigid_coupling(i), -masses[k], layout.rigid_coupling(k), layout.size);
    for (std::size_t j = 0; j < layout.size; ++j)
      numbers_[layout.rigid_coupling(i) + j] /= -masses[i];
  }
}

bool ProjectionSolver::solve() {
  if (!pencil_.set_stiffness(&numbers_[ProjectionLayout::stiffness])) return false;
  if (model_.layout.loads > 0) deflect(0);
  if (model_.analysis == ParametricModel::Analysis::statics) return true;
  if (!model_.condensed) condense();
  if (!pencil_.find_modes(&numbers_[model_.layout.mass()])) return false;
  track_modes();
  return true;
}

void ProjectionSolver::deflect(std::size_t load) {
  for (auto* amplitudes : {&coarse_, &fine_}) {
    std::copy_n(&numbers_[model_.layout.load(load)], amplitudes->size(), amplitudes->begin());
    pencil_.deflect(*amplitudes);
  }
  if (!model_.residual.empty())
    energy_error_ =
        model_.residual.error(factors_, ResidualForm::driving, whole_load, fine_, residual_);
}

double ProjectionSolver::deflection_error() const {
  double squares = 0;
  for (std::size_t i = 0; i < fine_.size(); ++i)
    squares += std::pow(fine_[i] - (i < coarse_.size() ? coarse_[i] : 0), 2);
  return squares > 0 ? std::sqrt(squares / dot_with(fine_, fine_.data())) : 0;
}

double ProjectionSolver::reading(const ParametricOutput& output,
                                 std::span<const double> amplitudes) const {
  double value = 0;
  double squares = 0;
  for (std::size_t i = 0; i < output.rows; ++i) {
    const double* row = &numbers_[model_.layout.row(output.first_row + i)];
    value = dot_with(amplitudes, row) + row[model_.layout.size];
    squares += value * value;
  }
  return output.rows > 1 ? std::sqrt(squares) : value;
}

/// By Galerkin orthogonality, a row's error is at most the product of the energy-norm errors of the
/// primal and the adjoint solution.
double ProjectionSolver::reading_bound(const ParametricOutput& output) {
  if (model_.residual.empty()) return 0;
  double squares = 0;
  for (auto row = output.first_row; row < output.first_row + output.rows; ++row) {
    std::copy_n(&numbers_[model_.layout.row(row)], auxiliary_.size(), auxiliary_.begin());
    pencil_.deflect(auxiliary_);
    squares += std::pow(model_.residual.error(factors_, ResidualForm::first_row + row, whole_load,
                                              auxiliary_, residual_),
                        2);
  }
  return energy_error_ * std::sqrt(squares);
}

/// An eigenvalue's error is the energy error of the deflection under the mode's inertial load,
/// times the dynamic amplification of the modes outside the basis. That amplification is at most 2
/// if their eigenvalues are at least twice this one.
double ProjectionSolver::mode_bound(int rank) {
  if (model_.residual.empty()) return 0;
  const auto shape = pencil_.shape(rank);
  const double* mass = &numbers_[model_.layout.mass()];
  for (std::size_t i = 0; i < auxiliary_.size(); ++i) {
    const double* row = mass + packed_size(i);
    auxiliary_[i] = dot_with(shape.first(std::min(i + 1, shape.size())), row);
    for (std::size_t j = 0; i < shape.size() && j < i; ++j) auxiliary_[j] += row[j] * shape[i];
  }
  pencil_.deflect(auxiliary_);
  const double error =
      model_.residual.error(factors_, ResidualForm::driving, shape, auxiliary_, residual_);
  return 2 * error * error * pencil_.eigenvalues()[rank];
}

std::optional<ProjectedOutput> ProjectionSolver::answer(const ParametricOutput& output) {
  if (output.rows > 0) {
    const double value = reading(output, coarse_);
    return ProjectedOutput{value, std::abs(value - reading(output, fine_)), reading_bound(output)};
  }
  if (output.mode < 0) return ProjectedOutput{numbers_[ProjectionLayout::own_mass]};
  const auto rank = tracked_mode(output.mode);
  if (!rank) return std::nullopt;
  const auto hertz_at = [&](int mode) {
    return mode < 0 ? 0 : std::sqrt(pencil_.eigenvalues()[mode]) / (2 * std::numbers::pi);
  };
  const double hertz = hertz_at(*rank);
  // The full model's shapes differ slightly, so its tracking may have chosen the runner-up.
  const double ambiguity = std::abs(hertz - hertz_at(tracker_.alternative(output.mode)));
  return ProjectedOutput{hertz, hertz * pencil_.truncation_error(*rank) / 2,
                         hertz * mode_bound(*rank) / 2, ambiguity};
}

std::optional<int> ProjectionSolver::tracked_mode(int mode) const {
  const int rank = tracker_.tracked_mode(mode);
  return rank < 0 ? std::nullopt : std::optional(rank);
}

void ProjectionSolver::track_modes() {
  const double* mass = &numbers_[model_.layout.mass()];
  int highest = -1;
  for (const auto& output : model_.readings) highest = std::max(highest, output.mode);
  for (int vector = 0; vector < std::ssize(model_.reference_eigenvalues); ++vector) {
    for (int j = 0; j < std::ssize(momentum_); ++j)
      momentum_[j] = mass[packed_size(std::max(j, vector)) + std::min(j, vector)];
    for (int j = 0; j <= vector; ++j) tracker_.among(vector, j) = momentum_[j];
    for (int rank = 0; rank < std::ssize(momentum_); ++rank)
      tracker_.across(vector, rank) = dot_with(pencil_.shape(rank), momentum_.data());
  }
  tracker_.follow(model_.reference_eigenvalues, pencil_.eigenvalues(), highest);
}

ModalSystem ProjectionSolver::blank_system() const {
  const auto size = model_.leading;
  ModalSystem system{.outputs = model_.outputs,
                     .modes = Oscillators(size),
                     .kept = model_.kept,
                     .loads = std::vector<double>(model_.layout.loads * size),
                     .band = model_.band};
  for (const auto input : model_.load_inputs) system.inputs.push_back(model_.inputs[input]);
  for (const auto& output : model_.readings)
    system.sensors.push_back({.rows = std::vector<double>(output.rows * size),
                              .derivative = output.derivative,
                              .spread_limit = output.spread_limit,
                              .direct = output.direct});
  for (std::size_t mode = 0; mode < size; ++mode) system.modes.set(mode, 1, 0);
  return system;
}

void ProjectionSolver::describe(ModalSystem& system) const {
  const auto size = model_.leading;
  const auto& layout = model_.layout;
  const ModalDamping damping{std::max(0.0, numbers_[ProjectionLayout::damping]),
                             std::max(0.0, numbers_[ProjectionLayout::damping + 1])};
  for (std::size_t mode = 0; mode < size; ++mode) {
    const auto shape = pencil_.shape(mode);
    const double eigenvalue = pencil_.eigenvalues()[mode];
    system.modes.set(mode, eigenvalue, damping.rate(eigenvalue));
    for (std::size_t load = 0; load < layout.loads; ++load)
      system.loads[load * size + mode] = dot_with(shape, &numbers_[layout.load(load)]);
    for (std::size_t i = 0; i < system.sensors.size(); ++i)
      for (std::size_t row = 0; row < model_.readings[i].rows; ++row)
        system.sensors[i].rows[row * size + mode] =
            dot_with(shape, &numbers_[layout.row(model_.readings[i].first_row + row)]);
  }
}

}  // namespace fieldcast
