#include "app/cli/gauges.hpp"

namespace fieldcast::cli {

std::vector<std::size_t> gauge_outputs(const ModalSystem& system) {
  std::vector<std::size_t> outputs;
  for (std::size_t output = 0; output < system.outputs.size(); ++output)
    if (can_be_gauge(system, output)) outputs.push_back(output);
  return outputs;
}

std::vector<std::string> output_names(const ModalSystem& system,
                                      std::span<const std::size_t> outputs) {
  std::vector<std::string> names;
  names.reserve(outputs.size());
  for (const auto output : outputs) names.push_back(system.outputs[output].name);
  return names;
}

}  // namespace fieldcast::cli
