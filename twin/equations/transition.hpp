#pragma once

#include <cmath>

#include "twin/equations/equations.hpp"

namespace fieldcast::twin {

/// A switch of mode, a reset of states or the end of the run, and what sets it off.
struct Transition {
  Transition(const Section& section, std::size_t index, Equations& equations, Scope& scope);

  /// Whether the transition is triggered by time. `when` is then only a guard, and needs no root
  /// search.
  [[nodiscard]] bool is_timed() const { return after || !at.empty(); }
  /// Its first listed time from `time` on, or after it.
  [[nodiscard]] double next_listed(double time, bool inclusive) const;

  std::string name;
  std::vector<bool> applies;  ///< In each mode.
  std::optional<std::size_t> to;
  std::optional<Formula> when;
  /// How far `when` is from holding, positive once it does. Only for a model with noise.
  std::optional<Formula> margin;
  std::vector<Formula> at;
  std::optional<Formula> after;
  Formula dwell;
  std::vector<std::pair<std::size_t, Formula>> resets;
  bool stops = false;

  struct Progress {
    double due = INFINITY;  ///< When its timer expires.
    /// When its condition is enabled. Infinite from firing until the condition is false again.
    double armed = -INFINITY;
    double residue = 0;           ///< The compensation term of the running delay or dwell.
    bool is_provisional = false;  ///< Whether `armed` comes from a step that may yet be cut short.
    bool is_noisy = false;        ///< Whether noise moves its condition, in this step.
    double fired = -INFINITY;
    int in_a_rush = 0;  ///< Consecutive firings with almost no time between, to detect chattering.
  };
};

}  // namespace fieldcast::twin
