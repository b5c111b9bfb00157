#include "rom/heat/input_fit.hpp"

#include <Eigen/Core>
#include <cmath>
#include <numeric>
#include <set>

#include "core/study.hpp"
#include "runtime/artifact.hpp"
#include "runtime/format/polynomial_array.hpp"
#include "surrogate/dense.hpp"

namespace fieldcast::rom {
namespace {

using Exponents = std::vector<std::vector<double>>;

auto as_row(const std::vector<double>& values) {
  return Eigen::Map<const Eigen::RowVectorXd>(values.data(), std::ssize(values));
}

void collect_parts(const Json& value, std::span<const Input> inputs,
                   std::vector<std::string>& parts) {
  if (value.is_structured())
    for (const auto& item : value) collect_parts(item, inputs, parts);
  if (!value.is_string()) return;
  try {
    for (auto& part : input_parts(value, inputs))
      if (std::ranges::count(parts, part) == 0) parts.push_back(std::move(part));
  } catch (const InputError&) {
    return;  // The string is not a formula: the model has already rejected invalid ones.
  }
}

/// Samples of the arrays, computed on demand. At the first point no variable is near zero, which
/// would hide the factors that it multiplies. The next points each vary one variable from there.
class ArraySamples {
 public:
  ArraySamples(const VariableSurvey& survey, const ArraysAt& arrays_at)
      : survey_(survey), arrays_at_(arrays_at) {
    auto base = survey.sample(0);
    for (std::size_t index = 1; index < 64; ++index)
      if (auto other = survey.sample(index); activity(other) > activity(base) + 1) base = other;
    add(base);
    for (std::size_t k = 0; k < variables(); ++k) add(survey.farthest_from(base, k));
  }

  [[nodiscard]] std::size_t variables() const { return survey_.variables().size(); }
  [[nodiscard]] const NamedArrays& first() const { return arrays_[0]; }

  [[nodiscard]] std::vector<std::size_t> variables_of(const std::string& name) const {
    std::vector<std::size_t> used;
    for (std::size_t k = 0; k < variables(); ++k)
      if (!as_row(arrays_[1 + k].at(name)).isApprox(as_row(first().at(name)), 1e-10))
        used.push_back(k);
    return used;
  }

  /// Draws samples until there are `count`, besides the initial ones.
  void extend(std::size_t count) {
    while (drawn_ < count) add(survey_.sample(drawn_++));
  }

  [[nodiscard]] dense::Matrix design(const Exponents& terms) const {
    dense::Matrix design(points_.size(), terms.size());
    for (std::size_t row = 0; row < points_.size(); ++row)
      for (std::size_t k = 0; k < terms.size(); ++k)
        design(row, k) = monomial(points_[row], terms[k].data());
    return design;
  }

  [[nodiscard]] dense::Matrix values(const std::string& name) const {
    dense::Matrix values(points_.size(), first().at(name).size());
    for (std::size_t row = 0; row < points_.size(); ++row)
      values.row(row) = as_row(arrays_[row].at(name));
    return values;
  }

  /// A count sketch of the array. It needs the same polynomial terms, and is cheaper to fit.
  [[nodiscard]] dense::Matrix sketch(const std::string& name) const {
    constexpr std::size_t sums = 61;
    dense::Matrix sketch = dense::Matrix::Zero(std::ssize(points_), sums);
    for (std::size_t row = 0; row < points_.size(); ++row)
      for (std::size_t i = 0; const double value : arrays_[row].at(name)) {
        ++i;
        const bool negative = (i * i * 0x9E3779B97F4A7C15) >> 63 != 0;
        sketch(row, i % sums) += negative ? -value : value;
      }
    return sketch;
  }

 private:
  [[nodiscard]] double activity(const std::vector<double>& point) const {
    const auto values = survey_.values_at(point);
    double sum = 0;
    for (std::size_t k = 0; const auto& range : survey_.variables().ranges())
      sum += std::log(1e-6 + std::abs(values[k++]) / std::max({-range.low, range.high, 1e-300}));
    return sum;
  }

  void add(const std::vector<double>& point) {
    arrays_.push_back(arrays_at_(point));
    static_cast<void>(
        survey_.variables().centre(point.data(), points_.emplace_back(variables()).data()));
  }

  const VariableSurvey& survey_;
  const ArraysAt& arrays_at_;
  std::vector<std::vector<double>> points_;  ///< In centred variables.
  std::vector<NamedArrays> arrays_;
  std::size_t drawn_ = 0;
};

/// A linear least-squares fit.
struct LeastSquaresFit {
  LeastSquaresFit(const dense::Matrix& design, const dense::Matrix& values) {
    const dense::Regression regression(design, values.col(0));
    basis = regression.basis;
    coefficients =
        dense::product(regression.inverse_factor, dense::transposed_product(basis, values));
    residuals = values - dense::product(design, coefficients);
    size = values.cwiseAbs().maxCoeff() + 1e-300;
    // The largest leave-one-out residual.
    const Eigen::ArrayXd freedom = (1 - basis.rowwise().squaredNorm().array()).max(0.1);
    misfit = (residuals.cwiseAbs().rowwise().maxCoeff().array() / freedom).maxCoeff() / size;
  }

