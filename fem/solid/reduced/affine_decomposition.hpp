#pragma once

#include <deque>

#include "fem/algebra/dense.hpp"
#include "fem/solid/system.hpp"

namespace fieldcast::fem {

/// The inputs that change a structure's matrices by more than scaling parts of them: those of its
/// shape, of where it is held, and of properties that vary with position. Under prestress, all do.
[[nodiscard]] std::vector<int> reshaping_inputs(const Structure& structure, bool prestressed);

/// If the inputs only scale a property, this returns its formula and leaves 1 in its place.
std::string take_factor(Expression& property);

/// A material's stiffness is the sum of those of a few fixed ones, each times a formula.
struct ElasticPart {
  std::string factor;
  Material unit;
  /// Its share in what a strain gauge reads; empty for none.
  std::string strain_factor = "1";
};
[[nodiscard]] std::vector<ElasticPart> elastic_parts(Material material);

/// A solid's stiffness and mass, as sums of fixed matrices times formulas of the inputs. The sums
/// hold wherever the reshaping inputs have the solid's values. Calls with vectors are collective.
class AffineDecomposition {
 public:
  enum class Kind { stiffness, mass };
  struct Term {
    Kind kind;
    Expression factor;
    double own_mass = 0;  ///< What it adds to the solid's, which leaves out attached masses.
  };

  /// `solid` must outlive this.
  AffineDecomposition(const Solid& solid, bool with_mass);
  /// One term for each of a system's matrices. It must outlive this.
  AffineDecomposition(const System& system, bool with_mass);
  AffineDecomposition(const AffineDecomposition&) = delete;
  AffineDecomposition& operator=(const AffineDecomposition&) = delete;

  [[nodiscard]] const std::vector<Term>& list() const { return terms_; }

  /// The stiffness or mass at `inputs`, times `x`.
  [[nodiscard]] Vectors multiply(Kind kind, std::span<const double> inputs, const Vectors& x) const;
  /// One term's matrix, without its factor, times `x`.
  [[nodiscard]] Vectors multiply(std::size_t term, const Vectors& x) const;

  /// Extends each term's matrix between `vectors` to all of them. The first `tests` vectors have a
  /// row but no column.
  void project(const View& vectors, int tests, std::vector<Eigen::MatrixXd>& projected) const;

 private:
  struct CellPart {
    std::size_t term;
    const Matrices* matrices;
  };
  struct BodyPart {
    std::size_t term;
    SparseColumns loads;  ///< Of a force and a moment at the attachment's centroid.
    Matrix6 matrix;
  };
  [[nodiscard]] std::size_t term_for(Kind kind, const std::string& factor);
  void add_material(int index, bool with_mass);
  void add_layer(const SurfaceTerm& layer);
  void multiply(const CellPart& part, const Vectors& x, Vectors& result) const;
  [[nodiscard]] Vectors multiply(std::span<const double> factors, const Vectors& x) const;

  const Solid& solid_;
  std::vector<Term> terms_;
  std::deque<Matrices> owned_;
  std::vector<CellPart> cell_parts_;
  std::vector<BodyPart> body_parts_;
};

}  // namespace fieldcast::fem
