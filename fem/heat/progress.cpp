#include "fem/heat/progress.hpp"

#include <nlohmann/json.hpp>

namespace fieldcast::fem::heat {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(State, time, temperature, enthalpy, range, flows, heat)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, before, now, wanted_step, steps, explicit_steps,
                                   implicit, seen, drivers, readings, latest_readings, frame_times)

void save_progress(Checkpoint& checkpoint, Progress progress, const Subdomain& subdomain) {
  progress.drivers = subdomain.merge(progress.drivers);
  progress.before.temperature = subdomain.gather(progress.before.temperature);
  progress.before.enthalpy.clear();
  progress.now.temperature = subdomain.gather(progress.now.temperature);
  if (!progress.implicit) progress.now.enthalpy = subdomain.gather(progress.now.enthalpy);
  checkpoint.save(progress.now.time, [&] { return nlohmann::json(progress); });
}

std::optional<Progress> load_progress(Checkpoint& checkpoint, const Subdomain& subdomain) {
  const auto saved = checkpoint.load();
  if (!saved) return std::nullopt;
  auto progress = saved->get<Progress>();
  progress.before.temperature = subdomain.pick(progress.before.temperature);
  progress.now.temperature = subdomain.pick(progress.now.temperature);
  if (!progress.implicit) {
    progress.now.enthalpy = subdomain.pick(progress.now.enthalpy);
    progress.now.enthalpy.resize(subdomain.owned());
  }
  return progress;
}

}  // namespace fieldcast::fem::heat
