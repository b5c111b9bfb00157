#include "updating/modes/pairing.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::updating {
namespace {

/// Modes this close in frequency count as equal: the least imperfection would mix their shapes.
constexpr double equal_within = 0.005;

// Each cost is minus twice the logarithm of a probability.
/// One measured mode in twenty is spurious, and may be anywhere within a factor of twenty.
constexpr double spurious_cost = 6.4;
/// A test misses about one mode in five, and more often than not one of an equal pair.
constexpr double gap_cost = 3;
constexpr double equal_gap_cost = 0.5;
constexpr double barred = 1e6;

bool are_equal(const ModelModes& model, Eigen::Index a, Eigen::Index b) {
  return std::min(a, b) >= 0 && std::max(a, b) < model.frequencies.size() &&
         std::abs(model.frequencies[a] / model.frequencies[b] - 1) < equal_within;
}

/// The frequency error follows Student's t, with heavier tails where a shape supports the pair. For
/// a true pair, 1 - MAC is exponential with a mean of 0.1; for a false one it is uniform.
double pair_cost(const Target& target, double frequency, double mac, double spread) {
  const double sd = std::hypot(spread, target.sd);
  const double score = std::log(frequency / target.mode->frequency) / sd;
  const double freedom = std::isnan(mac) ? 10 : 4;
  return (freedom + 1) * std::log1p(score * score / freedom) + 2 * std::log(sd) +
         (std::isnan(mac) ? 0 : 20 * (1 - mac) - 2 * std::log(10));
}

/// A row for each target: its cost with each of the model's modes, and last as a spurious one.
Matrix pair_costs(std::span<const Target> targets, const ModelModes& model, const Matrix& macs,
                  const PairingRules& rules) {
  const auto count = model.frequencies.size();
  Matrix costs = Matrix::Constant(std::ssize(targets), count + 1, barred);
  for (Eigen::Index i = 0; const auto& target : targets) {
    const bool free = target.forced == unpaired;
    for (Eigen::Index j = 0; j < count; ++j)
      if (j == target.forced || (free && (rules.keep_all || !(macs(i, j) < rules.min_mac))))
        costs(i, j) = pair_cost(target, model.frequencies[j], macs(i, j), rules.spread);
    if (free && !rules.keep_all) costs(i, count) = spurious_cost;
    ++i;
  }
  return costs;
}

Pairing pair_freely(const Matrix& costs, const ModelModes& model) {
  const auto count = costs.cols() - 1;
  Matrix wide(costs.rows(), count + costs.rows());
  wide << costs.leftCols(count), costs.col(count).replicate(1, costs.rows());
  Pairing pairing{cheapest_assignment(wide)};
  auto& modes = pairing.modes;
  for (std::size_t i = 0; i < modes.size(); ++i) {
    pairing.cost += wide(static_cast<Eigen::Index>(i), modes[i]);
    if (modes[i] >= count) modes[i] = unpaired;
    // Equal modes have the same counterpart, so only their order tells them apart.
    if (i > 0 && modes[i] < modes[i - 1] && are_equal(model, modes[i], modes[i - 1]) &&
        costs(i, modes[i - 1]) < barred && costs(i - 1, modes[i]) < barred)
      std::swap(modes[i], modes[i - 1]);
  }
  return pairing;
}

/// Aligns the two sequences by dynamic programming.
Pairing pair_in_order(const Matrix& costs, const ModelModes& model) {
  const auto targets = costs.rows();
  const auto count = costs.cols() - 1;
  const auto has_equal = [&](Eigen::Index j) { return are_equal(model, j, j - 1); };
  // The least cost of pairing the targets from i on with the modes from j on, and its first move.
  enum Move { pair, drop, skip };
  Matrix rest = Matrix::Zero(targets + 1, count + 1);
  Eigen::MatrixXi moves(targets, count + 1);
  for (auto i = targets; i-- > 0;)
    for (auto j = count; j >= 0; --j) {
      std::array<double, 3> options{INFINITY, costs(i, count) + rest(i + 1, j), INFINITY};
      if (j < count) {
        options[pair] = costs(i, j) + rest(i + 1, j + 1);
        options[skip] = (has_equal(j) ? equal_gap_cost : gap_cost) + rest(i, j + 1);
      }
      moves(i, j) =
          static_cast<int>(std::min_element(options.begin(), options.end()) - options.begin());
      rest(i, j) = options[moves(i, j)];
    }
  Pairing pairing{.cost = rest(0, 0)};
  for (int i = 0, j = 0; i < targets;) {
    const int move = moves(i, j);
    if (move == skip) {
      pairing.gaps += has_equal(j) ? 0 : 1;
    } else {
      pairing.modes.push_back(move == pair ? j : unpaired);
      ++i;
    }
    if (move != drop) ++j;
  }
  return pairing;
}

}  // namespace

Target::Target(const MeasuredMode& mode, const Options& options)
    : mode(&mode),
      sd(mode.sd > 0 ? mode.sd / mode.frequency : options.relative_sd),
      forced(mode.model_mode - 1) {
  const auto real = real_shape(mode.shape);
  shape = Vector::Map(real.data(), std::ssize(real));
  seen = shape.array().isFinite().cast<double>();
  shape = shape.array().isFinite().select(shape, 0);
}

Vector counterpart(const Target& target, const ModelModes& model, int mode) {
  int first = mode;
  int last = mode;
  while (are_equal(model, first - 1, mode)) --first;
  while (are_equal(model, last + 1, mode)) ++last;
  const Matrix shapes = target.seen.asDiagonal() * model.shapes.middleCols(first, last - first + 1);
  // A shape that the sensors hardly see is mostly rounding error, and could match any target.
  constexpr double faint = 1e-4;
  const double size = shapes.squaredNorm();
  if (size * static_cast<double>(model.shapes.cols()) <=
      faint * model.shapes.squaredNorm() * target.seen.mean())
    return Vector::Zero(shapes.rows());
  Vector nearest = shapes.col(0);
  if (last > first) {
    Matrix mixture = dense::transposed_product(shapes, target.shape);
    Matrix products = dense::transposed_product(shapes, shapes);
    products.diagonal().array() += faint * size;
    if (dense::cholesky(products)) {
      dense::solve_upper_transposed(products, mixture);
      dense::solve_upper(products, mixture);
    }
    nearest = dense::product(shapes, mixture);
  }
  return std::copysign(1, nearest.dot(target.shape)) * nearest.normalized();
}

Matrix assurance(std::span<const Target> targets, const ModelModes& model) {
  Matrix macs = Matrix::Constant(std::ssize(targets), model.frequencies.size(), NAN);
  for (Eigen::Index i = 0; const auto& target : targets) {
    for (int j = 0; target.shape.size() > 0 && j < macs.cols(); ++j)
      macs(i, j) = std::min(1.0, std::pow(counterpart(target, model, j).dot(target.shape), 2));
    ++i;
  }
  return macs;
}

Pairing pair_modes(std::span<const Target> targets, const ModelModes& model, const Matrix& macs,
                   const PairingRules& rules) {
  const Matrix costs = pair_costs(targets, model, macs, rules);
  if (macs.array().isNaN().all())
    if (auto pairing = pair_in_order(costs, model); pairing.cost < barred / 2) return pairing;
  return pair_freely(costs, model);
}

}  // namespace fieldcast::updating
