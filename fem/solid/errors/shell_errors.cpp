#include <Eigen/LU>
#include <complex>
#include <numbers>

#include "fem/algebra/spectrum.hpp"
#include "fem/mesh/linear_fit.hpp"
#include "fem/solid/elements/elements.hpp"
#include "fem/solid/elements/laminate.hpp"
#include "fem/solid/errors/member_errors.hpp"
#include "fem/solid/shell_patches.hpp"

namespace fieldcast::fem {
namespace {

/// The resultants of a shell, without that of drilling.
constexpr int resultant_rows = drilling_row;
using Resultants = Eigen::Matrix<double, resultant_rows, 1>;

/// The kinds of a shell's error. See CellEnergies::kinds.
enum ShellStrain { stretching, bending, shearing, drilling, edge_layer };

/// The symmetric inverse root of a section's stiffness. It scales the resultants so that their
/// squares are energies, and they still turn like tensors.
Eigen::MatrixXd inverse_root(const SectionProperties& section) {
  Eigen::VectorXd scales = Eigen::VectorXd::Ones(resultant_rows);
  scales.segment<3>(bending_rows).setConstant(1 / section.size);
  const auto [values, vectors] = spectrum_of(
      scales.asDiagonal() * section.stiffness.topLeftCorner<resultant_rows, resultant_rows>() *
      scales.asDiagonal());
  return vectors * values.cwiseSqrt().cwiseInverse().asDiagonal() * vectors.transpose() *
         scales.asDiagonal();
}

/// The turn that carries components from one set of axes to a nearby one, along the surface.
std::complex<double> turn_between(const Eigen::Matrix3d& from, const Eigen::Matrix3d& to) {
  const Eigen::Matrix2d cosines = to.leftCols<2>().transpose() * from.leftCols<2>();
  const std::complex turn(cosines.trace(), cosines(1, 0) - cosines(0, 1));
  return turn / std::abs(turn);
}

Resultants turned(Resultants r, std::complex<double> turn) {
  constexpr double half_root = std::numbers::sqrt2 / 2;
  for (const int i : {membrane_rows, bending_rows}) {
    const auto deviator = turn * turn * std::complex(half_root * (r[i] - r[i + 1]), r[i + 2]);
    const double mean = (r[i] + r[i + 1]) / 2;
    r.segment<3>(i) << mean + half_root * deviator.real(), mean - half_root * deviator.real(),
        deviator.imag();
  }
  const auto shear = turn * std::complex(r[shear_rows], r[shear_rows + 1]);
  r.tail<2>() << shear.real(), shear.imag();
  return r;
}

/// The most that a linear cell is too stiff in bending, as a share. Unless its edges follow
/// the lines in which the surface is straight, the cell must stretch in order to bend. That error
/// is smooth, so recovery cannot see it. The factors are calibrated on exact solutions.
double locking_share(const Cell& cell, const Mesh& mesh, std::span<const Point> directors,
                     double thickness) {
  const auto at = [&](int a) -> const Point& { return mesh.points[cell.nodes[a]]; };
  if (cell.element.corner_count == 3) {
    double sag = HUGE_VAL;
    for (const auto& [from, to, middle] : cell.element.edges)
      sag = std::min(sag, std::abs((directors[to] - directors[from]).dot(at(to) - at(from))) / 8);
    return 7 * std::pow(sag / thickness, 2);
  }
  Point twist = Point::Zero();
  Point normal = Point::Zero();
  for (int a = 0; a < 4; ++a) {
    const auto& corner = cell.element.nodes[a];
    twist += ((corner[0] > 0.5) == (corner[1] > 0.5) ? 0.25 : -0.25) * at(a);
    normal += directors[a];
  }
  return 3 * std::pow(twist.dot(normal.normalized()) / thickness, 2);
}

class ShellRecovery {
 public:
  ShellRecovery(const Solid& solid, const Vectors& displacements, CellEnergies& energies)
      : solid_(solid),
        mesh_(solid.mesh),
        patches_(patches_of(solid)),
        energies_(energies),
        fields_(displacements.cols()),
        compliances_(mesh_.shell_count),
        corner_of_(patches_.vertex_count(), -1) {
    for (int c = mesh_.solid_count; c < mesh_.first_line(); ++c) {
      for (const int vertex : patches_.vertices(c).first(mesh_.cells[c].element.corner_count)) {
        if (corner_of_[vertex] < 0) corner_of_[vertex] = corner_count_++;
        corners_.items.push_back(corner_of_[vertex]);
      }
      corners_.end_list();
    }
    fit_cells(displacements);
    compare_borders();
    find_turns();
    if (mesh_.order == 2) measure_edges();
    for (int j = 0; j < fields_; ++j) compare_cells(j);
  }

