#include "surrogate/quality_gate.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include "core/settings.hpp"

namespace fieldcast {

QualityGate read_quality_gate(const Section& study, std::span<const std::string> outputs) {
  QualityGate gate;
  const auto section = study.find("quality");
  if (!section) return gate;
  for (const std::string measure : {"max_relative_error", "max_error", "relative_rmse", "rmse"}) {
    const auto setting = section->section().find(measure);
    if (setting && setting->is_section())
      for (const auto& [output, limit] : entries_by_output(*setting, outputs))
        gate.limits.push_back({output, measure, limit.positive_number()});
    else if (setting)
      for (const auto& output : outputs)
        gate.limits.push_back({output, measure, setting->positive_number()});
  }
  return gate;
}

Json QualityGate::judge(const Json& manifest) const {
  Json verdict{{"passed", true}, {"checks", Json::array()}};
  for (const auto& output : manifest.at("outputs")) {
    for (const auto& [name, measure, limit] : limits) {
      if (output.at("name") != name) continue;
      const auto& measured = output.at("accuracy").at(measure);
      const bool passed = measured.is_number() && measured <= limit;
      verdict["checks"].push_back({{"output", name},
                                   {"measure", measure},
                                   {"limit", limit},
                                   {"measured", measured},
                                   {"passed", passed}});
      if (!passed) verdict["passed"] = false;
    }
  }
  return verdict;
}

}  // namespace fieldcast
