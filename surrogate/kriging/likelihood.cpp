#include "surrogate/kriging/likelihood.hpp"

#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "surrogate/kriging/correlation.hpp"

namespace fieldcast {

using dense::Matrix;
using dense::Vector;
using Eigen::Index;

Likelihood::Likelihood(const Samples& samples)
    : samples_(samples),
      size_(static_cast<Index>(samples.size())),
      warped_(samples.inputs, size_),
      by_pole_(samples.inputs, size_),
      by_power_(samples.inputs, size_),
      latent_(size_),
      factor_(Matrix::Zero(padded(size_), size_)) {}

void Likelihood::place_samples() {
  const auto inputs = samples_.inputs, axes = process_.kernel.axes;
  const auto output_warp = process_.output.unwarp.inverse();
  terms_.resize(process_.trend.size(), size_);
  for (Index i = 0; i < size_; ++i) {
    for (std::size_t k = 0; k < inputs; ++k) {
      const auto warped = process_.input.warps[k].expand(samples_.point(i)[k]);
      warped_(k, i) = warped.value;
      by_pole_(k, i) = warped.by_pole;
      by_power_(k, i) = warped.by_power;
    }
    process_.trend.evaluate(&warped_(0, i), &terms_(0, i));
    latent_[i] = output_warp(samples_.values[i]);
  }
  coordinates_ = dense::transposed_product(
      Eigen::Map<const Matrix>(process_.input.axes.data(), inputs, axes), warped_);
  process_.centres = kernel_centres(coordinates_);
}

double Likelihood::known_noise(Index row) const {
  if (samples_.noise.empty()) return 0;
  // The noise is given on the output's own scale, so the warp's slope converts it.
  const double stretch = process_.output.unwarp.inverse().expand(samples_.values[row]).slope;
  return samples_.noise[row] * stretch * stretch / process_.variance;
}

double Likelihood::mean_log_slope(const Warp& warp) const {
  if (warp.is_identity()) return 0;
  double sum = 0;
  for (const double value : samples_.values) sum += std::log(warp.expand(value).slope);
  return sum / static_cast<double>(size_);
}

double Likelihood::evaluate(const Candidate& candidate) {
  parameters_ = candidate.parameters;
  process_ = candidate.prior();
  place_samples();
  for (Index i = 0; i < size_; ++i) {
    process_.kernel.correlate(&coordinates_(0, i), process_.centres, i + 1, &factor_(0, i));
    factor_(i, i) += process_.nugget + known_noise(i);
  }
  inverted_ = false;
  if (!dense::cholesky(factor())) return std::numeric_limits<double>::infinity();

  const auto count = terms_.rows();
  Matrix whitened(size_, count + 1);
  whitened << terms_.transpose(), latent_;
  dense::solve_upper_transposed(factor(), whitened);
  regression_ = {whitened.leftCols(count), whitened.col(count)};
  process_.coefficients.assign(regression_.coefficients.begin(), regression_.coefficients.end());
  process_.weights.assign(regression_.residual.begin(), regression_.residual.end());
  process_.weights.resize(padded(size_));
  dense::solve_upper(factor(), Eigen::Map<Vector>(process_.weights.data(), size_));

  const double misfit = regression_.squared_residual + 1e-30;
  if (samples_.noise.empty()) process_.variance = misfit / freedom();
  process_.output.noise = std::sqrt(process_.variance * process_.nugget);
  return (freedom() * std::log(process_.variance) + misfit / process_.variance) / 2 +
         factor().diagonal().array().log().sum() -
         regression_.inverse_factor.diagonal().array().log().sum() -
         freedom() * mean_log_slope(process_.output.unwarp.inverse());
}

double Likelihood::evaluate_firmly(Candidate& candidate) {
  for (int attempt = 0; attempt < 20; ++attempt) {
    if (const double loss = evaluate(candidate); std::isfinite(loss)) return loss;
    candidate.set(Role::log_nugget, std::log(process_.nugget) + 2);
  }
  throw WorkError("No covariance fits the data. Check them for extreme values.");
}

void Likelihood::invert() {
  if (inverted_) return;
  trend_weights_ = regression_.basis;
  dense::solve_upper(factor(), trend_weights_);
  dense::invert_upper(factor());
  inverted_ = true;
}

std::vector<Moments> Likelihood::leave_one_out() {
  invert();
  Vector precisions = Vector::Zero(size_);
  for (Index j = 0; j < size_; ++j)
    precisions.head(j + 1) += factor_.col(j).head(j + 1).cwiseAbs2();
  std::vector<Moments> predictions;
  for (Index i = 0; i < size_; ++i) {
    const double precision =
        std::max(precisions[i] - trend_weights_.row(i).squaredNorm(), 1e-12 * precisions[i]);
    predictions.push_back(process_.output.moments(
        {latent_[i] - process_.weights[i] / precision, process_.variance / precision}));
  }
  return predictions;
}

GaussianProcess Likelihood::process(bool with_spread) {
  auto process = process_;
  if (!with_spread) return process;
  invert();
  std::vector<double> packed;
  for (Index i = 0; i < size_; ++i) packed.insert(packed.end(), &factor_(0, i), &factor_(i, i) + 1);
  for (Index k = 0; k < terms_.rows(); ++k) {
    for (const double weight : trend_weights_.col(k)) packed.push_back(-weight);
    for (Index j = 0; j <= k; ++j) packed.push_back(regression_.inverse_factor(j, k));
  }
  process.whitener = Whitener(packed, size_, terms_.rows());
  return process;
}

}  // namespace fieldcast
