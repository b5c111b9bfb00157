#pragma once

#include "fem/kernels/lanes.hpp"
#include "fem/kernels/packs.hpp"

/// The functors that run on the device. A CPU thread takes a whole pack with vector instructions;
/// a GPU gives each of its values a thread.
namespace fieldcast::kernels {

inline constexpr bool on_host =
    Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>::accessible;

using LaneValues = Kokkos::Array<double, lane_count>;

/// One column of each lane's EnthalpyTable.
struct Lookup {
  const double* values;
  Kokkos::Array<int, lane_count> start;
  LaneValues low;
  LaneValues inverse_step;

  template <typename L>
  KOKKOS_FORCEINLINE_FUNCTION typename L::Values at(int lane, typename L::Values enthalpy) const {
    const typename L::Values first{};
    const auto last = first + (EnthalpyTable::pieces - 1);
    const auto place = (enthalpy - L::load(&low[lane])) * L::load(&inverse_step[lane]);
    const auto above = place > first ? place : first;  // In this order a NaN becomes zero.
    return L::interpolate(values, &start[lane], above < last ? above : last, place);
  }
};

/// A stage is a weighted sum of the two before it and of the rate at the last of those.
struct StageWeights {
  LaneValues last, older, rate;
  LaneValues time;  ///< Of the last stage, as a fraction of the step.
};

/// The sparse product, the recurrence and the table look-up of one stage, in one pass.
struct Stage {
  const int* offsets;
  const double* weights;
  const double *potential, *last, *older, *load, *load_change;
  double *next, *next_potential;
  StageWeights of;
  Lookup potential_of;

  template <typename L>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Pack& pack, int lane) const {
    const int i = pack.first + lane;
    auto inflow = L::load(load + i) + L::load(&of.time[lane]) * L::load(load_change + i);
    for (int e = pack.begin; e < pack.end; ++e)
      inflow -= weights[e] * L::load(potential + i + offsets[e]);
    const auto enthalpy = L::load(&of.last[lane]) * L::load(last + i) +
                          L::load(&of.older[lane]) * L::load(older + i) +
                          L::load(&of.rate[lane]) * pack.inverse_volume * inflow;
    L::store(next + i, enthalpy, pack.count - lane);
    L::store(next_potential + i, potential_of.at<L>(lane, enthalpy), pack.count - lane);
  }
};

/// Folds all that the stages need of the step's start into their load, which saves each of them
/// two arrays.
struct Opening {
  const double *start, *first_stage, *first_load, *last_load;
  double *load, *load_change;
  double* half_step;      ///< Of Euler's method, for the defect.
  LaneValues to_half;     ///< Turns the first stage's rise into that of the half step.
  LaneValues withdrawal;  ///< Turns it into the share of the first rate that each stage takes off.

  template <typename L>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Pack& pack, int lane) const {
    const int i = pack.first + lane;
    const int count = pack.count - lane;
    const auto from = L::load(start + i);
    const auto rise = L::load(first_stage + i) - from;
    const auto given = L::load(first_load + i);
    L::store(load + i, given - L::load(&withdrawal[lane]) * rise * (1 / pack.inverse_volume),
             count);
    L::store(load_change + i, L::load(last_load + i) - given, count);
    L::store(half_step + i, from + L::load(&to_half[lane]) * rise, count);
  }
};

/// Looks up every value of an array.
struct Conversion {
  const double* enthalpy;
  double* result;
  Lookup lookup;

  template <typename L>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Pack& pack, int lane) const {
    const int i = pack.first + lane;
    L::store(result + i, lookup.at<L>(lane, L::load(enthalpy + i)), pack.count - lane);
  }
};

/// Applies one of the above to packs, taking a block of them in each thread.
template <typename Work>
struct OverPacks {
  static constexpr int block = 256;
  const Pack* packs;
  int count;
  Work work;

  [[nodiscard]] int threads() const {
    return on_host ? (count + block - 1) / block : count * lane_count;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int thread) const {
    if constexpr (on_host) {
      const Work local = work;  // No store can alias this copy, so it stays in registers.
      const int end = count < (thread + 1) * block ? count : (thread + 1) * block;
      for (const Pack *next = packs + thread * block, *last = packs + end; next != last; ++next) {
        const Pack pack = *next;
        if (pack.count > 1)
          local.template apply<AllLanes>(pack, 0);
        else
          local.template apply<OneLane>(pack, 0);
      }
    } else if (thread % lane_count < packs[thread / lane_count].count) {
      work.template apply<OneLane>(packs[thread / lane_count], thread % lane_count);
    }
  }
};

/// Sets the potential of the held nodes from the parabola through its three given values.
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
