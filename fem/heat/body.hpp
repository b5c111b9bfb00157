#pragma once

#include "fem/heat/curve.hpp"
#include "fem/heat/description.hpp"
#include "fem/heat/nested_mesh.hpp"
#include "fem/heat/subdomain.hpp"

namespace fieldcast::fem::heat {

/// One material's share of the equation  d(M h(T))/dt + K u(T) = load,  in this rank's rows. With
/// the enthalpy h and the Kirchhoff potential u taken at the nodes, M and K are constant.
struct Zone {
  Point origin;            ///< Properties are relative to their values here.
  std::vector<int> nodes;  ///< Local, with the ghosts; sorted.
  std::vector<int> starts;
  std::vector<int> columns;
  std::vector<double> conduction;  ///< K.
  std::vector<double> mass;        ///< M, unless it is lumped or the model is steady.
  std::vector<double> volumes;     ///< The row sums of M.
};

/// A meshed body, with the matrices of its materials. Making one is collective.
struct Body {
  /// `temperature` is one at which every material's properties hold, or its valid range begins.
  Body(const Description& description, std::shared_ptr<const Mesh> mesh,
       std::span<const double> inputs, double temperature, MPI_Comm comm);
  /// The same body on the nested mesh of `coarse`.
  Body(const Description& description, const Body& coarse, std::span<const double> inputs,
       double temperature);

  /// Linear cells integrate heat capacity and loads at their nodes, which keeps a front from
  /// overshooting and allows explicit steps.
  [[nodiscard]] bool lumped() const { return mesh->order == 1; }

  std::unique_ptr<const NestedMesh> nested;  ///< If the mesh is one.
  std::shared_ptr<const Mesh> mesh;
  std::optional<Extrusion> extrusion;
  Subdomain subdomain;
  std::vector<Zone> zones;  ///< For each material.
};

}  // namespace fieldcast::fem::heat
