#pragma once

#include <span>
#include <vector>

namespace fieldcast {

struct Neighbour {
  double squared_distance = 0;
  std::size_t index = 0;
};

/// A k-d tree whose searches allocate nothing.
class NeighbourTree {
 public:
  NeighbourTree() = default;
  /// `points` holds them row after row.
  NeighbourTree(std::vector<double> points, std::size_t dimensions);

  [[nodiscard]] std::size_t size() const { return order_.size(); }
  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }
  [[nodiscard]] const std::vector<double>& points() const { return points_; }
  [[nodiscard]] const double* point(std::size_t index) const {
    return &points_[index * dimensions_];
  }

  /// Fills `nearest`, nearest first, with ties going to the lower index. The tree must hold at
  /// least that many points.
  void find(const double* query, std::span<Neighbour> nearest) const;

 private:
  void split(std::size_t node, std::size_t begin, std::size_t end);
  void search(std::size_t node, std::size_t begin, std::size_t end, const double* query,
              std::span<Neighbour> nearest) const;
  [[nodiscard]] double squared_gap(std::size_t node, const double* query) const;

  std::size_t dimensions_ = 0;
  std::vector<double> points_;
  std::vector<std::size_t> order_;
  std::vector<double> leaves_;  ///< The points in tree order, each leaf axis by axis.
  std::vector<double> boxes_;   ///< For each node in heap order, its low corner and its high one.
};

}  // namespace fieldcast
