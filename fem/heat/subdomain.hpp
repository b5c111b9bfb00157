#pragma once

#include <memory>

#include "fem/communicator.hpp"
#include "fem/heat/extrusion.hpp"
#include "fem/heat/range.hpp"

namespace fieldcast::fem {
class Halo;
}

namespace fieldcast::fem::heat {

/// Partitions a mesh's nodes among the ranks. A rank numbers its own nodes first, and then the
/// ghosts: the other nodes to which a cell or a load term couples them. An extruded mesh is
/// numbered and partitioned column by column. Every call that exchanges values is collective.
class Subdomain : public Communicator {
 public:
  Subdomain(const Mesh& mesh, const std::optional<Extrusion>& extrusion,
            std::span<const std::pair<int, int>> remote_couplings, MPI_Comm comm);
  ~Subdomain();

  [[nodiscard]] int total() const { return static_cast<int>(local_.size()); }
  [[nodiscard]] int owned() const { return owned_; }
  /// The number of local nodes, including ghosts.
  [[nodiscard]] int size() const { return static_cast<int>(mesh_node_.size()); }

  /// The local number of a node of the mesh, or -1.
  [[nodiscard]] int local(int node) const { return local_[node]; }
  [[nodiscard]] bool owns(int node) const { return local_[node] >= 0 && local_[node] < owned_; }
  [[nodiscard]] bool owns_any(std::span<const int> nodes) const;
  [[nodiscard]] int mesh_node(int local) const { return mesh_node_[local]; }
  [[nodiscard]] int global_start() const { return first_; }
  /// The row of a local node in a distributed matrix.
  [[nodiscard]] int global(int local) const;

  /// Copies the owners' values to the ghosts.
  void update_ghosts(double* values) const;
  [[nodiscard]] Range merge(const Range& range) const;
  /// A field in the mesh's order on every rank, from the owners' values.
  [[nodiscard]] std::vector<double> gather(std::span<const double> values) const;
  /// The local values of a field in the mesh's order.
  [[nodiscard]] std::vector<double> local_values(std::span<const double> whole) const;

 private:
  int first_ = 0;
  int owned_ = 0;
  std::vector<int> local_;
  std::vector<int> mesh_node_;
  std::unique_ptr<Halo> halo_;
};

}  // namespace fieldcast::fem::heat
