#include <Eigen/Geometry>

#include "fem/solid/elements/elements.hpp"
#include "fem/solid/errors/member_errors.hpp"
#include "fem/solid/loading.hpp"

namespace fieldcast::fem {
namespace {

/// The coordinate from -1 to 1 along a line, where it has these `shapes`.
double place_along(const Eigen::VectorXd& shapes) { return shapes[1] - shapes[0]; }

/// A load's shares in the second and third Legendre polynomials of its resultant force.
Eigen::Matrix<double, 6, 3> load_shares(const Eigen::VectorXd& shapes) {
  const double place = place_along(shapes);
  Eigen::Matrix<double, 6, 3> shares;
  shares << 1.25 * place * (place * place - 1) * Block::Identity(),
      0.25 * (3 * place * place - 1) * Block::Identity();
  return shares;
}

/// The coefficients of those polynomials which the distributed loads put into the forces.
class LineLoads {
 public:
  LineLoads(const Solid& solid, const Vectors& displacements, std::span<const Excitation> causes)
      : solid_(solid),
        displacements_(displacements),
        eigenvalues_(displacements.cols()),
        sums_(RowMatrix::Zero(6 * (solid.mesh.cells.size() - solid.mesh.first_line()),
                              displacements.cols())),
        soil_(solid.mesh.cells.size()) {
    std::optional<Loading> loading;
    for (int j = 0; j < eigenvalues_.size(); ++j) {
      eigenvalues_[j] = causes[j].eigenvalue;
      if (!causes[j].load_time) continue;
      if (!loading) loading.emplace(solid);
      loading->for_each_traction(
          *causes[j].load_time,
          [&](const Cell& cell, const CellValues& values, int q, const Point& traction) {
            if (const int line = solid.layout().member_of(cell); line >= 0)
              of(line).col(j) += load_shares(values.shapes(q)) *
                                 (causes[j].load_share * values.weight(q) * traction);
          });
    }
    for (const auto& term : solid.structure.surface_terms) add(term);
  }

  [[nodiscard]] Eigen::Block<RowMatrix, 6, Eigen::Dynamic, true> of(int line) {
    return sums_.middleRows<6>(6 * (line - solid_.mesh.first_line()));
  }

  /// The whole stiffness of the foundations along a cell.
  [[nodiscard]] double soil(int line) const { return soil_[line]; }

  [[nodiscard]] RowMatrix moved(const NodalLayout::Weights& weights) const {
    RowMatrix sum = RowMatrix::Zero(3, displacements_.cols());
    for (const auto& [slot, weight] : weights)
      sum += weight.lazyProduct(displacements_.middleRows<3>(3 * slot));
    return sum;
  }
  [[nodiscard]] RowMatrix accelerated(const NodalLayout::Weights& weights) const {
    return moved(weights) * eigenvalues_.asDiagonal();
  }

 private:
  void add(const SurfaceTerm& term) {
    const Cells cells = term.cells(solid_.mesh, solid_.inputs);
    const double divisor = term.divisor(cells, solid_.mesh);
    CellValues values;
    for (int c = 0; c < cells.size(); ++c) {
      const int line = solid_.layout().member_of(cells[c]);
      if (line < 0) continue;
      values.map(cells[c], solid_.mesh.points);
      for (int q = 0; const Block& block : term.at_points(values, solid_.inputs)) {
        if (term.kind() == SurfaceTerm::Kind::foundation)
          soil_[line] += block.diagonal().maxCoeff() / divisor;
        const auto weights = solid_.layout().displacement_in(line, values.shapes(q));
        of(line) += (load_shares(values.shapes(q++)) * block / divisor)
                        .eval()
                        .lazyProduct(term.kind() == SurfaceTerm::Kind::foundation
                                         ? RowMatrix(-moved(weights))
                                         : accelerated(weights));
      }
    }
  }

