// The way into the runtime as this build compiled it, for an FMU on a processor that can run it.

#include "runtime/format/entries.hpp"
#include "runtime/stepper.hpp"

extern "C" __attribute__((visibility("default"))) fieldcast::Stepper* fieldcast_tuned_stepper(
    const char* folder) {
  try {
    return make_stepper(fieldcast::load_unpacked(folder)).release();
  } catch (const std::exception&) {
    return nullptr;  // The portable runtime meets the same fault, and reports it.
  }
}
