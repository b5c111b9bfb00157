#pragma once

#include "tests/simulators/models.hpp"

namespace fieldcast::test {

inline const std::string rotor_and_oil = R"~(
  [states]
  w = { initial = 1.7, rate = "(1.5e6 - 498000 * w^2) / 6e6" }
  T = { initial = 48, rate = "(40000 - 1000 * (T - 12)) / 2e6" })~";

inline Drive turbine(const twin::Solver& solver) {
  return Drive(equations(rotor_and_oil), {}, solver);
}

// Robertson's reaction, with the figures of Hairer and Wanner's test set.
inline const std::string robertson = R"~(
  solver = { absolute_tolerance = 1e-14 }
  [states]
  a = { initial = 1, rate = "-0.04 * a + 1e4 * b * c" }
  b = { initial = 0, rate = "0.04 * a - 1e4 * b * c - 3e7 * b^2" }
  [variables]
  c = { zero = "a + b + c - 1" }
  [outputs]
  a = "a"
  c = "c")~";

inline std::string oil_with(const std::string& rest) {
  return R"~(
    parameters = { on = 50, off = 48, least = 0 }
    states.T = { initial = 48, rate = "(P - k * (T - 12)) / 2e6" }
    variables = { P = 40000, k = 1000 }
  )~" + rest;
}

inline const std::string fan = oil_with(R"(
    modes = { still = {}, fan = { variables = { k = 2000 } } }
    transitions = [{ name = "on", to = "fan", when = "T > on", dwell = "least" },
                   { name = "off", to = "still", when = "T < off", dwell = "least" }])");

}  // namespace fieldcast::test
