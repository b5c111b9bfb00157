#pragma once

#include "fem/kernels/lanes.hpp"
#include "fem/kernels/packs.hpp"

/// The functors that run on the device. A CPU thread takes a whole pack with vector instructions;
/// a GPU gives each of its values a thread.
namespace fieldcast::kernels {

inline constexpr bool on_host =
    Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>::accessible;

/// The most values in a pack.
inline constexpr int pack_size = on_host ? 4 * lane_count : lane_count;

using LaneValues = Kokkos::Array<double, lane_count>;

/// Looks up an array of enthalpies in one column of each lane's EnthalpyTable.
struct Lookup {
  const double* enthalpy = nullptr;
  double* result = nullptr;
  double* slope = nullptr;  ///< d(result)/d(enthalpy), or null if not wanted.
  const double* tables = nullptr;
  Kokkos::Array<int, lane_count> start{};
  LaneValues low{};
  LaneValues inverse_step{};

  template <typename L>
  KOKKOS_FORCEINLINE_FUNCTION void apply(int i, int lane) const {
    const typename L::Values first{};
    const auto last = first + (EnthalpyTable::pieces - 1);
    const auto scale = L::load(&inverse_step[lane]);
    const auto place = (L::load(enthalpy + i) - L::load(&low[lane])) * scale;
    const auto above = place > first ? place : first;  // In this order a NaN becomes zero.
    const auto found = L::interpolate(tables, &start[lane], above < last ? above : last, place);
    L::store(result + i, found.value, L::width);
    if (slope != nullptr) L::store(slope + i, found.rise * scale, L::width);
  }
};

/// A stage is a weighted sum of the two before it and of the rate at the last of those.
struct StageWeights {
  LaneValues last, older, rate;
  LaneValues time;  ///< The time of the last stage, as a fraction of the step.
};

/// The sparse product and the recurrence of one stage.
struct Stage {
  const int* offsets;
  const double* weights;
  const double *potential, *last, *older, *load, *load_change;
  double* next;
  /// If set, the potential follows the enthalpy along the slope that was last looked up.
  double* next_potential;
  const double* slope;
  StageWeights of;

  /// Processing several `parts` at once hides the latency of the additions.
  template <typename L, int parts>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Pack& pack, int lane) const {
    const int first = pack.first + lane;
    typename L::Values inflow[parts];
    for (int part = 0, i = first; part < parts; ++part, i += lane_count)
      inflow[part] = L::load(load + i) + L::load(&of.time[lane]) * L::load(load_change + i);
    int e = pack.begin;
    const auto term = [&](int entry, int part) {
      return weights[entry] * L::load(potential + first + offsets[entry] + part * lane_count);
    };
    for (; parts == 1 && e + 1 < pack.end; e += 2) inflow[0] -= term(e, 0) + term(e + 1, 0);
    for (; e < pack.end; ++e)
      for (int part = 0; part < parts; ++part) inflow[part] -= term(e, part);
    const auto scale = L::load(&of.rate[lane]) * pack.inverse_volume;
    for (int part = 0, i = first; part < parts; ++part, i += lane_count) {
      const int count = part + 1 < parts ? L::width : pack.first + pack.count - i;
      const auto before = L::load(last + i);
      const auto after = L::load(&of.last[lane]) * before +
                         L::load(&of.older[lane]) * L::load(older + i) + scale * inflow[part];
      L::store(next + i, after, count);
      if (next_potential != nullptr)
        L::store(next_potential + i, L::load(potential + i) + L::load(slope + i) * (after - before),
                 count);
    }
  }
};

/// Folds the terms from the start of the step into the load, so that each later stage reads two
/// arrays fewer.
struct Opening {
  const double *start, *first_stage, *first_load, *last_load;
  double *load, *load_change;
  double* half_step;   ///< A forward Euler half step, for the defect.
  LaneValues to_half;  ///< Turns the first stage's rise into that of the half step.
  /// Converts that rise to the part of the initial rate that each stage subtracts.
  LaneValues withdrawal;

  template <typename L, int parts>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Pack& pack, int lane) const {
    const auto scale = L::load(&withdrawal[lane]) * (1 / pack.inverse_volume);
    for (int part = 0, i = pack.first + lane; part < parts; ++part, i += lane_count) {
      const int count = part + 1 < parts ? L::width : pack.first + pack.count - i;
      const auto from = L::load(start + i);
      const auto rise = L::load(first_stage + i) - from;
      const auto given = L::load(first_load + i);
      L::store(load + i, given - scale * rise, count);
      L::store(load_change + i, L::load(last_load + i) - given, count);
      L::store(half_step + i, from + L::load(&to_half[lane]) * rise, count);
    }
  }
};

/// For a sweep that only looks up.
struct Nothing {
  template <typename L, int parts>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Pack& /*pack*/, int /*lane*/) const {}
};

/// Applies `Work` to every pack, and then the Lookup if it has a result. A CPU thread does both for
/// a block of packs while that is in its L1 cache.
template <typename Work>
struct Sweep {
  static constexpr int block = 32;
  Work work;
  Lookup lookup{};
  const Pack* packs = nullptr;
  int count = 0;

  [[nodiscard]] int threads() const {
    return on_host ? (count + block - 1) / block : count * lane_count;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int thread) const {
    if constexpr (on_host) {
      const int end = count < (thread + 1) * block ? count : (thread + 1) * block;
      take_block(packs + thread * block, packs + end);
    } else {
      const Pack pack = packs[thread / lane_count];
      const int lane = thread % lane_count;
      if (lane >= pack.count) return;
      work.template apply<OneLane, 1>(pack, lane);
      if (lookup.result != nullptr) lookup.apply<OneLane>(pack.first + lane, lane);
    }
  }

  template <int parts>
  [[gnu::always_inline]] static void take_lanes(const Work& work, const Pack& pack) {
    for (int lane = 0; lane < lane_count; lane += VectorLanes::width)
      work.template apply<VectorLanes, parts>(pack, lane);
  }

  void take_block(const Pack* first, const Pack* end) const {
    const Work local = work;  // No store can alias this copy, so it stays in registers.
    for (const Pack* next = first; next != end; ++next) {
      const Pack pack = *next;
      if (pack.count == 1)
        local.template apply<OneLane, 1>(pack, 0);
      else if (pack.count <= lane_count)
        take_lanes<1>(local, pack);
      else if (pack.count <= 2 * lane_count)
        take_lanes<2>(local, pack);
      else if (pack.count <= 3 * lane_count)
        take_lanes<3>(local, pack);
      else
        take_lanes<4>(local, pack);
    }
    if (lookup.result == nullptr) return;
    const Lookup table = lookup;
    const int stop = end[-1].first + end[-1].count;
    int i = first->first;
    for (; i + lane_count <= stop; i += lane_count)
      for (int lane = 0; lane < lane_count; lane += VectorLanes::width)
        table.apply<VectorLanes>(i + lane, lane);
    for (; i < stop; ++i) table.apply<OneLane>(i, 0);
  }
};

/// Sets the potential of the Dirichlet nodes from the parabola through its three given values.
struct Hold {
  const int* nodes;
  const double* given;
  double* potential;
  int points;
  LaneValues time;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    const int lane = i % points;
    const double t = time[lane];
    const double* at = given + 3 * i;
    potential[nodes[i / points] * points + lane] =
        at[0] + 4 * t * (1 - t) * (at[1] - at[0]) + t * (2 * t - 1) * (at[2] - at[0]);
  }
};

}  // namespace fieldcast::kernels
