#include "runtime/format/polynomial_array.hpp"

#include <algorithm>
#include <utility>

#include "runtime/format/artifact_reader.hpp"

namespace fieldcast {

double monomial(std::span<const double> point, const double* powers) {
  double product = 1;
  for (std::size_t i = 0; i < point.size(); ++i)
    for (int factor = 0; factor < powers[i]; ++factor) product *= point[i];
  return product;
}

PolynomialArray::PolynomialArray(const ArtifactReader& reader, const std::string& name,
                                 std::size_t inputs, std::size_t size) {
  const auto& coefficients = reader.array(name);
  reader.require(size > 0 && !coefficients.empty() && coefficients.size() % size == 0,
                 "numbers in " + name);
  const auto& powers = reader.array(name + "/powers", coefficients.size() / size * inputs);
  for (std::size_t input = 0; input < inputs; ++input) {
    double highest = 0;
    for (auto at = input; at < powers.size(); at += inputs) highest = std::max(highest, powers[at]);
    reader.require(highest < 32, "exponents");
    if (highest > 0) used_.emplace_back(input, 0);
  }
  terms_ = std::make_shared<const Terms>(Terms{coefficients, powers});
  values_.resize(size);
}

bool PolynomialArray::update(std::span<const double> point) {
  bool moved = std::exchange(fresh_, false);
  for (auto& [input, last] : used_) moved |= std::exchange(last, point[input]) != point[input];
  if (!moved || !terms_) return false;
  std::fill(values_.begin(), values_.end(), 0.0);
  const double* powers = terms_->powers.data();
  for (std::size_t row = 0; row < terms_->coefficients.size(); row += size()) {
    const double factor = monomial(point, std::exchange(powers, powers + point.size()));
    for (std::size_t i = 0; i < size(); ++i) values_[i] += factor * terms_->coefficients[row + i];
  }
  return true;
}

}  // namespace fieldcast
