#pragma once

#include "core/inputs.hpp"
#include "core/section.hpp"
#include "fem/mesh/mesh.hpp"

// Checks for mistakes in units. Each throws InputError if a bare number is physically implausible
// in the study's unit system but plausible in another unit, which the message names.
namespace fieldcast::fem {

/// Checks one `[[model.materials]]` entry at the nominal inputs.
void refuse_unreal_material(const Section& material, std::span<const Input> inputs);

void refuse_unreal_gravity(const Section& model);

/// Checks `mesh_size`, which is in the study's length `unit`, against the size of the body.
void refuse_unreal_cells(double size, const Place& place, const Mesh& mesh, std::string_view unit);

/// Checks that a body of solid metal is not implausibly large.
void refuse_unreal_body(const Section& model, std::span<const Input> inputs, const Mesh& mesh);

}  // namespace fieldcast::fem
