#include "rom/parametric/sparse_grid.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace fieldcast::rom {
namespace {

constexpr std::size_t most_degrees = 100;

/// The sequence starts off centre, so that no symmetry hides an input's effect.
std::vector<double> leja_points() {
  const Eigen::ArrayXd candidates = Eigen::ArrayXd::LinSpaced(4001, 0, std::numbers::pi).cos();
  Eigen::ArrayXd distances = Eigen::ArrayXd::Ones(candidates.size());
  std::vector<double> points{0.137};
  while (points.size() < most_degrees) {
    distances *= 2 * (candidates - points.back()).abs();
    Eigen::Index farthest = 0;
    distances.maxCoeff(&farthest);
    points.push_back(candidates[farthest]);
  }
  return points;
}

}  // namespace

SparseGrid::SparseGrid(std::vector<Input> axes, Function function, Eigen::VectorXd weights)
    : function_(std::move(function)),
      weights_(std::move(weights)),
      whole_{
          .axes = std::move(axes), .nodes = leja_points(), .width = std::size_t(weights_.size())} {
  // Stiffness and mass are often linear in an input that is sampled on a logarithmic scale.
  for (std::size_t i = 0; i < whole_.axes.size(); ++i) {
    auto& axis = whole_.axes[i];
    if (!axis.logarithmic) continue;
    const auto at = [&](double value) {
      auto point = nominal_values(whole_.axes);
      point[i] = value;
      return function_(point);
    };
    const Eigen::VectorXd low = at(axis.low);
    const Eigen::VectorXd rise = at(axis.high) - low;
    axis.logarithmic =
        weigh(at(std::lerp(axis.low, axis.high, 0.4)) - low - 0.4 * rise) > 1e-3 * weigh(rise);
  }
  add(Degrees(whole_.axes.size()));
}

double SparseGrid::weigh(const Eigen::VectorXd& values) const {
  return values.cwiseProduct(weights_).lpNorm<Eigen::Infinity>();
}

void SparseGrid::add(const Degrees& degrees) {
  if (terms_.contains(degrees)) return;
  for (auto lower = degrees; int& degree : lower) {
    if (degree == 0) continue;
    --degree;
    add(lower);
    ++degree;
  }
  const auto& nodes = whole_.nodes;
  std::vector<double> point;
  double height = 1;
  for (std::size_t i = 0; i < degrees.size(); ++i) {
    point.push_back(whole_.axes[i].at((nodes[degrees[i]] + 1) / 2));
    for (int k = 0; k < degrees[i]; ++k) height *= 2 * (nodes[degrees[i]] - nodes[k]);
  }
  std::vector<double> table(degrees.size() * nodes.size());
  Eigen::VectorXd surplus(whole_.width);
  whole_.evaluate(point, table, {surplus.data(), whole_.width});
  surplus = function_(point) - surplus;

  terms_[degrees] = {whole_.terms(), weigh(surplus), height};
  surplus /= height;
  whole_.degrees.insert(whole_.degrees.end(), degrees.begin(), degrees.end());
  whole_.coefficients.insert(whole_.coefficients.end(), surplus.begin(), surplus.end());
}

void SparseGrid::widen() {
  if (std::exchange(wide_, true)) return;
  for (auto& entry : terms_) entry.second.refined = false;
}

bool SparseGrid::refine(double threshold, std::size_t most_points) {
  const auto urgency = [](const auto& entry) {
    return entry.second.refined ? -1 : entry.second.weight;
  };
  const auto follows_refined = [&](Degrees degrees) {
    for (int& degree : degrees) {
      if (degree == 0) continue;
      --degree;
      const auto before = terms_.find(degrees);
      if (before == terms_.end() || !before->second.refined) return false;
      ++degree;
    }
    return true;
  };
  while (true) {
    const auto next = std::ranges::max_element(terms_, {}, urgency);
    if (urgency(*next) < threshold) return true;
    if (terms_.size() >= most_points) return false;
    next->second.refined = true;
    for (std::size_t i = 0; i < next->first.size(); ++i) {
      auto degrees = next->first;
      if (++degrees[i] < std::ssize(whole_.nodes) && (wide_ || follows_refined(degrees)))
        add(degrees);
    }
  }
}

Interpolant SparseGrid::interpolant(double threshold, std::size_t first, std::size_t width) const {
  Interpolant kept{.axes = whole_.axes, .width = width};
  const auto weights = weights_(Eigen::seqN(first, width));
  int highest = 0;
  for (const auto& [degrees, term] : terms_) {
    const auto row =
        Eigen::VectorXd::Map(&whole_.coefficients[term.row * whole_.width + first], weights.size());
    // The constant term is always kept, since a component may matter though its weight is zero.
    if (term.row == 0
            ? row.isZero(0)
            : std::abs(term.height) * row.cwiseProduct(weights).lpNorm<Eigen::Infinity>() <
                  threshold)
      continue;
    kept.degrees.insert(kept.degrees.end(), degrees.begin(), degrees.end());
    kept.coefficients.insert(kept.coefficients.end(), row.begin(), row.end());
    for (const int degree : degrees) highest = std::max(highest, degree);
  }
  kept.nodes.assign(whole_.nodes.begin(), whole_.nodes.begin() + highest + 1);
  return kept;
}

}  // namespace fieldcast::rom
