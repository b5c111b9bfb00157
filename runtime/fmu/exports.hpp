#pragma once

#include <utility>

#include "core/error.hpp"
#include "runtime/fmu/instance.hpp"

// What the functions of FMI 2.0 and 3.0 have in common.
namespace fieldcast::fmu {

/// Runs `call` on an instance, and turns what it throws into a logged failure.
template <typename Call>
FmiStatus on_instance(void* pointer, const Call& call) noexcept {
  if (pointer == nullptr) return failed;
  auto& instance = *static_cast<Instance*>(pointer);
  try {
    if constexpr (std::is_void_v<decltype(call(instance))>) {
      call(instance);
      return done;
    } else {
      return call(instance);
    }
  } catch (const std::exception& error) {
    instance.log(failed, error.what());
    return failed;
  }
}

/// Null, after logging why, if the instance cannot be made.
inline void* instantiate(const std::string& resources, const char* token,
                         const Instance::Log& log) noexcept {
  try {
    // On Windows, a path takes plain text for UTF-8 only if it is told.
    return new Instance(std::u8string(resources.begin(), resources.end()),
                        token != nullptr ? token : "", log);
  } catch (const std::exception& error) {
    log(failed, error.what());
    return nullptr;
  }
}

/// For a function that the model description rules out.
inline FmiStatus unsupported(void* instance, const char* function) noexcept {
  return on_instance(instance, [&](Instance& /*self*/) {
    throw InputError({}, "this FMU has no use for {}. See modelDescription.xml.", function);
  });
}

}  // namespace fieldcast::fmu

// Arguments that a function ignores are left out of its definition, which the calling conventions
// of C allow.
#ifdef _WIN32
#define FMI_EXPORT extern "C" __declspec(dllexport)
#else
#define FMI_EXPORT extern "C" __attribute__((visibility("default")))
#endif
#define FMI_ACCEPTED(name) \
  FMI_EXPORT int name(void* instance) { return instance != nullptr ? done : failed; }
#define FMI_UNSUPPORTED(name) \
  FMI_EXPORT int name(void* instance) { return unsupported(instance, #name); }
/// Gets or sets a type of which there is no variable.
#define FMI_NO_VARIABLES(name)                                              \
  FMI_EXPORT int name(void* instance, const unsigned*, std::size_t count) { \
    return count == 0 ? done : unsupported(instance, #name);                \
  }

#define FMI_STATE_FUNCTIONS(get, set, release, measure, pack, unpack)                              \
  FMI_EXPORT int get(void* instance, void** state) {                                               \
    return on_instance(instance, [&](Instance& self) { self.save(state); });                       \
  }                                                                                                \
  FMI_EXPORT int set(void* instance, void* state) {                                                \
    return on_instance(instance, [&](Instance& self) { self.restore(state); });                    \
  }                                                                                                \
  FMI_EXPORT int release(void*, void** state) {                                                    \
    if (state != nullptr) delete static_cast<Instance::Snapshot*>(std::exchange(*state, nullptr)); \
    return done;                                                                                   \
  }                                                                                                \
  FMI_EXPORT int measure(void* instance, void*, std::size_t* size) {                               \
    return on_instance(instance, [&](Instance& self) { *size = self.snapshot_bytes(); });          \
  }                                                                                                \
  FMI_EXPORT int pack(void* instance, void* state, void* bytes, std::size_t size) {                \
    return on_instance(instance, [&](Instance& self) { self.serialize(state, bytes, size); });     \
  }                                                                                                \
  FMI_EXPORT int unpack(void* instance, const void* bytes, std::size_t size, void** state) {       \
    return on_instance(instance, [&](Instance& self) { self.deserialize(bytes, size, state); });   \
  }
