#include "fem/heat/checkpoint.hpp"

#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "fem/checkpoint.hpp"

namespace fieldcast::fem::heat {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(State, time, temperature, enthalpy, range, flows, heat)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, before, now, wanted_step, steps, explicit_steps,
                                   implicit, seen, drivers, readings, latest_readings, frame_times)

namespace {

/// The file is three lines, with this, the key and the digest of the rest, and then CBOR. The key
/// covers the solver's revision, so another release starts afresh and never reads the CBOR.
constexpr std::string_view signature = "fieldcast heat checkpoint 1\n";

std::string header_for(const std::string& key) { return fmt::format("{}{}\n", signature, key); }

}  // namespace

void save_checkpoint(const std::filesystem::path& file, const std::string& key,
                     const Progress& progress, const Subdomain& subdomain) {
  Progress whole = progress;
  whole.drivers = subdomain.merge(progress.drivers);
  whole.before.temperature = subdomain.gather(progress.before.temperature);
  whole.before.enthalpy.clear();
  whole.now.temperature = subdomain.gather(progress.now.temperature);
  if (!progress.implicit) whole.now.enthalpy = subdomain.gather(progress.now.enthalpy);
  subdomain.on_first_rank([&] {
    std::string bytes;
    nlohmann::json::to_cbor(whole, bytes);
    write_file(file, seal(header_for(key), bytes));
  });
}

std::optional<Progress> load_checkpoint(const std::filesystem::path& file, const std::string& key,
                                        const Subdomain& subdomain) {
  std::string bytes;
  subdomain.together([&] { bytes = read_file(file); });
  if (!bytes.starts_with(signature.substr(0, signature.rfind(' '))))
    throw InputError({file.string()}, "is not a checkpoint of a heat model. Name another file.");
  const auto body = unseal(bytes, header_for(key));
  if (!body) return std::nullopt;

  auto progress = nlohmann::json::from_cbor(*body).get<Progress>();
  progress.before.temperature = subdomain.pick(progress.before.temperature);
  progress.now.temperature = subdomain.pick(progress.now.temperature);
  if (!progress.implicit) {
    progress.now.enthalpy = subdomain.pick(progress.now.enthalpy);
    progress.now.enthalpy.resize(subdomain.owned());
  }
  return progress;
}

}  // namespace fieldcast::fem::heat
