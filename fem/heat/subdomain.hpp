#pragma once

#include <mpi.h>

#include <functional>
#include <memory>

#include "fem/heat/extrusion.hpp"
#include "fem/heat/range.hpp"

namespace fieldcast::fem::heat {

/// Shares a mesh's nodes among the ranks. A rank numbers its own nodes first, and then the ghosts:
/// the other nodes of the cells that they belong to. An extruded mesh is numbered, and shared out,
/// column by column. Every call that exchanges values is collective.
class Subdomain {
 public:
  Subdomain(const Mesh& mesh, const std::optional<Extrusion>& extrusion, MPI_Comm comm);
  ~Subdomain();

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] bool alone() const { return ranks_ == 1; }
  [[nodiscard]] int total() const { return static_cast<int>(local_.size()); }
  [[nodiscard]] int owned() const { return owned_; }
  /// With the ghosts.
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
  void share(double* values) const;
  void sum(std::span<double> values) const;
  [[nodiscard]] double sum(double value) const;
  [[nodiscard]] double max(double value) const;
  [[nodiscard]] Range merge(const Range& range) const;
  /// A field in the mesh's order on every rank, from the owners' values.
  [[nodiscard]] std::vector<double> gather(std::span<const double> values) const;
  /// The local values of a field in the mesh's order.
  [[nodiscard]] std::vector<double> pick(std::span<const double> whole) const;

  /// Runs `work`, which must not communicate. If it throws on any rank, it throws on all.
  void together(const std::function<void()>& work) const;
  /// Likewise, but only the first rank does the work.
  void on_first_rank(const std::function<void()>& work) const;

 private:
  struct Halo;

  MPI_Comm comm_;
  int rank_ = 0;
  int ranks_ = 1;
  int first_ = 0;
  int owned_ = 0;
  std::vector<int> local_;
  std::vector<int> mesh_node_;
  std::vector<int> ghosts_;  ///< Their global numbers.
  std::unique_ptr<Halo> halo_;
};

}  // namespace fieldcast::fem::heat
