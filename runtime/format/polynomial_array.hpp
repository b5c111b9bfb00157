#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/inputs.hpp"

namespace fieldcast {

class ArtifactReader;

/// A value on a scale that runs from -1 to 1 over the input's range.
[[nodiscard]] inline double centred(const Input& input, double value) {
  return input.high > input.low ? 2 * (value - input.low) / (input.high - input.low) - 1 : 0;
}

/// The product of each of `point` to its power.
[[nodiscard]] double monomial(std::span<const double> point, const double* powers);

/// An array whose entries are polynomials of a model's centred Variables. An artifact's array NAME
/// has a row of coefficients for each term, and NAME/powers a row of exponents.
class PolynomialArray {
 public:
  PolynomialArray() = default;
  PolynomialArray(const ArtifactReader& reader, const std::string& name, std::size_t inputs,
                  std::size_t size);

  /// Evaluates the entries at `point`, and returns whether they changed. They start as zeros.
  bool update(std::span<const double> point);

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] const double& operator[](std::size_t i) const { return values_[i]; }

 private:
  struct Terms {
    std::vector<double> coefficients;
    std::vector<double> powers;
  };

  std::shared_ptr<const Terms> terms_;
  std::vector<std::pair<std::size_t, double>> used_;  ///< Each variable used, with its last value.
  std::vector<double> values_;
  bool fresh_ = true;
};

}  // namespace fieldcast
