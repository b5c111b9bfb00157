#include <cmath>
#include <numbers>

#include "runtime/parallel/batches.hpp"

#include "surrogate/kriging/likelihood.hpp"

namespace fieldcast {

using dense::Matrix;
using dense::Vector;
using Eigen::Index;

namespace {

using Pack = xsimd::batch<double>;

/// Accumulates one row of K', the derivative of a symmetric matrix, whose entries left of the
/// diagonal are change(j). Adds to `effect` = K' weights, and returns the row's part of
/// tr(precision K').
template <typename Change>
double absorb_row(Index row, const double* precision, const double* weights, double* effect,
                  const Change& change) {
  const Pack own_weight(weights[row]);
  Pack trace(0.0), own_effect(0.0);
  for (Index j = 0; j < row; j += Pack::size) {
    const Pack entry = change(j);
    trace = fma(entry, Pack::load_unaligned(precision + j), trace);
    own_effect = fma(entry, Pack::load_aligned(weights + j), own_effect);
    fma(entry, own_weight, Pack::load_unaligned(effect + j)).store_unaligned(effect + j);
  }
  effect[row] += sum_of_lanes(own_effect);
  return 2 * sum_of_lanes(trace);
}

}  // namespace

std::vector<Likelihood::Motion> Likelihood::motions() const {
  const auto inputs = samples_.inputs;
  std::vector<Motion> motions;
  for (std::size_t p = 0; p < parameters_.size(); ++p) {
    const auto role = parameters_[p].role;
    const auto index = parameters_[p].index;
    const auto add = [&](std::size_t axis, const Matrix& source, std::size_t row, double factor) {
      if (factor == 0) return;
      motions.push_back({p, axis, Vector::Zero(padded(size_))});
      motions.back().shift.head(size_) = factor * source.row(row);
    };
    if (role == Role::log_scale) add(index, coordinates_, index, 1);
    if (role == Role::oblique) add(inputs + index / inputs, warped_, index % inputs, 1);
    if (role == Role::input_pole || role == Role::input_power)
      for (std::size_t axis = 0; axis < process_.kernel.axes; ++axis)
        add(axis, role == Role::input_pole ? by_pole_ : by_power_, index,
            process_.input.axes[axis * inputs + index]);
  }
  return motions;
}

Likelihood::Sensitivities Likelihood::kernel_sensitivities() {
  const auto& kernel = process_.kernel;
  const auto moves = motions();
  const double* weights = process_.weights.data();
  Sensitivities result{Vector::Zero(parameters_.size()),
                       Matrix::Zero(padded(size_), parameters_.size())};
  AlignedVector values(padded(size_));
  Rows slopes(3 * kernel.axes, size_);
  for (Index i = 1; i < size_; ++i) {
    kernel.differentiate(&coordinates_(0, i), process_.centres, i, values.data(), slopes);
    for (std::size_t row = 0; row < (kernel.is_additive() ? 2 : 1) * kernel.axes; ++row)
      std::fill(slopes[row] + i, slopes[row] + padded(i), 0.0);
    const auto absorb = [&](std::size_t p, const auto& change) {
      result.traces[p] += absorb_row(i, &precision_(0, i), weights, &result.effects(0, p), change);
    };
    for (const auto& move : moves)
      absorb(move.parameter,
             [slope = slopes[move.axis], shift = move.shift.data(), own = move.shift[i]](Index j) {
               return Pack::load_aligned(slope + j) * (own - Pack::load_unaligned(shift + j));
             });
    for (std::size_t p = 0; p < parameters_.size(); ++p) {
      if (parameters_[p].role != Role::logit_share) continue;
      const double share = kernel.shares[parameters_[p].index];
      absorb(p, [slope = slopes[kernel.axes + parameters_[p].index], rate = share * (1 - share)](
                    Index j) { return Pack::load_aligned(slope + j) * rate; });
    }
  }
  return result;
}

Likelihood::Derivatives Likelihood::differentiate() {
  invert();
  precision_ = factor_;
  dense::square_upper(precision_.topRows(size_));
  dense::add_square(precision_.topRows(size_), trend_weights_, -1);
  const auto kernel = kernel_sensitivities();

  // How the trend's value and the log determinant of its regression move with each warped input.
  Matrix trend_slopes = Matrix::Zero(warped_.rows(), size_), volume_slopes = trend_slopes;
  Matrix volume_weights = dense::product(regression_.inverse_factor, trend_weights_.transpose());
  Vector coefficients;
  for (Index i = 0; i < size_; ++i) {
    coefficients = regression_.coefficients;
    const auto& trend = process_.trend;
    trend.add_gradient(&warped_(0, i), &terms_(0, i), coefficients.data(), &trend_slopes(0, i));
    trend.add_gradient(&warped_(0, i), &terms_(0, i), &volume_weights(0, i), &volume_slopes(0, i));
  }

  const Eigen::Map<const Vector> weights(process_.weights.data(), size_);
  const double variance = process_.variance;
  const auto warp = process_.output.unwarp.inverse();
  Vector gradient = kernel.traces / 2;
  Matrix effects = kernel.effects.topRows(size_);
  for (Index p = 0; p < gradient.size(); ++p) {
    const auto role = parameters_[p].role;
    Vector residual_change = Vector::Zero(size_);
    if (role == Role::input_pole || role == Role::input_power) {
      const auto input = parameters_[p].index;
      const auto shift = (role == Role::input_pole ? by_pole_ : by_power_).row(input);
      residual_change = -trend_slopes.row(input).cwiseProduct(shift);
      gradient[p] += volume_slopes.row(input).dot(shift);
    } else if (role == Role::output_pole || role == Role::output_power) {
      const bool pole = role == Role::output_pole;
      for (Index i = 0; i < size_; ++i) {
        const auto expansion = warp.expand(samples_.values[i]);
        residual_change[i] = pole ? expansion.by_pole : expansion.by_power;
      }
      constexpr double step = 1e-4;
      const auto moved = [&](double by) {
        return Warp(warp.pole() + (pole ? by : 0), warp.power() + (pole ? 0 : by));
      };
      const Warp more = moved(step), less = moved(-step);
      gradient[p] -= freedom() * (mean_log_slope(more) - mean_log_slope(less)) / (2 * step);
      for (Index i = 0; i < size_ && !samples_.noise.empty(); ++i) {
        const double value = samples_.values[i];
        const double change =
            known_noise(i) * std::log(more.expand(value).slope / less.expand(value).slope) / step;
        gradient[p] += precision_(i, i) * change / 2;
        effects(i, p) = change * weights[i];
      }
    } else if (role == Role::log_nugget || role == Role::log_variance) {
      for (Index i = 0; i < size_; ++i) {
        const double change = role == Role::log_nugget ? process_.nugget : -known_noise(i);
        gradient[p] += precision_(i, i) * change / 2;
        effects(i, p) = change * weights[i];
      }
    }
    gradient[p] += weights.dot(residual_change - effects.col(p) / 2) / variance;
    effects.col(p) -= std::numbers::sqrt2 * residual_change;
  }

  Matrix whitened = dense::upper_transposed_product(factor(), effects);
  const auto project_out = [&](const Matrix& basis) {
    whitened -= dense::product(basis, dense::transposed_product(basis, whitened));
  };
  project_out(regression_.basis);
  if (samples_.noise.empty()) {
    project_out(regression_.residual.normalized());  // The variance is profiled out.
  } else {
    const auto last = gradient.size() - 1;
    gradient[last] += (freedom() - regression_.squared_residual / variance) / 2;
    whitened.col(last) += regression_.residual;
  }
  return {gradient, dense::transposed_product(whitened, whitened) / (2 * variance)};
}

}  // namespace fieldcast
