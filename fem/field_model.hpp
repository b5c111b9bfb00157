#pragma once

#include "core/model.hpp"
#include "fem/mesh/geometry.hpp"

namespace fieldcast::fem {

/// A model that is solved on a mesh.
class FieldModel : public Model {
 public:
  /// With the mesh that the model has refined for itself, if the study left that to it.
  [[nodiscard]] virtual const Geometry& geometry() const = 0;
};

}  // namespace fieldcast::fem
