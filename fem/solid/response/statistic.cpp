#include "fem/solid/response/statistic.hpp"

#include <algorithm>
#include <complex>

#include <boost/math/tools/minima.hpp>

#include "core/settings.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

using Channel = ResponseStatistic::Channel;

Eigen::MatrixXcd signals_of(const Channel& channel, const Eigen::MatrixXcd& coordinates) {
  return channel.lazyProduct(coordinates);
}

/// The greatest norm that each column's real part takes as its phase turns.
Eigen::ArrayXd amplitudes_of(const Eigen::MatrixXcd& signals) {
  return ((signals.colwise().squaredNorm().array() +
           signals.array().square().colwise().sum().abs2().sqrt()) /
          2)
      .sqrt()
      .transpose();
}

Eigen::ArrayXd phases_of(const Eigen::MatrixXcd& signals) {
  return signals.row(0).transpose().array().arg() * 180 / std::numbers::pi;
}

Eigen::ArrayXd densities_of(const Eigen::MatrixXcd& signals) {
  return signals.colwise().squaredNorm().transpose();
}

Eigen::ArrayXd single(double hertz) { return Eigen::ArrayXd::Constant(1, hertz); }

}  // namespace

BandSetting::BandSetting(const Setting& setting, std::span<const Input> inputs) {
  const auto items = measured(setting, measures::frequency).list(2);
  ends = {Expression(items[0], inputs, "", non_negative),
          Expression(items[1], inputs, "", positive)};
  static_cast<void>((*this)(nominal_values(inputs)));
}

FrequencyBand BandSetting::operator()(std::span<const double> inputs) const {
  const double high = ends[1](inputs);
  if (!(ends[0](inputs) < high))
    throw InputError(ends[0].place(),
                     "is not below the band's other end. Write the lower frequency first.");
  // At zero itself, a free body has no steady response.
  return {std::max(ends[0](inputs), 1e-7 * high), high};
}

ResponseStatistic::ResponseStatistic(const Quantity& quantity, const Structure& structure,
                                     bool random, std::optional<BandSetting> band)
    : kind_(random ? Kind::rms : Kind::amplitude),
      derivative_(quantity.kind == Quantity::Kind::acceleration ? 2
                  : quantity.kind == Quantity::Kind::velocity   ? 1
                                                                : 0),
      band_(std::move(band)),
      pascals_(1 / structure.units.per_si(measures::stress)) {
  const auto& section = quantity.section;
  const auto& inputs = structure.inputs;
  if (quantity.kind == Quantity::Kind::mass) return;
  if (quantity.is_principal())
    throw InputError(section.place(),
                     "is a principal stress, whose direction changes as the body vibrates. Ask for "
                     "von_mises, or a component.");
  if (const auto statistic = section.find("statistic"))
    kind_ = static_cast<Kind>(
        random ? 3 + choice_index(*statistic, {"rms", "crossing_rate", "damage"})
               : choice_index(*statistic, {"amplitude", "phase", "peak_frequency"}));
  const auto own_band = section.find("band");
  if (own_band) band_.emplace(*own_band, inputs);
  if (const auto frequency = random ? std::nullopt : section.find("frequency")) {
    if (own_band || kind_ == Kind::peak_frequency)
      throw InputError(frequency->place(), "stands beside a band or a peak. Keep one of the two.");
    frequency_.emplace(measured(*frequency, measures::frequency), inputs, "", positive);
  } else if (!band_) {
    throw InputError(section.place(),
                     "has no frequencies. Add {}band = [low, high] here or to the model.",
                     random ? "" : "`frequency` here, or ");
  }
  if (kind_ == Kind::phase && (quantity.component == Quantity::magnitude || !quantity.at))
    throw InputError(section.place(),
                     "has no phase. Ask for one component, such as displacement_z, `at` a point.");
  if (kind_ != Kind::damage) return;
  if (quantity.kind != Quantity::Kind::stress || quantity.of_section || quantity.direction)
    throw InputError(
        section.place(),
        "is not a stress, so it does no damage. Ask for von_mises, or a component of stress.");
  curve_.emplace(section.at("curve"));
  duration_ = {measured(section.at("duration"), measures::time), inputs, "", positive};
  if (const auto factor = section.find("stress_concentration"))
    concentration_ = {*factor, inputs, "", positive};
}

FrequencyBand ResponseStatistic::band(std::span<const double> inputs) const {
  return frequency_ ? FrequencyBand{(*frequency_)(inputs), (*frequency_)(inputs)}
                    : (*band_)(inputs);
}

std::string ResponseStatistic::unit(const Output& quantity) const {
  if (kind_ == Kind::peak_frequency || kind_ == Kind::crossing_rate) return "Hz";
  return kind_ == Kind::phase ? "deg" : kind_ == Kind::damage ? "" : quantity.unit;
}

bool ResponseStatistic::uses_input(std::size_t index) const {
  return (frequency_ && frequency_->uses_input(index)) || duration_.uses_input(index) ||
         concentration_.uses_input(index) ||
         (band_ && (band_->ends[0].uses_input(index) || band_->ends[1].uses_input(index)));
}

