#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/expression.hpp"
#include "core/json.hpp"
#include "core/section.hpp"
#include "fem/mesh/adaptation.hpp"

namespace fieldcast::fem {

/// A mesh for one run.
struct Meshed {
  std::shared_ptr<const Mesh> mesh;
  /// Whether only the points differ from the mesh at the nominal inputs, at the same level.
  bool same_cells = true;
  std::vector<std::string> notes;
};

/// The body that a study's `[model]` describes (`geometry`, `length_unit`, `mesh_size`,
/// `mesh_tolerance`, `order` and `parameters`), and its meshes. Every rank that asks gets the same
/// whole mesh.
class Geometry {
 public:
  Geometry(const Section& model, std::span<const Input> inputs, MemberGroups members = {});
  Geometry(Geometry&&) noexcept;
  ~Geometry();

  /// The mesh at the nominal inputs. Each level up makes the cells 1.5 times smaller or, where the
  /// file fixes the cells, halves them.
  [[nodiscard]] const Meshed& reference(int level = 0) const;

  /// The mesh at `inputs`. Shape inputs move the reference's nodes, unless that would spoil cells.
  [[nodiscard]] Meshed at(std::span<const double> inputs, int level = 0) const;

  /// Throws InputError if the body, or its cells, can only have been meant in another unit.
  void refuse_unreal_size() const;

  /// The share of an output's scale that its band may have, for the output to be `ok`.
  [[nodiscard]] double tolerance() const;
  /// Whether the study leaves the sizes of the cells to the model.
  [[nodiscard]] bool chooses_mesh() const;
  /// If it does, this refines the mesh of level 0 until the outputs are well within tolerance, or
  /// until it would have over `most_nodes`. `appraise` solves at the nominal inputs on the mesh
  /// that it is given, which is also the reference for the time being. The last call is on the
  /// mesh that stays.
  void adapt(const std::function<ErrorEstimates(const Meshed&)>& appraise,
             int most_nodes = 150'000);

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
