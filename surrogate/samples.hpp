#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/response.hpp"

namespace fieldcast {

/// Distinct points of the unit box, and one output's values there, scaled to run from 0 to 1.
struct Samples {
  std::size_t inputs = 0;
  std::vector<double> points;  ///< Row after row.
  std::vector<double> values;
  std::vector<double> noise;    ///< Known variances, or empty.
  bool multi_fidelity = false;  ///< Whether the last input is a low-fidelity prediction.

  [[nodiscard]] std::size_t size() const { return values.size(); }
  [[nodiscard]] const double* point(std::size_t row) const { return &points[row * inputs]; }
  [[nodiscard]] Samples subset(std::span<const std::size_t> rows) const;
};

/// The numbers below `count`, in random order.
[[nodiscard]] std::vector<std::size_t> shuffled_rows(std::size_t count, std::uint64_t seed,
                                                     std::string_view purpose);

/// A response fitted to samples, not yet scaled back or calibrated.
struct ResponseFit {
  Response response;
  std::string description;
  std::vector<std::size_t> held_out_rows;
  std::vector<Moments> held_out;  ///< Their variances include any known noise.
};

}  // namespace fieldcast
