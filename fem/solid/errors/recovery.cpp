#include "fem/solid/errors/recovery.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <map>

#include "fem/algebra/dense.hpp"
#include "fem/mesh/linear_fit.hpp"
#include "fem/solid/elements/solid_element.hpp"
#include "fem/solid/errors/member_errors.hpp"
#include "fem/solid/loading.hpp"

namespace fieldcast::fem {
namespace {

constexpr Eigen::Index most_fields_at_once = 16;

/// The mean square, over a cell, of the parabola that rises by 1 at the middle of one of its edges,
/// once its linear part is taken away. It is 1/45 in a hexahedron and 1/70 in a tetrahedron.
constexpr double parabola_mean_square = 1.0 / 50;
/// The mean square, over a cell, of the stress that cancels a unit traction on one face.
constexpr double traction_mean_square = 1.0 / 10;

bool is_loaded(const Excitation& cause) { return cause.load_time.has_value(); }

double depth_of(const Cell& cell, const CellValues& values) {
  return 1 / inverse_jacobian(values.jacobian(0), cell.element.dimension).norm();
}

/// Stress recovery for a few fields at once. A stress is a row that holds each field's xx, then
/// each field's yy, and so on, so that the work vectorises across the fields.
class Recovery {
 public:
  Recovery(const Solid& solid, const SurfaceMap& surface, const Vectors& displacements,
           std::span<const Excitation> causes)
      : solid_(solid),
        mesh_(solid.mesh),
        own_(solid.partition.comm(), mesh_.solid_count),
        fields_(static_cast<int>(displacements.cols())),
        result_{
            RowMatrix::Zero(mesh_.cells.size(), fields_),
            RowMatrix::Zero(mesh_.cells.size(), fields_), Eigen::VectorXd::Zero(mesh_.cells.size()),
            Eigen::VectorXd::Zero(mesh_.cells.size()), Eigen::VectorXd::Zero(mesh_.cells.size())},
        poisson_(mesh_.cells.size()),
        work_(6 * fields_) {
    result_.squares.assign(std::ranges::count_if(causes, is_loaded),
                           RowMatrix::Zero(mesh_.cells.size(), 6));
    number_vertices();
    fit_cells(displacements, causes);
    fit_gradients();
    compare_cells();
    compare_tractions(surface, causes);
  }

  [[nodiscard]] CellEnergies result() const {
    CellEnergies whole{own_.sum(result_.field), own_.sum(result_.error), own_.sum(result_.volumes),
                       own_.sum(result_.moduli), own_.sum(result_.depths)};
    for (const auto& squares : result_.squares) whole.squares.push_back(own_.sum(squares));
    return whole;
  }

 private:
  /// Numbers the recovery vertices. A corner on a material interface has one for each material.
  void number_vertices() {
    std::map<int, std::vector<int>> numbers;
    for (int c = 0; c < mesh_.solid_count; ++c) {
      auto& number = numbers[solid_.material_of_cell[c]];
      number.resize(mesh_.points.size(), -1);
      for (const int node : mesh_.cells[c].corners()) {
        if (number[node] < 0) {
          number[node] = static_cast<int>(sharers_.size());
          sharers_.push_back(0);
        }
        ++sharers_[number[node]];
        vertices_.items.push_back(number[node]);
      }
      vertices_.end_list();
    }
  }

  /// Adds, for each field, `volume` times the energy density of a `stress` in a cell.
  void add_energy(const double* stress, int cell, double volume, RowMatrix& energies) const {
    const double poisson = poisson_[cell];
    const double weight = volume / result_.moduli[cell];
    double* __restrict sums = &energies(cell, 0);
    if (const auto found = compliances_.find(cell); found != compliances_.end()) {
      const auto rows = RowMatrix::Map(stress, 6, fields_);
      energies.row(cell) +=
          volume * rows.cwiseProduct(found->second.lazyProduct(rows)).colwise().sum();
      return;
    }
    for (int j = 0; j < fields_; ++j) {
      const auto s = [&](int component) { return stress[component * fields_ + j]; };
      const double trace = s(0) + s(1) + s(2);
      const double squares =
          s(0) * s(0) + s(1) * s(1) + s(2) * s(2) + 2 * (s(3) * s(3) + s(4) * s(4) + s(5) * s(5));
      sums[j] += weight * ((1 + poisson) * squares - poisson * trace * trace);
    }
  }

