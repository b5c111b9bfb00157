#pragma once

#include "runtime/modal/virtual_sensor.hpp"

namespace fieldcast::cli {

/// The outputs that can serve as gauges.
[[nodiscard]] std::vector<std::size_t> gauge_outputs(const ModalSystem& system);

[[nodiscard]] std::vector<std::string> output_names(const ModalSystem& system,
                                                    std::span<const std::size_t> outputs);

}  // namespace fieldcast::cli
