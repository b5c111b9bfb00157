#pragma once

#include <fmt/format.h>

#include "rom/modal/reduction.hpp"
#include "runtime/modal/modal_stepper.hpp"
#include "tests/solid/studies.hpp"

namespace fieldcast::test {

inline Artifact modal_artifact(const std::string& study, const std::string& geometry = block_geo) {
  const StudyFolder folder(study, geometry);
  return rom::make_modal_reduction(folder.study, MPI_COMM_WORLD)->build({}).artifact;
}

inline const std::string coarse_tower_geo =
    fmt::format("around = 8; along = 9; Include \"{}\";", source_path("meshes/tower.geo").string());

/// The land tower, pushed at its top along x and y, with those further keys of `[model]`.
inline std::string pushed_tower(const std::string& x, const std::string& y, const std::string& keys,
                                double duration = 12) {
  return part(fmt::format(R"(
    type = "dynamic"
    duration = {}
    time_step = 0.01
    damping = {{ ratio = 0.01, frequencies = [0.3, 2.2] }}
    supports = [{{ on = "base", fix = "xyz" }}]
    masses = [{{ on = "top", mass = 350e3, offset = [-0.4138, 0, 1.967], inertia = [4.37e7, 2.353e7, 2.542e7] }}]
    loads = [{{ on = "top", force = ["{}", "{}", 0] }}]
    {})",
                          duration, x, y, keys),
              210e9, 0.3, 8500);
}

/// The same, with its loads as the inputs of a modal model.
inline std::string modal_tower(const std::string& outputs, const std::string& reduced) {
  return "inputs = { thrust.range = [-1e6, 1e6], side.range = [-3e5, 3e5] }\n" +
         pushed_tower("thrust", "side", outputs + "\n[reduced]\n" + reduced);
}

/// Gusts that start smoothly, up to 0.6 Hz.
inline const std::string thrust_history =
    "(1 - exp(-t^2 / 2)) * (4e5 + 2e5 * sin(1.3 * t) + 1e5 * sin(2.1 * t + 1) + 1e5 * sin(3.7 * "
    "t))";
inline const std::string side_history = "(1 - exp(-t^2 / 2)) * 1e5 * (sin(0.9 * t) + sin(2.6 * t))";

}  // namespace fieldcast::test