  void add_error(const double* stress, int cell, double volume) {
    add_energy(stress, cell, volume, result_.error);
    for (int j = 0; j < std::ssize(result_.squares); ++j)
      for (int i = 0; i < 6; ++i)
        result_.squares[j](cell, i) += volume * stress[i * fields_ + j] * stress[i * fields_ + j];
  }

  [[nodiscard]] auto fits_of(int cell) {
    return fits_.middleRows(vertices_.starts[cell] - vertices_.starts[own_.first()],
                            std::ssize(vertices_[cell]));
  }

  /// Fits each cell's stresses by a linear field, and averages those at the vertices.
  void fit_cells(const Vectors& displacements, std::span<const Excitation> causes) {
    fits_.resize(vertices_.starts[own_.last()] - vertices_.starts[own_.first()], 6 * fields_);
    means_.setZero(std::ssize(sharers_), 6 * fields_);
    SolidElement cell(solid_);
    RowMatrix stresses;
    RowMatrix corners;
    for (int c = own_.first(); c < own_.last(); ++c) {
      cell.move_to(c);
      const auto& weights = cell.values().weights();
      const double volume = result_.volumes[c] = weights.sum();
      result_.moduli[c] = cell.mean_modulus();
      result_.depths[c] = depth_of(cell.cell(), cell.values());
      poisson_[c] = cell.resolved_poisson_ratio();
      if (!cell.elasticity().empty()) {
        const Mandel scales = to_mandel(Eigen::Matrix3d::Ones());
        compliances_[c] =
            scales.asDiagonal() * cell.elasticity()[0].inverse() * scales.asDiagonal();
      }
      cell.stresses(displacements, static_cast<int>(result_.squares.size()), stresses);
      for (int j = 0; j < fields_; ++j)
        if (const auto& inclusion = causes[j].inclusion; inclusion && inclusion->first == c)
          for (int i = 0; i < 6; ++i) stresses.col(i * fields_ + j).array() -= inclusion->second[i];
      cell.add_relieved_energy(stresses, &result_.error(c, 0));

      const auto& fit = linear_fit(cell.cell().element);
      corners.resize(fit.from_points.rows(), stresses.cols());
      combine(fit.from_points, stresses, corners);
      fits_of(c) = corners.cast<float>();
      for (int a = 0; a < corners.rows(); ++a)
        means_.row(vertices_[c][a]) += corners.row(a) / sharers_[vertices_[c][a]];
      integrate_linear(corners, volume, [&](const double* stress, double part) {
        add_energy(stress, c, part, result_.field);
      });

      corners = -corners;
      combine(fit.at_points, corners, stresses, 1);
      for (int q = 0; q < stresses.rows(); ++q) add_error(&stresses(q, 0), c, weights[q]);
    }
    means_ = own_.sum(means_);
  }

  /// Calls `add(stress, volume)` so as to integrate the square of the linear field that has the
  /// values `corners`.
  void integrate_linear(const RowMatrix& corners, double volume, const auto& add) {
    const auto count = static_cast<double>(corners.rows());
    const double varying = count == 4 ? 1.0 / 5 : 1.0 / 3.5;
    work_ = corners.row(0);
    for (int a = 1; a < corners.rows(); ++a) work_ += corners.row(a);
    add(work_.data(), volume * (1 - varying) / (count * count));
    for (int a = 0; a < corners.rows(); ++a) add(&corners(a, 0), volume * varying / count);
  }

  /// Calls `visit(from, to, tangent at from, tangent at to)` for the vertices of each edge of a
  /// cell. Each tangent is as long as the edge, and points along it.
  void for_each_edge(int c, const auto& visit) const {
    const Cell cell = mesh_.cells[c];
    for (const auto& [from, to, middle] : cell.element.edges) {
      const Point& start = mesh_.points[cell.nodes[from]];
      const Point chord = mesh_.points[cell.nodes[to]] - start;
      const Point bow = middle < 0
                            ? Point::Zero()
                            : Point(4 * (mesh_.points[cell.nodes[middle]] - start) - 2 * chord);
      visit(vertices_[c][from], vertices_[c][to], Point(bow + chord), Point(bow - chord));
    }
  }

