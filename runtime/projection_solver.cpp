#include "runtime/projection_solver.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace fieldcast {
namespace {

double work_on(std::span<const double> amounts, const double* row) {
  return std::transform_reduce(amounts.begin(), amounts.end(), row, 0.0);
}

}  // namespace

ProjectionSolver::ProjectionSolver(const ParametricModel& model)
    : model_(model),
      numbers_(model.layout.width()),
      pencil_(model.layout.size, model.leading),
      coarse_(model.leading),
      fine_(model.layout.size),
      lineage_(static_cast<int>(model.reference_eigenvalues.size()),
               static_cast<int>(model.leading)),
      momentum_(model.leading) {}

bool ProjectionSolver::solve() {
  if (!pencil_.set_stiffness(&numbers_[ProjectionLayout::stiffness])) return false;
  if (model_.layout.loads > 0) deflect(0);
  if (model_.analysis == ParametricModel::Analysis::statics) return true;
  if (!pencil_.find_modes(&numbers_[model_.layout.mass()])) return false;
  follow_modes();
  return true;
}

void ProjectionSolver::deflect(std::size_t load) {
  for (auto* amounts : {&coarse_, &fine_}) {
    std::copy_n(&numbers_[model_.layout.load(load)], amounts->size(), amounts->begin());
    pencil_.deflect(*amounts);
  }
}

double ProjectionSolver::deflection_error() const {
  double squares = 0;
  for (std::size_t i = 0; i < fine_.size(); ++i)
    squares += std::pow(fine_[i] - (i < coarse_.size() ? coarse_[i] : 0), 2);
  return squares > 0 ? std::sqrt(squares / work_on(fine_, fine_.data())) : 0;
}

double ProjectionSolver::reading(const ParametricOutput& output,
                                 std::span<const double> amounts) const {
  double value = 0;
  double squares = 0;
  for (std::size_t i = 0; i < output.rows; ++i) {
    const double* row = &numbers_[model_.layout.row(output.first_row + i)];
    value = work_on(amounts, row) + row[model_.layout.size];
    squares += value * value;
  }
  return output.rows > 1 ? std::sqrt(squares) : value;
}

std::optional<Answer> ProjectionSolver::answer(const ParametricOutput& output) {
  if (output.rows > 0) {
    const double value = reading(output, coarse_);
    return Answer{value, std::abs(value - reading(output, fine_))};
  }
  if (output.mode < 0) return Answer{numbers_[ProjectionLayout::own_mass]};
  const auto rank = heir(output.mode);
  if (!rank) return std::nullopt;
  const auto hertz_at = [&](int mode) {
    return mode < 0 ? 0 : std::sqrt(pencil_.eigenvalues()[mode]) / (2 * std::numbers::pi);
  };
  const double hertz = hertz_at(*rank);
  // The full model's shapes differ slightly, so it may have decided for the rival.
  const double doubt = std::abs(hertz - hertz_at(lineage_.rival(output.mode)));
  return Answer{hertz, hertz * pencil_.excess(*rank) / 2, doubt};
}

std::optional<int> ProjectionSolver::heir(int mode) const {
  const int rank = lineage_.heir(mode);
  return rank < 0 ? std::nullopt : std::optional(rank);
}

void ProjectionSolver::follow_modes() {
  const double* mass = &numbers_[model_.layout.mass()];
  int highest = -1;
  for (const auto& output : model_.readings) highest = std::max(highest, output.mode);
  for (int vector = 0; vector < std::ssize(model_.reference_eigenvalues); ++vector) {
    for (int j = 0; j < std::ssize(momentum_); ++j)
      momentum_[j] = mass[packed_size(std::max(j, vector)) + std::min(j, vector)];
    for (int j = 0; j <= vector; ++j) lineage_.among(vector, j) = momentum_[j];
    for (int rank = 0; rank < std::ssize(momentum_); ++rank)
      lineage_.across(vector, rank) = work_on(pencil_.shape(rank), momentum_.data());
  }
  lineage_.follow(model_.reference_eigenvalues, pencil_.eigenvalues(), highest);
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
    system.sensors.push_back(
        {std::vector<double>(output.rows * size), output.derivative, output.spread_limit});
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
      system.loads[load * size + mode] = work_on(shape, &numbers_[layout.load(load)]);
    for (std::size_t i = 0; i < system.sensors.size(); ++i)
      for (std::size_t row = 0; row < model_.readings[i].rows; ++row)
        system.sensors[i].rows[row * size + mode] =
            work_on(shape, &numbers_[layout.row(model_.readings[i].first_row + row)]);
  }
}

}  // namespace fieldcast
