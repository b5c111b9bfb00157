#pragma once

#include <span>

#include "fem/mesh/element.hpp"

namespace fieldcast::fem {

/// How far a mesh file rounded its coordinates, as their digits show it.
class Precision {
 public:
  /// Treats all coordinates as exact.
  Precision() = default;
  explicit Precision(std::span<const Point> points);

  [[nodiscard]] bool rounded() const { return digits_ > 0; }
  /// The most that a coordinate can be off.
  [[nodiscard]] double error(double coordinate) const;
  /// Whether a coordinate ends in zeros that rounding would seldom leave, as 0.25 does.
  [[nodiscard]] bool looks_exact(double coordinate) const;

 private:
  /// The place value of the last digit of a number in the file.
  [[nodiscard]] double last_place(double written) const;

  double unit_ = 1;  ///< The file's unit, up to a power of ten.
  int digits_ = 0;
  int decimals_ = 0;
};

}  // namespace fieldcast::fem