  const Solid& solid_;
  const Vectors& displacements_;
  Eigen::VectorXd eigenvalues_;
  RowMatrix sums_;
  std::vector<double> soil_;
};

/// Coefficients of Legendre polynomials in a line's resultants, each with three rows in global
/// axes. Equilibrium needs the first five: from the loads, the rotary inertia and the shear forces.
/// The cell has the last two.
enum Polynomial {
  force_parabola = 0,
  force_cubic = 3,
  rotary_parabola = 6,
  shear_parabola = 9,
  shear_cubic = 12,  ///< In a curved beam, whose tangent turns as its force changes.
  own_force_parabola = 15,
  own_moment_parabola = 18
};

RowMatrix polynomials_of(const Solid& solid, int c, const MemberElement& line,
                         const RowMatrix& resultants, std::span<const Excitation> causes,
                         LineLoads& loads) {
  const auto& values = line.values();
  const int count = line.resultant_count();
  RowMatrix terms = RowMatrix::Zero(own_moment_parabola + 3, resultants.cols());
  terms.topRows<6>() = loads.of(c);
  for (int q = 0; q < values.size(); ++q) {
    const auto& shapes = values.shapes(q);
    const auto& section = line.section(q);
    const Eigen::Matrix3d axes = line.axes(shapes);
    RowMatrix own = RowMatrix::Zero(6, resultants.cols());
    own.topRows(count) = resultants.middleRows(q * count, count);
    for (const int i : {0, 3})
      own.middleRows<3>(i) = RowMatrix(axes.lazyProduct(own.middleRows<3>(i)));
    const double place = place_along(shapes);
    terms.bottomRows<6>() +=
        2.5 * (3 * place * place - 1) * line.cell().element.quadrature[q].weight * own;

    RowMatrix driving = loads.accelerated(solid.layout().displacement_in(c, shapes));
    for (int j = 0; j < std::ssize(causes); ++j)
      if (const auto& time = causes[j].load_time)
        driving.col(j) += causes[j].load_share *
                          solid.structure.body_force(solid.inputs, values.position(q), *time);
    const Eigen::Matrix<double, 6, 3> shares = values.weight(q) * load_shares(shapes);
    terms.topRows<6>() += section.mass() * shares.lazyProduct(driving);
    if (count == 1) continue;
    const Eigen::Vector2d rotary = section.masses.tail<2>();
    const Eigen::Matrix3d inertia =
        axes * Point(rotary.sum(), rotary[0], rotary[1]).asDiagonal() * axes.transpose();
    terms.middleRows<3>(rotary_parabola) +=
        shares(0, 0) *
        inertia.lazyProduct(loads.accelerated(solid.layout().rotation_in(c, shapes)));
    terms.middleRows<6>(shear_parabola) +=
        (shares * cross_matrix(axes.col(0))).eval().lazyProduct(own.topRows<3>());
  }
  return terms;
}

/// A parabola points and lies a little beside its arc, which mixes a curved beam's resultants.
RowMatrix squares_from_shape(const MemberElement& beam, const RowMatrix& resultants) {
  const auto tangent = [&](int end) -> Point {
    return beam.axes(beam.cell().element.at_nodes[end].values).col(0);
  };
  const double angle = std::pow((tangent(0) - tangent(1)).norm(), 3) / 32;
  Eigen::RowVectorXd force = Eigen::RowVectorXd::Zero(resultants.cols());
  Eigen::RowVectorXd moment = force;
  for (int q = 0; q < beam.values().size(); ++q) {
    force = force.cwiseMax(resultants.middleRows<3>(6 * q).colwise().norm());
    moment = moment.cwiseMax(resultants.middleRows<3>(6 * q + 3).colwise().norm());
  }
  moment += beam.values().weights().sum() / 16 * force;
  RowMatrix sizes(6, resultants.cols());
  sizes << force.replicate(3, 1), moment.replicate(3, 1);
  return (angle * sizes).cwiseAbs2();
}

}  // namespace

void estimate_lines(const Solid& solid, const Vectors& displacements,
                    std::span<const Excitation> causes, CellEnergies& energies) {
  // The squared stress in a section's outer fibre, at a cell's end, over its mean.
  constexpr double peak_square = 7;
  constexpr double unrecovered = 0.01;  // Allows for taper and curvature.
  const Mesh& mesh = solid.mesh;
  const auto loaded = static_cast<int>(energies.squares.size());
  energies.section_squares.assign(loaded,
                                  RowMatrix::Zero(mesh.cells.size() - mesh.first_line(), 6));
  if (mesh.first_line() == mesh.cells.size()) return;
  LineLoads loads(solid, displacements, causes);
  Elements elements(solid);
  for (int c = mesh.first_line(); c < mesh.cells.size(); ++c) {
    auto& line = elements.member_at(c);
    const auto& values = line.values();
    const int count = line.resultant_count();
    const RowMatrix resultants = line.resultants(displacements, loaded);
    Eigen::VectorXd compliances = Eigen::VectorXd::Zero(count);
    for (int q = 0; q < values.size(); ++q) {
      const Eigen::VectorXd own =
          values.weight(q) * line.section(q).stiffness.diagonal().cwiseInverse();
      energies.field.row(c) +=
          own.transpose().lazyProduct(resultants.middleRows(q * count, count).cwiseAbs2());
      compliances += own;
    }

    RowMatrix terms = polynomials_of(solid, c, line, resultants, causes, loads);
    const Eigen::Matrix3d axes = line.axes(values.shapes(1));
    for (int i = 0; i < terms.rows(); i += 3)
      terms.middleRows<3>(i) = RowMatrix(axes.transpose().lazyProduct(terms.middleRows<3>(i)));
    const auto of = [&](Polynomial which) { return terms.middleRows<3>(which); };
    const auto mean_squares = [&](const RowMatrix& forces, const RowMatrix& moments) {
      RowMatrix squares(6, forces.cols());
      squares << forces.cwiseAbs2() / 5 + of(force_cubic).cwiseAbs2() / 7,
          moments.cwiseAbs2() / 5 + of(shear_cubic).cwiseAbs2() / 7;
      // What the cell's own shear force lacks leaves a polynomial of one more degree in the moment,
      // even where the force is read without that error.
      const RowMatrix shear = (of(force_parabola) - of(own_force_parabola)).cwiseAbs2() / 5 +
                              of(force_cubic).cwiseAbs2() / 7;
      const double lever = std::pow(values.weights().sum() / 10, 2) * 5 / 7;
      squares.row(4) += lever * shear.row(2);
      squares.row(5) += lever * shear.row(1);
      return RowMatrix(squares.topRows(count));
    };
    // In soil, a cell that is longer than the beam's decay length 1 / β also misreads its own load.
    const double beta_length_4 = count == 6 ? loads.soil(c) * std::pow(values.weights().sum(), 2) *
                                                  compliances.tail<2>().maxCoeff() / 4
                                            : 0;
    const RowMatrix lacking =
        (std::min(10.0, 1 + beta_length_4 / 30) * compliances).asDiagonal() *
        mean_squares(of(force_parabola) - of(own_force_parabola),
                     of(rotary_parabola) + of(shear_parabola) - of(own_moment_parabola));
    energies.error.row(c) = lacking.colwise().sum();
    for (int i = 0; i < count; ++i) energies.kinds[i].row(c - mesh.solid_count) = lacking.row(i);
    // Section forces are read without the cell's own parabolas, and with that of the shear forces.
    RowMatrix squares = mean_squares(
        of(force_parabola) + unrecovered * of(own_force_parabola),
        of(rotary_parabola) + unrecovered * (of(shear_parabola) - of(own_moment_parabola)));

    if (count == 6) squares += squares_from_shape(line, resultants) / 4;

    energies.volumes[c] = line.volume();
    energies.moduli[c] = line.section(1).stiffness(0, 0) / line.section(1).size;
    energies.rounding.row(c - mesh.solid_count) = line.rounding_energy(displacements);
    for (int j = 0; j < loaded; ++j) {
      energies.squares[j].row(c).setConstant(peak_square * compliances.dot(squares.col(j)) *
                                             energies.moduli[c]);
      energies.section_squares[j].row(c - mesh.first_line()).head(count) =
          peak_square * energies.volumes[c] * squares.col(j);
    }
  }
}

}  // namespace fieldcast::fem
