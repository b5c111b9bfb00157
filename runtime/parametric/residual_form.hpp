#pragma once

#include <span>
#include <vector>

namespace fieldcast {

/// The offline part of the residual error bound of an affine problem. A residual is a sum of fixed
/// loads, each times a formula and a reduced coordinate. The loads are stored in a basis that is
/// orthonormal in the nominal flexibility, so that the norm loses no digits to cancellation (Buhr,
/// Engwer, Ohlberger and Rave).
struct ResidualForm {
  /// The groups of loads: the stiffness terms on each vector; the study's loads or, for modes, the
  /// mass terms on each leading vector; and then the terms of each row of the gauges.
  static constexpr std::size_t stiffness = 0;
  static constexpr std::size_t driving = 1;
  static constexpr std::size_t first_row = 2;

  struct Load {
    std::size_t group = 0;
    std::size_t factor = 0;
    std::size_t amplitude = 0;
    std::size_t height = 0;  ///< How many coordinates it has.
    double rest = 0;         ///< The norm of the part that those coordinates leave out.
  };
  /// One of the formulas that the stiffness of the material or the ground is in proportion to.
  struct Modulus {
    std::size_t factor = 0;
    double nominal = 1;
  };

  std::vector<Load> loads;
  std::vector<double> coordinates;  ///< The loads' coordinates, one load after another.
  std::vector<Modulus> moduli;

  [[nodiscard]] bool empty() const { return loads.empty(); }
  /// How many numbers error() needs for its `work`.
  [[nodiscard]] std::size_t rank() const;

  /// A bound on the energy-norm error of a Galerkin `solution`, under the loads of one `group` with
  /// those `amplitudes`. Allocates nothing.
  [[nodiscard]] double error(std::span<const double> factors, std::size_t group,
                             std::span<const double> amplitudes, std::span<const double> solution,
                             std::span<double> work) const;
};

}  // namespace fieldcast
