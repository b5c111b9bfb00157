#pragma once

#include <filesystem>

#include "core/json.hpp"
#include "core/study.hpp"

namespace fieldcast::fem {

/// What a study's author needs to know of its mesh at the nominal inputs: its size and extent, its
/// `regions` and `surfaces`, and what each of the study's `selections` takes. Only the geometry's
/// keys need be there. Unless `paraview` is empty, the surface is written to it.
[[nodiscard]] Json survey_mesh(const Study& study, const std::filesystem::path& paraview);

}  // namespace fieldcast::fem
