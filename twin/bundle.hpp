#pragma once

#include <memory>

#include "twin/simulator.hpp"

namespace fieldcast::twin {

/// An ensemble of a stochastic model whose members advance in lockstep. Each estimate gives their
/// mean, standard deviation and central 95% interval. state() returns the first member's state.
[[nodiscard]] std::unique_ptr<Simulator> make_bundle(const Simulator& model, std::size_t members,
                                                     int threads);

}  // namespace fieldcast::twin