  dense::Matrix basis, coefficients, residuals;
  double size, misfit;
};

/// The terms that are one or two degrees above one of these, in one of the variables `used`.
Exponents neighbours_of(const Exponents& terms, std::span<const std::size_t> used) {
  constexpr int highest_power = 14;
  std::set<std::vector<double>> found;
  for (const auto& term : terms)
    for (const auto k : used)
      for (auto higher = term; ++higher[k] <= std::min<double>(term[k] + 2, highest_power);)
        if (std::ranges::count(terms, higher) == 0) found.insert(higher);
  return {found.begin(), found.end()};
}

struct Polynomial {
  Exponents terms;
  double misfit = INFINITY;
};

/// Orthogonal matching pursuit. It ends at once for sums of products, which most arrays are.
Polynomial choose_terms(ArraySamples& samples, const std::string& name,
                        std::span<const std::size_t> used) {
  constexpr std::size_t most_terms = 60, patience = 10;
  constexpr double exact = 1e-9, close = 2e-5;
  Exponents terms{std::vector<double>(samples.variables())};
  Polynomial best;
  for (std::size_t halved_at = 1; terms.size() <= std::min(most_terms, halved_at + patience);) {
    samples.extend(2 * terms.size() + 2);
    const LeastSquaresFit fit(samples.design(terms), samples.sketch(name));
    if (fit.misfit < best.misfit / 2) {
      halved_at = terms.size();
      best = {terms, fit.misfit};
    }
    const auto candidates = neighbours_of(terms, used);
    if (fit.misfit < exact || candidates.empty()) return {terms, fit.misfit};

    const dense::Matrix whole = samples.design(candidates);
    const dense::Matrix fresh =
        whole - dense::product(fit.basis, dense::transposed_product(fit.basis, whole));
    const Eigen::ArrayXd gains =
        dense::transposed_product(fresh, fit.residuals).rowwise().squaredNorm().array() /
        (fresh.colwise().squaredNorm() + 1e-10 * whole.colwise().squaredNorm())
            .transpose()
            .array()
            .max(1e-300);
    // Ties go to the lowest degree. They occur where a variable takes only two values.
    Eigen::ArrayXd merits = gains;
    for (std::size_t i = 0; i < candidates.size(); ++i)
      merits[i] *= 1 - 1e-3 * std::reduce(candidates[i].begin(), candidates[i].end());
    Eigen::Index chosen = 0;
    merits.maxCoeff(&chosen);
    if (fit.misfit < close && gains[chosen] < fit.residuals.squaredNorm() / 2)
      return {terms, fit.misfit};
    terms.push_back(candidates[chosen]);
  }
  return best;
}

Exponents terms_for(ArraySamples& samples, const std::string& name) {
  auto used = samples.variables_of(name);
  auto chosen = choose_terms(samples, name, used);
  if (chosen.misfit > 1e-4 && used.size() < samples.variables()) {
    used.resize(samples.variables());
    std::iota(used.begin(), used.end(), 0);
    if (auto wider = choose_terms(samples, name, used); wider.misfit < chosen.misfit / 10)
      chosen = std::move(wider);
  }
  // Prune the terms that later ones have made redundant.
  const LeastSquaresFit fit(samples.design(chosen.terms), samples.sketch(name));
  Exponents terms;
  for (std::size_t k = 0; k < chosen.terms.size(); ++k)
    if (k == 0 || fit.coefficients.row(k).cwiseAbs().maxCoeff() > 1e-9 * fit.size)
      terms.push_back(chosen.terms[k]);
  return terms;
}

}  // namespace

VariableSurvey survey_variables(const Study& study) {
  const auto stated = Json::parse(study.root.canonical());
  std::vector<std::string> parts;
  for (const auto* table : {"model", "outputs"})
    collect_parts(stated.value(table, Json()), study.inputs, parts);
  return {parts, study.inputs};
}

std::map<std::string, double> fit_to_variables(Artifact& artifact, const VariableSurvey& survey,
                                               const ArraysAt& arrays_at,
                                               std::size_t least_samples) {
  ArraySamples samples(survey, arrays_at);
  samples.extend(least_samples);
  std::map<std::string, double> misfits;
  for (const auto& [name, values] : NamedArrays(samples.first())) {
    const auto terms = terms_for(samples, name);
    const LeastSquaresFit fit(samples.design(terms), samples.values(name));
    misfits[name] = fit.misfit;
    const auto by_rows = fit.coefficients.reshaped<Eigen::RowMajor>();
    artifact.arrays[name] = {{terms.size(), values.size()}, {by_rows.begin(), by_rows.end()}};
    if (terms.size() == 1) artifact.arrays[name].values = values;
    auto& powers = artifact.arrays[name + "/powers"] = {{terms.size(), samples.variables()}, {}};
    for (const auto& term : terms)
      powers.values.insert(powers.values.end(), term.begin(), term.end());
  }
  return misfits;
}

}  // namespace fieldcast::rom
