#include "fem/heat/restart_state.hpp"

#include <nlohmann/json.hpp>

namespace fieldcast::fem::heat {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(State, time, temperature, enthalpy, range, flows, heat)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RestartState, before, now, wanted_step, steps, explicit_steps,
                                   implicit, seen, drivers, readings, latest_readings, frame_times)

void save_restart(Checkpoint& checkpoint, RestartState restart, const Subdomain& subdomain) {
  restart.drivers = subdomain.merge(restart.drivers);
  restart.before.temperature = subdomain.gather(restart.before.temperature);
  restart.before.enthalpy.clear();
  restart.now.temperature = subdomain.gather(restart.now.temperature);
  if (!restart.implicit) restart.now.enthalpy = subdomain.gather(restart.now.enthalpy);
  checkpoint.save(restart.now.time, [&] { return nlohmann::json(restart); });
}

std::optional<RestartState> load_restart(Checkpoint& checkpoint, const Subdomain& subdomain) {
  const auto saved = checkpoint.load();
  if (!saved) return std::nullopt;
  auto restart = saved->get<RestartState>();
  restart.before.temperature = subdomain.local_values(restart.before.temperature);
  restart.now.temperature = subdomain.local_values(restart.now.temperature);
  if (!restart.implicit) {
    restart.now.enthalpy = subdomain.local_values(restart.now.enthalpy);
    restart.now.enthalpy.resize(subdomain.owned());
  }
  return restart;
}

}  // namespace fieldcast::fem::heat
