#include "fem/mesh/precision.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fieldcast::fem {
namespace {

/// Fewer significant digits suggest a regular grid, and more are as good as exact.
constexpr int fewest_rounded_digits = 5;
constexpr int most_rounded_digits = 11;

int leading_place(double number) {
  return static_cast<int>(std::floor(std::log10(std::abs(number)) + 1e-13));
}

bool is_multiple_of(double number, double step) {
  return std::abs(std::remainder(number, step)) <= 1e-14 * std::abs(number);
}

/// The most significant digits, and the most decimals, that any coordinate has in that unit.
std::pair<int, int> count_digits(std::span<const Point> points, double unit, double negligible) {
  int most = 0;
  int decimals = std::numeric_limits<int>::min();
  for (const auto& point : points)
    for (const double coordinate : point) {
      if (std::abs(coordinate) <= negligible) continue;
      const double written = coordinate / unit;
      const int first = leading_place(written);
      if (most > 0 && is_multiple_of(written, std::pow(10, std::max(first + 1 - most, -decimals))))
        continue;
      int digits = 1;
      while (!is_multiple_of(written, std::pow(10, first + 1 - digits)))
        if (++digits > most_rounded_digits) return {digits, 0};
      most = std::max(most, digits);
      decimals = std::max(decimals, digits - 1 - first);
    }
  return {most, decimals};
}

bool are_single(std::span<const Point> points, double unit) {
  return std::ranges::all_of(points, [&](const Point& point) {
    return (point / unit).cast<float>().cast<double>().isApprox(point / unit, 1e-14);
  });
}

}  // namespace

Precision::Precision(std::span<const Point> points) {
  double greatest = 0;
  for (const auto& point : points) greatest = std::max(greatest, point.cwiseAbs().maxCoeff());
  int fewest = most_rounded_digits + 1;
  // The file may have been written in another unit, so try the metric, inch and foot factors.
  for (const double unit : {1.0, 2.54, 3.048, 1 / 2.54, 1.2})
    if (const auto [digits, decimals] = count_digits(points, unit, 1e-9 * greatest);
        digits < fewest) {
      fewest = digits;
      unit_ = unit;
      decimals_ = decimals;
    }
  if (fewest <= most_rounded_digits) {
    digits_ = fewest >= fewest_rounded_digits ? fewest : 0;
  } else if (std::ranges::any_of(std::array{1.0, 1e-3, 1e3, 0.0254},
                                 [&](double unit) { return are_single(points, unit); })) {
    digits_ = std::numeric_limits<float>::max_digits10;
    decimals_ = std::numeric_limits<float>::max_exponent10;
  }
}

double Precision::last_place(double written) const {
  return std::pow(
      10, written == 0 ? -decimals_ : std::max(leading_place(written) + 1 - digits_, -decimals_));
}

double Precision::error(double coordinate) const {
  if (!rounded()) return 0;
  // Eight or nine digits are mostly those of a number in single precision.
  const double single = digits_ <= std::numeric_limits<float>::max_digits10
                            ? std::numeric_limits<float>::epsilon() / 2 * std::abs(coordinate)
                            : 0;
  return 0.51 * unit_ * last_place(coordinate / unit_) + single;
}

bool Precision::looks_exact(double coordinate) const {
  return !rounded() || is_multiple_of(coordinate / unit_, 100 * last_place(coordinate / unit_));
}

}  // namespace fieldcast::fem
