#pragma once

#include <span>

#include "fem/mesh/element.hpp"

namespace fieldcast::fem {

/// How far a mesh file rounded its coordinates, as their digits show it.
class Precision {
 public:
  /// That of coordinates which are exact.
  Precision() = default;
  explicit Precision(std::span<const Point> points);

  [[nodiscard]] bool rounded() const { return digits_ > 0; }
  /// The most that a coordinate can be off.
  [[nodiscard]] double error(double coordinate) const;
  /// Whether a coordinate ends in zeros that rounding would seldom leave, as 0.25 does.
  [[nodiscard]] bool looks_exact(double coordinate) const;

 private:
  /// What the last digit of a number in the file is worth.
  [[nodiscard]] double last_place(double written) const;

  double unit_ = 1;  ///< Of the file, but for a power of ten.
  int digits_ = 0;
  int decimals_ = 0;
};

}  // namespace fieldcast::fem
