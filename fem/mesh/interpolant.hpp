#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "fem/mesh/locator.hpp"

namespace fieldcast::fem {

/// A nodal field of a solid mesh, for reading at millions of points. Just outside the mesh it is
/// extrapolated, and further away it is the nearest value. The mesh must outlive it.
class Interpolant {
 public:
  explicit Interpolant(const Mesh& mesh) : mesh_(mesh), locator_(mesh) {}

  [[nodiscard]] const Locator& locator() const { return locator_; }
  void set(std::span<const double> nodal);
  [[nodiscard]] double operator()(const Point& point);

 private:
  /// An element's shape functions as sums of monomials, which are far quicker to evaluate.
  struct Monomials {
    explicit Monomials(const Element& element);
    /// A row of their values, and three of their derivatives.
    using Table = Eigen::Matrix<double, 4, Eigen::Dynamic, Eigen::ColMajor, 4, 27>;
    [[nodiscard]] Table at(const Point& unit) const;

    std::vector<std::array<int, 3>> powers;
    Eigen::MatrixXd from_nodes;
  };
  struct Spot {
    int cell = -1;
    Point unit = Point::Zero();
    double outside = HUGE_VAL;  ///< In unit coordinates.
  };
  using Key = std::array<double, 3>;
  struct Hash {
    std::size_t operator()(const Key& key) const;
  };

  [[nodiscard]] const Monomials& monomials_of(int cell);
  [[nodiscard]] Spot within(int cell, const Point& point);
  [[nodiscard]] Spot find(const Point& point);

  const Mesh& mesh_;
  Locator locator_;
  std::map<const Element*, Monomials> monomials_;
  /// For each cell, the monomials' coefficients in the position, as rows, and in the field.
  std::vector<Eigen::Matrix<double, Eigen::Dynamic, 3>> positions_;
  std::vector<Eigen::VectorXd> values_;
  std::unordered_map<Key, Spot, Hash> known_;  ///< The same points are read again and again.
  int last_cell_ = 0;
};

}  // namespace fieldcast::fem
