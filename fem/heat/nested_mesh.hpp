#pragma once

#include <map>
#include <memory>

#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem::heat {

/// A quadratic mesh whose function space contains that of a coarser mesh, with about eight times
/// its nodes. Linear cells become quadratic and follow curved surfaces; quadratic cells are
/// subdivided.
class NestedMesh {
 public:
  explicit NestedMesh(std::shared_ptr<const Mesh> coarse);

  [[nodiscard]] const std::shared_ptr<const Mesh>& mesh() const { return fine_; }
  /// The nodes that lie in a cell of the coarse mesh, or on its sides.
  [[nodiscard]] std::span<const int> nodes_in(int coarse_cell) const;
  /// A field of the coarse mesh, at this mesh's nodes.
  [[nodiscard]] std::vector<double> prolong(std::span<const double> coarse) const;

 private:
  /// Where a node lies in the coarse mesh.
  struct Origin {
    int cell;
    const Eigen::VectorXd* shapes;
  };

  /// Adds the cells and nodes within one coarse cell. `children` are in terms of `points`, which
  /// begin with the coarse mesh's, and `number` gets the new number of each point that they use.
  void add_children(int coarse_cell, const Cells& children, std::span<const Point> points,
                    std::vector<int>& number, Mesh& mesh);
  [[nodiscard]] const Eigen::VectorXd* shapes_at(const Element& element, const Point& unit);

  std::shared_ptr<const Mesh> coarse_;
  std::shared_ptr<const Mesh> fine_;
  std::vector<Origin> origins_;
  std::map<std::pair<Shape, int>, Eigen::VectorXd> shapes_;
  std::vector<int> nodes_in_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace fieldcast::fem::heat
