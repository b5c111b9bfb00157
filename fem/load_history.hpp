#pragma once

#include <algorithm>
#include <functional>

#include "core/expression.hpp"
#include "core/formula_switches.hpp"

namespace fieldcast::fem {

/// A load at one point as a function of time, with the events that sampling alone could miss.
struct LoadHistory {
  /// `formula` is an Expression or a heat Law. It and `inputs` must outlive the history.
  LoadHistory(const auto& formula, std::span<const double> inputs, Locals locals, double duration)
      : at([&formula, inputs, locals, duration](double time) mutable {
          locals.t = std::clamp(time, 0.0, duration);
          return formula(inputs, locals);
        }) {
    for (const auto& found : formula.switches_in_time(inputs, locals, duration))
      (found.kind == FormulaSwitch::Kind::corner ? corners : turns).push_back(found.at);
  }

  std::function<double(double)> at;
  std::vector<double> corners;  ///< The times of jumps and kinks, ascending.
  std::vector<double> turns;    ///< The times of smooth peaks, troughs and inflections, ascending.
};

}  // namespace fieldcast::fem
