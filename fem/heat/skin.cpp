#include "fem/heat/skin.hpp"

#include <Eigen/LU>
#include <Eigen/SparseCholesky>
#include <map>
#include <set>

namespace fieldcast::fem::heat {

/// The end face of the bar. Its cells are quadratic whatever the mesh's are, since the field falls
/// faster than the temperature does.
class SkinEffect::Section {
 public:
  Section(const Mesh& mesh, const Extrusion& extrusion, const Cells& wall)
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
    assemble(2 * static_cast<int>(unknowns.size()));
  }

  std::vector<double> shares(double depth) {
    const double sigma = 2 / (depth * depth);
    solver_.factorize(diffusion_ + sigma * storage_);
    const Eigen::VectorXd field = solver_.solve(sigma * source_);
    std::vector<double> result(column_count_);
    double total = 0;
    Eigen::Matrix<double, Eigen::Dynamic, 2, 0, 9> nodal;
    for (const auto& patch : patches_) {
      nodal.setZero(std::ssize(patch.unknowns), 2);
      for (int a = 0; a < nodal.rows(); ++a)
        if (patch.unknowns[a] >= 0) nodal.row(a) = field.segment<2>(2 * patch.unknowns[a]);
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
    Shapes mesh_shapes;  ///< Those of the mesh's own face.
    Eigen::Matrix<double, 2, Eigen::Dynamic, 0, 2, 9> gradients;
  };
  struct Patch {
    std::vector<int> columns;
    std::vector<int> unknowns;  ///< -1 on the wall.
    std::vector<Sample> points;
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

  /// With H = 1 + a + ib the equations are  K a - s M b = 0  and  -s M a - K b = s M 1.  That is
  /// quasi-definite, so it factorises in real numbers without pivoting.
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
          const int row = 2 * patch.unknowns[a];
          const int column = 2 * patch.unknowns[b];
          source_[row + 1] += m;
          if (column < 0) continue;
          diffusion.insert(diffusion.end(), {{row, column, k}, {row + 1, column + 1, -k}});
          storage.insert(storage.end(), {{row, column + 1, -m}, {row + 1, column, -m}});
        }
    diffusion_.resize(size, size);
    diffusion_.setFromTriplets(diffusion.begin(), diffusion.end());
    storage_.resize(size, size);
    storage_.setFromTriplets(storage.begin(), storage.end());
    solver_.analyzePattern(diffusion_ + storage_);
  }

  int column_count_;
  std::vector<Patch> patches_;
  Eigen::SparseMatrix<double> diffusion_;
  Eigen::SparseMatrix<double> storage_;
  Eigen::VectorXd source_;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver_;
};

SkinEffect::SkinEffect(const Mesh& mesh, const Extrusion& extrusion, const Cells& wall)
    : section_(std::make_unique<Section>(mesh, extrusion, wall)) {}

SkinEffect::~SkinEffect() = default;

std::vector<double> SkinEffect::shares(double depth) { return section_->shares(depth); }

}  // namespace fieldcast::fem::heat
