#include "runtime/modal/modal_fields.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/strain.hpp"
#include "runtime/format/artifact_reader.hpp"

namespace fieldcast {
namespace {

std::vector<double> superposed(std::span<const double> shapes, std::span<const double> weights) {
  std::vector<double> sum(shapes.size() / weights.size());
  const double* value = shapes.data();
  for (const double weight : weights) {
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * value[i];
    value += sum.size();
  }
  return sum;
}

/// The inner product of two stresses whose norm is the von Mises stress.
double distortion_product(const double* a, const double* b) {
  double sum = 0;
  for (int i = 0; i < 3; ++i)
    sum += (a[i] - a[(i + 1) % 3]) * (b[i] - b[(i + 1) % 3]) / 2 + 3 * a[3 + i] * b[3 + i];
  return sum;
}

}  // namespace

void keep_worst_stresses(std::span<const std::size_t> further_nodes, std::span<double> stresses,
                         std::span<double> sd) {
  for (auto from = stresses.size() - 6 * further_nodes.size(); const auto node : further_nodes) {
    if (distortion_product(&stresses[from], &stresses[from]) >
        (1 + 1e-9) * distortion_product(&stresses[6 * node], &stresses[6 * node]))
      for (const auto values : {stresses, sd})
        if (!values.empty()) std::copy_n(&values[from], 6, &values[6 * node]);
    from += 6;
  }
}

ModalFields::ModalFields(const Artifact& artifact) {
  const ArtifactReader reader(artifact, "modal");
  if (!artifact.arrays.contains("fields/stress"))
    throw InputError({artifact.file}, "holds no fields. Build it again, without `fields = false`.");
  grid_ = reader.grid();
  shapes_ = reader.array("eigenvalues").size();
  displacements_ = reader.array("fields/displacement", 3 * nodes() * shapes_);
  if (artifact.arrays.contains("fields/further_nodes"))
    for (const double node : reader.array("fields/further_nodes")) {
      reader.require(node >= 0 && node < static_cast<double>(nodes()), "further nodes");
      further_nodes_.push_back(static_cast<std::size_t>(node));
    }
  stresses_ = reader.array("fields/stress", 6 * stress_points() * shapes_);
  const auto& rows = reader.array("fields/sites");
  reader.require(rows.size() % 6 == 0 && !stresses_.empty(), "fields");
  for (std::size_t start = 0; start < rows.size(); start += 6) {
    const double* row = &rows[start];
    reader.require(row[0] >= 0 && row[0] < static_cast<double>(nodes()) && row[4] > 0, "sites");
    const auto node = static_cast<std::size_t>(row[0]);
    const double* point = &grid_.points[3 * node];
    sites_.push_back(
        {node, {point[0], point[1], point[2]}, {row[1], row[2], row[3]}, row[4], row[5]});
  }
}

std::vector<Field> ModalFields::at(std::span<const double> positions) const {
  std::vector<Field> fields{{"displacement", 3, superposed(displacements_, positions)},
                            {"stress", 6, superposed(stresses_, positions)},
                            {"von_mises", 1, std::vector<double>(nodes())}};
  keep_worst_stresses(further_nodes_, fields[1].values, {});
  fields[1].values.resize(6 * nodes());
  for (std::size_t node = 0; node < nodes(); ++node) {
    const double* stress = &fields[1].values[6 * node];
    fields[2].values[node] = std::sqrt(distortion_product(stress, stress));
  }
  return fields;
}

std::vector<Field> ModalFields::spreads(const ModalDistribution& distribution) const {
  std::vector<Field> spreads{{"displacement_sd", 1, std::vector<double>(nodes())},
                             {"von_mises_sd", 1, std::vector<double>(nodes())}};
  for (std::size_t start = 0; start < distribution.deviations().size(); start += shapes_) {
    const auto fields = at(distribution.deviations().subspan(start, shapes_));
    for (std::size_t node = 0; node < nodes(); ++node) {
      const std::span moved(&fields[0].values[3 * node], 3);
      spreads[0].values[node] += product_sum(moved, moved.data());
      spreads[1].values[node] += std::pow(fields[2].values[node], 2);
    }
  }
  for (auto& spread : spreads)
    for (double& value : spread.values) value = std::sqrt(value);
  return spreads;
}

std::vector<double> ModalFields::stress_metric() const {
  std::vector<double> metric(shapes_ * shapes_);
  const auto length = 6 * stress_points();
  for (std::size_t a = 0; a < shapes_; ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      double sum = 0;
      for (std::size_t i = 0; i < length; i += 6)
        sum += distortion_product(&stresses_[a * length + i], &stresses_[b * length + i]);
      metric[a * shapes_ + b] = metric[b * shapes_ + a] =
          sum / static_cast<double>(stress_points());
    }
  }
  return metric;
}

void ModalFields::strain_row(const Site& site, const std::array<double, 3>& direction,
                             std::span<double> row) const {
  const auto weights = strain_weights(direction, site.modulus, site.poisson);
  for (std::size_t shape = 0; shape < shapes_; ++shape)
    row[shape] = product_sum(weights, &stresses_[6 * (shape * stress_points() + site.node)]);
}

void ModalFields::displacement_row(const Site& site, std::size_t axis,
                                   std::span<double> row) const {
  for (std::size_t shape = 0; shape < shapes_; ++shape)
    row[shape] = displacements_[3 * (shape * nodes() + site.node) + axis];
}

}  // namespace fieldcast
