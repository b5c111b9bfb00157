#include "rom/heat/projection.hpp"

#include <Eigen/LU>
#include <numbers>
#include <numeric>

#include "fem/heat/induction.hpp"
#include "fem/mesh/cell_values.hpp"
#include "surrogate/dense.hpp"

namespace fieldcast::rom {
namespace {

namespace heat = fem::heat;

void append(std::vector<double>& values, const Eigen::MatrixXd& matrix) {
  values.insert(values.end(), matrix.data(), matrix.data() + matrix.size());
}

/// A diagonal D for which D - K is positive semi-definite: Gershgorin's, scaled down to touch.
Eigen::VectorXd diagonal_bound(const Eigen::MatrixXd& conduction) {
  const Eigen::VectorXd sums =
      conduction.cwiseAbs().rowwise().sum().array() + 1e-12 * conduction.trace() + 1e-300;
  Eigen::VectorXd mode = Eigen::VectorXd::LinSpaced(sums.size(), 1, 1e3).array().sin();
  for (int round = 0; round < 300; ++round)
    mode = (conduction * mode).cwiseQuotient(sums).normalized();
  return 1.01 * mode.dot(conduction * mode) / (mode.dot(sums.cwiseProduct(mode)) + 1e-300) * sums;
}

}  // namespace

const Eigen::MatrixXd& Projection::shapes(const heat::Problem& problem) {
  if (std::exchange(body_, problem.body) == problem.body) return shapes_;
  const auto& partition = layout_.partition;
  slab_.emplace(problem);
  shapes_ = lump_shapes(*slab_, partition, layout_.conductivities, problem.loads.dirichlet_nodes());
  volumes_.setZero(partition.count, slab_->volumes.cols());
  for (int column = 0; column < slab_->columns(); ++column)
    volumes_.row(partition.lump_of[column]) += slab_->volumes.row(column);
  conduction_.clear();
  decay_.clear();
  for (const auto& matrix : slab_->conduction)
    append(decay_, diagonal_bound(conduction_.emplace_back(
                       dense::transposed_product(shapes_, matrix * shapes_))));
  return shapes_;
}

void Projection::add_conduction(const heat::Problem& problem, Numbers& numbers) const {
  const auto& [low, high] = layout_.temperatures;
  Eigen::VectorXd capacities = Eigen::VectorXd::Zero(volumes_.rows());
  for (int m = 0; m < volumes_.cols(); ++m) {
    const auto& capacity = problem.curves[m]->capacity;
    capacities +=
        (capacity(high).integral - capacity(low).integral) / (high - low) * volumes_.col(m);
  }
  append(numbers["capacities"], capacities);
  for (const auto& matrix : conduction_) append(numbers["conduction"], matrix);
  numbers["decay"] = decay_;
  numbers["places"] = slab_->places;
  numbers["axial"] = {slab_->planes() > 1 ? volumes_.sum() / capacities.sum() : 0};
}

void Projection::add_tables(const heat::Problem& problem, Numbers& numbers) const {
  const auto& range = layout_.temperatures;
  auto& tables = numbers["tables"];
  for (int table = 0; table < layout_.table_count; ++table) {
    const Eigen::RowVectorXd mixture =
        table < volumes_.cols()
            ? Eigen::RowVectorXd::Unit(volumes_.cols(), table).eval()
            : volumes_.row(std::ranges::find(layout_.table_of, table) - layout_.table_of.begin());
    const auto enthalpy = [&](double temperature) {
      double sum = 0;
      for (int m = 0; m < mixture.size(); ++m)
        sum += mixture[m] * problem.curves[m]->capacity(temperature).integral;
      return sum;
    };
    for (int row = 0; row <= layout_.pieces; ++row) {
      const double wanted =
          std::lerp(enthalpy(range.low), enthalpy(range.high), 1.0 * row / layout_.pieces);
      auto [below, above] = range;
      while (above - below > 1e-11 * range.span())
        (enthalpy((below + above) / 2) < wanted ? below : above) = (below + above) / 2;
      tables.push_back(below);
      for (const auto& curves : problem.curves)
        tables.push_back(curves->conductivity(below).integral);
    }
  }
}

void Projection::add_temperatures(heat::Problem& problem, Numbers& numbers) const {
  const auto& [lump_of, lumps] = layout_.partition;
  const int planes = slab_->planes();
  const auto share = [&](int column) {
    return slab_->volumes.row(column).sum() / volumes_.row(layout_.partition.lump_of[column]).sum();
  };
  auto& start = numbers["start"] = std::vector<double>(planes * lumps);
  for (int node = 0; node < problem.subdomain().size(); ++node) {
    const auto& point = problem.body->mesh->points[problem.subdomain().mesh_node(node)];
    start[node % planes * lumps + lump_of[node / planes]] +=
        share(node / planes) *
        (*problem.description.initial_temperature)(problem.inputs, fem::locals_at(point));
  }
  const auto given = problem.loads.dirichlet_values(0);
  std::vector<double> means(lumps);
  for (std::size_t k = 0; k < given.size(); ++k)
    means[lump_of[problem.loads.dirichlet_nodes()[k]]] +=
        share(problem.loads.dirichlet_nodes()[k]) * given[k];
  for (const int lump : layout_.held) numbers["held_temperatures"].push_back(means[lump]);
}

void Projection::add_coils(heat::Problem& problem, std::size_t index, Numbers& numbers) const {
  const auto& inductor = *problem.description.terms_of<heat::Inductor>()[index];
  auto& induction = *problem.loads.loads_of<heat::Induction>()[index];
  const auto part = [&](const std::string& name) -> auto& {
    return numbers[fmt::format("lines/{}/{}", index, name)];
  };
  const double origin = inductor.travel(problem.inputs);
  part("motion") = {origin, inductor.travel(problem.inputs, {.t = 1}) - origin};
  for (int number = 0; const auto& row : induction.rows()) {
    part(fmt::format("rows/{}", number++)) = {(*row.power)(problem.inputs) * row.per_length};
    for (const auto& coil : row.coils)
      part("edges").insert(part("edges").end(), {coil.start, coil.end});
  }
  auto& rim = part("rim") = std::vector<double>(layout_.partition.count);
  for (const auto& [column, share] : induction.rim())
    rim[layout_.partition.lump_of[column]] += share;
  const auto& [lowest, count] = layout_.levels[index];
  const auto& [low, high] = layout_.temperatures;
  for (int row = 0; row <= layout_.pieces; ++row)
    part("depth").push_back(heat::depth_level(inductor, problem.inputs,
                                              std::lerp(low, high, 1.0 * row / layout_.pieces)) -
                            lowest);
  for (int level = lowest; level < lowest + count; ++level)
    append(part("shares"), shapes_.transpose() * Eigen::Map<const Eigen::VectorXd>(
                                                     induction.shares(level), slab_->columns()));
}

/// `nodal` has a row for each node, and the result one for each lump of each plane. Heat that
/// answers to temperature goes only to lumps on which it acts, since they have that temperature.
Eigen::MatrixXd Projection::gather(const Eigen::MatrixXd& nodal, bool responsive) const {
  const auto& [lump_of, lumps] = layout_.partition;
  const int planes = slab_->planes();
  Eigen::MatrixXd result(planes * lumps, nodal.cols());
  for (int plane = 0; plane < planes; ++plane) {
    const Eigen::MatrixXd own = nodal(Eigen::seqN(plane, slab_->columns(), planes), Eigen::all);
    Eigen::VectorXd aside = Eigen::VectorXd::Constant(lumps, responsive ? 1 : 0);
    for (int column = 0; column < own.rows(); ++column)
      if (!own.row(column).isZero(0)) aside[lump_of[column]] = 0;
    auto sums = result.middleRows(plane * lumps, lumps);
    sums = (1 - aside.array()).matrix().asDiagonal() * dense::transposed_product(shapes_, own);
    const Eigen::VectorXd returned = shapes_ * aside;
    for (int column = 0; column < own.rows(); ++column)
      sums.row(lump_of[column]) += returned[column] * own.row(column);
  }
  return result;
}

std::vector<double> Projection::loads(const heat::Problem& problem, std::span<const int> terms) {
  static_cast<void>(shapes(problem));
  const auto& description = problem.description;
  const int count = layout_.load_terms, nodes = problem.subdomain().size();
  const auto variable = [&](int k) { return std::cos(std::numbers::pi * (k + 0.5) / count); };
  Eigen::MatrixXd total = Eigen::MatrixXd::Zero(slab_->planes() * layout_.partition.count, count);
  for (const int term : terms) {
    const auto& given = *description.terms[term];
    if (given.dirichlet_law() != nullptr || dynamic_cast<const heat::Inductor*>(&given) != nullptr)
      continue;
    const auto load = given.bind(*problem.body, problem.inputs);
    Eigen::MatrixXd nodal = Eigen::MatrixXd::Zero(nodes, count);
    heat::Range drivers;
    for (int k = 0; k < count; ++k) {
      const std::vector<double> uniform(
          nodes,
          std::lerp(layout_.temperatures.low, layout_.temperatures.high, (1 + variable(k)) / 2));
      load->add(0, uniform, {nodal.col(k).data(), uniform.size()}, nullptr, drivers);
    }
    total += gather(nodal, load->traits().uses_temperature);
  }
  Eigen::MatrixXd powers(count, count);
  for (int power = 0; power < count; ++power)
    for (int k = 0; k < count; ++k) powers(power, k) = std::pow(variable(k), power);
  std::vector<double> coefficients;
  append(coefficients, dense::product(total, powers.partialPivLu().inverse()));
  return coefficients;
}

Numbers Projection::network(heat::Problem& problem) {
  std::vector<int> terms(problem.description.terms.size());
  std::iota(terms.begin(), terms.end(), 0);
  Numbers numbers{{"loads", loads(problem, terms)}};
  add_conduction(problem, numbers);
  add_tables(problem, numbers);
  add_temperatures(problem, numbers);
  for (std::size_t index = 0; index < problem.description.terms_of<heat::Inductor>().size();
       ++index)
    add_coils(problem, index, numbers);
  return numbers;
}

}  // namespace fieldcast::rom