ResponseStatistic::Measured ResponseStatistic::peak(const SteadyVibration& vibration,
                                                    const Channel& channel,
                                                    const FrequencyBand& band) const {
  const auto& samples = vibration.over(band, derivative_);
  const Eigen::ArrayXd sizes = amplitudes_of(signals_of(channel, samples.coordinates));
  const double least = 0.7 * sizes.maxCoeff();
  Measured best{.hertz = band[0]};
  for (Eigen::Index k = 0, last = sizes.size() - 1; k <= last && least > 0; ++k) {
    const auto before = std::max<Eigen::Index>(k - 1, 0), after = std::min(k + 1, last);
    if (sizes[k] < least || sizes[k] < sizes[before] || (after > k && sizes[k] <= sizes[after]))
      continue;
    const auto hertz_at = [&](double share) {
      return std::lerp(samples.hertz[before], samples.hertz[after], share);
    };
    const auto [share, depth] = boost::math::tools::brent_find_minima(
        [&](double each) {
          return -amplitudes_of(
              signals_of(channel, vibration.at(single(hertz_at(each)), derivative_)))[0];
        },
        0.0, 1.0, 20);
    const auto [hertz, size] = best.peaks.emplace_back(
        -depth > sizes[k] ? hertz_at(share) : samples.hertz[k], std::max(-depth, sizes[k]));
    if (size <= best.size) continue;
    best.size = size;
    best.hertz = hertz;
  }
  return best;
}

ResponseStatistic::Measured ResponseStatistic::operator()(const SteadyVibration& vibration,
                                                          const Channel& channel,
                                                          std::span<const double> inputs) const {
  Measured found;
  if (is_random()) {
    const auto& samples = vibration.over(band(inputs), derivative_);
    Eigen::ArrayXd powers =
        samples.weights * densities_of(signals_of(channel, samples.coordinates));
    for (double& moment : found.moments) {
      moment = powers.sum();
      powers *= samples.hertz;
    }
    found.size = std::sqrt(found.moments[0]);
    found.hertz = found.size > 0 ? std::sqrt(found.moments[2] / found.moments[0]) : 0;
    found.value = kind_ == Kind::rms             ? found.size
                  : kind_ == Kind::crossing_rate ? found.hertz
                                                 : damage(found, 1, inputs);
    return found;
  }
  if (has_band())
    found = peak(vibration, channel, band(inputs));
  else
    found.hertz = (*frequency_)(inputs);
  const Eigen::MatrixXcd signals =
      signals_of(channel, vibration.at(single(found.hertz), derivative_));
  found.size = amplitudes_of(signals)[0];
  found.value = kind_ == Kind::amplitude ? found.size
                : kind_ == Kind::phase   ? phases_of(signals)[0]
                                         : found.hertz;
  return found;
}

double ResponseStatistic::damage(const Measured& measured, double factor,
                                 std::span<const double> inputs) const {
  return duration_(inputs) *
         dirlik_damage_rate(measured.moments, *curve_, factor * concentration_(inputs) * pascals_);
}

Eigen::ArrayXd ResponseStatistic::sweep(const SteadyVibration& vibration, const Channel& channel,
                                        const Eigen::ArrayXd& hertz) const {
  const Eigen::MatrixXcd signals = signals_of(channel, vibration.at(hertz, derivative_));
  return is_random()            ? densities_of(signals)
         : kind_ == Kind::phase ? phases_of(signals)
                                : amplitudes_of(signals);
}

Eigen::MatrixXd ResponseStatistic::state(const SteadyVibration& vibration, double hertz,
                                         std::span<const double> inputs, double power) const {
  if (!is_random()) {
    const Eigen::VectorXcd coordinates = vibration.at(single(hertz), derivative_);
    return (Eigen::MatrixXd(coordinates.size(), 2) << coordinates.real(), coordinates.imag())
        .finished();
  }
  const auto& samples = vibration.over(band(inputs), derivative_);
  const Eigen::VectorXd roots = (samples.weights * samples.hertz.pow(power)).sqrt();
  Vectors parts(2 * roots.size(), samples.coordinates.rows());
  parts << roots.asDiagonal() * samples.coordinates.real().transpose(),
      roots.asDiagonal() * samples.coordinates.imag().transpose();
  Vectors covariance;
  inner_products(parts, parts, covariance);
  // Scaled to correlations, a small coordinate with large stresses is not lost.
  const Eigen::VectorXd sizes = covariance.diagonal().cwiseSqrt();
  const Eigen::VectorXd inverses = (sizes.array() > 0).select(sizes.cwiseInverse(), 0);
  const auto [variances, axes] =
      spectrum_of(inverses.asDiagonal() * covariance * inverses.asDiagonal());
  const auto kept = std::max<Eigen::Index>(1, (variances.array() > 1e-6).count());
  return sizes.asDiagonal() * axes.rightCols(kept).rowwise().reverse() *
         variances.tail(kept).reverse().cwiseMax(0).cwiseSqrt().asDiagonal();
}

std::vector<Eigen::MatrixXd> ResponseStatistic::candidate_states(
    const SteadyVibration& vibration, std::span<const double> inputs) const {
  std::vector<Eigen::MatrixXd> states{state(vibration, band(inputs)[0], inputs)};
  // Damage goes with the rate of cycles, and with the third to the fifth power of their size.
  if (kind_ == Kind::damage) states.push_back(state(vibration, 0, inputs, 0.7));
  if (is_random() || !has_band()) return states;
  const auto& samples = vibration.over(band(inputs), derivative_);
  std::vector<int> peaks{static_cast<int>(samples.hertz.size()) - 1};
  for (const auto& row : samples.coordinates.rowwise())
    if (int k = 0; row.cwiseAbs2().maxCoeff(&k) > 0 && k > 0) peaks.push_back(k);
  for (const int k : distinct(std::move(peaks)))
    states.push_back(state(vibration, samples.hertz[k], inputs));
  return states;
}

double ResponseStatistic::size_of(const Eigen::Ref<const RowMatrix>& product) const {
  if (is_random()) return product.norm();
  const double real = product.col(0).squaredNorm(), imaginary = product.col(1).squaredNorm();
  const double mixed = product.col(0).dot(product.col(1));
  return std::sqrt((real + imaginary) / 2 +
                   std::sqrt(std::pow((real - imaginary) / 2, 2) + mixed * mixed));
}

}  // namespace fieldcast::fem
