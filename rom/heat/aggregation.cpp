#include "rom/heat/aggregation.hpp"

#include <Eigen/CholmodSupport>
#include <Eigen/LU>
#include <map>

#include "fem/heat/distributed_loads.hpp"
#include "fem/heat/induction.hpp"

namespace fieldcast::rom {
namespace {

/// The row sums of a quadratic cell's mass matrix may be negative. Its diagonal is not.
Eigen::VectorXd positive_volumes(const fem::heat::MaterialBlock& block) {
  const Eigen::Map<const Eigen::VectorXd> sums(block.volumes.data(), std::ssize(block.volumes));
  if (block.mass.empty()) return sums;
  Eigen::VectorXd diagonal = Eigen::VectorXd::Zero(sums.size());
  for (int row = 0; row < sums.size(); ++row)
    for (int e = block.starts[row]; e < block.starts[row + 1]; ++e)
      if (block.columns[e] == row) diagonal[row] = block.mass[e];
  return diagonal * (sums.sum() / diagonal.sum());
}

/// The features of one aggregate's columns, relative to their mean.
struct FeatureCluster {
  FeatureCluster(const Aggregation& aggregation, int aggregate, const Eigen::MatrixXd& features) {
    for (int column = 0; column < features.rows(); ++column)
      if (aggregation.aggregate_of[column] == aggregate) columns.push_back(column);
    offsets = features(columns, Eigen::all);
    offsets.rowwise() -= offsets.colwise().mean().eval();
    radius = offsets.rowwise().norm().maxCoeff(&farthest);
  }

  /// Each column's coordinate along the first principal axis, by power iteration.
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

CrossSection::CrossSection(const fem::heat::Problem& problem) {
  const auto& body = *problem.body;
  if (!problem.description.terms_of<fem::heat::Inductor>().empty()) places = body.extrusion->planes;
  const int step = planes();
  const double length = step > 1 ? (places[1] - places[0]) / 2 : 1;  // The first plane's share.
  volumes.resize(body.subdomain.size() / step, std::ssize(body.blocks));
  for (const auto& block : body.blocks) {
    volumes.col(std::ssize(conduction)) =
        positive_volumes(block)(Eigen::seqN(0, columns(), step)) / length;
    std::vector<Eigen::Triplet<double>> entries;
    for (int column = 0; column < columns(); ++column)
      for (int e = block.starts[column * step]; e < block.starts[column * step + 1]; ++e)
        // Coupling to the next plane is folded into this one, so axial conduction cancels.
        entries.emplace_back(column, block.columns[e] / step, block.conduction[e] / length);
    conduction.emplace_back(columns(), columns()).setFromTriplets(entries.begin(), entries.end());
  }
}

Aggregation initial_aggregation(fem::heat::Problem& problem, const CrossSection& section) {
  const auto boundaries = problem.description.terms_of<fem::heat::Boundary>();
  std::vector<int> bound(section.columns(), -1);
  for (const auto* induction : problem.loads.loads_of<fem::heat::Induction>())
    for (const auto& entry : induction->rim()) bound[entry.first] = -2;
  for (int b = 0; section.planes() != 2 && b < std::ssize(boundaries); ++b)
    for (const int node : boundaries[b]->nodes(*problem.body->mesh, problem.inputs))
      if (const int local = problem.subdomain().local(node);
          local % section.planes() == section.planes() / 2)
        bound[local / section.planes()] = b;
  for (const int node : problem.loads.dirichlet_nodes())
    bound[node] = problem.loads.dirichlet_term(node);

  Aggregation aggregation;
  std::map<std::vector<int>, int> kinds;
  for (int column = 0; column < section.columns(); ++column) {
    std::vector kind{bound[column]};
    for (int m = 0; m < section.volumes.cols(); ++m)
      if (section.volumes(column, m) > 0) kind.push_back(m);
    aggregation.aggregate_of.push_back(kinds.try_emplace(kind, kinds.size()).first->second);
  }
  aggregation.count = static_cast<int>(kinds.size());
  return aggregation;
}

void refine(Aggregation& aggregation, const Eigen::MatrixXd& features, int count) {
  if (features.size() == 0) return;
  const double negligible = 1e-4 * features.rowwise().norm().maxCoeff();
  std::vector<double> radii(aggregation.count);
  for (int aggregate = 0; aggregate < aggregation.count; ++aggregate)
    radii[aggregate] = FeatureCluster(aggregation, aggregate, features).radius;
  while (aggregation.count < count) {
    const int widest = std::ranges::max_element(radii) - radii.begin();
    if (radii[widest] <= negligible) return;
    const FeatureCluster cluster(aggregation, widest, features);
    const auto along = cluster.along_axis();
    const double middle = (along.minCoeff() + along.maxCoeff()) / 2;
    for (int i = 0; i < along.size(); ++i)
      if (along[i] > middle) aggregation.aggregate_of[cluster.columns[i]] = aggregation.count;
    radii[widest] = FeatureCluster(aggregation, widest, features).radius;
    radii.push_back(FeatureCluster(aggregation, aggregation.count++, features).radius);
  }
}

Eigen::MatrixXd aggregate_shapes(const CrossSection& section, const Aggregation& aggregation,
                                 std::span<const double> conductivities,
                                 std::span<const int> fixed) {
  const Eigen::VectorXd volumes = section.volumes.rowwise().sum();
  Eigen::SparseMatrix<double> energy(section.columns(), section.columns());
  for (std::size_t m = 0; m < conductivities.size(); ++m)
    energy += conductivities[m] * section.conduction[m];
  // A small diagonal shift makes the matrix definite, and a large penalty fixes a node.
  Eigen::VectorXd ties = 1e-7 * energy.diagonal().cwiseQuotient(volumes).minCoeff() * volumes;
  for (const int column : fixed) ties[column] = 1e8 * energy.coeff(column, column);
  energy.diagonal() += ties;

  Eigen::MatrixXd shapes = Eigen::MatrixXd::Zero(section.columns(), aggregation.count);
  for (int column = 0; column < section.columns(); ++column)
    shapes(column, aggregation.aggregate_of[column]) = ties[column];
  const Eigen::CholmodDecomposition<Eigen::SparseMatrix<double>> solver(energy);
  if (solver.info() != Eigen::Success)
    throw WorkError("the conduction matrix cannot be factorised. Use a coarser mesh.");
  shapes = solver.solve(shapes).eval();

  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(aggregation.count, aggregation.count);
  Eigen::VectorXd totals = Eigen::VectorXd::Zero(aggregation.count);
  for (int column = 0; column < section.columns(); ++column) {
    sums.row(aggregation.aggregate_of[column]) += volumes[column] * shapes.row(column);
    totals[aggregation.aggregate_of[column]] += volumes[column];
  }
  const Eigen::MatrixXd means = totals.cwiseInverse().asDiagonal() * sums;
  shapes *= means.partialPivLu().inverse();
  // Restore the partition of unity, so that a uniform temperature conducts no heat.
  for (int column = 0; column < section.columns(); ++column)
    shapes(column, aggregation.aggregate_of[column]) += 1 - shapes.row(column).sum();
  return shapes;
}

}  // namespace fieldcast::rom