  /// For each cell at a free edge, the share of each stress component in its boundary layer.
  std::map<int, Stress> layer_components;

 private:
  /// An edge of a cell. Its chord is in the axes of each of its two vertices.
  struct Link {
    int from, to;
    std::complex<double> turn;  ///< From `to`.
    std::array<Eigen::Vector2d, 2> chords;
    std::array<Eigen::Vector2d, 2> weights;  ///< Of its difference, in each vertex's gradient.
    double stretch = 1;  ///< Its length, over the distance between the places of those gradients.
  };
  struct Compliances {
    double area, thickness, stretching, bending, twisting;
  };
  /// The force and the moment on a cell's edge, in global axes, and then the twisting moment. Each
  /// end has seven rows, with a column for each field.
  using EdgeLoads = RowMatrix;

  [[nodiscard]] RowMatrix::RowXpr error(ShellStrain kind, int cell) const {
    return energies_.kinds[kind].row(cell - mesh_.solid_count);
  }
  /// Adds the energies of some squared resultants to the `i`th shell cell.
  void add_error(int i, int field, const Resultants& squares) const {
    const double area = compliances_[i].area;
    energies_.kinds[stretching](i, field) += area * squares.head<3>().sum();
    energies_.kinds[bending](i, field) += area * squares.segment<3>(bending_rows).sum();
    energies_.kinds[shearing](i, field) += area * squares.tail<2>().sum();
  }

  /// Fits each cell's resultants by a linear field. What is left over is error.
  void fit_cells(const Vectors& displacements) {
    std::multimap<int, const EdgeSide*> on_borders;
    for (const auto& border : patches_.borders())
      for (const auto& side : border.sides) on_borders.emplace(side.cell, &side);
    fits_.resize(fields_, resultant_rows * std::ssize(corners_.items));
    Elements elements(solid_);
    std::map<const SectionProperties*, Eigen::MatrixXd> roots;
    RowMatrix scaled;
    RowMatrix fitted;
    for (int c = mesh_.solid_count; c < mesh_.first_line(); ++c) {
      auto& shell = elements.member_at(c);
      const auto& values = shell.values();
      const RowMatrix resultants =
          shell.resultants(displacements, static_cast<int>(energies_.squares.size()));
      if (solid_.set_of(c).varies_in_space()) roots.clear();
      scaled.resize(values.size(), resultant_rows * fields_);
      for (int q = 0; q < values.size(); ++q) {
        auto& root = roots[&shell.section(q)];
        if (root.size() == 0) root = inverse_root(shell.section(q));
        const auto own = resultants.middleRows<resultant_rows + 1>((resultant_rows + 1) * q);
        auto point = RowMatrix::Map(&scaled(q, 0), resultant_rows, fields_);
        point.setZero();
        for (int i = 0; i < resultant_rows; ++i)
          for (int k = 0; k < resultant_rows; ++k)
            if (std::abs(root(i, k)) > 1e-12 * root(k, k)) point.row(i) += root(i, k) * own.row(k);
        energies_.field.row(c) += values.weight(q) * point.colwise().squaredNorm();
        // The true shell has no slip, so all of that energy is error.
        error(drilling, c) += values.weight(q) /
                              shell.section(q).stiffness(drilling_row, drilling_row) *
                              own.row(drilling_row).cwiseAbs2();
      }
      if (mesh_.order == 1) add_locking(c, shell, scaled);
      const auto& fit = linear_fit(shell.cell().element);
      fitted.resize(fit.from_points.rows(), scaled.cols());
      combine(fit.from_points, scaled, fitted);
      for (int a = 0; a < fitted.rows(); ++a) {
        fits_.middleCols<resultant_rows>(resultant_rows * std::ssize(axes_)) =
            RowMatrix::Map(&fitted(a, 0), resultant_rows, fields_).transpose().cast<float>();
        axes_.push_back(shell.axes(shell.cell().element.at_nodes[a].values));
      }
      combine(fit.at_points, fitted, scaled, -1);
      // Of the membrane forces, a curved cell's uneven metric leaves more over than its error does.
      for (int q = 0; q < values.size(); ++q) {
        const auto rest = RowMatrix::Map(&scaled(q, 0), resultant_rows, fields_);
        error(bending, c) +=
            values.weight(q) * rest.middleRows<3>(bending_rows).colwise().squaredNorm();
        error(shearing, c) += values.weight(q) * rest.bottomRows<2>().colwise().squaredNorm();
      }

      describe(c, shell);
      energies_.rounding.row(c - mesh_.solid_count) = shell.rounding_energy(displacements);
      for (auto [side, last] = on_borders.equal_range(c); side != last; ++side)
        edge_loads_[side->second] = loads_on(*side->second, shell, resultants);
    }
  }

