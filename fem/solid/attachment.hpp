#pragma once

#include <bitset>

#include "fem/effects.hpp"
#include "fem/mesh/selection.hpp"
#include "fem/mesh/vector_expression.hpp"
#include "fem/solid/distributing_coupling.hpp"

namespace fieldcast::fem {

/// The motions that a `fix` key names, of x, y, z and, if `count` is 6, rx, ry, rz.
[[nodiscard]] std::bitset<6> read_fixed(const Setting& setting, int count);

/// Whether a section's `coupling` is "rigid", rather than "distributed".
[[nodiscard]] bool is_rigid(const Section& section, bool by_default);

/// A point mass or a set of springs to ground, coupled to part of the surface. The coupling is
/// either rigid (like RBE2) or distributing (like RBE3).
class Attachment {
 public:
  [[nodiscard]] static Attachment read_mass(const Section& section, std::span<const Input> inputs);
  [[nodiscard]] static Attachment read_springs(const Section& section,
                                               std::span<const Input> inputs);
  /// A rigid coupling without mass or springs, for the load in `section`.
  [[nodiscard]] static Attachment read_rigid_surface(const Section& section,
                                                     std::span<const Input> inputs);

  [[nodiscard]] bool rigid() const { return rigid_; }
  [[nodiscard]] const Selection& on() const { return on_; }

  /// An attachment at given inputs. Its matrices are about `point`.
  struct Placed {
    Place place;
    Cells cells;
    DistributingCoupling spread;  ///< The coupling over `cells`.
    Point point;
    Matrix6 mass;
    Matrix6 stiffness;
    std::bitset<6> fixed;
    const Attachment* source;
  };
  [[nodiscard]] Placed place(const Mesh& mesh, std::span<const double> inputs) const;

  /// Throws InputError if its matrices make no sense at these inputs.
  void check(std::span<const double> inputs) const;

  /// One term in the affine decomposition of its matrices, about the centroid.
  struct Part {
    bool is_mass;
    std::string factor;  ///< A formula of the inputs.
    Matrix6 matrix;
  };
  [[nodiscard]] std::vector<Part> parts() const;
  /// Whether the input changes which nodes or motions it constrains.
  [[nodiscard]] bool is_moved_by(std::size_t input) const;
  void add_effects(std::size_t input, Effects& effects) const;

 private:
  /// One entry of a symmetric matrix, and its mirror image.
  struct Term {
    int row;
    int column;
    Expression value;
  };
  Attachment(const Section& section, std::span<const Input> inputs, bool rigid_by_default);
  [[nodiscard]] Matrix6 evaluate(const std::vector<Term>& terms,
                                 std::span<const double> inputs) const;

  Place place_;
  Selection on_;
  bool rigid_;
  VectorExpression offset_;
  std::vector<Term> mass_;
  std::vector<Term> stiffness_;
  std::bitset<6> fixed_;
};

}  // namespace fieldcast::fem
