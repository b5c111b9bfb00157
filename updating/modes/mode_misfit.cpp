#include "updating/modes/mode_misfit.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::updating {

ModeMisfit::ModeMisfit(ModalSource& source, const Parameters& parameters, const Options& options,
                       std::span<const Target> targets, const Pairing& pairing,
                       const ModelModes& model, double spread)
    : source_(source),
      parameters_(parameters),
      spread_(spread),
      shape_weight_(options.shape_weight),
      damped_(model.damping.size() > 0) {
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (pairing.modes[i] == unpaired) continue;
    auto& target = targets_.emplace_back(targets[i]);
    if (target.shape.size() == 0) target.forced = pairing.modes[i];
    noise.data.push_back({.sd = target.sd, .weight = target.mode->weight});
  }
  // The errors of close sensors are not independent, so a dense scan counts for no more than this.
  constexpr double most_independent = 25;
  constexpr double usual_damping_error = 0.2;
  for (const auto& target : targets_) {
    const auto& mode = *target.mode;
    if (fits_shape(target)) {
      const double sensors = target.seen.sum();
      const double scale = 1 / std::sqrt(std::min(sensors, most_independent));
      const double freedom = (std::min(sensors, most_independent) - 1) / sensors;
      for (const double seen : target.seen)
        noise.data.push_back({Datum::shape, options.shape_sd * scale, scale,
                              mode.weight * shape_weight_, seen * freedom});
    }
    if (fits_damping(target))
      noise.data.push_back(
          {Datum::damping,
           mode.damping_sd > 0 ? mode.damping_sd : usual_damping_error * mode.damping, mode.damping,
           mode.weight});
  }
}

std::vector<int> ModeMisfit::follow(const ModelModes& model, double spread) const {
  return pair_modes(targets_, model, assurance(targets_, model), {spread, 0, true}).modes;
}

Vector ModeMisfit::residuals_of(const ModelModes& model, std::span<const int> modes) const {
  Vector result(std::ssize(noise.data));
  auto next = std::ssize(targets_);
  for (Eigen::Index i = 0; const auto& target : targets_) {
    const int mode = modes[i];
    result[i++] = std::log(model.frequencies[mode] / target.mode->frequency);
    if (fits_shape(target)) {
      result.segment(next, target.shape.size()) = counterpart(target, model, mode) - target.shape;
      next += target.shape.size();
    }
    if (fits_damping(target)) result[next++] = model.damping[mode] - target.mode->damping;
  }
  return result;
}

std::vector<Vector> ModeMisfit::residuals(std::span<const Vector> points) {
  std::vector<Vector> all(points.size());
  for (std::size_t k = 0; k < points.size(); ++k) {
    try {
      const auto model = source_.modes(parameters_.inputs_at(points[k]));
      all[k] = residuals_of(model, follow(model, spread_));
    } catch (const WorkError&) {
      continue;  // The model fails at this point, for example by buckling.
    } catch (const InputError&) {
      continue;
    }
  }
  return all;
}

Matrix ModeMisfit::slopes(const Vector& point, const Vector& residuals) {
  constexpr double step = 1e-5;
  const Vector steps = (point.array() < 0.5).select(Vector::Constant(point.size(), step), -step);
  std::vector<ModalSource::Inputs> others(point.size());
  for (Eigen::Index i = 0; i < point.size(); ++i)
    others[i] = parameters_.inputs_at(point + steps[i] * Vector::Unit(point.size(), i));
  const auto inputs = parameters_.inputs_at(point);
  const auto model = source_.modes(inputs);
  const auto modes = follow(model, spread_);
  const Vector here = residuals_of(model, modes);
  Matrix result(residuals.size(), point.size());
  for (Eigen::Index i = 0; const auto& [moved, stretch] : source_.nearby(inputs, others)) {
    result.col(i) = (residuals_of(moved, stretch == 1 ? modes : follow(moved, spread_)) - here) /
                    (stretch * steps[i]);
    ++i;
  }
  return result;
}

void ModeMisfit::confirm(const Vector& point, double share) {
  const auto inputs = parameters_.inputs_at(point);
  const auto model = source_.modes(inputs);
  const auto modes = follow(model, spread_);
  // A reduced basis overestimates frequencies, so also check the modes just above the paired ones.
  const double reach = 1.05 * model.frequencies[*std::max_element(modes.begin(), modes.end())];
  double least = INFINITY;
  for (std::size_t i = 0; i < targets_.size(); ++i)
    least = std::min(least, std::hypot(noise.data[i].sd, noise.data[i].mesh_error / 2,
                                       noise.model_error[Datum::value]));
  source_.confirm(inputs, static_cast<int>((model.frequencies.array() < reach).count()),
                  share * least);
}

void ModeMisfit::sharpen(const Vector& point) {
  // The error allowed in the worst mode, as a share of its uncertainty. Typical errors are far
  // less.
  constexpr double unnoticed = 0.3;
  if (cheap()) confirm(point, unnoticed);
}

}  // namespace fieldcast::updating