  /// The stretching that locks a cell is part of its membrane energy, which therefore bounds it.
  void add_locking(int cell, const MemberElement& shell, const RowMatrix& scaled) const {
    Eigen::Array<double, 1, Eigen::Dynamic> stretched = Eigen::RowVectorXd::Zero(fields_);
    auto bent = stretched;
    for (int q = 0; q < scaled.rows(); ++q) {
      const auto point = RowMatrix::Map(&scaled(q, 0), resultant_rows, fields_).array().square();
      stretched += shell.values().weight(q) * point.topRows<3>().colwise().sum();
      bent += shell.values().weight(q) * point.middleRows<3>(bending_rows).colwise().sum();
    }
    const double most = locking_share(shell.cell(), mesh_, solid_.layout().directors().of(cell),
                                      shell.section(0).size);
    for (int j = 0; j < fields_; ++j) {
      const double share = most * bent[j] <= 3 * stretched[j] ? most : 3 * stretched[j] / bent[j];
      // A locked cell's bending energy is too small by the square of its excess stiffness.
      error(bending, cell)[j] += share * (1 + share) * bent[j];
    }
  }

  void describe(int cell, const MemberElement& shell) {
    const auto& section = shell.section(0);
    const auto diagonal = section.stiffness.diagonal();
    compliances_[cell - mesh_.solid_count] = {
        shell.values().weights().sum(), section.size, 2 / diagonal.head<3>().minCoeff(),
        1 / diagonal.segment<2>(bending_rows).minCoeff(), 2 / diagonal[bending_rows + 2]};
    energies_.volumes[cell] = shell.volume();
    // A stress peaks in the stiffest ply.
    for (const int material : solid_.set_of(cell).materials)
      energies_.moduli[cell] = std::max(energies_.moduli[cell],
                                        solid_.materials[material].youngs_modulus(
                                            solid_.inputs, locals_at(shell.values().position(0))));
  }

  [[nodiscard]] EdgeLoads loads_on(const EdgeSide& side, const MemberElement& shell,
                                   const RowMatrix& resultants) const {
    const Cell cell = shell.cell();
    const auto& set = solid_.set_of(side.cell);
    EdgeLoads loads(14, fields_);
    for (int end = 0; const int a : {side.local.from, side.local.to}) {
      RowMatrix own = RowMatrix::Zero(resultant_rows, fields_);
      for (int q = 0; q < shell.values().size(); ++q)
        own += linear_fit(cell.element).from_points(a, q) *
               resultants.middleRows<resultant_rows>((resultant_rows + 1) * q);
      const Eigen::Matrix3d axes = shell.axes(cell.element.at_nodes[a].values);
      const Point tangent =
          tangents_at(cell, cell.element.at_nodes[a], mesh_.points) *
          (cell.element.nodes[side.local.to] - cell.element.nodes[side.local.from]);
      const Point outward = tangent.cross(axes.col(2)).normalized();
      const Point n = axes.transpose() * outward;
      Eigen::Matrix3d traction;  // Of a plane tensor.
      traction << n[0], 0, n[1] / std::numbers::sqrt2, 0, n[1], n[0] / std::numbers::sqrt2, 0, 0, 0;
      traction = axes * traction;
      const auto [bottom, top] = set.faces(solid_.inputs, locals_at(mesh_.points[cell.nodes[a]]));
      const RowMatrix forces = traction.lazyProduct(own.topRows<3>());
      const RowMatrix couples = traction.lazyProduct(own.middleRows<3>(bending_rows));
      const Point along = axes.col(2).cross(outward);
      auto rows = loads.middleRows<7>(7 * end++);
      rows.topRows<3>() = forces + axes.col(2).lazyProduct(
                                       n.head<2>().transpose().lazyProduct(own.bottomRows<2>()));
      rows.middleRows<3>(3) =
          along.lazyProduct(outward.transpose().lazyProduct(couples + (bottom + top) / 2 * forces));
      rows.row(6) = along.transpose().lazyProduct(couples);
    }
    return loads;
  }

