#pragma once

#include <memory>

#include "twin/simulator.hpp"

namespace fieldcast::twin {

/// Members of a random model that advance side by side, so that their spread is known at every
/// instant. An estimate is their mean, their standard deviation and their middle 95%. The state,
/// when asked for, is the first member's.
[[nodiscard]] std::unique_ptr<Simulator> make_bundle(const Simulator& model, std::size_t members,
                                                     int threads);

}  // namespace fieldcast::twin