  /// The gradient of the averaged stress at each vertex, by least squares over its edges. Long
  /// edges count the most, or the steep slope through a thin wall would leak along a fold.
  void fit_gradients() {
    gradients_.setZero(3 * means_.rows(), means_.cols());
    RowMatrix moments = RowMatrix::Zero(3 * means_.rows(), 3);
    const auto add = [&](int vertex, const Point& tangent, double sign) {
      moments.middleRows<3>(3 * vertex) += tangent * tangent.transpose();
      for (int i = 0; i < 3; ++i) gradients_.row(3 * vertex + i) += sign * tangent[i] * work_;
    };
    for (int c = own_.first(); c < own_.last(); ++c)
      for_each_edge(c, [&](int from, int to, const Point& leaving, const Point& returning) {
        work_ = means_.row(to) - means_.row(from);
        add(from, leaving, 1);
        add(to, returning, -1);
      });
    gradients_ = own_.sum(gradients_);
    moments = own_.sum(moments);
    RowMatrix sums(3, means_.cols());
    for (int vertex = 0; vertex < means_.rows(); ++vertex) {
      const Eigen::Matrix3d inverse = Eigen::Matrix3d(moments.middleRows<3>(3 * vertex)).inverse();
      sums = gradients_.middleRows<3>(3 * vertex);
      for (int i = 0; i < 3; ++i)
        gradients_.row(3 * vertex + i) =
            inverse(i, 0) * sums.row(0) + inverse(i, 1) * sums.row(1) + inverse(i, 2) * sums.row(2);
    }
  }

  /// Quadratic cells on an even mesh all miss a parabola alike, so their stresses hardly jump. The
  /// change of slope along each edge shows it.
  void compare_cells() {
    RowMatrix jumps;
    for (int c = own_.first(); c < own_.last(); ++c) {
      const double volume = result_.volumes[c];
      jumps = fits_of(c).cast<double>();
      for (int a = 0; a < jumps.rows(); ++a) jumps.row(a) -= means_.row(vertices_[c][a]);
      integrate_linear(jumps, volume,
                       [&](const double* stress, double part) { add_error(stress, c, part); });
      for_each_edge(c, [&](int from, int to, const Point& leaving, const Point& returning) {
        const auto slope = [&](int vertex, const Point& tangent) {
          return tangent[0] * gradients_.row(3 * vertex) +
                 tangent[1] * gradients_.row(3 * vertex + 1) +
                 tangent[2] * gradients_.row(3 * vertex + 2);
        };
        work_ = (slope(from, leaving) + slope(to, returning)) / 8;
        add_error(work_.data(), c, parabola_mean_square * volume);
      });
    }
  }

  /// The loads on one face, with a column for each field.
  struct Applied {
    RowMatrix tractions;  ///< Three rows for each of the whole face's quadrature points.
    /// Of the loads that cover only a part: three rows of forces for each node, and the integral
    /// of the squared traction.
    RowMatrix forces;
    Eigen::RowVectorXd squares;
  };

  /// The applied loads, by the number of the surface face.
  [[nodiscard]] std::map<int, Applied> applied_loads(const SurfaceMap& surface,
                                                     std::span<const Excitation> causes) const {
    std::map<int, Applied> loads;
    if (!is_loaded(causes[0])) return loads;
    const Loading loading(solid_);
    for (int j = 0; j < fields_ && is_loaded(causes[j]); ++j)
      loading.for_each_traction(
          *causes[j].load_time,
          [&](const Cell& face, const CellValues& values, int q, const Point& whole) {
            const Point traction = causes[j].load_share * whole;
            const int f = surface.find(face);
            if (f < 0 || f >= mesh_.surface.size()) return;
            auto& [tractions, forces, squares] = loads[f];
            if (tractions.size() == 0) {
              tractions.setZero(3 * std::ssize(mesh_.surface[f].element.quadrature), fields_);
              forces.setZero(3 * face.element.size(), fields_);
              squares.setZero(fields_);
            }
            if (!face.element.is_part()) {
              tractions.block<3, 1>(3 * q, j) += traction;
              return;
            }
            for (int a = 0; a < face.element.size(); ++a)
              forces.block<3, 1>(3 * a, j) += values.weight(q) * values.shapes(q)[a] * traction;
            squares[j] += values.weight(q) * traction.squaredNorm();
          });
    return loads;
  }

