#pragma once

#include "fem/heat/description.hpp"
#include "fem/heat/nested_mesh.hpp"
#include "fem/heat/subdomain.hpp"

namespace fieldcast::fem::heat {

/// One material's share of the equation  d(M h(T))/dt + K u(T) = load,  in this rank's rows. With
/// the enthalpy h and the Kirchhoff potential u taken at the nodes, M and K are constant.
struct MaterialBlock {
  Point origin;            ///< Properties are relative to their values here.
  std::vector<int> nodes;  ///< Local numbers, including ghosts, sorted.
  std::vector<int> starts;
  std::vector<int> columns;
  std::vector<double> conduction;  ///< K.
  std::vector<double> mass;        ///< M, unless it is lumped or the model is steady.
  std::vector<double> volumes;     ///< The row sums of M.
};

/// A meshed body, with the matrices of its materials. Making one is collective.
struct MeshedBody {
  /// Properties are evaluated at `temperature`, clamped to each material's valid range.
  MeshedBody(const Description& description, std::shared_ptr<const Mesh> mesh,
             std::span<const double> inputs, double temperature, MPI_Comm comm);
  /// The same body on the nested mesh of `coarse`.
  MeshedBody(const Description& description, const MeshedBody& coarse,
             std::span<const double> inputs, double temperature);

  /// Linear cells integrate heat capacity and loads at their nodes, which keeps a front from
  /// overshooting and allows explicit steps.
  [[nodiscard]] bool lumped() const { return mesh->order == 1; }

  std::unique_ptr<const NestedMesh> nested;  ///< Null unless this refines another body.
  std::shared_ptr<const Mesh> mesh;
  std::optional<Extrusion> extrusion;
  Subdomain subdomain;
  std::vector<MaterialBlock> blocks;  ///< One for each material.
};

}  // namespace fieldcast::fem::heat
