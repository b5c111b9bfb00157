#include "rom/heat/input_fit.hpp"

#include <Eigen/Core>
#include <cmath>
#include <numbers>
#include <numeric>

#include "runtime/artifact.hpp"
#include "runtime/input_array.hpp"
#include "surrogate/dense.hpp"
#include "surrogate/sobol_sequence.hpp"

namespace fieldcast::rom {
namespace {

using Exponents = std::vector<std::vector<double>>;

auto as_row(const std::vector<double>& values) {
  return Eigen::Map<const Eigen::RowVectorXd>(values.data(), std::ssize(values));
}

/// Those of every term up to `degree` in the inputs that are `used`.
Exponents terms_up_to(int degree, std::span<const std::size_t> used, std::size_t inputs) {
  Exponents terms{std::vector<double>(inputs)};
  for (const auto input : used)
    for (std::size_t i = 0; i < terms.size(); ++i) {
      auto higher = terms[i];
      ++higher[input];
      if (std::reduce(higher.begin(), higher.end()) <= degree) terms.push_back(std::move(higher));
    }
  return terms;
}

/// The arrays at points that crowd towards the ends of the ranges, made as they are needed.
class Specimens {
 public:
  Specimens(std::span<const Input> inputs,
            const std::function<Numbers(const std::vector<double>&)>& numbers_at)
      : inputs_(inputs), numbers_at_(numbers_at) {
    extend(1);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      auto point = points_[0];
      point[i] = centred(inputs[i], point[i]) > 0 ? inputs[i].low : inputs[i].high;
      for (const auto& [name, values] : numbers_at(point))
        if (!as_row(values).isApprox(as_row(first().at(name)), 1e-8)) used_[name].push_back(i);
    }
  }

  [[nodiscard]] const Numbers& first() const { return numbers_[0]; }
  [[nodiscard]] const std::vector<std::size_t>& inputs_of(const std::string& name) {
    return used_[name];
  }

  /// Sets a row of coefficients for each term, and returns the largest relative misfit.
  double fit(const std::string& name, const Exponents& terms, dense::Matrix& coefficients) {
    const auto count = terms.size() + std::max<std::size_t>(3, terms.size() / 2);
    extend(count);
    dense::Matrix design(count, terms.size()), values(count, first().at(name).size());
    for (std::size_t row = 0; row < count; ++row) {
      auto point = points_[row];
      for (std::size_t i = 0; i < point.size(); ++i) point[i] = centred(inputs_[i], point[i]);
      for (std::size_t k = 0; k < terms.size(); ++k)
        design(row, k) = monomial(point, terms[k].data());
      values.row(row) = as_row(numbers_[row].at(name));
    }
    const dense::Regression regression(design, values.col(0));
    coefficients = dense::product(regression.inverse_factor,
                                  dense::transposed_product(regression.basis, values));
    return (dense::product(design, coefficients) - values).cwiseAbs().maxCoeff() /
           values.cwiseAbs().maxCoeff();
  }

 private:
  void extend(std::size_t count) {
    const auto units = sobol_points(count, inputs_.size(), 1);
    while (points_.size() < count) {
      const double* unit = &units[points_.size() * inputs_.size()];
      auto& point = points_.emplace_back();
      for (const auto& input : inputs_) {
        const double value =
            std::lerp(input.low, input.high, (1 - std::cos(std::numbers::pi * *unit++)) / 2);
        point.push_back(input.integer ? std::round(value) : value);
      }
      numbers_.push_back(numbers_at_(point));
    }
  }

  std::span<const Input> inputs_;
  const std::function<Numbers(const std::vector<double>&)>& numbers_at_;
  std::vector<std::vector<double>> points_;
  std::vector<Numbers> numbers_;
  std::map<std::string, std::vector<std::size_t>> used_;
};

}  // namespace

std::vector<std::string> fit_to_inputs(
    Artifact& artifact, std::span<const Input> inputs,
    const std::function<Numbers(const std::vector<double>&)>& numbers_at) {
  constexpr int highest_degree = 5;
  constexpr std::size_t most_terms = 40;  // Above the second degree.
  Specimens specimens(inputs, numbers_at);
  std::vector<std::string> misfits;
  for (const auto& [name, values] : Numbers(specimens.first())) {
    const auto& used = specimens.inputs_of(name);
    auto terms = terms_up_to(0, used, inputs.size());
    dense::Matrix coefficients = as_row(values);
    double misfit = used.empty() ? 0 : 1;
    for (int degree = 1; degree <= highest_degree && misfit > 2e-5; ++degree) {
      auto more = terms_up_to(degree, used, inputs.size());
      if (degree > 2 && more.size() > most_terms) break;
      terms = std::move(more);
      misfit = specimens.fit(name, terms, coefficients);
    }
    if (misfit > 0.01) misfits.push_back(name);

    const auto by_rows = coefficients.reshaped<Eigen::RowMajor>();
    artifact.arrays[name] = {{terms.size(), values.size()}, {by_rows.begin(), by_rows.end()}};
    auto& powers = artifact.arrays[name + "/powers"] = {{terms.size(), inputs.size()}, {}};
    for (const auto& term : terms)
      powers.values.insert(powers.values.end(), term.begin(), term.end());
  }
  return misfits;
}

}  // namespace fieldcast::rom
