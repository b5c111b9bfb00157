#include "app/cli/modal_options.hpp"

#include <cmath>

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "core/error.hpp"
#include "runtime/staleness.hpp"
#include "runtime/store.hpp"

namespace fieldcast::cli {

std::vector<Option> ModalOptions::around(std::vector<Option> own) {
  own.insert(own.begin(),
             {"ARTIFACT", &artifact, "A modal model: a .fcast file, NAME or NAME@VERSION", true});
  own.insert(own.end(), {store_option(store), json_option(json)});
  return own;
}

Artifact ModalOptions::load() const {
  auto loaded = load_artifact(resolve_artifact(artifact, store));
  if (const auto stale = staleness(loaded.manifest, loaded.file, store))
    note("warning: the artifact is " + stale->message());
  return loaded;
}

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

double checked_noise(double noise) {
  if (!(noise > 0) || std::isinf(noise))
    throw InputError({.key = "--noise"}, "is {}. Give a standard deviation above zero.", noise);
  return noise;
}

}  // namespace fieldcast::cli
