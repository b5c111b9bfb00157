#pragma once

#include <bitset>

#include "fem/mesh/selection.hpp"
#include "fem/mesh/vector_expression.hpp"
#include "fem/solid/rigid.hpp"

namespace fieldcast::fem {

/// The motions that a `fix` key names, of x, y, z and, if `count` is 6, rx, ry, rz.
[[nodiscard]] std::bitset<6> read_fixed(const Setting& setting, int count);

/// A rigid mass, or a set of springs to the ground, on a part of the surface that it holds rigid.
class Attachment {
 public:
  [[nodiscard]] static Attachment read_mass(const Section& section, std::span<const Input> inputs);
  [[nodiscard]] static Attachment read_springs(const Section& section,
                                               std::span<const Input> inputs);

  /// An attachment at given inputs. Its matrices are about `point`.
  struct Placed {
    Place place;
    std::vector<int> nodes;
    Point point;
    Matrix6 mass;
    Matrix6 stiffness;
    std::bitset<6> fixed;
    Point centroid;  ///< Of what it is attached to.
    const Attachment* source;
  };
  [[nodiscard]] Placed place(const Mesh& mesh, std::span<const double> inputs) const;

  /// Throws InputError if its matrices make no sense at these inputs.
  void check(std::span<const double> inputs) const;

  /// One of the summands of its matrices about the centroid.
  struct Part {
    bool is_mass;
    std::string factor;  ///< A formula of the inputs.
    Matrix6 matrix;
  };
  [[nodiscard]] std::vector<Part> parts() const;
  /// Whether that input changes what it holds.
  [[nodiscard]] bool is_moved_by(std::size_t input) const;

 private:
  /// One entry of a symmetric matrix, and its mirror image.
  struct Term {
    int row;
    int column;
    Expression value;
  };
  Attachment(const Section& section, std::span<const Input> inputs);
  [[nodiscard]] Matrix6 evaluate(const std::vector<Term>& terms,
                                 std::span<const double> inputs) const;

  Place place_;
  Selection on_;
  VectorExpression offset_;
  std::vector<Term> mass_;
  std::vector<Term> stiffness_;
  std::bitset<6> fixed_;
};

}  // namespace fieldcast::fem