  /// The imbalance at a border, which alone shows the error of a strip that is one cell wide.
  void compare_borders() {
    constexpr double mean_square = 1.0 / 10;  // Of the resultants that cancel a unit imbalance.
    for (const auto& [sides, acted_on, supported] : patches_.borders()) {
      const auto nodes = sides[0].nodes(mesh_);
      const Point chord = mesh_.points[nodes[1]] - mesh_.points[nodes[0]];
      EdgeLoads sums = EdgeLoads::Zero(14, fields_);
      for (const auto& side : sides) {
        const int turn = side.nodes(mesh_)[0] == nodes[0] ? 0 : 7;
        sums.middleRows<7>(turn) += edge_loads_.at(&side).topRows<7>();
        sums.middleRows<7>(7 - turn) += edge_loads_.at(&side).bottomRows<7>();
      }
      RowMatrix squares = (sums.topRows<7>().cwiseAbs2() + sums.bottomRows<7>().cwiseAbs2()) / 2;
      for (int i = 0; i < 6; ++i)
        if (acted_on[i]) squares.row(i).setZero();
      for (const auto& side : sides) {
        const auto& own = compliances_[side.cell - mesh_.solid_count];
        const double depth = std::min(own.area / chord.norm(), chord.norm());
        const double strip = mean_square * depth * chord.norm() / std::pow(sides.size(), 2);
        error(stretching, side.cell) +=
            strip * own.stretching * squares.topRows<3>().colwise().sum();
        error(bending, side.cell) += strip * own.bending * squares.middleRows<3>(3).colwise().sum();
        // A free twisting moment dies out in a boundary layer a third of the thickness deep.
        const Point inward = inward_of(side, mesh_);
        const bool twist_held =
            Point(acted_on[3], acted_on[4], acted_on[5]).dot(inward.cwiseAbs2()) > 0.01;
        if (sides.size() > 1 || twist_held) continue;
        error(edge_layer, side.cell) += std::min(own.thickness / std::sqrt(10), depth / 3) *
                                        chord.norm() * own.twisting * squares.row(6);
        const Point along = chord.normalized();
        auto& shares = layer_components.try_emplace(side.cell, Stress::Zero()).first->second;
        for (const Point& across : {inward, along.cross(inward)})
          shares +=
              components_of(along * across.transpose() + across * along.transpose()).cwiseAbs2();
      }
    }
  }

  /// Each vertex takes the axes of one of its corners.
  void find_turns() {
    vertex_axes_.resize(corner_count_);
    for (int k = 0; k < std::ssize(axes_); ++k) vertex_axes_[corners_.items[k]] = axes_[k];
    for (int k = 0; k < std::ssize(axes_); ++k)
      turns_.push_back(turn_between(axes_[k], vertex_axes_[corners_.items[k]]));
  }

  /// Prepares the least-squares gradients at the vertices. At a border they are one-sided, and so
  /// belong to a place within the patch.
  void measure_edges() {
    std::vector<Eigen::Matrix2d> moments(corner_count_, Eigen::Matrix2d::Zero());
    std::vector skews(corner_count_, Eigen::Matrix<double, 2, 4>::Zero().eval());
    const auto square = [](const Eigen::Vector2d& chord) -> Eigen::Vector4d {
      return (chord * chord.transpose()).reshaped();
    };
    for (int i = 0; i < mesh_.shell_count; ++i) {
      const Cell cell = mesh_.cells[mesh_.solid_count + i];
      for (const auto& edge : cell.element.edges) {
        auto& link = links_.emplace_back(Link{corners_[i][edge.from], corners_[i][edge.to]});
        link.turn = turn_between(vertex_axes_[link.to], vertex_axes_[link.from]);
        const Point chord = mesh_.points[cell.nodes[edge.to]] - mesh_.points[cell.nodes[edge.from]];
        for (int end = 0; const int vertex : {link.from, link.to}) {
          const auto& own = link.chords[end] =
              vertex_axes_[vertex].leftCols<2>().transpose() * chord;
          moments[vertex] += own * own.transpose();
          skews[vertex] += (end++ == 0 ? 0.5 : -0.5) * own * square(own).transpose();
        }
      }
    }
    for (auto& link : links_) {
      double share = 1;
      for (int end = 0; const int vertex : {link.from, link.to}) {
        const auto& chord = link.chords[end];
        link.weights[end] = moments[vertex].inverse() * chord;
        share += (end == 0 ? -1 : 1) * link.weights[end].dot(skews[vertex] * square(chord)) /
                 std::pow(chord.squaredNorm(), 2);
        ++end;
      }
      link.stretch = 1 / std::clamp(share, 0.5, 1.0);
    }
  }

