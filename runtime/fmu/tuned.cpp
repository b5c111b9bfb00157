// The entry point of tuned.so, which holds the runtime as compiled for this build's processor.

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
