#include "rom/heat/slab.hpp"

#include <Eigen/CholmodSupport>
#include <Eigen/LU>
#include <map>

#include "fem/heat/distributed_loads.hpp"
#include "fem/heat/induction.hpp"

namespace fieldcast::rom {
namespace {

/// The row sums of a quadratic cell's mass matrix may be negative. Its diagonal is not.
Eigen::VectorXd positive_volumes(const fem::heat::MaterialBlock& zone) {
  const Eigen::Map<const Eigen::VectorXd> sums(zone.volumes.data(), std::ssize(zone.volumes));
  if (zone.mass.empty()) return sums;
  Eigen::VectorXd diagonal = Eigen::VectorXd::Zero(sums.size());
  for (int row = 0; row < sums.size(); ++row)
    for (int e = zone.starts[row]; e < zone.starts[row + 1]; ++e)
      if (zone.columns[e] == row) diagonal[row] = zone.mass[e];
  return diagonal * (sums.sum() / diagonal.sum());
}

/// The columns of one lump, about their centre.
struct Cloud {
  Cloud(const Partition& partition, int lump, const Eigen::MatrixXd& features) {
    for (int column = 0; column < features.rows(); ++column)
      if (partition.lump_of[column] == lump) columns.push_back(column);
    offsets = features(columns, Eigen::all);
    offsets.rowwise() -= offsets.colwise().mean().eval();
    radius = offsets.rowwise().norm().maxCoeff(&farthest);
  }

  /// How far each column lies along the cloud's longest axis.
  [[nodiscard]] Eigen::VectorXd along_axis() const {
    Eigen::VectorXd along = offsets * offsets.row(farthest).transpose();
    for (int round = 0; round < 20; ++round)
      along = offsets * (offsets.transpose() * along).normalized();
    return along;
  }

  std::vector<int> columns;
  Eigen::MatrixXd offsets;
  Eigen::Index farthest = 0;
  double radius;
};

}  // namespace

Slab::Slab(const fem::heat::Problem& problem) {
  const auto& body = *problem.body;
  if (!problem.description.terms_of<fem::heat::Inductor>().empty()) places = body.extrusion->planes;
  const int step = planes();
  const double length = step > 1 ? (places[1] - places[0]) / 2 : 1;  // Of the first plane.
  volumes.resize(body.subdomain.size() / step, std::ssize(body.blocks));
  for (const auto& zone : body.blocks) {
    volumes.col(std::ssize(conduction)) =
        positive_volumes(zone)(Eigen::seqN(0, columns(), step)) / length;
    std::vector<Eigen::Triplet<double>> entries;
    for (int column = 0; column < columns(); ++column)
      for (int e = zone.starts[column * step]; e < zone.starts[column * step + 1]; ++e)
        // What passes to the next plane joins the diagonal, which it cancels there.
        entries.emplace_back(column, zone.columns[e] / step, zone.conduction[e] / length);
    conduction.emplace_back(columns(), columns()).setFromTriplets(entries.begin(), entries.end());
  }
}

Partition natural_partition(fem::heat::Problem& problem, const Slab& slab) {
  const auto boundaries = problem.description.terms_of<fem::heat::Boundary>();
  std::vector<int> bound(slab.columns(), -1);
  for (const auto* induction : problem.loads.loads_of<fem::heat::Induction>())
    for (const auto& entry : induction->rim()) bound[entry.first] = -2;
  for (int b = 0; slab.planes() != 2 && b < std::ssize(boundaries); ++b)
    for (const int node : boundaries[b]->nodes(*problem.body->mesh, problem.inputs))
      if (const int local = problem.subdomain().local(node);
          local % slab.planes() == slab.planes() / 2)
        bound[local / slab.planes()] = b;
  for (const int node : problem.loads.dirichlet_nodes())
    bound[node] = problem.loads.dirichlet_term(node);

  Partition partition;
  std::map<std::vector<int>, int> kinds;
  for (int column = 0; column < slab.columns(); ++column) {
    std::vector kind{bound[column]};
    for (int m = 0; m < slab.volumes.cols(); ++m)
      if (slab.volumes(column, m) > 0) kind.push_back(m);
    partition.lump_of.push_back(kinds.try_emplace(kind, kinds.size()).first->second);
  }
  partition.count = static_cast<int>(kinds.size());
  return partition;
}

void refine(Partition& partition, const Eigen::MatrixXd& features, int count) {
  if (features.size() == 0) return;
  const double negligible = 1e-4 * features.rowwise().norm().maxCoeff();
  std::vector<double> radii(partition.count);
  for (int lump = 0; lump < partition.count; ++lump)
    radii[lump] = Cloud(partition, lump, features).radius;
  while (partition.count < count) {
    const int widest = std::ranges::max_element(radii) - radii.begin();
    if (radii[widest] <= negligible) return;
    const Cloud cloud(partition, widest, features);
    const auto along = cloud.along_axis();
    const double middle = (along.minCoeff() + along.maxCoeff()) / 2;
    for (int i = 0; i < along.size(); ++i)
      if (along[i] > middle) partition.lump_of[cloud.columns[i]] = partition.count;
    radii[widest] = Cloud(partition, widest, features).radius;
    radii.push_back(Cloud(partition, partition.count++, features).radius);
  }
}

Eigen::MatrixXd lump_shapes(const Slab& slab, const Partition& partition,
                            std::span<const double> conductivities, std::span<const int> held) {
  const Eigen::VectorXd volumes = slab.volumes.rowwise().sum();
  Eigen::SparseMatrix<double> energy(slab.columns(), slab.columns());
  for (std::size_t m = 0; m < conductivities.size(); ++m)
    energy += conductivities[m] * slab.conduction[m];
  // A little capacity makes the matrix definite, and a great deal pins a node.
  Eigen::VectorXd ties = 1e-7 * energy.diagonal().cwiseQuotient(volumes).minCoeff() * volumes;
  for (const int column : held) ties[column] = 1e8 * energy.coeff(column, column);
  energy.diagonal() += ties;

  Eigen::MatrixXd shapes = Eigen::MatrixXd::Zero(slab.columns(), partition.count);
  for (int column = 0; column < slab.columns(); ++column)
    shapes(column, partition.lump_of[column]) = ties[column];
  const Eigen::CholmodDecomposition<Eigen::SparseMatrix<double>> solver(energy);
  if (solver.info() != Eigen::Success)
    throw WorkError("the conduction matrix cannot be factorised. Use a coarser mesh.");
  shapes = solver.solve(shapes).eval();

  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(partition.count, partition.count);
  Eigen::VectorXd totals = Eigen::VectorXd::Zero(partition.count);
  for (int column = 0; column < slab.columns(); ++column) {
    sums.row(partition.lump_of[column]) += volumes[column] * shapes.row(column);
    totals[partition.lump_of[column]] += volumes[column];
  }
  const Eigen::MatrixXd means = totals.cwiseInverse().asDiagonal() * sums;
  shapes *= means.partialPivLu().inverse();
  // Rounding must not make a uniform temperature conduct.
  for (int column = 0; column < slab.columns(); ++column)
    shapes(column, partition.lump_of[column]) += 1 - shapes.row(column).sum();
  return shapes;
}

}  // namespace fieldcast::rom
