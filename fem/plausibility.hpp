#pragma once

#include "core/inputs.hpp"
#include "core/section.hpp"
#include "fem/mesh/mesh.hpp"

// A number with no unit is refused if nothing real has it in the study's system, and something real
// has it in another unit. Each function throws InputError, and names that unit.
namespace fieldcast::fem {

/// Of one table of a material's properties, at the nominal inputs.
void refuse_unreal_material(const Section& material, std::span<const Input> inputs);

/// Of a `[model]`.
void refuse_unreal_gravity(const Section& model);

/// Of a `mesh_size`, in the study's `unit` of length.
void refuse_unreal_cells(double size, const Place& place, const Mesh& mesh, std::string_view unit);

/// Of a `[model]` and its mesh.
void refuse_unreal_body(const Section& model, std::span<const Input> inputs, const Mesh& mesh);

}  // namespace fieldcast::fem
