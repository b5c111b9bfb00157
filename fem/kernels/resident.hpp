#pragma once

#include <algorithm>
#include <numeric>

#include "fem/kernels/transfer.hpp"

namespace fieldcast::kernels {

/// The step of each lane. It is null where the lane is idle.
using LaneSteps = std::array<const Step*, lane_count>;

/// The arrays of a Step, as the kernels read and write them.
struct StepArrays {
  const double *enthalpy, *first_load, *last_load;
  double *next_enthalpy, *next_temperature, *defect;
};

/// Sums the squares of each lane's values at the listed nodes.
struct SumSquares {
  using value_type = double[];
  unsigned value_count;
  const int* nodes;
  const double* values;

  KOKKOS_INLINE_FUNCTION void operator()(int k, double* sums) const {
    const double* own = values + nodes[k] * value_count;
    for (unsigned lane = 0; lane < value_count; ++lane) sums[lane] += own[lane] * own[lane];
  }
};

/// Keeps the Steps' arrays on the device between steps. Only the temperatures are downloaded in
/// full. Loads and defects are transferred at the loaded nodes, and enthalpies at the Dirichlet
/// nodes.
class ResidentArrays {
 public:
  ResidentArrays(const Grid& grid, int points)
      : rows_(static_cast<int>(grid.volumes.size())),
        points_(points),
        all_(nodes_where([](int) { return true; }), points),
        held_({grid.held.begin(), grid.held.end()}, points),
        loaded_(nodes_where([&](int node) { return crosses(grid, node); }), points),
        other_nodes_(on_device<int>(nodes_where([&](int node) { return !crosses(grid, node); }))) {
    for (auto* array : {&enthalpy_, &next_enthalpy_, &first_load_, &last_load_, &defect_})
      *array = Kokkos::View<double*>("resident", rows_ * points + lane_count);
  }

  StepArrays take(const LaneSteps& steps) const {
    LaneFlags goes_on{};
    for (int lane = 0; lane < points_; ++lane)
      goes_on[lane] = steps[lane] != nullptr && steps[lane]->start == Step::Start::last_end;
    Kokkos::parallel_for(
        "go on", rows_,
        Copy{next_enthalpy_.data(), nullptr, enthalpy_.data(), nullptr, points_, goes_on});
    all_.upload(arrays(steps, &Step::enthalpy,
                       [](const Step& step) { return step.start == Step::Start::given; }),
                enthalpy_.data());
    held_.upload(arrays(steps, &Step::enthalpy), enthalpy_.data());
    loaded_.upload(arrays(steps, &Step::first_load), first_load_.data());
    loaded_.upload(arrays(steps, &Step::last_load), last_load_.data());
    return {enthalpy_.data(),      first_load_.data(), last_load_.data(),
            next_enthalpy_.data(), all_.buffer(),      defect_.data()};
  }

  void give(const LaneSteps& steps) const {
    all_.download(all_.buffer(), arrays(steps, &Step::next_temperature));
    all_.download(next_enthalpy_.data(), arrays(steps, &Step::next_enthalpy, [](const Step& step) {
                    return step.wants_enthalpy;
                  }));
    held_.download(next_enthalpy_.data(), arrays(steps, &Step::next_enthalpy));
    loaded_.download(defect_.data(), arrays(steps, &Step::defect));
    if (other_nodes_.size() == 0) return;
    double sums[lane_count] = {};
    Kokkos::parallel_reduce(
        "defects", other_nodes_.size(),
        SumSquares{static_cast<unsigned>(points_), other_nodes_.data(), defect_.data()}, sums);
    Kokkos::fence();
    for (int lane = 0; lane < points_; ++lane)
      if (steps[lane] != nullptr) *steps[lane]->other_defects = sums[lane];
  }

 private:
  static bool crosses(const Grid& grid, int node) {
    return grid.loaded.empty() || grid.loaded[node] || std::ranges::binary_search(grid.held, node);
  }

  template <typename Test>
  [[nodiscard]] std::vector<int> nodes_where(const Test& test) const {
    std::vector<int> nodes(rows_);
    std::iota(nodes.begin(), nodes.end(), 0);
    std::erase_if(nodes, std::not_fn(test));
    return nodes;
  }

  /// Collects one member array from each lane's step, skipping steps that fail `is_wanted`.
  template <typename Value>
  static Transfer::Arrays<Value> arrays(const LaneSteps& steps, Value* Step::*array,
                                        bool (*is_wanted)(const Step&) = nullptr) {
    Transfer::Arrays<Value> found{};
    for (int lane = 0; lane < lane_count; ++lane)
      if (steps[lane] != nullptr && (is_wanted == nullptr || is_wanted(*steps[lane])))
        found[lane] = steps[lane]->*array;
    return found;
  }

  int rows_;
  int points_;
  Transfer all_, held_, loaded_;
  Kokkos::View<int*> other_nodes_;
  Kokkos::View<double*> enthalpy_, next_enthalpy_, first_load_, last_load_, defect_;
};

}  // namespace fieldcast::kernels
