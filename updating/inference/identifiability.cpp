#include <fmt/ranges.h>

#include <cmath>

#include "updating/inference/posterior.hpp"

namespace fieldcast::updating {
namespace {

/// The variance of a uniform distribution on [0, 1].
constexpr double uniform_variance = 1.0 / 12;

/// "a", "a and b", "a, b and c".
std::string listed(std::vector<std::string> names) {
  if (names.size() == 1) return names[0];
  const auto last = names.back();
  names.pop_back();
  return fmt::format("{} and {}", fmt::join(names, ", "), last);
}

/// Describes parameters that compensate for each other. The data alone do not constrain the `open`
/// ones within their ranges.
std::string describe_confounding(std::vector<std::string> names,
                                 const std::vector<std::string>& open) {
  if (open.size() > 1)
    return fmt::format(
        "The data cannot separate {}: they fix only a combination, and the ranges and priors "
        "decide "
        "the rest. Fix one, or measure something else.",
        listed(open));
  if (open.size() == 1)
    return fmt::format(
        "The data cannot separate {} from the other parameters, which can make up for any value in "
        "its range. Fix it, or measure something else.",
        open[0]);
  if (names.size() == 1) names.emplace_back("the other parameters");
  return fmt::format(
      "{} are strongly correlated: the data fix a combination of them far better than each.",
      listed(names));
}

}  // namespace

std::vector<std::string> identifiability(const Parameters& parameters, const Matrix& slopes) {
  const auto count = parameters.size();
  const Vector information = slopes.colwise().squaredNorm().transpose();
  // To judge the data alone, use a prior 100 times as wide as the range, which only keeps the
  // covariance finite. A parameter that the data hardly constrain keeps its own range, so that it
  // cannot compensate for others.
  Vector precisions(count);
  for (Eigen::Index i = 0; i < count; ++i)
    precisions[i] = (information[i] * uniform_variance < 1 ? 1 : 1e-4) / uniform_variance;
  const Matrix covariance = covariance_of(slopes, precisions);
  const Vector variances = covariance.diagonal();

  std::vector<std::string> unseen;
  std::vector<bool> tangled(count);
  for (Eigen::Index i = 0; i < count; ++i) {
    if (information[i] * uniform_variance < 1)
      unseen.push_back(parameters[i].name);
    else
      tangled[i] = variances[i] > uniform_variance || variances[i] * information[i] > 25;
  }
  std::vector<std::string> statements;
  if (!unseen.empty())
    statements.push_back(
        fmt::format("The data cannot identify {}: the measured values hardly change over {}.",
                    listed(unseen), unseen.size() == 1 ? "its range" : "their ranges"));

  for (Eigen::Index first = 0; first < count; ++first) {
    if (!tangled[first]) continue;
    tangled[first] = false;
    std::vector<Eigen::Index> group{first};
    std::vector<std::string> names;
    std::vector<std::string> open;
    for (std::size_t next = 0; next < group.size(); ++next) {
      const auto i = group[next];
      names.push_back(parameters[i].name);
      if (variances[i] > uniform_variance) open.push_back(names.back());
      for (Eigen::Index j = 0; j < count; ++j)
        if (tangled[j] &&
            std::abs(covariance(i, j)) > 0.2 * std::sqrt(variances[i] * variances[j])) {
          tangled[j] = false;
          group.push_back(j);
        }
    }
    statements.push_back(describe_confounding(names, open));
  }
  return statements;
}

}  // namespace fieldcast::updating
