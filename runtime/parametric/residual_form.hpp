#pragma once

#include <span>
#include <vector>

namespace fieldcast {

/// What a solution on a basis leaves unbalanced in an affine structure, without anything of full
/// size. A residual is a sum of fixed loads, each times a formula and an amount. The loads are kept
/// as coordinates that are orthonormal in the nominal flexibility, so its norm loses no digits to
/// cancellation (Buhr, Engwer, Ohlberger and Rave's form).
struct ResidualForm {
  /// The groups of loads: the stiffness terms on each vector; the study's loads or, for modes, the
  /// mass terms on each leading vector; and then the terms of each row of the gauges.
  static constexpr std::size_t stiffness = 0;
  static constexpr std::size_t driving = 1;
  static constexpr std::size_t first_row = 2;

  struct Load {
    std::size_t group = 0;
    std::size_t factor = 0;
    std::size_t amount = 0;
    std::size_t height = 0;  ///< How many coordinates it has.
    double rest = 0;         ///< The norm of what they leave out.
  };
  /// One of the formulas that the stiffness of the material or the ground is in proportion to.
  struct Modulus {
    std::size_t factor = 0;
    double nominal = 1;
  };

  std::vector<Load> loads;
  std::vector<double> coordinates;  ///< Of one load after another.
  std::vector<Modulus> moduli;

  [[nodiscard]] bool empty() const { return loads.empty(); }
  /// How many numbers error() needs for its `work`.
  [[nodiscard]] std::size_t rank() const;

  /// A bound on the error, in the energy norm, of a Galerkin `solution` under `amounts` of the
  /// loads of one `group`. Allocates nothing.
  [[nodiscard]] double error(std::span<const double> factors, std::size_t group,
                             std::span<const double> amounts, std::span<const double> solution,
                             std::span<double> work) const;
};

}  // namespace fieldcast
