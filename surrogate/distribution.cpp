#include "surrogate/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/families.hpp"
#include "core/table.hpp"

namespace fieldcast {
namespace {

using Parameters = std::vector<double>;

/// Parses comma-separated finite numbers. Empty if `text` holds anything else.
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
  const Family* family = find_family(name);
  if (family == nullptr)
    throw InputError(place, "'{}' is neither a number nor a distribution. {}", name,
                     suggest(name, family_names()));
  const auto parameters =
      text.ends_with(')')
          ? parameters_in(std::string(text.substr(open + 1, text.size() - open - 2)))
          : Parameters();
  if (!family->sound(parameters)) throw InputError(place, "write {}{}.", name, family->usage);
  return {std::string(text),
          [parameters, family](double share) { return family->quantile(parameters, share); }};
}

std::vector<double> quantiles_of(std::span<const Distribution> distributions,
                                 std::vector<double> shares) {
  for (std::size_t i = 0; i < shares.size(); ++i)
    shares[i] = distributions[i % distributions.size()].quantile(shares[i]);
  return shares;
}

}  // namespace fieldcast
