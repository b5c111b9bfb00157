#include "fem/heat/skin.hpp"

#include <Eigen/LU>
#include <Eigen/SparseCholesky>
#include <map>
#include <set>

namespace fieldcast::fem::heat {

/// The end face of the bar. Its cells are quadratic whatever the mesh's are, since the field falls
/// faster than the temperature does.
class SkinEffect::CrossSection {
 public:
  CrossSection(const Mesh& mesh, const Extrusion& extrusion, const Cells& wall)
      : column_count_(extrusion.column_count()) {
    std::set<std::vector<int>> on_wall;
    for (int f = 0; f < wall.size(); ++f)
      for (const auto& columns : quadratic_nodes(wall[f], extrusion)) on_wall.insert(columns);

    std::map<std::vector<int>, int> unknowns;
    for (int f = 0; f < mesh.surface.size(); ++f) {
      const Cell face = mesh.surface[f];
      if (std::ranges::any_of(face.nodes, [&](int node) { return extrusion.plane_of(node) > 0; }))
        continue;
      auto& patch = patches_.emplace_back(map_face(face, mesh, extrusion));
      for (const auto& columns : quadratic_nodes(face, extrusion))
        patch.unknowns.push_back(
            on_wall.contains(columns)
                ? -1
                : unknowns.try_emplace(columns, unknowns.size()).first->second);
    }
    assemble(static_cast<int>(unknowns.size()));
  }

  std::vector<double> shares(double depth) {
    const Eigen::MatrixXd field = field_at(depth);
    std::vector<double> result(column_count_);
    double total = 0;
    Eigen::Matrix<double, Eigen::Dynamic, 2, 0, 9> nodal;
    for (const auto& patch : patches_) {
      nodal.setZero(std::ssize(patch.unknowns), 2);
      for (int a = 0; a < nodal.rows(); ++a)
        if (patch.unknowns[a] >= 0) nodal.row(a) = field.row(patch.unknowns[a]);
      for (const auto& point : patch.points) {
        const double heat = point.weight * point.gradients.lazyProduct(nodal).squaredNorm();
        total += heat;
        for (int a = 0; a < point.mesh_shapes.size(); ++a)
          result[patch.columns[a]] += heat * point.mesh_shapes[a];
      }
    }
    for (auto& share : result) share /= total;
    return result;
  }

 private:
  using Shapes = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, 9>;
  struct Sample {
    double weight;
    Shapes shapes;
    Shapes mesh_shapes;  ///< The shape functions of the mesh's own face.
    Eigen::Matrix<double, 2, Eigen::Dynamic, 0, 2, 9> gradients;
  };
  struct Patch {
    std::vector<int> columns;
    std::vector<int> unknowns;  ///< -1 on the wall.
    std::vector<Sample> points;
  };

  struct Subspace {
    Eigen::MatrixXd basis;
    Eigen::MatrixXd diffusion;
    Eigen::VectorXd source;
  };

  /// Names each node of the quadratic face by the columns of the corners that it lies between.
  static std::vector<std::vector<int>> quadratic_nodes(const Cell& face,
                                                       const Extrusion& extrusion) {
    auto nodes = Element::of(face.element.shape, 2).parents;
    for (auto& corners : nodes) {
      for (int& corner : corners) corner = extrusion.column_of(face.nodes[corner]);
      corners = distinct(std::move(corners));
    }
    return nodes;
  }

  static Patch map_face(const Cell& face, const Mesh& mesh, const Extrusion& extrusion) {
    const auto& element = Element::of(face.element.shape, 2);
    Patch patch;
    Eigen::MatrixXd corners(face.element.size(), 2);
    for (int a = 0; a < face.element.size(); ++a) {
      patch.columns.push_back(extrusion.column_of(face.nodes[a]));
      for (int i = 0; i < 2; ++i)
        corners(a, i) = mesh.points[face.nodes[a]][(extrusion.axis + 1 + i) % 3];
    }
    // The face's own shape functions, in terms of the quadratic ones.
    Eigen::MatrixXd own = Eigen::MatrixXd::Identity(element.size(), face.element.size());
    for (int a = face.element.size(); a < element.size(); ++a)
      for (const int parent : element.parents[a]) own(a, parent) = 1.0 / element.parents[a].size();
    const Eigen::MatrixXd positions = own.lazyProduct(corners);
    for (const auto& [weight, shapes] : element.quadrature) {
      const Eigen::Matrix2d jacobian = shapes.gradients.topRows<2>().lazyProduct(positions);
      patch.points.push_back({weight * std::abs(jacobian.determinant()), shapes.values,
                              own.transpose().lazyProduct(shapes.values),
                              jacobian.inverse().lazyProduct(shapes.gradients.topRows<2>())});
    }
    return patch;
  }

