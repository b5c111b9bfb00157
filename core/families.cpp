#include "core/families.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace fieldcast {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Given = Family::Parameters;

bool two_above_zero(Given p) { return p.size() == 2 && p[0] > 0 && p[1] > 0; }

bool sound_normal(Given p) {
  if (p.size() == 2) return p[1] > 0;
  return p.size() == 4 && p[1] > 0 &&
         normal_share((p[3] - p[0]) / p[1]) - normal_share((p[2] - p[0]) / p[1]) > 1e-9;
}

double cut_normal_quantile(Given p, double share) {
  if (p.size() == 2) return p[0] + p[1] * normal_quantile(share);
  share = std::lerp(normal_share((p[2] - p[0]) / p[1]), normal_share((p[3] - p[0]) / p[1]), share);
  return std::clamp(p[0] + p[1] * normal_quantile(share), p[2], p[3]);
}

bool sound_discrete(Given p) {
  double total = 0;
  for (std::size_t i = 1; i < p.size(); i += 2) total += p[i] < 0 ? NAN : p[i];
  return p.size() % 2 == 0 && std::abs(total - 1) < 1e-6;
}

double discrete_quantile(Given p, double share) {
  std::size_t i = 0;
  for (; i + 2 < p.size() && share > p[i + 1]; i += 2) share -= p[i + 1];
  return p[i];
}

const std::vector<Family>& families() {
  static const std::vector<Family> all{
      {"uniform", "(low, high), with low below high",
       [](Given p) { return p.size() == 2 && p[0] < p[1]; },
       [](Given p, double share) { return std::lerp(p[0], p[1], share); }},
      {"loguniform", "(low, high), with low above zero and below high",
       [](Given p) { return two_above_zero(p) && p[0] < p[1]; },
       [](Given p, double share) { return p[0] * std::pow(p[1] / p[0], share); }},
      {"normal", "(mean, sd), with sd above zero, or with low and high after them to cut it off",
       sound_normal, cut_normal_quantile},
      {"lognormal", "(mean, sd) of the value itself, both above zero", two_above_zero,
       [](Given p, double share) {
         const double variance = std::log1p(std::pow(p[1] / p[0], 2));
         return p[0] * std::exp(std::sqrt(variance) * normal_quantile(share) - variance / 2);
       }},
      {"triangular", "(low, mode, high), in rising order",
       [](Given p) { return p.size() == 3 && p[0] <= p[1] && p[1] <= p[2] && p[0] < p[2]; },
       [](Given p, double share) {
         const double width = p[2] - p[0];
         return share * width < p[1] - p[0] ? p[0] + std::sqrt(share * width * (p[1] - p[0]))
                                            : p[2] - std::sqrt((1 - share) * width * (p[2] - p[1]));
       }},
      {"weibull", "(shape, scale), both above zero", two_above_zero,
       [](Given p, double share) { return p[1] * std::pow(-std::log1p(-share), 1 / p[0]); }},
      {"exponential", "(mean), with the mean above zero",
       [](Given p) { return p.size() == 1 && p[0] > 0; },
       [](Given p, double share) { return -p[0] * std::log(1 - share); }},
      {"gamma", "(shape, scale), both above zero", two_above_zero,
       [](Given p, double share) {
         return p[1] * boost::math::gamma_p_inv(p[0], share, InDoubles());
       }},
      {"discrete", "(value, chance, value, chance, ...), with chances that add up to 1",
       sound_discrete, discrete_quantile}};
  return all;
}

}  // namespace

const Family* find_family(std::string_view name) {
  const auto found = std::ranges::find(families(), name, &Family::name);
  return found == families().end() ? nullptr : &*found;
}

std::vector<std::string> family_names() {
  std::vector<std::string> names(families().size());
  std::ranges::transform(families(), names.begin(), &Family::name);
  return names;
}

double normal_share(double value) { return std::erfc(-value / std::numbers::sqrt2) / 2; }

double normal_quantile(double share) {
  // Rounding can put a share on an end, where the quantile is infinite.
  share = std::clamp(share, 1e-300, 1 - 0x1p-53);
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * share, InDoubles());
}

}  // namespace fieldcast
