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

  /// False unless it is positive definite.
  [[nodiscard]] bool set_stiffness(const double* packed);
  /// Turns a load on the first few vectors into the deflection of those vectors alone.
  void deflect(std::span<double> load) const;

  /// To be called after set_stiffness(). False if the numbers make no sense.
  [[nodiscard]] bool find_eigenvalues(const double* mass);
  [[nodiscard]] bool find_modes(const double* mass);

  /// Squared angular frequencies, ascending.
  [[nodiscard]] std::span<const double> eigenvalues() const;
  /// Of unit modal mass.
  [[nodiscard]] std::span<const double> shape(std::size_t mode) const;
  /// The share by which an eigenvalue would fall if the other vectors took part.
  [[nodiscard]] double excess(std::size_t mode) const;

  /// Between amounts of the leading vectors and of the modes.
  void to_modes(std::span<const double> amounts, std::span<double> modal) const;
  void from_modes(std::span<const double> modal, std::span<double> amounts) const;

 private:
  struct Work;
  std::unique_ptr<Work> work_;
};

}  // namespace fieldcast
