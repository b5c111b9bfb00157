#pragma once

#include "core/model.hpp"
#include "fem/mesh/geometry.hpp"

namespace fieldcast::fem {

/// A model that is solved on a mesh.
class FieldModel : public Model {
 public:
  /// The geometry, with its adaptively refined mesh if the study sets no cell size.
  [[nodiscard]] virtual const Geometry& geometry() const = 0;
};

}  // namespace fieldcast::fem
