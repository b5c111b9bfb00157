#pragma once

#include <Kokkos_Core.hpp>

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

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int lane, double enthalpy) const {
    constexpr double last = EnthalpyTable::pieces - 1;
    const double place = (enthalpy - low[lane]) * inverse_step[lane];
    const double above = place > 0 ? place : 0;  // In this order a NaN becomes zero.
    const int piece = static_cast<int>(above < last ? above : last);
    const double left = values[start[lane] + piece];
    return left + (place - piece) * (values[start[lane] + piece + 1] - left);
  }
};

/// A stage is a weighted sum of earlier stages and of the rate at the last of them.
struct StageWeights {
  LaneValues last, older, start, first, rate;
  LaneValues time;  ///< Of the last stage, as a fraction of the step.
};

/// The sparse product, the recurrence and the table look-up of one stage, in one pass.
struct Stage {
  const int* offsets;
  const double* weights;
  const double *potential, *last, *older, *start, *first, *first_load, *last_load;
  double *next, *next_potential;
  StageWeights of;
  Lookup potential_at;

  template <int width>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Pack& pack, int first_lane) const {
    const int base = pack.first + first_lane;
    double outflow[width] = {};
    for (int e = pack.begin; e < pack.end; ++e) {
      const double* neighbours = potential + base + offsets[e];
      const double weight = weights[e];
#pragma omp simd
      for (int l = 0; l < width; ++l) outflow[l] += weight * neighbours[l];
    }
    double enthalpies[width];
    double potentials[width];
#pragma omp simd
    for (int l = 0; l < width; ++l) {
      const int i = base + l;
      const int lane = first_lane + l;
      const double load = first_load[i] + of.time[lane] * (last_load[i] - first_load[i]);
      enthalpies[l] = of.last[lane] * last[i] + of.older[lane] * older[i] +
                      of.start[lane] * start[i] + of.first[lane] * first[i] +
                      of.rate[lane] * pack.inverse_volume * (load - outflow[l]);
      potentials[l] = potential_at(lane, enthalpies[l]);
    }
    const int count = pack.count - first_lane;
#pragma omp simd
    for (int l = 0; l < width; ++l) {
      if (l >= count) continue;
      next[base + l] = enthalpies[l];
      next_potential[base + l] = potentials[l];
    }
  }
};

/// Looks up every value of an array.
struct Conversion {
  const double* enthalpy;
  double* result;
  Lookup lookup;

  template <int width>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Pack& pack, int first_lane) const {
    const int base = pack.first + first_lane;
    double values[width];
#pragma omp simd
    for (int l = 0; l < width; ++l) values[l] = lookup(first_lane + l, enthalpy[base + l]);
    const int count = pack.count - first_lane;
#pragma omp simd
    for (int l = 0; l < width; ++l)
      if (l < count) result[base + l] = values[l];
  }
};

/// Applies a Stage or a Conversion to packs of up to `width` values.
template <int width, typename Work>
struct OverPacks {
  static constexpr int threads = on_host ? 1 : width;
  const Pack* packs;
  Work work;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int thread) const {
    const Pack pack = packs[thread / threads];
    work.template apply<width / threads>(pack, thread % threads);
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
