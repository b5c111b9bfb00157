#pragma once

#include <optional>

#include "core/condition.hpp"
#include "fem/mesh/face_cut.hpp"
#include "fem/mesh/precision.hpp"

namespace fieldcast::fem {

/// Where a condition holds on a mesh.
///
/// Each comparison in it has a border in space. A border may cut across the surface, or it may name
/// the surface itself, as "x^2 + y^2 <= r^2" does a bore. Faces only approximate a curved surface,
/// so one that runs along a border takes its side from its corners.
class Coverage {
 public:
  /// Throws InputError at `place` if a surface lies so near a border that its nodes fall on both
  /// sides by chance. The first three arguments must outlive it.
  Coverage(const Condition& condition, const Mesh& mesh, std::span<const double> inputs,
           const Place& place);

  /// Sorted.
  [[nodiscard]] std::vector<int> nodes() const;
  /// The faces of the surface, each for as much of it as the condition holds on.
  [[nodiscard]] Cells faces(Sampling sampling) const;
  [[nodiscard]] bool holds_at(const Point& point) const;

 private:
  /// How a face lies to one border.
  enum class Lie : std::uint8_t {
    apart,
    near,    ///< The border may cross it.
    along,   ///< It runs parallel to the border.
    beside,  ///< The border only clips it to leave a margin around a face that runs along.
  };
  struct Side {
    Lie lie = Lie::apart;
    double gap = 0;  ///< It stands for all the face, unless that lies near.
  };

  [[nodiscard]] Point tidy(const Point& point) const;
  [[nodiscard]] Gaps gaps_at(const Point& point) const;
  [[nodiscard]] bool holds(const Point& point, const Gaps& gaps) const;
  [[nodiscard]] bool holds_at_node(int node) const;
  [[nodiscard]] std::span<Side> sides_of(int face);
  [[nodiscard]] std::span<const Side> sides_of(int face) const;
  /// `gaps`, but for those that are the same all over a face.
  [[nodiscard]] Gaps on_face(int face, Gaps gaps) const;

  /// Returns whether the rounding of the file decided any gap.
  bool measure_nodes(const Precision& precision);
  void measure_faces();
  void inherit(const Coverage& coarser);
  /// Returns, for each border, the faces that lie along it and within a margin of it.
  [[nodiscard]] std::vector<std::vector<int>> find_faces_along(const Place& place);
  /// If the face runs along the border, this is its distance from it.
  std::optional<double> lay_along(int face, int border, const Place& place);
  void drop_margins(int border, std::span<const int> faces_along);

  const Condition& condition_;
  const Mesh& mesh_;
  std::span<const double> inputs_;
  int borders_;
  double size_;           ///< Of the body.
  Eigen::ArrayXXd gaps_;  ///< A column for each node.
  std::vector<Side> sides_;
};

}  // namespace fieldcast::fem
