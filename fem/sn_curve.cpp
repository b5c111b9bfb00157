#include "fem/sn_curve.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fieldcast::fem {

SnCurve::SnCurve(const Setting& setting) {
  if (setting.is_text()) {
    // Curve D of DNV-RP-C203: in air, in seawater with cathodic protection, and without.
    const auto name = setting.choice({"D-air", "D-seawater", "D-corrosion"});
    lines_.push_back({3, name == "D-air" ? 12.164 : name == "D-seawater" ? 11.764 : 11.687});
    if (name != "D-corrosion") lines_.push_back({5, 15.606});
    return;
  }
  for (const auto& item : setting.list()) {
    const auto line = item.section();
    lines_.push_back({line.at("slope").positive_number(), line.at("log_a").positive_number()});
  }
  if (lines_.empty())
    throw InputError(setting.place(),
                     "is empty. Add a line, such as {{ slope = 3, log_a = 12.164 }}.");
}

double SnCurve::life(double range) const {
  const double log_range = std::log10(range / 1e6);
  double longest = -std::numeric_limits<double>::infinity();
  for (const auto& [slope, log_a] : lines_) longest = std::max(longest, log_a - slope * log_range);
  return std::pow(10, longest);
}

}  // namespace fieldcast::fem