  /// Adds the L2 projection of the loads on cut faces to the whole face's tractions. Returns the
  /// integral of the squared remainder.
  [[nodiscard]] Eigen::RowVectorXd smear_parts(Applied& load, const CellValues& face) const {
    const RowMatrix& shapes = face.shapes();
    const Eigen::MatrixXd products = shapes.transpose() * face.weights().asDiagonal() * shapes;
    const RowMatrix forces = load.forces.reshaped<Eigen::RowMajor>(shapes.cols(), 3 * fields_);
    const RowMatrix nodal = products.inverse() * forces;
    const RowMatrix smeared = shapes * nodal;
    load.tractions += smeared.reshaped<Eigen::RowMajor>(3 * face.size(), fields_);
    const RowMatrix felt = nodal.cwiseProduct(forces);
    return (load.squares -
            felt.reshaped<Eigen::RowMajor>(3 * shapes.cols(), fields_).colwise().sum())
        .cwiseMax(0);
  }

  /// Adds the traction residual, which alone shows the error of a wall that is one cell thick.
  void compare_tractions(const SurfaceMap& surface, std::span<const Excitation> causes) {
    auto constrained = constrained_faces(solid_);
    const auto leave_out = [&](const Cells& faces) {
      for (int i = 0; i < faces.size(); ++i)
        if (const int f = surface.find(faces[i]); f >= 0 && f < mesh_.surface.size())
          constrained[f].set();
    };
    for (const auto& surface_term : solid_.structure.surface_terms)
      leave_out(surface_term.cells(mesh_, solid_.inputs));
    for (const auto& joint : solid_.unknowns.joints())
      for (const auto* faces : {&joint.cells, &joint.other_cells}) leave_out(*faces);
    for (int c = mesh_.solid_count; c < mesh_.first_line(); ++c)
      if (const int f = surface.find(mesh_.cells[c]); f < mesh_.surface.size())
        constrained[f].set();
    auto applied = applied_loads(surface, causes);
    CellValues values;
    RowMatrix corners;
    RowMatrix stresses;
    Eigen::RowVectorXd rest(fields_);
    for (int f = 0; f < mesh_.surface.size(); ++f) {
      const int c = surface.cell_of(f);
      if (!own_.owns(c) || constrained[f].all()) continue;
      const Cell face = mesh_.surface[f];
      values.map(face, mesh_.points);
      const auto cell_corners = mesh_.cells[c].corners();
      corners.resize(face.element.corner_count, 6 * fields_);
      for (int a = 0; a < corners.rows(); ++a)
        corners.row(a) =
            fits_of(c)
                .row(std::ranges::find(cell_corners, face.nodes[a]) - cell_corners.begin())
                .cast<double>();
      stresses.resize(values.size(), corners.cols());
      combine(linear_fit(face.element).at_points, corners, stresses);

      const double compliance = compliances_.contains(c)
                                    ? compliances_[c].diagonal().maxCoeff()
                                    : 2 * (1 + poisson_[c]) / result_.moduli[c];
      const double depth = depth_reached(face, values.weights().sum(), c);
      const auto load = applied.find(f);
      if (load != applied.end() && !load->second.squares.isZero(0)) {
        rest = traction_mean_square * depth * smear_parts(load->second, values);
        result_.error.row(c) += compliance * rest;
        for (int j = 0; j < std::ssize(result_.squares); ++j)
          result_.squares[j].row(c).head<3>().array() += rest[j] / 3;
      }
      for (int q = 0; q < values.size(); ++q) {
        const Point normal = values.normal(q);
        for (int i = 0; i < 3; ++i) {
          if (constrained[f][i]) continue;
          const auto part = [&](int k) {
            return normal[k] * stresses.row(q).segment(stress_index[i][k] * fields_, fields_);
          };
          rest = part(0) + part(1) + part(2);
          if (load != applied.end()) rest -= load->second.tractions.row(3 * q + i);
          rest = traction_mean_square * depth * values.weight(q) * rest.cwiseAbs2();
          result_.error.row(c) += compliance * rest;
          for (int j = 0; j < std::ssize(result_.squares); ++j)
            for (int k = 0; k < 3; ++k)
              result_.squares[j](c, stress_index[i][k]) += normal[k] * normal[k] * rest[j];
        }
      }
    }
  }

