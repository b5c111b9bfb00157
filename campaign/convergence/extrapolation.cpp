#include "campaign/convergence/extrapolation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace fieldcast::campaign {
namespace {

constexpr double solver_noise = 1e-8;  ///< Relative.
constexpr double lowest_order = 0.8;   ///< Below first order, less some room for noise.
/// The order of convergence of a frequency with quadratic elements.
constexpr double highest_order = 4;
constexpr double unconfirmed_order = 1.2;
// Roache's factors of safety, for an order that further meshes have confirmed and for one that
// they have not.
constexpr double confirmed_safety = 1.25;
constexpr double safety = 3;

/// The p with which c + a size^p passes through three samples. Nothing if they oscillate.
std::optional<double> observed_order(std::span<const GridSample> three) {
  const double shrinkage = (three[2].value - three[1].value) / (three[1].value - three[0].value);
  if (!(shrinkage > 0)) return std::nullopt;
  const double first = std::log(three[0].size / three[1].size);
  const double second = std::log(three[1].size / three[2].size);
  double low = -20.5;  // Off centre, so that no halving lands on zero.
  double high = 50;
  for (int halving = 0; halving < 50; ++halving) {
    const double order = (low + high) / 2;
    (-std::expm1(-order * second) / std::expm1(order * first) > shrinkage ? low : high) = order;
  }
  return low;
}

/// The last change, or what the two before it would have shrunk to if that is more: on unrelated
/// meshes, results can agree by chance.
double credible_change(std::span<const GridSample> samples) {
  const auto fall = [&](std::size_t i) {
    return std::pow(samples[i - 1].size, highest_order) - std::pow(samples[i].size, highest_order);
  };
  const auto last = samples.size() - 1;
  double change = 0;
  for (auto i = last; i > 0 && i + 3 > last; --i)
    change =
        std::max(change, std::abs(samples[i].value - samples[i - 1].value) * fall(last) / fall(i));
  return change;
}

/// Whether every second one of the last five samples diverges. Over such long steps, a singularity
/// stands out from the noise of unrelated meshes.
bool diverges_overall(std::span<const GridSample> samples) {
  if (samples.size() < 5) return false;
  const auto five = samples.last(5);
  double travelled = 0;
  bool one_sign = true;
  for (std::size_t i = 1; i < five.size(); ++i) {
    travelled += std::abs(five[i].value - five[i - 1].value);
    one_sign = one_sign && five[i].value * five[0].value > 0;
  }
  // Mesh noise changes sign and has no net drift.
  const bool steady = std::abs(five[4].value - five[0].value) > 0.75 * travelled;
  const bool grown = one_sign && five[4].value / five[0].value > 1.2;
  return (steady || grown) &&
         observed_order(std::array{five[0], five[2], five[4]}).value_or(INFINITY) < lowest_order;
}

}  // namespace

std::string_view to_string(Trend trend) {
  constexpr std::array names{"unknown",     "settled",   "monotone",
                             "oscillating", "irregular", "diverging"};
  return names.at(static_cast<std::size_t>(trend));
}

Extrapolation extrapolate(std::span<const GridSample> samples, double negligible) {
  if (samples.size() < 3) return {};
  const auto three = samples.last(3);
  const double value = three[2].value;
  const double change = value - three[1].value;
  const double ratio = three[1].size / three[2].size;
  const auto range = std::minmax({three[0].value, three[1].value, value});
  const double spread = range.second - range.first;
  const double noise = solver_noise * std::abs(value);
  if (spread <= noise) return {.trend = Trend::settled, .limit = value, .error = safety * noise};
  if (spread > negligible && diverges_overall(samples)) return {.trend = Trend::diverging};

  const auto band = [&](double order, double factor) {
    return std::max(factor * credible_change(samples) / (std::pow(ratio, order) - 1), noise);
  };
  const double cautious = band(unconfirmed_order, safety);
  const auto order = observed_order(three);
  if (!order) {
    const bool shrinking = std::abs(change) < 0.5 * spread;
    return {.trend = Trend::oscillating, .error = std::max(cautious, (shrinking ? 1 : 2) * spread)};
  }

  const auto earlier = samples.size() > 3 ? observed_order(samples.last(4)) : std::nullopt;
  if (*order < lowest_order) {
    const double wide = std::max(cautious, safety * spread);
    if (spread <= negligible) return {.trend = Trend::settled, .limit = value, .error = wide};
    if (samples.size() > 3 && earlier.value_or(INFINITY) > 2 * lowest_order)
      return {.trend = Trend::irregular, .error = wide};
    return {.trend = Trend::diverging};
  }

  const bool confirmed = earlier && std::abs(*earlier - *order) <= 0.07 * *order;
  return {.trend = Trend::monotone,
          .order = order,
          .limit = value + change / (std::pow(ratio, *order) - 1),
          .error = confirmed
                       ? band(0.8 * std::min({*order, *earlier, highest_order}), confirmed_safety)
                       : band(std::min(*order, unconfirmed_order), safety)};
}

}  // namespace fieldcast::campaign
