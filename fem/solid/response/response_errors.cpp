#include "fem/solid/response/response_errors.hpp"

namespace fieldcast::fem {
namespace {

using StatisticKind = ResponseStatistic::Kind;

double change_in(const ResponseStatistic& statistic, double from, double to) {
  return std::abs(statistic.kind() == StatisticKind::phase ? std::remainder(to - from, 360)
                                                           : to - from);
}

}  // namespace

ResponseErrors::ResponseErrors(const Solid& solid, const ModalBasis& basis, const Vectors& shapes,
                               const SteadyVibration& vibration, Truncated truncated)
    : solid_(solid),
      basis_(basis),
      shapes_(shapes),
      truncated_(std::move(truncated)),
      estimator_(solid),
      of_modes_(estimator_.of_frequencies(basis.eigenvalues.segment(basis.rigid, basis.modes),
                                          shapes.middleCols(basis.rigid, basis.modes))) {
  for (int group = 0; group < groups; ++group)
    for (int step = 1; step <= steps; ++step)
      softened_.push_back(vibration.softened(shares_of(group, step)));
}

std::vector<double> ResponseErrors::frequency_errors() const {
  std::vector<double> half_widths;
  half_widths.reserve(of_modes_.size());
  for (const auto& error : of_modes_) half_widths.push_back(error.band.half_width);
  return half_widths;
}

Eigen::VectorXd ResponseErrors::shares_of(int group, int step) const {
  Eigen::VectorXd shares = Eigen::VectorXd::Ones(basis_.size());
  for (int mode = group; mode < basis_.modes; mode += groups) {
    const double error =
        std::min(0.7, of_modes_[mode].band.half_width / basis_.hertz(basis_.rigid + mode));
    shares[basis_.rigid + mode] = std::pow(1 - error * step / steps, 2);
  }
  return shares;
}

std::vector<OutputError> ResponseErrors::of(std::span<const Quantity> quantities,
                                            std::span<const ResponseStatistic> statistics,
                                            std::span<const std::optional<WorstChannel>> worst,
                                            std::span<const double> values) const {
  if (quantities.empty()) return of_modes_;
  // A velocity or an acceleration has the shape of some displacement, and so has its relative
  // error.
  std::vector judged(quantities.begin(), quantities.end());
  std::vector<ErrorEstimator::Instant> instants;
  for (std::size_t i = 0; i < judged.size(); ++i) {
    auto& instant = instants.emplace_back(ErrorEstimator::Instant{0, values[i], solid_.at_rest()});
    if (!worst[i]) continue;
    if (statistics[i].derivative() > 0) judged[i].kind = Quantity::Kind::displacement;
    instant.value = worst[i]->measured.size;
    instant.displacements =
        shapes_.leftCols(basis_.size()).lazyProduct(worst[i]->instant.head(basis_.size()));
    instant.load_share = worst[i]->instant[basis_.size() + 1];
    instant.eigenvalue = std::pow(2 * std::numbers::pi * worst[i]->measured.hertz, 2);
  }
  auto errors = estimator_.of_motion(judged, instants, solid_.at_rest(std::ssize(judged))).errors;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    if (!worst[i]) continue;
    const auto& [channel, measured, instant] = *worst[i];
    convert(errors[i], statistics[i], measured);
    add_drift(errors[i], quantities[i], statistics[i], *worst[i]);
    const auto rougher =
        statistics[i](truncated_.vibration, channel * truncated_.to_whole, solid_.inputs);
    errors[i].band.half_width += change_in(statistics[i], measured.value, rougher.value);
  }
  return errors;
}

void ResponseErrors::convert(OutputError& error, const ResponseStatistic& statistic,
                             const ResponseStatistic::Measured& measured) const {
  auto& [band, indicators] = error;
  if (statistic.kind() == StatisticKind::amplitude || statistic.kind() == StatisticKind::rms ||
      measured.size == 0)
    return;
  const double tolerance = solid_.structure.geometry.tolerance();
  const double relative = band.half_width / measured.size;
  const Band before = band;
  if (statistic.kind() == StatisticKind::damage) {
    const auto excess = [&](double share) {
      return statistic.damage(measured, 1 + share, solid_.inputs) - measured.value;
    };
    band = {excess(relative), excess(band.tolerance / measured.size), band.singular};
  } else if (statistic.kind() == StatisticKind::phase) {
    band = {std::min(relative, 3.0) * 180 / std::numbers::pi, tolerance * 180 / std::numbers::pi};
  } else if (statistic.kind() == StatisticKind::crossing_rate) {
    band = {relative / 2 * measured.value, tolerance * measured.value};
  } else {
    // A peak that is almost as high may in truth be the highest.
    band = {1e-6 * measured.value, tolerance * measured.value};
    for (const auto& [hertz, size] : measured.peaks)
      if (size > (1 - 2 * relative) * measured.size)
        band.half_width = std::max(band.half_width, std::abs(hertz - measured.hertz));
  }
  const double gain = before.half_width > 0 ? band.half_width / before.half_width : 0;
  indicators.shares *= gain;
  indicators.local *= gain;
}

void ResponseErrors::add_drift(OutputError& error, const Quantity& quantity,
                               const ResponseStatistic& statistic,
                               const WorstChannel& worst) const {
  const int stride = statistic.has_band() ? steps / 2 : 1;
  for (int group = 0; group < groups; ++group) {
    double drift = 0;
    for (int step = stride; step <= steps; step += stride) {
      auto channel = worst.channel;
      // A softer mode has less stress for each unit of motion.
      if (quantity.kind == Quantity::Kind::stress)
        channel.leftCols(basis_.size()) *= shares_of(group, step).asDiagonal();
      const auto other = statistic(softened_[group * steps + step - 1], channel, solid_.inputs);
      drift = std::max(drift, change_in(statistic, worst.measured.value, other.value));
    }
    error.band.half_width += drift;

    // The cells share that drift as they share the errors of the modes that count most.
    Eigen::VectorXd shares = Eigen::VectorXd::Zero(solid_.mesh.cells.size());
    for (int mode = group, i = basis_.rigid + group; mode < basis_.modes;
         mode += groups, i += groups)
      shares +=
          (worst.channel.col(i).norm() * std::abs(worst.instant[i]) + 1e-3 * worst.measured.size) /
          basis_.hertz(i) * of_modes_[mode].indicators.shares;
    if (const double sum = shares.sum(); sum > 0) error.indicators.shares += drift / sum * shares;
  }
}

}  // namespace fieldcast::fem
