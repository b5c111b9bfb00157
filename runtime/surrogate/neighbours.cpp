#include "runtime/surrogate/neighbours.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <tuple>

namespace fieldcast {
namespace {

constexpr std::size_t leaf_size = 64;

bool is_nearer(const Neighbour& a, const Neighbour& b) {
  return std::tie(a.squared_distance, a.index) < std::tie(b.squared_distance, b.index);
}

}  // namespace

NeighbourTree::NeighbourTree(std::vector<double> points, std::size_t dimensions)
    : dimensions_(dimensions),
      points_(std::move(points)),
      order_(points_.empty() ? 0 : points_.size() / dimensions),
      leaves_(points_.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  if (size() > 0) split(0, 0, size());
}

void NeighbourTree::split(std::size_t node, std::size_t begin, std::size_t end) {
  boxes_.resize(std::max(boxes_.size(), 2 * (node + 1) * dimensions_));
  double* low = &boxes_[2 * node * dimensions_];
  double* high = low + dimensions_;
  std::size_t widest = 0;
  for (std::size_t axis = 0; axis < dimensions_; ++axis) {
    low[axis] = high[axis] = point(order_[begin])[axis];
    for (auto i = begin; i < end; ++i) {
      low[axis] = std::min(low[axis], point(order_[i])[axis]);
      high[axis] = std::max(high[axis], point(order_[i])[axis]);
    }
    if (high[axis] - low[axis] > high[widest] - low[widest]) widest = axis;
  }
  if (end - begin <= leaf_size) {
    auto* stored = &leaves_[begin * dimensions_];
    for (std::size_t axis = 0; axis < dimensions_; ++axis)
      for (auto i = begin; i < end; ++i) *stored++ = point(order_[i])[axis];
    return;
  }
  const auto middle = std::midpoint(begin, end);
  std::nth_element(order_.data() + begin, order_.data() + middle, order_.data() + end,
                   [&](auto a, auto b) { return point(a)[widest] < point(b)[widest]; });
  split(2 * node + 1, begin, middle);
  split(2 * node + 2, middle, end);
}

double NeighbourTree::squared_gap(std::size_t node, const double* query) const {
  const double* low = &boxes_[2 * node * dimensions_];
  double sum = 0;
  for (std::size_t axis = 0; axis < dimensions_; ++axis) {
    const double gap = query[axis] - std::clamp(query[axis], low[axis], low[dimensions_ + axis]);
    sum += gap * gap;
  }
  return sum;
}

void NeighbourTree::search(std::size_t node, std::size_t begin, std::size_t end,
                           const double* query, std::span<Neighbour> nearest) const {
  if (const auto count = end - begin; count <= leaf_size) {
    std::array<double, leaf_size> squared{};
    const double* stored = &leaves_[begin * dimensions_];
    for (std::size_t axis = 0; axis < dimensions_; ++axis, stored += count)
      for (std::size_t i = 0; i < count; ++i)
        squared[i] += (query[axis] - stored[i]) * (query[axis] - stored[i]);
    for (std::size_t i = 0; i < count; ++i) {
      if (squared[i] > nearest.back().squared_distance) continue;
      const Neighbour found{squared[i], order_[begin + i]};
      if (!is_nearer(found, nearest.back())) continue;
      auto slot = nearest.end() - 1;
      for (; slot != nearest.begin() && is_nearer(found, slot[-1]); --slot) *slot = slot[-1];
      *slot = found;
    }
    return;
  }
  const auto middle = std::midpoint(begin, end);
  std::array halves{std::tuple(squared_gap(2 * node + 1, query), 2 * node + 1, begin, middle),
                    std::tuple(squared_gap(2 * node + 2, query), 2 * node + 2, middle, end)};
  if (halves[1] < halves[0]) std::swap(halves[0], halves[1]);
  for (const auto& [gap, child, from, to] : halves)
    if (gap <= nearest.back().squared_distance) search(child, from, to, query, nearest);
}

void NeighbourTree::find(const double* query, std::span<Neighbour> nearest) const {
  std::fill(nearest.begin(), nearest.end(), Neighbour{std::numeric_limits<double>::infinity(), 0});
  search(0, 0, size(), query, nearest);
}

}  // namespace fieldcast
