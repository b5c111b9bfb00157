#pragma once

#include <filesystem>

#include "core/json.hpp"
#include "core/study.hpp"

namespace fieldcast::fem {

/// The report of `fieldcast mesh` at the nominal inputs: the mesh's size and extent, its regions
/// and surfaces, and what each selection covers. The study needs only its geometry keys. The
/// surface is written to `paraview`, unless that is empty.
[[nodiscard]] Json survey_mesh(const Study& study, const std::filesystem::path& paraview);

}  // namespace fieldcast::fem
