#pragma once

#include <complex>
#include <span>
#include <vector>

namespace fieldcast {

/// Rayleigh damping: the damping matrix is `mass` × M + `stiffness` × K.
struct ModalDamping {
  double mass = 0;
  double stiffness = 0;

  /// The coefficient of velocity for a mode of unit mass.
  [[nodiscard]] double rate(double eigenvalue) const { return mass + stiffness * eigenvalue; }
};

/// Uncoupled modes of unit mass, each obeying q'' + rate q' + eigenvalue q = force. They may be
/// rigid, undamped, or damped beyond the critical. Nothing but the constructor allocates.
class Oscillators {
 public:
  /// The modes start out rigid and undamped.
  explicit Oscillators(std::size_t count = 0);

  /// Neither value may be negative.
  void set(std::size_t mode, double eigenvalue, double rate);

  [[nodiscard]] std::size_t size() const { return eigenvalues_.size(); }
  /// Squared angular frequencies.
  [[nodiscard]] std::span<const double> eigenvalues() const { return eigenvalues_; }
  [[nodiscard]] std::span<const double> rates() const { return rates_; }
  [[nodiscard]] double frequency(std::size_t mode) const;  ///< Undamped, in hertz.
  [[nodiscard]] double damping_ratio(std::size_t mode) const;

  /// Advances `state`, every mode's position and then every mode's velocity, under held `forces`.
  /// It is exact for any step, and fastest for a step as long as the last.
  void advance(std::span<double> state, std::span<const double> forces, double seconds);

  /// A mode's steady motion under a unit force at that frequency, as a complex amplitude.
  [[nodiscard]] std::complex<double> receptance(std::size_t mode, double hertz) const;

 private:
  void prepare(double seconds);

  std::vector<double> eigenvalues_;
  std::vector<double> rates_;
  double step_ = 0;
  /// Where each mode stands after `step_`, from rest, under a unit impulse and under a unit force.
  std::vector<double> after_impulse_;
  std::vector<double> after_force_;
};

}  // namespace fieldcast
