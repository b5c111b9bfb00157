#pragma once

#include "fem/algebra/basis.hpp"
#include "fem/solid/reduced/affine_decomposition.hpp"
#include "fem/solid/reduced/reduced_matrices.hpp"

namespace fieldcast::fem {

/// The structure at some inputs has other cells or unknowns than at the nominal ones.
struct OtherUnknowns : WorkError {
  OtherUnknowns()
      : WorkError(
            "the inputs change the mesh's cells or which nodes are held, so one basis cannot serve "
            "them all. Narrow the ranges of the inputs that shape the body.") {}
};

/// What the solves of one structure share at any inputs: the mesh, the inverse of the nominal
/// stiffness, and a basis that grows wherever the full model's residual shows it to be wanting.
/// Coordinates stay valid as it grows, with zeros for the new vectors. All calls are collective.
class ReducedBasis {
 public:
  struct Needs {
    int level = 0;  ///< Of the mesh.
    int modes = 0;  ///< How many the basis starts with. Without any there is no mass.
    bool prestress = false;
    /// The ranks of the nominal modes whose heirs must be exact. Without any, all modes must be.
    std::vector<int> followed;
    int repeats = 4;       ///< The full solves that the nominal inverse is expected to save.
    double tolerance = 0;  ///< Of the starting modes, if not the solver's.
  };
  /// `structure` must outlive this.
  ReducedBasis(const Structure& structure, MPI_Comm comm, const Needs& needs);
  ~ReducedBasis();

  [[nodiscard]] const Solid& reference() const;
  [[nodiscard]] System& nominal_system();
  [[nodiscard]] const AffineDecomposition& nominal_terms() const;
  /// Throws OtherUnknowns unless the basis suits `solid`.
  void require_same_unknowns(const Solid& solid) const;
  /// A solid with the mesh and unknowns of those inputs, but perhaps not their values.
  [[nodiscard]] const Solid& solid_for(std::span<const double> inputs);
  /// The modes that the basis started with, at the nominal inputs.
  [[nodiscard]] const ReducedModes& reference_modes() const { return reference_modes_; }
  /// Those that were named, in order.
  [[nodiscard]] const std::vector<int>& followed() const { return needs_.followed; }
  /// How much of each of `modes` lies in the span of the followed ones and those close to them. It
  /// is 1 for their heirs, and for all if none is followed.
  [[nodiscard]] Eigen::VectorXd shares(const ReducedMatrices& matrices,
                                       const ReducedModes& modes) const;
  /// Whether no input reshapes the matrices. If one does, each new point costs an assembly.
  [[nodiscard]] bool affine() const { return affine_; }

  [[nodiscard]] int size() const;
  /// How many of the first vectors are rigid motions.
  [[nodiscard]] int rigid() const;
  /// This rank's share.
  [[nodiscard]] View vectors() const;
  /// This rank's share of the vectors that have those columns of `coordinates`.
  [[nodiscard]] Vectors expand(const Eigen::MatrixXd& coordinates) const;
  /// Of a restrained, affine structure: the coordinates of the nominal deflections under loads on
  /// the bodies whose springs vary.
  [[nodiscard]] Eigen::MatrixXd spring_shapes() const;
  /// The displacements of all nodes, at the inputs last used, for each column of `coordinates`.
  [[nodiscard]] Vectors at_nodes(const Eigen::MatrixXd& coordinates) const;

  /// On the basis as it stands. Throws OtherUnknowns.
  [[nodiscard]] ReducedMatrices reduced(std::span<const double> inputs);

  /// The lowest `count` modes, after growing the basis until each error is below `tolerance`. A
  /// mode that has next to nothing in common with the basis can go unseen, so only a full solve
  /// proves that there is no other below them.
  [[nodiscard]] ReducedModes modes(std::span<const double> inputs, int count, double tolerance);

  /// The full model's lowest modes, found from these. The basis gains those that it missed by
  /// nearly `tolerance` or more.
  [[nodiscard]] ReducedModes solve_modes(std::span<const double> inputs, int count,
                                         double tolerance = 0);

  /// This rank's share of the displacements under its share of `loads`, to the solver's tolerance.
  /// They are added to the basis.
  [[nodiscard]] Vectors deflect(std::span<const double> inputs, const Vectors& loads);

  /// Drops all that was added after the start, if the basis has outgrown its use or its memory.
  void keep_small();

 private:
  struct Point;
  /// The point whose terms hold at `inputs`.
  Point& point_for(std::span<const double> inputs);
  [[nodiscard]] std::unique_ptr<Point> make_point(std::span<const double> inputs) const;
  /// What the probes' estimate of an error must be multiplied by at `inputs`.
  [[nodiscard]] double error_factor(std::span<const double> inputs) const;
  [[nodiscard]] bool correct(std::span<const double> inputs, const ReducedModes& modes,
                             const Eigen::ArrayXd& limits);
  /// The error that each of `modes` may have.
  [[nodiscard]] Eigen::ArrayXd limits(const ReducedMatrices& matrices, const ReducedModes& modes,
                                      double tolerance) const;
  /// Unit loads on each body with a spring that varies or, if `masses`, with a mass that does.
  [[nodiscard]] Vectors attachment_loads(bool masses) const;

  const Structure& structure_;
  Needs needs_;
  bool affine_;
  std::unique_ptr<Point> reference_;
  std::unique_ptr<Point> latest_;  ///< Empty while that is the reference.
  std::optional<Basis> basis_;
  int first_size_ = 0;
  ReducedModes reference_modes_;
  std::vector<int> kin_;               ///< The followed modes, and those close to them.
  std::vector<double> effectivities_;  ///< True over estimated errors, at reshaped points.
};

}  // namespace fieldcast::fem
