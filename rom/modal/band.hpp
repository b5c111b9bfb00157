#pragma once

#include "runtime/modal/modal_system.hpp"

// The error of a modal system under harmonic loads that swing through their whole ranges. It is
// relative to each output's response, or to its static one where that is greater.
namespace fieldcast::rom {

/// The frequency, up to `ceiling`, below which every output's estimated error is within
/// `tolerance`.
[[nodiscard]] double accurate_band(const ModalSystem& system, double ceiling, double tolerance);

/// An output's greatest estimated error within the system's band.
[[nodiscard]] double error_in_band(const ModalSystem& system, std::size_t output);

/// The usual size of an output within the system's band, away from resonance.
[[nodiscard]] double usual_size(const ModalSystem& system, std::size_t output);

}  // namespace fieldcast::rom
