#pragma once

#include <map>
#include <memory>

#include "core/expression.hpp"
#include "core/json.hpp"
#include "core/section.hpp"
#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// A mesh for one run.
struct Meshed {
  std::shared_ptr<const Mesh> mesh;
  /// Whether only the points differ from the mesh at the nominal inputs, at the same level.
  bool same_cells = true;
  std::vector<std::string> notes;
};

/// The body that a study's `[model]` describes (`geometry`, `length_unit`, `mesh_size`, `order` and
/// `parameters`), and its meshes. Every rank that asks gets the same whole mesh.
class Geometry {
 public:
  Geometry(const Section& model, std::span<const Input> inputs, int default_order = 2);
  Geometry(Geometry&&) noexcept;
  ~Geometry();

  /// The mesh at the nominal inputs. Each level up makes the cells 1.5 times smaller or, where the
  /// file fixes the cells, halves them.
  [[nodiscard]] const Meshed& reference(int level = 0) const;

  /// The mesh at `inputs`. Shape inputs move the reference's nodes, unless that would spoil cells.
  [[nodiscard]] Meshed at(std::span<const double> inputs, int level = 0) const;

  [[nodiscard]] bool has_shape_inputs() const;
  /// Whether the mesh depends on that input.
  [[nodiscard]] bool uses_input(std::size_t index) const;

  /// The digests of the files and of the reference mesh, and that mesh's size.
  [[nodiscard]] Json provenance() const;

 private:
  class Mesher;
  std::unique_ptr<Mesher> mesher_;
};

}  // namespace fieldcast::fem
