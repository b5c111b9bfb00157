#include "surrogate/sensitivity.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "runtime/artifact.hpp"
#include "runtime/format/artifact_reader.hpp"
#include "runtime/predictor.hpp"
#include "surrogate/sobol_sequence.hpp"

namespace fieldcast {
namespace {

// Quasi-random points are not independent, so the sampling error is measured between independent
// scramblings.
constexpr std::size_t replicates = 16;
constexpr double student_95 = 2.131;  ///< For 15 degrees of freedom.

/// The values of each output at `points`.
std::vector<std::vector<double>> outputs_at(const Emulator& emulator,
                                            const std::vector<double>& points, std::size_t count) {
  const auto outputs = emulator.errors.size();
  std::vector<double> rows(count * outputs);
  emulator.evaluate(points, rows);
  std::vector columns(outputs, std::vector<double>(count));
  for (std::size_t i = 0; i < rows.size(); ++i) columns[i % outputs][i / outputs] = rows[i];
  return columns;
}

double average_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// One scrambling's estimates of an output's variance, and of its parts for each input.
struct VarianceParts {
  double whole = 0;
  std::vector<double> first;
  std::vector<double> total;
};

/// Saltelli's estimator of first-order parts and Jansen's of total ones, for each output.
std::vector<VarianceParts> estimate_parts(const Emulator& emulator,
                                          std::span<const Distribution> inputs, std::size_t count,
                                          const std::vector<double>& shares) {
  const auto width = inputs.size();
  std::vector<double> a;
  std::vector<double> b;
  for (std::size_t i = 0; i < shares.size(); ++i)
    (i / width % 2 == 0 ? a : b).push_back(inputs[i % width].quantile(shares[i]));
  const auto at_a = outputs_at(emulator, a, count);
  const auto at_b = outputs_at(emulator, b, count);
  const auto weight = 1 / static_cast<double>(count);

  std::vector<VarianceParts> parts(at_a.size());
  std::vector<double> means;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const double mean = means.emplace_back((average_of(at_a[k]) + average_of(at_b[k])) / 2);
    for (std::size_t row = 0; row < count; ++row)
      parts[k].whole +=
          weight / 2 * (std::pow(at_a[k][row] - mean, 2) + std::pow(at_b[k][row] - mean, 2));
    if (parts[k].whole <= std::pow(1e-12 * mean, 2)) parts[k].whole = 0;  // Rounding alone.
  }
  for (std::size_t input = 0; input < width; ++input) {
    auto mixed = a;
    for (auto i = input; i < mixed.size(); i += width) mixed[i] = b[i];
    const auto at_mixed = outputs_at(emulator, mixed, count);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      auto& first = parts[k].first.emplace_back();
      auto& total = parts[k].total.emplace_back();
      for (std::size_t row = 0; row < count; ++row) {
        const double change = at_mixed[k][row] - at_a[k][row];
        first += weight * (at_b[k][row] - means[k]) * change;
        total += weight * change * change / 2;
      }
    }
  }
  return parts;
}

/// A share is the squared sine of the angle between the centred function and the functions that
/// lack this part. An error can turn the function by no more than asin(error / sd).
double turned(double share, double angle) {
  const double before = std::asin(std::sqrt(std::clamp(share, 0.0, 1.0)));
  return std::pow(std::sin(std::clamp(before + angle, 0.0, std::numbers::pi / 2)), 2);
}

Share share_of(std::span<const double> parts, std::span<const double> wholes, double error) {
  const double whole = average_of(wholes);
  if (whole == 0) return {};
  const double share = average_of(parts) / whole;
  double scatter = 0;
  for (std::size_t r = 0; r < replicates; ++r)
    scatter += std::pow((parts[r] - share * wholes[r]) / whole, 2);
  const double margin = student_95 * std::sqrt(scatter / (replicates * (replicates - 1)));
  const double angle = std::asin(std::min(1.0, error / std::sqrt(whole)));
  return {std::clamp(share, 0.0, 1.0), turned(share - margin, -angle),
          turned(share + margin, angle)};
}

}  // namespace

Emulator emulator_of(const Artifact& surrogate) {
  Emulator emulator{.evaluate = [predictor = Predictor(surrogate)](std::span<const double> points,
                                                                   std::span<double> results) {
    predictor.means_in_box(points, results);
  }};
  const ArtifactReader reader(surrogate, "surrogate");
  for (const auto& output : surrogate.manifest.outputs)
    emulator.errors.push_back(reader.stated(output.accuracy.rmse, "rmse"));
  return emulator;
}

std::vector<std::vector<SobolIndex>> sobol_indices(const Emulator& emulator,
                                                   std::span<const Distribution> inputs,
                                                   Sampling sampling) {
  const auto count = std::bit_ceil(std::max<std::size_t>(sampling.samples / replicates, 4));
  std::vector<std::vector<VarianceParts>> estimates;
  for (std::size_t r = 0; r < replicates; ++r)
    estimates.push_back(estimate_parts(emulator, inputs, count,
                                       sobol_points(count, 2 * inputs.size(), sampling.seed, r)));

  std::vector<std::vector<SobolIndex>> indices(emulator.errors.size());
  for (std::size_t k = 0; k < indices.size(); ++k) {
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      std::vector<double> wholes;
      std::vector<double> firsts;
      std::vector<double> totals;
      for (const auto& estimate : estimates) {
        wholes.push_back(estimate[k].whole);
        firsts.push_back(estimate[k].first[input]);
        totals.push_back(estimate[k].total[input]);
      }
      auto& [first, total] =
          indices[k].emplace_back(SobolIndex{share_of(firsts, wholes, emulator.errors[k]),
                                             share_of(totals, wholes, emulator.errors[k])});
      // The total is the sharper estimate, and cannot be the smaller share.
      first.value = std::min(first.value, total.value);
      first.low = std::min(first.low, first.value);
    }
  }
  return indices;
}

std::vector<MainEffect> main_effects(const Emulator& emulator,
                                     std::span<const Distribution> inputs) {
  constexpr std::size_t count = 256;
  constexpr int steps = 24;
  const auto base = quantiles_of(inputs, sobol_points(count, inputs.size(), 1));
  std::vector<MainEffect> effects(inputs.size());
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    auto& effect = effects[input];
    effect.means.resize(emulator.errors.size());
    auto points = base;
    for (int step = 0; step <= steps; ++step) {
      const double share = std::clamp(static_cast<double>(step) / steps, 1e-3, 1 - 1e-3);
      const double value = effect.values.emplace_back(inputs[input].quantile(share));
      for (auto i = input; i < points.size(); i += inputs.size()) points[i] = value;
      const auto columns = outputs_at(emulator, points, count);
      for (std::size_t k = 0; k < columns.size(); ++k)
        effect.means[k].push_back(average_of(columns[k]));
    }
  }
  return effects;
}

}  // namespace fieldcast
