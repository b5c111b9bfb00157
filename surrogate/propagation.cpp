#include "surrogate/propagation.hpp"

#include <algorithm>
#include <cmath>

#include "surrogate/sobol_sequence.hpp"

namespace fieldcast {
namespace {

template <typename Term>
double average_over(const std::vector<Estimate>& estimates, const Term& term) {
  double sum = 0;
  for (const auto& estimate : estimates) sum += term(estimate);
  return sum / static_cast<double>(estimates.size());
}

}  // namespace

OutputSample::OutputSample(std::vector<Estimate> estimates, std::size_t refused)
    : estimates_(std::move(estimates)), refused_(refused) {
  std::sort(estimates_.begin(), estimates_.end(),
            [](const auto& a, const auto& b) { return a.mean < b.mean; });
}

double OutputSample::mean() const {
  return average_over(estimates_, [](const auto& estimate) { return estimate.mean; });
}

double OutputSample::sd() const {
  return std::sqrt(average_over(estimates_, [centre = mean()](const auto& estimate) {
    return std::pow(estimate.mean - centre, 2);
  }));
}

double OutputSample::quantile(double share) const {
  const double rank = std::clamp(share, 0.0, 1.0) * static_cast<double>(estimates_.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(estimates_[below].mean,
                   estimates_[std::min(below + 1, estimates_.size() - 1)].mean,
                   rank - std::floor(rank));
}

double OutputSample::surrogate_sd() const {
  return std::sqrt(
      average_over(estimates_, [](const auto& estimate) { return estimate.sd * estimate.sd; }));
}

Share OutputSample::chance_above(double limit) const {
  const auto above = [&](double Estimate::*part) {
    return average_over(estimates_,
                        [&](const auto& estimate) { return estimate.*part > limit ? 1.0 : 0.0; });
  };
  const auto all = static_cast<double>(estimates_.size() + refused_);
  const double answered = static_cast<double>(estimates_.size()) / all;
  // No sample rules out a chance under three in its size (the 95% "rule of three").
  return {above(&Estimate::mean), std::max(0.0, answered * above(&Estimate::low) - 3 / all),
          std::min(1.0, answered * above(&Estimate::high) + (1 - answered) + 3 / all)};
}

Propagation propagate(const Predictor& predictor, std::span<const Distribution> inputs,
                      Sampling sampling) {
  const auto count = sampling.samples;
  const auto outputs = predictor.outputs().size();
  const auto points = quantiles_of(inputs, sobol_points(count, inputs.size(), sampling.seed));
  std::vector<Estimate> estimates(count * outputs);
  std::vector<Verdict> verdicts(count);
  predictor.predict(points, estimates, verdicts);

  const auto tally = [&](Status status) {
    return static_cast<std::size_t>(std::count_if(
        verdicts.begin(), verdicts.end(), [&](const auto& one) { return one.status == status; }));
  };
  const auto refused = tally(Status::refused);
  if (refused == count)
    throw InputError({}, "the surrogate refuses every sample. The first: {}",
                     predictor.reason(verdicts.at(0)));

  Propagation propagation{
      .refused_share = static_cast<double>(refused) / static_cast<double>(count),
      .uncertain_share =
          static_cast<double>(tally(Status::uncertain)) / static_cast<double>(count)};
  for (std::size_t k = 0; k < outputs; ++k) {
    std::vector<Estimate> answered;
    for (std::size_t row = 0; row < count; ++row)
      if (verdicts[row].status != Status::refused) answered.push_back(estimates[row * outputs + k]);
    propagation.outputs.emplace_back(std::move(answered), refused);
  }
  return propagation;
}

}  // namespace fieldcast