  void assemble(int size) {
    std::vector<Eigen::Triplet<double>> diffusion;
    std::vector<Eigen::Triplet<double>> storage;
    source_.setZero(size);
    for (const auto& patch : patches_)
      for (int a = 0; a < std::ssize(patch.unknowns); ++a)
        for (int b = 0; patch.unknowns[a] >= 0 && b < std::ssize(patch.unknowns); ++b) {
          double k = 0;
          double m = 0;
          for (const auto& point : patch.points) {
            k += point.weight * point.gradients.col(a).dot(point.gradients.col(b));
            m += point.weight * point.shapes[a] * point.shapes[b];
          }
          source_[patch.unknowns[a]] += m;
          if (patch.unknowns[b] < 0) continue;
          diffusion.emplace_back(patch.unknowns[a], patch.unknowns[b], k);
          storage.emplace_back(patch.unknowns[a], patch.unknowns[b], m);
        }
    diffusion_.resize(size, size);
    diffusion_.setFromTriplets(diffusion.begin(), diffusion.end());
    storage_.resize(size, size);
    storage_.setFromTriplets(storage.begin(), storage.end());
  }

  /// A Krylov space of (K + sM)^-1 M, orthonormal in M. It holds the field to about five digits
  /// for every depth whose own s is within a factor of 32, for the price of one real factorisation.
  [[nodiscard]] Subspace subspace_around(double depth) const {
    const Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver(diffusion_ +
                                                                    2 / (depth * depth) * storage_);
    Eigen::MatrixXd basis(source_.size(), std::min<Eigen::Index>(40, source_.size()));
    Eigen::VectorXd weighted = source_;
    int size = 0;
    for (; size < basis.cols(); ++size) {
      Eigen::VectorXd next = solver.solve(weighted);
      const double before = next.norm();
      for (int pass = 0; pass < 2; ++pass)
        next -= basis.leftCols(size) * (basis.leftCols(size).transpose() * (storage_ * next));
      if (next.norm() < 1e-10 * before) break;
      basis.col(size) = next / std::sqrt(next.dot(storage_ * next));
      weighted = storage_ * basis.col(size);
    }
    basis.conservativeResize(Eigen::NoChange, size);
    return {basis, basis.transpose() * (diffusion_ * basis), basis.transpose() * source_};
  }

  /// The real and imaginary parts of 1 - H, which solves  (K + isM) x = isM 1  with s = 2 /
  /// depth^2.
  [[nodiscard]] Eigen::MatrixXd field_at(double depth) {
    const int band = static_cast<int>(std::floor(std::log2(depth) / 5 + 1e-9));
    if (!subspaces_.contains(band)) subspaces_[band] = subspace_around(std::exp2(5 * band + 2.5));
    const auto& [basis, diffusion, source] = subspaces_[band];
    const auto size = basis.cols();
    const Eigen::MatrixXd storage = 2 / (depth * depth) * Eigen::MatrixXd::Identity(size, size);
    Eigen::MatrixXd matrix(2 * size, 2 * size);
    matrix << diffusion, -storage, storage, diffusion;
    Eigen::VectorXd right = Eigen::VectorXd::Zero(2 * size);
    right.tail(size) = storage * source;
    const Eigen::VectorXd parts = matrix.partialPivLu().solve(right);
    return basis * parts.reshaped(size, 2);
  }

  int column_count_;
  std::vector<Patch> patches_;
  Eigen::SparseMatrix<double> diffusion_;
  Eigen::SparseMatrix<double> storage_;
  Eigen::VectorXd source_;
  std::map<int, Subspace> subspaces_;  ///< One for each band of skin depths.
};

SkinEffect::SkinEffect(const Mesh& mesh, const Extrusion& extrusion, const Cells& wall)
    : section_(std::make_unique<CrossSection>(mesh, extrusion, wall)) {}

SkinEffect::~SkinEffect() = default;

std::vector<double> SkinEffect::shares(double depth) { return section_->shares(depth); }

}  // namespace fieldcast::fem::heat
