#include "fem/solid/stiffness_cache.hpp"

namespace fieldcast::fem {
namespace {

bool have_same_matrices(const Solid& a, const Solid& b) {
  for (std::size_t i = 0; i < a.inputs.size(); ++i)
    if (a.inputs[i] != b.inputs[i] &&
        !a.structure.effects(i).within(
            {Effect::load, Effect::load_place, Effect::thermal_strain, Effect::damping}))
      return false;
  const auto& map = a.unknowns.to_nodes();
  const auto& other = b.unknowns.to_nodes();
  return &a.mesh == &b.mesh && a.partition.ranks() == b.partition.ranks() &&
         a.unknowns.block_count() == b.unknowns.block_count() &&
         map.pattern.starts == other.pattern.starts && map.pattern.items == other.pattern.items &&
         map.blocks == other.blocks;
}

}  // namespace

std::shared_ptr<System> StiffnessCache::system_of(const std::shared_ptr<const Solid>& solid) {
  // The temperature differs between analyses and between times.
  const bool keeps = keeps_ && !solid->structure.has_thermal_properties();
  if (keeps && last_ && have_same_matrices(last_->solid(), *solid)) return last_;
  last_.reset();
  if (keeps_) needs_.most_exact = HUGE_VAL;
  auto system = make_system(solid, needs_);
  if (keeps) last_ = system;
  return system;
}

std::shared_ptr<System> make_system(std::shared_ptr<const Solid> solid,
                                    const System::Needs& needs) {
  struct Both {
    std::shared_ptr<const Solid> solid;
    std::optional<System> system;
  };
  const auto both = std::make_shared<Both>();
  both->solid = std::move(solid);
  return {both, &both->system.emplace(*both->solid, needs)};
}

}  // namespace fieldcast::fem
