#pragma once

#include "runtime/modal/modal_system.hpp"

// The truncation error of a modal system under harmonic loads that span their whole ranges. It is
// relative to each output's amplitude, or to its static response if that is greater.
namespace fieldcast::rom {

/// The frequency, up to `ceiling`, below which every output's estimated error is within
/// `tolerance`.
[[nodiscard]] double accurate_band(const ModalSystem& system, double ceiling, double tolerance);

/// An output's greatest estimated error within the system's band.
[[nodiscard]] double error_in_band(const ModalSystem& system, std::size_t output);

/// An output's median amplitude within the band, or its static response if that is greater.
[[nodiscard]] double usual_size(const ModalSystem& system, std::size_t output);

}  // namespace fieldcast::rom