  /// The decay depth of a traction residual: the lesser of cell depth and face width.
  [[nodiscard]] double depth_reached(const Cell& face, double area, int cell) const {
    double longest = 0;
    for (const auto& edge : face.element.edges)
      longest = std::max(
          longest,
          (mesh_.points[face.nodes[edge.to]] - mesh_.points[face.nodes[edge.from]]).norm());
    return std::min(result_.volumes[cell] / area, area / longest);
  }

  const Solid& solid_;
  const Mesh& mesh_;
  Partition own_;  ///< This rank's range of the solid cells.
  int fields_;
  CellEnergies result_;
  std::vector<double> poisson_;
  std::map<int, Matrix6> compliances_;  ///< Of the orthotropic cells, by stress component.
  Graph vertices_;                      ///< The recovery vertices of each cell.
  std::vector<int> sharers_;
  VectorsOf<float> fits_;  ///< A row for each corner of this rank's cells.
  RowMatrix means_;        ///< A row for each vertex.
  RowMatrix gradients_;    ///< Three rows for each vertex.
  Eigen::RowVectorXd work_;
};

}  // namespace

Eigen::VectorXd CellEnergies::error_work(int column, int other) const {
  Eigen::VectorXd work = whole_error(column).cwiseProduct(whole_error(other)).cwiseSqrt();
  if (rounding.rows() == 0) return work;
  auto of_members = work.tail(rounding.rows());
  of_members = unseen.col(column).cwiseProduct(unseen.col(other)).cwiseSqrt().tail(rounding.rows());
  for (const auto& kind : kinds)
    of_members += kind.col(column).cwiseProduct(kind.col(other)).cwiseSqrt();
  return work;
}

CellEnergies recover(const Solid& solid, const SurfaceMap& surface, const Vectors& displacements,
                     std::span<const Excitation> causes) {
  CellEnergies all{RowMatrix(solid.mesh.cells.size(), displacements.cols()),
                   RowMatrix(solid.mesh.cells.size(), displacements.cols())};
  const auto most = solid.mesh.solid_count > 0 ? most_fields_at_once : displacements.cols();
  for (Eigen::Index first = 0; first < displacements.cols(); first += most) {
    const auto count = std::min(most, displacements.cols() - first);
    auto some = Recovery(solid, surface, displacements.middleCols(first, count),
                         causes.subspan(first, count))
                    .result();
    all.field.middleCols(first, count) = some.field;
    all.error.middleCols(first, count) = some.error;
    std::ranges::move(some.squares, std::back_inserter(all.squares));
    all.volumes = std::move(some.volumes);
    all.moduli = std::move(some.moduli);
    all.depths = std::move(some.depths);
  }
  all.rounding.resize(solid.mesh.cells.size() - solid.mesh.solid_count, displacements.cols());
  all.kinds.fill(RowMatrix::Zero(all.rounding.rows(), all.rounding.cols()));
  estimate_shells(solid, displacements, causes, all);
  estimate_lines(solid, displacements, causes, all);
  return all;
}

std::vector<std::bitset<3>> constrained_faces(const Solid& solid) {
  std::vector<std::bitset<3>> constrained(solid.mesh.surface.size(), 0b111);
  for (int f = 0; f < solid.mesh.surface.size(); ++f)
    for (const int node : solid.mesh.surface[f].nodes)
      constrained[f] &= solid.unknowns.constrained(node);
  return constrained;
}

}  // namespace fieldcast::fem
