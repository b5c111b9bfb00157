#include "surrogate/distribution.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>
#include <sstream>

#include "core/table.hpp"

namespace fieldcast {
namespace {

using Parameters = std::vector<double>;

double normal_quantile(double share) {
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * share, InDoubles());
}

struct Family {
  std::string name;
  std::size_t parameters;
  std::string usage;
  bool (*sound)(const Parameters&);
  double (*quantile)(const Parameters&, double share);
};

const std::vector<Family>& families() {
  static const std::vector<Family> all{
      {"uniform", 2, "(low, high), with low below high",
       [](const Parameters& p) { return p[0] < p[1]; },
       [](const Parameters& p, double share) { return std::lerp(p[0], p[1], share); }},
      {"loguniform", 2, "(low, high), with low above zero and below high",
       [](const Parameters& p) { return 0 < p[0] && p[0] < p[1]; },
       [](const Parameters& p, double share) { return p[0] * std::pow(p[1] / p[0], share); }},
      {"normal", 2, "(mean, sd), with sd above zero", [](const Parameters& p) { return p[1] > 0; },
       [](const Parameters& p, double share) { return p[0] + p[1] * normal_quantile(share); }},
      {"lognormal", 2, "(mean, sd) of the value itself, both above zero",
       [](const Parameters& p) { return p[0] > 0 && p[1] > 0; },
       [](const Parameters& p, double share) {
         const double variance = std::log1p(std::pow(p[1] / p[0], 2));
         return p[0] * std::exp(std::sqrt(variance) * normal_quantile(share) - variance / 2);
       }},
      {"triangular", 3, "(low, mode, high), in rising order",
       [](const Parameters& p) { return p[0] <= p[1] && p[1] <= p[2] && p[0] < p[2]; },
       [](const Parameters& p, double share) {
         const double width = p[2] - p[0];
         return share * width < p[1] - p[0] ? p[0] + std::sqrt(share * width * (p[1] - p[0]))
                                            : p[2] - std::sqrt((1 - share) * width * (p[2] - p[1]));
       }},
      {"weibull", 2, "(shape, scale), both above zero",
       [](const Parameters& p) { return p[0] > 0 && p[1] > 0; },
       [](const Parameters& p, double share) {
         return p[1] * std::pow(-std::log1p(-share), 1 / p[0]);
       }}};
  return all;
}

/// Nothing unless `text` is finite numbers between commas.
Parameters parameters_in(const std::string& text) {
  Parameters parameters;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream >> std::ws, word, ',');) {
    const auto number = parse_number(word.erase(word.find_last_not_of(' ') + 1));
    if (!number || !std::isfinite(*number)) return {};
    parameters.push_back(*number);
  }
  return parameters;
}

double share_below(const Distribution& distribution, double value) {
  double low = 0;
  double high = 1;
  for (int halving = 0; halving < 30; ++halving) {
    const double middle = (low + high) / 2;
    (distribution.quantile(middle) < value ? low : high) = middle;
  }
  return (low + high) / 2;
}

}  // namespace

double Distribution::share_between(double low, double high) const {
  return share_below(*this, std::nextafter(high, INFINITY)) - share_below(*this, low);
}

Distribution Distribution::truncated(double low, double high) const {
  const double first = share_below(*this, low);
  const double last = first + share_between(low, high);
  if (last - first < 1e-6)
    throw InputError({}, "{} lies outside the surrogate's range, {:g} to {:g}. Check its unit.",
                     text, low, high);
  return {text, [whole = quantile, first, last, low, high](double share) {
            return std::clamp(whole(std::lerp(first, last, share)), low, high);
          }};
}

Distribution over_range(const Input& input) {
  return {
      fmt::format("{}uniform({:g}, {:g})", input.logarithmic ? "log" : "", input.low, input.high),
      [input](double share) { return input.at(share); }};
}

Distribution parse_distribution(std::string_view text, const Place& place) {
  if (const auto constant = parse_number(text); constant && std::isfinite(*constant))
    return {std::string(text), [value = *constant](double) { return value; }};

  const auto open = text.find('(');
  const auto name = text.substr(0, open);
  std::vector<std::string> names;
  for (const auto& family : families()) {
    names.push_back(family.name);
    if (family.name != name) continue;
    const auto parameters =
        text.ends_with(')')
            ? parameters_in(std::string(text.substr(open + 1, text.size() - open - 2)))
            : Parameters();
    if (parameters.size() != family.parameters || !family.sound(parameters))
      throw InputError(place, "write {}{}.", name, family.usage);
    return {std::string(text), [parameters, quantile = family.quantile](double share) {
              return quantile(parameters, share);
            }};
  }
  throw InputError(place, "'{}' is neither a number nor a distribution. {}", name,
                   suggest(name, names));
}

std::vector<double> quantiles_of(std::span<const Distribution> distributions,
                                 std::vector<double> shares) {
  for (std::size_t i = 0; i < shares.size(); ++i)
    shares[i] = distributions[i % distributions.size()].quantile(shares[i]);
  return shares;
}

}  // namespace fieldcast
