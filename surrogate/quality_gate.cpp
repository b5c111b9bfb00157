#include "surrogate/quality_gate.hpp"

#include <array>
#include <cmath>

#include "core/settings.hpp"

namespace fieldcast {

QualityGate read_quality_gate(const Section& study, std::span<const std::string> outputs) {
  QualityGate gate;
  const auto section = study.find("quality");
  if (!section) return gate;
  const std::array measures{std::pair("max_relative_error", &AccuracyRecord::max_relative_error),
                            std::pair("max_error", &AccuracyRecord::max_error),
                            std::pair("relative_rmse", &AccuracyRecord::relative_rmse),
                            std::pair("rmse", &AccuracyRecord::rmse)};
  for (const auto& [measure, figure] : measures) {
    const auto setting = section->section().find(measure);
    if (setting && setting->is_section())
      for (const auto& [output, limit] : entries_by_output(*setting, outputs))
        gate.limits.push_back({output, measure, figure, limit.positive_number()});
    else if (setting)
      for (const auto& output : outputs)
        gate.limits.push_back({output, measure, figure, setting->positive_number()});
  }
  return gate;
}

std::vector<QualityCheck> QualityGate::judge(const Manifest& manifest) const {
  std::vector<QualityCheck> checks;
  for (const auto& output : manifest.outputs) {
    for (const auto& [name, measure, figure, limit] : limits) {
      const double measured = (output.accuracy.*figure).value_or(NAN);
      if (output.name == name)
        checks.push_back({name, measure, limit, measured, measured <= limit});
    }
  }
  return checks;
}

}  // namespace fieldcast
