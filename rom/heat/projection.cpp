#include "rom/heat/projection.hpp"

#include <Eigen/LU>
#include <numbers>
#include <numeric>
#include <utility>

#include "fem/heat/induction.hpp"
#include "fem/mesh/cell_values.hpp"
#include "surrogate/dense.hpp"

namespace fieldcast::rom {
namespace {

namespace heat = fem::heat;

void append(std::vector<double>& values, const Eigen::MatrixXd& matrix) {
  values.insert(values.end(), matrix.data(), matrix.data() + matrix.size());
}

/// A diagonal D with D - K positive semi-definite: Gershgorin's, scaled by power iteration.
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
  const auto& aggregation = layout_.aggregation;
  section_.emplace(problem);
  shapes_ = aggregate_shapes(*section_, aggregation, layout_.conductivities,
                             problem.loads.dirichlet_nodes());
  volumes_.setZero(aggregation.count, section_->volumes.cols());
  for (int column = 0; column < section_->columns(); ++column)
    volumes_.row(aggregation.aggregate_of[column]) += section_->volumes.row(column);
  conduction_.clear();
  decay_.clear();
  for (const auto& matrix : section_->conduction)
    append(decay_, diagonal_bound(conduction_.emplace_back(
                       dense::transposed_product(shapes_, matrix * shapes_))));
  return shapes_;
}

void Projection::add_conduction(const heat::Problem& problem, NamedArrays& arrays) const {
  const auto& [low, high] = layout_.temperatures;
  Eigen::VectorXd capacities = Eigen::VectorXd::Zero(volumes_.rows());
  for (int m = 0; m < volumes_.cols(); ++m) {
    const auto& capacity = problem.curves[m]->capacity;
    capacities +=
        (capacity(high).integral - capacity(low).integral) / (high - low) * volumes_.col(m);
  }
  append(arrays["capacities"], capacities);
  for (const auto& matrix : conduction_) append(arrays["conduction"], matrix);
  arrays["decay"] = decay_;
  arrays["places"] = section_->places;
  arrays["axial"] = {section_->planes() > 1 ? volumes_.sum() / capacities.sum() : 0};
}

void Projection::add_tables(const heat::Problem& problem, NamedArrays& arrays) const {
  const auto& range = layout_.temperatures;
  auto& tables = arrays["tables"];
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

void Projection::add_temperatures(heat::Problem& problem, NamedArrays& arrays) const {
  const auto& [aggregate_of, aggregates] = layout_.aggregation;
  const int planes = section_->planes();
  const auto share = [&](int column) {
    return section_->volumes.row(column).sum() /
           volumes_.row(layout_.aggregation.aggregate_of[column]).sum();
  };
  auto& start = arrays["start"] = std::vector<double>(planes * aggregates);
  for (int node = 0; node < problem.subdomain().size(); ++node) {
    const auto& point = problem.body->mesh->points[problem.subdomain().mesh_node(node)];
    start[node % planes * aggregates + aggregate_of[node / planes]] +=
        share(node / planes) *
        (*problem.description.initial_temperature)(problem.inputs, fem::locals_at(point));
  }
  const auto given = problem.loads.dirichlet_values(0);
  std::vector<double> means(aggregates);
  for (std::size_t k = 0; k < given.size(); ++k)
    means[aggregate_of[problem.loads.dirichlet_nodes()[k]]] +=
        share(problem.loads.dirichlet_nodes()[k]) * given[k];
  for (const int aggregate : layout_.fixed) arrays["held_temperatures"].push_back(means[aggregate]);
}

void Projection::add_coils(heat::Problem& problem, std::size_t index, NamedArrays& arrays) const {
  const auto& inductor = *problem.description.terms_of<heat::Inductor>()[index];
  auto& induction = *problem.loads.loads_of<heat::Induction>()[index];
  const auto part = [&](const std::string& name) -> auto& {
    return arrays[fmt::format("lines/{}/{}", index, name)];
  };
  const double origin = inductor.travel(problem.inputs);
  part("motion") = {origin, inductor.travel(problem.inputs, {.t = 1}) - origin};
  for (int number = 0; const auto& row : induction.rows()) {
    part(fmt::format("rows/{}", number++)) = {(*row.power)(problem.inputs) * row.per_length};
    for (const auto& coil : row.coils)
      part("edges").insert(part("edges").end(), {coil.start, coil.end});
  }
  auto& rim = part("rim") = std::vector<double>(layout_.aggregation.count);
  for (const auto& [column, share] : induction.rim())
    rim[layout_.aggregation.aggregate_of[column]] += share;
  const auto& [lowest, count] = layout_.levels[index];
  const auto& [low, high] = layout_.temperatures;
  for (int row = 0; row <= layout_.pieces; ++row)
    part("depth").push_back(heat::depth_level(inductor, problem.inputs,
                                              std::lerp(low, high, 1.0 * row / layout_.pieces)) -
                            lowest);
  for (int level = lowest; level < lowest + count; ++level)
    append(part("shares"), shapes_.transpose() * Eigen::Map<const Eigen::VectorXd>(
                                                     induction.shares(level), section_->columns()));
}

/// Projects nodal loads on the aggregates of each plane. A load that depends on temperature goes
/// only to the aggregates on which it acts, since it is evaluated at their temperatures.
Eigen::MatrixXd Projection::gather(const Eigen::MatrixXd& nodal, bool responsive) const {
  const auto& [aggregate_of, aggregates] = layout_.aggregation;
  const int planes = section_->planes();
  Eigen::MatrixXd result(planes * aggregates, nodal.cols());
  for (int plane = 0; plane < planes; ++plane) {
    const Eigen::MatrixXd own = nodal(Eigen::seqN(plane, section_->columns(), planes), Eigen::all);
    Eigen::VectorXd aside = Eigen::VectorXd::Constant(aggregates, responsive ? 1 : 0);
    for (int column = 0; column < own.rows(); ++column)
      if (!own.row(column).isZero(0)) aside[aggregate_of[column]] = 0;
    auto sums = result.middleRows(plane * aggregates, aggregates);
    sums = (1 - aside.array()).matrix().asDiagonal() * dense::transposed_product(shapes_, own);
    const Eigen::VectorXd returned = shapes_ * aside;
    for (int column = 0; column < own.rows(); ++column)
      sums.row(aggregate_of[column]) += returned[column] * own.row(column);
  }
  return result;
}

std::vector<double> Projection::loads(const heat::Problem& problem, std::span<const int> terms) {
  static_cast<void>(shapes(problem));
  const auto& description = problem.description;
  const int count = layout_.load_terms, nodes = problem.subdomain().size();
  const auto variable = [&](int k) { return std::cos(std::numbers::pi * (k + 0.5) / count); };
  Eigen::MatrixXd total =
      Eigen::MatrixXd::Zero(section_->planes() * layout_.aggregation.count, count);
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

NamedArrays Projection::network(heat::Problem& problem) {
  std::vector<int> terms(problem.description.terms.size());
  std::iota(terms.begin(), terms.end(), 0);
  NamedArrays arrays{{"loads", loads(problem, terms)}};
  add_conduction(problem, arrays);
  add_tables(problem, arrays);
  add_temperatures(problem, arrays);
  for (std::size_t index = 0; index < problem.description.terms_of<heat::Inductor>().size();
       ++index)
    add_coils(problem, index, arrays);
  return arrays;
}

}  // namespace fieldcast::rom
