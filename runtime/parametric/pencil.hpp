#pragma once

#include <memory>
#include <span>

namespace fieldcast {

/// How many numbers a symmetric matrix takes, as its lower triangle row by row.
[[nodiscard]] constexpr std::size_t packed_size(std::size_t size) { return size * (size + 1) / 2; }

/// A small, dense stiffness and mass, given as packed triangles. The modes are those of the
/// `leading` vectors alone. Nothing but the constructors allocates.
class Pencil {
 public:
  Pencil(std::size_t size, std::size_t leading);
  Pencil(const Pencil& other);
  Pencil& operator=(const Pencil&) = delete;
  ~Pencil();

  /// Factorises the stiffness. Returns false unless it is positive definite.
  [[nodiscard]] bool set_stiffness(const double* packed);
  /// Turns a load on the first few vectors into the deflection of those vectors alone.
  void deflect(std::span<double> load) const;

  /// Call these after set_stiffness(). They return false if the eigenproblem cannot be solved.
  [[nodiscard]] bool find_eigenvalues(const double* mass);
  [[nodiscard]] bool find_modes(const double* mass);

  /// Squared angular frequencies, ascending.
  [[nodiscard]] std::span<const double> eigenvalues() const;
  /// A mode shape, normalised to unit modal mass.
  [[nodiscard]] std::span<const double> shape(std::size_t mode) const;
  /// The fraction by which an eigenvalue would fall if the other vectors were included.
  [[nodiscard]] double truncation_error(std::size_t mode) const;

  /// These convert between the coordinates of the leading vectors and modal coordinates.
  void to_modes(std::span<const double> amplitudes, std::span<double> modal) const;
  void from_modes(std::span<const double> modal, std::span<double> amplitudes) const;

 private:
  struct Work;
  std::unique_ptr<Work> work_;
};

}  // namespace fieldcast
