#include "runtime/components/classifier.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace fieldcast {
namespace {

constexpr std::size_t most_hypotheses = 5000;

/// Alters one more component in each of `fewer`. The result is empty if it would exceed `room`.
std::vector<Hypothesis> alter_one_more(const ComponentLibrary& library,
                                       std::span<const Hypothesis> fewer, std::size_t room) {
  std::vector<Hypothesis> more;
  for (const auto& base : fewer) {
    for (auto i = base.variants.size(); i > 0 && base.variants[i - 1] == 0; --i) {
      for (std::size_t variant = 1; variant < library.components[i - 1].variants.size();
           ++variant) {
        if (more.size() == room) return {};
        more.emplace_back(base).variants[i - 1] = variant;
      }
    }
  }
  return more;
}

/// The two terms of minus twice the log-likelihood, up to a constant.
struct Deviance {
  double squares = 0;
  double spread = 0;
};

void add_survey(Deviance& deviance, const ComponentLibrary& library, std::span<const double> values,
                const MeasurementSet& survey, double load_sd) {
  double along = 0;  // The load's size moves all the gauges together.
  double leverage = 1;
  for (const auto& [output, value, sd] : survey) {
    const double unit = std::hypot(sd, library.errors.at(output));
    const double residual = (value - values[output]) / unit;
    const double by_load = output < library.modes ? 0 : load_sd * values[output] / unit;
    deviance.squares += residual * residual;
    along += residual * by_load;
    leverage += by_load * by_load;
  }
  deviance.squares -= along * along / leverage;
  deviance.spread += std::log(leverage);
}

}  // namespace

Diagnosis classify(ComponentAssembly& assembly, std::span<const MeasurementSet> surveys,
                   double load_sd) {
  const auto& library = assembly.library();
  double count = 0;
  bool frequencies = false;
  for (const auto& survey : surveys) {
    count += static_cast<double>(survey.size());
    for (const auto& observation : survey)
      frequencies = frequencies || observation.output < library.modes;
  }

  Diagnosis diagnosis{{{std::vector<std::size_t>(library.components.size())}}};
  auto& all = diagnosis.hypotheses;
  for (auto layer = all;; ++diagnosis.most_altered) {
    layer = alter_one_more(library, layer, most_hypotheses - all.size());
    if (layer.empty()) break;
    all.insert(all.end(), layer.begin(), layer.end());
  }
  for (auto& [variants, weight, misfit] : all) {
    const auto values = assembly.solve(variants, frequencies);
    Deviance deviance{values.empty() ? HUGE_VAL : 0};
    for (const auto& survey : surveys)
      if (!values.empty()) add_survey(deviance, library, values, survey, load_sd);
    misfit = std::sqrt(std::max(0.0, deviance.squares) / count);
    weight = -(deviance.squares + deviance.spread) / 2;
    for (std::size_t i = 0; i < variants.size(); ++i)
      weight += std::log(library.components[i].variants[variants[i]].prior);
  }
  if (std::any_of(all.begin(), all.end(), [](const auto& one) {
        return std::isnan(one.misfit + one.probability) && !std::isinf(one.misfit);
      }))
    throw WorkError(
        "the readings cannot be weighed. Give at least one, each with noise above zero.");

  std::stable_sort(all.begin(), all.end(),
                   [](const auto& a, const auto& b) { return a.probability > b.probability; });
  const double best = all[0].probability;
  double total = 0;
  for (auto& one : all) total += one.probability = std::exp(one.probability - best);
  for (const auto& component : library.components)
    diagnosis.probabilities.emplace_back(component.variants.size());
  for (auto& one : all) {
    one.probability /= total;
    for (std::size_t i = 0; i < one.variants.size(); ++i)
      diagnosis.probabilities[i][one.variants[i]] += one.probability;
  }
  // The Wilson-Hilferty approximation to the 99.9% quantile of chi-square.
  const double variance = 2 / (9 * count);
  diagnosis.explained =
      std::pow(all[0].misfit, 2.0 / 3) < 1 - variance + 3.09 * std::sqrt(variance);
  return diagnosis;
}

}  // namespace fieldcast
