// The 34 functions of FMI 2.0 for co-simulation.

#include "core/percent_decoding.hpp"
#include "runtime/fmu/exports.hpp"

namespace fieldcast::fmu {

struct Fmi2Callbacks {
  void (*logger)(void* environment, const char* instance, int status, const char* category,
                 const char* format, ...);
  void* allocate_memory;
  void* free_memory;
  void* step_finished;
  void* environment;
};

namespace {

std::string path_of_uri(std::string_view uri) {
  for (const std::string_view scheme : {"file://localhost/", "file:///", "file:/"})
    if (uri.starts_with(scheme)) {
      uri.remove_prefix(scheme.size() - 1);
      break;
    }
  auto path = percent_decoded(uri);
#ifdef _WIN32
  // Slashes before a drive, as in "/C:/folder", are no part of the path.
  if (const auto first = path.find_first_not_of('/'); path.find(':') == first + 1)
    path.erase(0, first);
#endif
  return path;
}

/// In FMI 2.0's messages '#' opens a reference to a variable, unless it is doubled.
std::string with_doubled_hashes(std::string_view message) {
  std::string text;
  for (const char letter : message) text.append(letter == '#' ? 2 : 1, letter);
  return text;
}

}  // namespace

FMI_EXPORT const char* fmi2GetTypesPlatform() { return "default"; }
FMI_EXPORT const char* fmi2GetVersion() { return "2.0"; }

FMI_EXPORT void* fmi2Instantiate(const char* name, int type, const char* guid,
                                 const char* resources, const Fmi2Callbacks* callbacks) {
  constexpr int co_simulation = 1;
  if (name == nullptr || type != co_simulation || resources == nullptr || callbacks == nullptr)
    return nullptr;
  return instantiate(
      path_of_uri(resources), guid,
      [to = *callbacks, name = std::string(name)](FmiStatus outcome, const char* text) {
        if (to.logger != nullptr)
          to.logger(to.environment, name.c_str(), outcome,
                    outcome == warned ? "logStatusWarning" : "logStatusError", "%s",
                    with_doubled_hashes(text).c_str());
      });
}
FMI_EXPORT void fmi2FreeInstance(void* instance) { delete static_cast<Instance*>(instance); }

FMI_EXPORT int fmi2SetupExperiment(void* instance, int /*has_tolerance*/, double /*tolerance*/,
                                   double start) {
  return on_instance(instance, [&](Instance& self) { self.set_time(start); });
}
FMI_EXPORT int fmi2Reset(void* instance) {
  return on_instance(instance, [](Instance& self) { self.reset(); });
}
FMI_EXPORT int fmi2DoStep(void* instance, double from, double seconds) {
  return on_instance(instance, [&](Instance& self) { return self.step(from, seconds); });
}

FMI_EXPORT int fmi2SetReal(void* instance, const unsigned* references, std::size_t count,
                           const double* values) {
  return on_instance(instance, [&](Instance& self) {
    self.set_reals({references, count}, values);
  });
}
FMI_EXPORT int fmi2GetReal(void* instance, const unsigned* references, std::size_t count,
                           double* values) {
  return on_instance(instance, [&](Instance& self) {
    self.get_reals({references, count}, values);
  });
}
FMI_EXPORT int fmi2GetInteger(void* instance, const unsigned* references, std::size_t count,
                              int* values) {
  return on_instance(instance, [&](Instance& self) {
    self.get_integers({references, count}, values);
  });
}
FMI_EXPORT int fmi2GetString(void* instance, const unsigned* references, std::size_t count,
                             const char** values) {
  return on_instance(instance, [&](Instance& self) {
    self.get_strings({references, count}, values);
  });
}

FMI_STATE_FUNCTIONS(fmi2GetFMUstate, fmi2SetFMUstate, fmi2FreeFMUstate, fmi2SerializedFMUstateSize,
                    fmi2SerializeFMUstate, fmi2DeSerializeFMUstate)

// A step is never pending and never discarded, so there is no status to ask for.
FMI_EXPORT int fmi2GetStatus() { return discarded; }
FMI_EXPORT int fmi2GetRealStatus() { return discarded; }
FMI_EXPORT int fmi2GetIntegerStatus() { return discarded; }
FMI_EXPORT int fmi2GetBooleanStatus() { return discarded; }
FMI_EXPORT int fmi2GetStringStatus() { return discarded; }

FMI_ACCEPTED(fmi2SetDebugLogging)
FMI_ACCEPTED(fmi2EnterInitializationMode)
FMI_ACCEPTED(fmi2ExitInitializationMode)
FMI_ACCEPTED(fmi2Terminate)

FMI_NO_VARIABLES(fmi2GetBoolean)
FMI_NO_VARIABLES(fmi2SetBoolean)
FMI_NO_VARIABLES(fmi2SetInteger)
FMI_NO_VARIABLES(fmi2SetString)
FMI_NO_VARIABLES(fmi2SetRealInputDerivatives)
FMI_NO_VARIABLES(fmi2GetRealOutputDerivatives)

FMI_UNSUPPORTED(fmi2GetDirectionalDerivative)
FMI_UNSUPPORTED(fmi2CancelStep)

}  // namespace fieldcast::fmu
