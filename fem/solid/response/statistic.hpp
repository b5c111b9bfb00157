#pragma once

#include "fem/solid/quantity.hpp"
#include "fem/solid/response/dirlik.hpp"
#include "fem/solid/response/steady_vibration.hpp"

namespace fieldcast::fem {

/// The `band` of an analysis or an output.
struct BandSetting {
  BandSetting(const Setting& setting, std::span<const Input> inputs);
  explicit BandSetting(std::array<Expression, 2> ends) : ends(std::move(ends)) {}
  [[nodiscard]] FrequencyBand operator()(std::span<const double> inputs) const;

  std::array<Expression, 2> ends;
};

/// What an output makes of a vibrating quantity. The quantity is a Channel: the norm of some rows
/// times a SteadyVibration's coordinates.
class ResponseStatistic {
 public:
  enum class Kind { amplitude, phase, peak_frequency, rms, crossing_rate, damage };
  using Channel = Eigen::MatrixXd;

  /// `band` is the analysis's, if it has one.
  ResponseStatistic(const Quantity& quantity, const Structure& structure, bool random,
                    std::optional<BandSetting> band);
  /// The peak or the rms of a displacement or a stress.
  ResponseStatistic(bool random, BandSetting band)
      : kind_(random ? Kind::rms : Kind::amplitude), band_(std::move(band)) {}

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_random() const { return kind_ >= Kind::rms; }
  [[nodiscard]] int derivative() const { return derivative_; }
  /// The same frequencies, for the amplitude or the rms of a displacement or a stress.
  [[nodiscard]] ResponseStatistic of_displacement() const {
    auto other = *this;
    other.kind_ = is_random() ? Kind::rms : Kind::amplitude;
    other.derivative_ = 0;
    return other;
  }
  [[nodiscard]] bool has_band() const { return !frequency_; }
  /// The frequencies that it reads.
  [[nodiscard]] FrequencyBand band(std::span<const double> inputs) const;
  [[nodiscard]] std::string unit(const Output& quantity) const;
  [[nodiscard]] bool uses_input(std::size_t index) const;

  struct Measured {
    double value = 0;
    double size = 0;   ///< The amplitude, or the rms.
    double hertz = 0;  ///< The frequency of that amplitude, or the mean rate of upward crossings.
    std::vector<std::pair<double, double>>
        peaks;  ///< The frequency and amplitude of each high one.
    SpectralMoments moments{};
  };
  [[nodiscard]] Measured operator()(const SteadyVibration& vibration, const Channel& channel,
                                    std::span<const double> inputs) const;
  /// The damage if the stress were `factor` times as large.
  [[nodiscard]] double damage(const Measured& measured, double factor,
                              std::span<const double> inputs) const;
  /// The amplitude, the phase or the spectral density at each of some frequencies.
  [[nodiscard]] Eigen::ArrayXd sweep(const SteadyVibration& vibration, const Channel& channel,
                                     const Eigen::ArrayXd& hertz) const;

  /// Columns of coordinates whose outer products add up to the coordinates' covariance or, at one
  /// frequency, to twice that. A random one is weighted by the `power` of the frequency.
  [[nodiscard]] Eigen::MatrixXd state(const SteadyVibration& vibration, double hertz,
                                      std::span<const double> inputs, double power = 0) const;
  /// The states in one of which the output is greatest, wherever it is read.
  [[nodiscard]] std::vector<Eigen::MatrixXd> candidate_states(const SteadyVibration& vibration,
                                                              std::span<const double> inputs) const;
  /// The amplitude or rms of a channel, from its product with a state.
  [[nodiscard]] double size_of(const Eigen::Ref<const RowMatrix>& product) const;

 private:
  [[nodiscard]] Measured peak(const SteadyVibration& vibration, const Channel& channel,
                              const FrequencyBand& band) const;

  Kind kind_;
  int derivative_ = 0;
  std::optional<Expression> frequency_;
  std::optional<BandSetting> band_;
  std::optional<SnCurve> curve_;
  Expression duration_;
  Expression concentration_{1};
  double pascals_ = 1;
};

}  // namespace fieldcast::fem
