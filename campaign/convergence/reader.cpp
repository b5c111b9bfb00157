#include "campaign/convergence/convergence.hpp"
#include "core/settings.hpp"

namespace fieldcast::campaign {

std::optional<ConvergenceOptions> read_convergence(const Section& study,
                                                   std::span<const std::string> outputs) {
  const auto found = study.find("convergence");
  if (!found) return std::nullopt;
  const auto section = found->section();
  ConvergenceOptions options;
  if (const auto tolerance = section.find("tolerance")) {
    options.tolerance = tolerance->positive_number();
    if (options.tolerance >= 1)
      throw InputError(tolerance->place(), "is a share of each value. Write 0.01 for 1%.");
  }
  if (const auto level = section.find("max_level"))
    options.max_level = static_cast<int>(level->integer(0, 12));
  if (const auto unknowns = section.find("max_unknowns"))
    options.max_unknowns = unknowns->integer(1, 2'000'000'000);
  if (const auto absolute = section.find("absolute"))
    for (const auto& [name, setting] : entries_by_output(*absolute, outputs))
      options.absolute[name] = setting.positive_number();
  return options;
}

}  // namespace fieldcast::campaign