  /// Adds the jumps between the cells' fits and their means at the vertices.
  void compare_cells(int field) {
    std::vector<Resultants> own(axes_.size());
    std::vector<Resultants> means(corner_count_, Resultants::Zero());
    std::vector<int> counts(corner_count_);
    for (int k = 0; k < std::ssize(own); ++k) {
      own[k] = turned(fits_.row(field).segment<resultant_rows>(resultant_rows * k).cast<double>(),
                      turns_[k]);
      means[corners_.items[k]] += own[k];
      ++counts[corners_.items[k]];
    }
    for (int vertex = 0; vertex < corner_count_; ++vertex) means[vertex] /= counts[vertex];
    for (int i = 0; i < mesh_.shell_count; ++i) {
      Resultants sum = Resultants::Zero();
      Resultants squares = Resultants::Zero();
      for (int k = corners_.starts[i]; k < corners_.starts[i + 1]; ++k) {
        const Resultants jump = turned(own[k] - means[corners_.items[k]], std::conj(turns_[k]));
        sum += jump;
        squares += jump.cwiseAbs2();
      }
      const auto count = static_cast<double>(corners_[i].size());
      const double varying = count == 3 ? 1.0 / 4 : 1.0 / 3;
      add_error(i, field,
                (1 - varying) / (count * count) * sum.cwiseAbs2() + varying / count * squares);
    }
    if (mesh_.order == 2) add_parabolas(field, means);
  }

  /// Quadratic cells on an even mesh all miss a parabola alike, so their fits hardly jump. The
  /// change of slope along each edge shows it.
  void add_parabolas(int field, const std::vector<Resultants>& means) const {
    constexpr double mean_square = 1.0 / 25;
    std::vector gradients(corner_count_, Eigen::Matrix<double, resultant_rows, 2>::Zero().eval());
    for (const auto& [from, to, turn, chords, weights, stretch] : links_) {
      const Resultants change = turned(means[to], turn) - means[from];
      gradients[from] += change * weights[0].transpose();
      gradients[to] += turned(change, std::conj(turn)) * weights[1].transpose();
    }
    for (int i = 0; i < mesh_.shell_count; ++i)
      for (int k = corners_.starts[i]; k < corners_.starts[i + 1]; ++k) {
        const auto& [from, to, turn, chords, weights, stretch] = links_[k];
        const Resultants bow =
            gradients[from] * chords[0] - turned(gradients[to] * chords[1], turn);
        add_error(i, field, mean_square * (stretch / 8 * bow).cwiseAbs2());
      }
  }

  const Solid& solid_;
  const Mesh& mesh_;
  const ShellPatches& patches_;
  CellEnergies& energies_;
  Eigen::Index fields_;
  std::vector<Compliances> compliances_;
  std::vector<int> corner_of_;  ///< For each vertex, its number among those at corners.
  int corner_count_ = 0;
  Graph corners_;
  VectorsOf<float> fits_;              ///< For each field, the scaled resultants at each corner.
  std::vector<Eigen::Matrix3d> axes_;  ///< Their axes.
  std::vector<Eigen::Matrix3d> vertex_axes_;
  std::vector<std::complex<double>> turns_;  ///< From each corner's axes to its vertex's.
  std::vector<Link> links_;                  ///< As many for each cell as it has corners.
  std::map<const EdgeSide*, EdgeLoads> edge_loads_;
};

}  // namespace

void estimate_shells(const Solid& solid, const Vectors& displacements,
                     std::span<const Excitation> causes, CellEnergies& energies) {
  const Mesh& mesh = solid.mesh;
  // The squared error at a face and a cell's corner, over its mean. Calibrated on exact solutions.
  const double peak_square = mesh.order == 2 ? 20 : 5;
  if (mesh.shell_count == 0) return;
  const ShellRecovery recovery(solid, displacements, energies);
  for (int j = 0; j < std::ssize(causes); ++j) {
    auto errors = energies.error.col(j).segment(mesh.solid_count, mesh.shell_count);
    for (const auto& kind : energies.kinds) errors += kind.col(j).head(mesh.shell_count);
    // Linear cells also misplace a mode's inertia, by about as much as they miss of its strains.
    if (mesh.order == 1 && causes[j].eigenvalue > 0) errors *= 2;
  }
  for (int j = 0; j < std::ssize(energies.squares); ++j)
    for (int c = mesh.solid_count; c < mesh.first_line(); ++c) {
      const auto of = [&](ShellStrain kind) {
        return peak_square * energies.moduli[c] * energies.kinds[kind](c - mesh.solid_count, j);
      };
      auto squares = energies.squares[j].row(c);
      squares.setConstant(of(stretching) + of(bending) + of(shearing));
      if (const auto layer = recovery.layer_components.find(c);
          layer != recovery.layer_components.end())
        squares += of(edge_layer) * layer->second.cwiseMin(1);
    }
}

}  // namespace fieldcast::fem
