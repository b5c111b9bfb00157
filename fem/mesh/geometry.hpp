#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/expression.hpp"
#include "core/json.hpp"
#include "core/section.hpp"
#include "fem/mesh/adaptation.hpp"

namespace fieldcast::fem {

/// The mesh of a geometry at one set of inputs and one refinement level.
struct MeshInstance {
  std::shared_ptr<const Mesh> mesh;
  /// Whether only the points differ from the mesh at the nominal inputs, at the same level.
  bool same_cells = true;
  std::vector<std::string> notes;
};

/// The body that a study's `[model]` describes (`geometry`, `length_unit`, `mesh_size`,
/// `mesh_tolerance`, `order` and `parameters`), and its meshes. Every rank that asks gets the same
/// whole mesh. Copies share their meshes.
class Geometry {
 public:
  Geometry(const Section& model, std::span<const Input> inputs, GroupRoles roles = {});

  /// The mesh at the nominal inputs. Each level up makes the cells 1.5 times smaller or, where the
  /// file fixes the cells, halves them.
  [[nodiscard]] const MeshInstance& reference(int level = 0) const;

  /// The mesh at `inputs`. Shape inputs morph the reference mesh, or remesh if that distorts cells.
  [[nodiscard]] MeshInstance at(std::span<const double> inputs, int level = 0) const;

  /// Throws InputError if the body, or its cells, can only have been meant in another unit.
  void refuse_unreal_size() const;

  /// The largest error band, relative to an output's scale, at which the output is `ok`.
  [[nodiscard]] double tolerance() const;
  /// Whether the study leaves the sizes of the cells to the model.
  [[nodiscard]] bool chooses_mesh() const;
  /// If chooses_mesh(), refines the mesh of level 0 until the outputs are well within tolerance, or
  /// until it would exceed `most_nodes`. `appraise` solves at the nominal inputs on the given mesh,
  /// which reference() also returns meanwhile. Its last call is on the final mesh.
  void adapt(const std::function<ErrorEstimates(const MeshInstance&)>& appraise,
             int most_nodes = 150'000);

  [[nodiscard]] bool has_shape_inputs() const;
  /// Whether the mesh depends on that input.
  [[nodiscard]] bool uses_input(std::size_t index) const;

  /// The digests of the files and of the reference mesh, and that mesh's size.
  [[nodiscard]] Json provenance() const;

 private:
  class Mesher;
  std::shared_ptr<Mesher> mesher_;
};

}  // namespace fieldcast::fem
