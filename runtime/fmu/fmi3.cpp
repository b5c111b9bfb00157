// The 75 functions of FMI 3.0, of which those for co-simulation do the work.

#include "runtime/fmu/exports.hpp"

namespace fieldcast::fmu {
namespace {

std::span<const unsigned> scalars(const unsigned* references, std::size_t count, std::size_t size) {
  if (count != size)
    throw InputError({}, "{} values do not fit {} variables, each a scalar.", size, count);
  return {references, count};
}

}  // namespace

using Fmi3Logger = void(void* environment, int status, const char* category, const char* message);

FMI_EXPORT const char* fmi3GetVersion() { return "3.0"; }

FMI_EXPORT void* fmi3InstantiateCoSimulation(
    const char* /*name*/, const char* token, const char* resources, bool /*visible*/,
    bool /*logging*/, bool event_mode, bool /*early_return*/, const unsigned* /*intermediates*/,
    std::size_t /*intermediate_count*/, void* environment, Fmi3Logger* logger) {
  if (resources == nullptr || event_mode) return nullptr;
  return instantiate(resources, token, [=](FmiStatus outcome, const char* text) {
    if (logger != nullptr)
      logger(environment, outcome, outcome == warned ? "logStatusWarning" : "logStatusError", text);
  });
}
FMI_EXPORT void* fmi3InstantiateModelExchange() { return nullptr; }
FMI_EXPORT void* fmi3InstantiateScheduledExecution() { return nullptr; }
FMI_EXPORT void fmi3FreeInstance(void* instance) { delete static_cast<Instance*>(instance); }

FMI_EXPORT int fmi3EnterInitializationMode(void* instance, bool /*has_tolerance*/,
                                           double /*tolerance*/, double start) {
  return on_instance(instance, [&](Instance& self) { self.set_time(start); });
}
FMI_EXPORT int fmi3Reset(void* instance) {
  return on_instance(instance, [](Instance& self) { self.reset(); });
}
FMI_EXPORT int fmi3DoStep(void* instance, double from, double seconds, bool /*no_way_back*/,
                          bool* has_event, bool* terminate, bool* returned_early, double* reached) {
  return on_instance(instance, [&](Instance& self) {
    *has_event = *terminate = *returned_early = false;
    *reached = from;
    const auto outcome = self.step(from, seconds);
    *reached += seconds;
    return outcome;
  });
}

FMI_EXPORT int fmi3SetFloat64(void* instance, const unsigned* references, std::size_t count,
                              const double* values, std::size_t size) {
  return on_instance(
      instance, [&](Instance& self) { self.set_reals(scalars(references, count, size), values); });
}
FMI_EXPORT int fmi3GetFloat64(void* instance, const unsigned* references, std::size_t count,
                              double* values, std::size_t size) {
  return on_instance(
      instance, [&](Instance& self) { self.get_reals(scalars(references, count, size), values); });
}
FMI_EXPORT int fmi3GetInt32(void* instance, const unsigned* references, std::size_t count,
                            int* values, std::size_t size) {
  return on_instance(instance, [&](Instance& self) {
    self.get_integers(scalars(references, count, size), values);
  });
}
FMI_EXPORT int fmi3GetString(void* instance, const unsigned* references, std::size_t count,
                             const char** values, std::size_t size) {
  return on_instance(instance, [&](Instance& self) {
    self.get_strings(scalars(references, count, size), values);
  });
}

FMI_STATE_FUNCTIONS(fmi3GetFMUState, fmi3SetFMUState, fmi3FreeFMUState, fmi3SerializedFMUStateSize,
                    fmi3SerializeFMUState, fmi3DeserializeFMUState)

FMI_ACCEPTED(fmi3SetDebugLogging)
FMI_ACCEPTED(fmi3ExitInitializationMode)
FMI_ACCEPTED(fmi3Terminate)

FMI_NO_VARIABLES(fmi3GetFloat32)
FMI_NO_VARIABLES(fmi3GetInt8)
FMI_NO_VARIABLES(fmi3GetUInt8)
FMI_NO_VARIABLES(fmi3GetInt16)
FMI_NO_VARIABLES(fmi3GetUInt16)
FMI_NO_VARIABLES(fmi3GetUInt32)
FMI_NO_VARIABLES(fmi3GetInt64)
FMI_NO_VARIABLES(fmi3GetUInt64)
FMI_NO_VARIABLES(fmi3GetBoolean)
FMI_NO_VARIABLES(fmi3GetBinary)
FMI_NO_VARIABLES(fmi3GetClock)
FMI_NO_VARIABLES(fmi3SetFloat32)
FMI_NO_VARIABLES(fmi3SetInt8)
FMI_NO_VARIABLES(fmi3SetUInt8)
FMI_NO_VARIABLES(fmi3SetInt16)
FMI_NO_VARIABLES(fmi3SetUInt16)
FMI_NO_VARIABLES(fmi3SetInt32)
FMI_NO_VARIABLES(fmi3SetUInt32)
FMI_NO_VARIABLES(fmi3SetInt64)
FMI_NO_VARIABLES(fmi3SetUInt64)
FMI_NO_VARIABLES(fmi3SetBoolean)
FMI_NO_VARIABLES(fmi3SetString)
FMI_NO_VARIABLES(fmi3SetBinary)
FMI_NO_VARIABLES(fmi3SetClock)
FMI_NO_VARIABLES(fmi3GetIntervalDecimal)
FMI_NO_VARIABLES(fmi3GetIntervalFraction)
FMI_NO_VARIABLES(fmi3GetShiftDecimal)
FMI_NO_VARIABLES(fmi3GetShiftFraction)
FMI_NO_VARIABLES(fmi3SetIntervalDecimal)
FMI_NO_VARIABLES(fmi3SetIntervalFraction)
FMI_NO_VARIABLES(fmi3SetShiftDecimal)
FMI_NO_VARIABLES(fmi3SetShiftFraction)
FMI_NO_VARIABLES(fmi3GetOutputDerivatives)

FMI_UNSUPPORTED(fmi3EnterEventMode)
FMI_UNSUPPORTED(fmi3GetNumberOfVariableDependencies)
FMI_UNSUPPORTED(fmi3GetVariableDependencies)
FMI_UNSUPPORTED(fmi3GetDirectionalDerivative)
FMI_UNSUPPORTED(fmi3GetAdjointDerivative)
FMI_UNSUPPORTED(fmi3EnterConfigurationMode)
FMI_UNSUPPORTED(fmi3ExitConfigurationMode)
FMI_UNSUPPORTED(fmi3EvaluateDiscreteStates)
FMI_UNSUPPORTED(fmi3UpdateDiscreteStates)
FMI_UNSUPPORTED(fmi3EnterContinuousTimeMode)
FMI_UNSUPPORTED(fmi3CompletedIntegratorStep)
FMI_UNSUPPORTED(fmi3SetTime)
FMI_UNSUPPORTED(fmi3SetContinuousStates)
FMI_UNSUPPORTED(fmi3GetContinuousStateDerivatives)
FMI_UNSUPPORTED(fmi3GetEventIndicators)
FMI_UNSUPPORTED(fmi3GetContinuousStates)
FMI_UNSUPPORTED(fmi3GetNominalsOfContinuousStates)
FMI_UNSUPPORTED(fmi3GetNumberOfEventIndicators)
FMI_UNSUPPORTED(fmi3GetNumberOfContinuousStates)
FMI_UNSUPPORTED(fmi3EnterStepMode)
FMI_UNSUPPORTED(fmi3ActivateModelPartition)

}  // namespace fieldcast::fmu
