#pragma once

#include "fem/solid/elements/structural_element.hpp"

namespace fieldcast::fem {

/// A place in a member's section, in fractions of half its width and height, or of half a ply.
struct Fibre {
  double y = 0;
  double z = 0;
  int ply = 0;
};

/// A rod, beam or shell: an element whose section relates generalised strains to stress resultants.
/// A formulation supplies those strains, and the stresses within the section. The matrices follow
/// here, as does any offset from the mesh, by rigid arms at the nodes.
class MemberElement : public StructuralElement {
 public:
  MemberElement(const Solid& solid, const ElementSet& set) : StructuralElement(solid), set_(set) {}
  void restrict_to(const SectionPart* part) { part_ = part; }

  void move_to(int cell) final;
  void integrate_stiffness() final;
  [[nodiscard]] Block stiffness(int a, int b) const final {
    return products_.block<3, 3>(3 * a, 3 * b);
  }
  [[nodiscard]] Eigen::VectorXd point_masses() const final;
  void for_each_mass_block(const std::function<void(int, int, const Block&)>& visit) const final;
  [[nodiscard]] Eigen::RowVectorXd lumping_error(const Vectors& fields) const final;
  void add_weights(Vectors& weights) const final;
  void add_centrifugal_forces(Vectors& forces) const final;
  void add_spin_stiffness(Eigen::MatrixXd& matrix) final;
  [[nodiscard]] double twice_energy(const Vectors& displacements) final;
  void add_internal_forces(const Vectors& displacements, Vectors& forces) final;
  [[nodiscard]] Eigen::MatrixXd stress_stiffness(const Vectors& displacements) final;
  [[nodiscard]] int strain_count() const final { return values_.size() * resultant_count(); }
  void add_root_forces(RowMatrix amounts, Vectors& forces) final;

  [[nodiscard]] const SectionProperties& section(int q) const {
    return sections_[sections_.size() == 1 ? 0 : q];
  }
  [[nodiscard]] int resultant_count() const {
    return static_cast<int>(section(0).stiffness.rows());
  }
  [[nodiscard]] double volume() const;
  /// The axes of the resultants where the cell has these `shapes`, as columns. A line runs along
  /// the first, and a shell lies in the plane of the first two.
  [[nodiscard]] virtual Eigen::Matrix3d axes(const Eigen::VectorXd& shapes) const = 0;
  /// The resultants at one quadrature point after another, under each column of `displacements`.
  /// The first `heated` columns are at the structure's temperature.
  [[nodiscard]] RowMatrix resultants(const Vectors& displacements, int heated);
  /// The share of its length or area by which the cell may fall short of a smooth shape.
  [[nodiscard]] virtual double geometry_error() const;
  /// The greatest relative difference of the modulus at a section's edge from that in its middle.
  [[nodiscard]] double modulus_spread() const;
  /// For each column, the energy that rounding the stiffness matrix may add.
  [[nodiscard]] Eigen::RowVectorXd rounding_energy(const Vectors& displacements);

  /// Takes the state that the following functions read, from one field with thermal strain.
  virtual void read(const Vectors& displacements) = 0;
  using NodalRows = Eigen::Matrix<double, Eigen::Dynamic, 6>;
  /// The stress in a fibre, in global axes, with a row for each node.
  [[nodiscard]] virtual NodalRows stresses(const Fibre& fibre) const = 0;
  /// A line's forces and moments, in its own axes, with a row for each node.
  [[nodiscard]] virtual NodalRows section_forces() const { return {}; }
  /// The fibres among which the stress is greatest.
  [[nodiscard]] virtual std::vector<Fibre> critical_fibres(const Eigen::VectorXd& shapes) const = 0;

  /// The fibre at an `arm` from the meshed line or surface. Nothing if that is outside the section,
  /// or is on the line or surface itself.
  [[nodiscard]] virtual std::optional<Fibre> fibre_at(const Eigen::VectorXd& shapes,
                                                      const Point& arm) const = 0;
  /// The weights that turn a fibre's stresses into its elastic strain along a unit `direction`.
  [[nodiscard]] virtual Stress strain_weights(const Point& direction, const Eigen::VectorXd& shapes,
                                              const Fibre& fibre) const;

 protected:
  /// Sets `arms_`, which start at zero, and whatever else axes() needs. `places_` are the nodes'.
  virtual void prepare() {}
  /// The generalised strains at one quadrature point after another. Each slot has three columns.
  virtual void formulate(RowMatrix& strains) = 0;
  /// The resultants that would cancel the thermal strain at a quadrature point, negated.
  [[nodiscard]] virtual Eigen::VectorXd thermal_resultants(int q) const = 0;
  /// The geometric stiffness of one column of resultants(), without the offsets.
  [[nodiscard]] virtual Eigen::MatrixXd geometric_stiffness(const Eigen::VectorXd& resultants) = 0;
  /// The arm from a node to the centre of mass of its section.
  [[nodiscard]] virtual Point mass_arm(int a) const { return arms_[a]; }
  /// Gives the blocks of the sections' own rotary inertia, by the numbers of the cell's nodes.
  virtual void for_each_rotary_inertia(const std::function<void(int, int, const Block&)>&) const {}

  /// The cell, with nodes that index `places_`.
  [[nodiscard]] Cell local_cell() const;
  [[nodiscard]] Locals place_of(const Eigen::VectorXd& shapes) const {
    return locals_at(interpolate(cell(), shapes, solid_.mesh.points));
  }
  /// The rise at a `point` of a section, scaled for the expansion coefficient that the section
  /// takes from its `middle`.
  [[nodiscard]] double temperature_at(const Point& point, const Locals& middle) const;
  /// The modulus of the cell's material over that of its section's. They differ only where the
  /// solid's owner has replaced that material.
  [[nodiscard]] double stiffening(const Eigen::VectorXd& shapes) const;
  /// The generalised strains under each column of `displacements`.
  [[nodiscard]] RowMatrix strains_under(const Vectors& displacements);

  const ElementSet& set_;
  std::vector<Point> arms_;    ///< From each node to the centroid of its section.
  std::vector<Point> places_;  ///< Those centroids.

 private:
  const RowMatrix& strains();
  /// Makes a matrix's columns act on the nodes, rather than on the ends of their arms.
  void move_to_nodes(RowMatrix& matrix) const;
  /// The displacement of the centre of mass at a quadrature point, under each rotation.
  [[nodiscard]] std::vector<Block> swings(int q) const;
  /// Gives the blocks of ∫ m Nᵀ `metric` N that involve those rotations, by the cell's slots.
  void for_each_swing_block(const Block& metric,
                            const std::function<void(int, int, const Block&)>& visit) const;
  /// The polar inertia at each end of a beam with lumped mass.
  [[nodiscard]] Block lumped_twist() const;
  /// What a lumped mass has beside its translations: its offsets, and a beam's polar inertia.
  void for_each_lumped_block(const std::function<void(int, int, const Block&)>& visit) const;
  void add_work(const RowMatrix& weighted_resultants, Vectors& forces);

  const SectionPart* part_ = nullptr;
  std::vector<SectionProperties> sections_;  ///< One for each point, unless they are all alike.
  int material_ = -1;                        ///< That of the cell for which `sections_` were found.
  bool offset_ = false;
  bool formulated_ = false;
  RowMatrix strains_;
  RowMatrix weighted_;
  RowMatrix products_;
};

}  // namespace fieldcast::fem
