#pragma once

#include <deque>

#include "fem/algebra/dense.hpp"
#include "fem/solid/affine_factor.hpp"
#include "fem/solid/system.hpp"

namespace fieldcast::fem {

/// The inputs in which the matrices are not affine: those of the shape, of the supports' locations,
/// and of properties that vary with position. Under prestress, all inputs count.
[[nodiscard]] std::vector<int> reshaping_inputs(const Structure& structure, bool prestressed);

/// Whether all of a structure's stresses split into terms as elastic_parts() splits its materials.
[[nodiscard]] bool has_plain_stresses(const Structure& structure);

/// The formulas that multiply the parts of the members' stiffness.
[[nodiscard]] std::vector<std::string> member_moduli(const Structure& structure);

/// One term of a material's affine decomposition: a fixed material times a formula.
struct ElasticPart {
  std::string factor;
  Material unit;
  /// Its factor in a strain gauge's reading, or empty if it has no part in that.
  std::string strain_factor = "1";
};
[[nodiscard]] std::vector<ElasticPart> elastic_parts(Material material, const Structure& structure);

/// A solid's stiffness and mass, as sums of fixed matrices times formulas of the inputs. The sums
/// hold wherever the reshaping inputs have the solid's values. Calls with vectors are collective.
class AffineDecomposition {
 public:
  enum class Kind { stiffness, mass };
  struct Term {
    Kind kind;
    Expression factor;
    double own_mass = 0;  ///< Its part of the body's mass, without attached masses.
  };

  /// `solid` must outlive this.
  AffineDecomposition(const Solid& solid, bool with_mass);
  /// Takes the assembled stiffness and mass of `system`, which must outlive this, as single terms.
  AffineDecomposition(const System& system, bool with_mass);
  AffineDecomposition(const AffineDecomposition&) = delete;
  AffineDecomposition& operator=(const AffineDecomposition&) = delete;

  [[nodiscard]] const std::vector<Term>& list() const { return terms_; }

  /// The stiffness or mass at `inputs`, times `x`.
  [[nodiscard]] Vectors multiply(Kind kind, std::span<const double> inputs, const Vectors& x) const;
  /// One term's matrix, without its factor, times `x`.
  [[nodiscard]] Vectors multiply(std::size_t term, const Vectors& x) const;

  /// Extends each term's `projected` matrix to all the `vectors`. The first `tests` vectors are
  /// test vectors only, which have a row but no column.
  void project(const View& vectors, int tests, std::vector<Eigen::MatrixXd>& projected) const;

 private:
  struct CellPart {
    std::size_t term;
    const Matrices* matrices;
  };
  /// The parts that lie on the same cells.
  struct CellGroup {
    std::vector<CellPart> parts;
    /// The start and length of each run of this rank's rows that they touch.
    std::vector<std::pair<Eigen::Index, Eigen::Index>> rows;
  };
  struct BodyPart {
    std::size_t term;
    SparseColumns loads;  ///< Unit forces and moments at the attachment's centroid.
    Matrix6 matrix;
  };
  [[nodiscard]] std::size_t term_for(Kind kind, const std::string& factor);
  void add_group(std::vector<CellPart> parts);
  void add_material(int index, bool with_mass);
  void add_members(int index, bool with_mass);
  void add_surface_term(const SurfaceTerm& surface_term);
  void multiply(const CellPart& part, const Vectors& x, Vectors& result) const;
  [[nodiscard]] Vectors multiply(std::span<const double> factors, const Vectors& x) const;

  const Solid& solid_;
  std::vector<Term> terms_;
  std::deque<Matrices> owned_;
  std::vector<CellGroup> cell_groups_;
  std::vector<BodyPart> body_parts_;
};

}  // namespace fieldcast::fem
