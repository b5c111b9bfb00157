#include "fem/effects.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace fieldcast::fem {

bool Effects::within(const std::set<Effect>& allowed) const {
  return std::ranges::includes(allowed, effects_);
}

std::vector<std::string> Effects::names() const {
  constexpr std::array known{"shape",
                             "stiffness",
                             "mass",
                             "damping",
                             "support",
                             "thermal strain",
                             "conduction",
                             "heat capacity",
                             "initial state",
                             "load",
                             "place of a load",
                             "timing",
                             "place of an output"};
  std::vector<std::string> found;
  found.reserve(effects_.size());
  for (const auto effect : effects_) found.emplace_back(known.at(static_cast<std::size_t>(effect)));
  return found;
}

Json list_effects(std::span<const Input> inputs,
                  const std::function<Effects(std::size_t input)>& effects_of) {
  auto listed = Json::object();
  for (std::size_t i = 0; i < inputs.size(); ++i) listed[inputs[i].name] = effects_of(i).names();
  return listed;
}

}  // namespace fieldcast::fem
