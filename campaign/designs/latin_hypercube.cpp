#include "campaign/designs/latin_hypercube.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/random.hpp"

namespace fieldcast::campaign {
namespace {

// The lane count is fixed, and the build forbids fused multiply-adds here, so that every
// processor rounds alike and a seed gives one design everywhere.
constexpr std::size_t lanes = 8;
using Lanes = float __attribute__((vector_size(lanes * sizeof(float))));

float sum_of(const Lanes& values) {
  float sum = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) sum += values[lane];
  return sum;
}

/// `count` intervals along an axis that hold no fixed point, taken evenly from all such.
std::vector<float> free_intervals(std::size_t count, std::span<const std::vector<double>> fixed,
                                  std::size_t axis) {
  const auto total = count + fixed.size();
  std::vector<bool> taken(total);
  for (const auto& point : fixed)
    taken[std::min(static_cast<std::size_t>(point[axis] * static_cast<double>(total)), total - 1)] =
        true;
  std::vector<float> empty;
  for (std::size_t interval = 0; interval < total; ++interval)
    if (!taken[interval]) empty.push_back(static_cast<float>(interval));
  std::vector<float> chosen(count);
  for (std::size_t i = 0; i < count; ++i) chosen[i] = empty[(2 * i + 1) * empty.size() / count / 2];
  return chosen;
}

/// Points that repel each other with an energy of distance^-32, which the closest pairs dominate.
/// Exchanging two points' coordinates on one axis keeps the design Latin.
class Hypercube {
 public:
  Hypercube(std::size_t count, std::size_t dimensions, std::uint64_t seed,
            std::span<const std::vector<double>> fixed)
      : count_(count),
        total_(static_cast<double>(count + fixed.size())),
        dimensions_(dimensions),
        blocks_((count + fixed.size() + lanes - 1) / lanes),
        random_(seed, "latin hypercube"),
        slots_(dimensions, std::vector<std::size_t>(count)),
        owners_(slots_),
        coordinates_(blocks_ * dimensions, Lanes{} + far_away),
        energies_(count, INFINITY) {
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
      intervals_.push_back(free_intervals(count, fixed, axis));
      for (std::size_t i = 0; i < fixed.size(); ++i)
        set(count + i, axis, static_cast<float>(fixed[i][axis] * total_ - 0.5));
      auto order = slots_[axis];
      std::iota(order.begin(), order.end(), 0);
      random_.shuffle(std::span(order));
      for (std::size_t point = 0; point < count; ++point) place(point, axis, order[point]);
    }
    // Roughly the distance to be reached, so that the energies stay within a float's range.
    const auto axes = static_cast<double>(dimensions);
    const double spacing = std::pow(total_, 1 - 1 / axes);
    squared_spacing_ = static_cast<float>(std::ceil(spacing * spacing * (0.4 + axes / 16)));
  }

  /// Tries an exchange, and keeps it if it raises its two points' energy by less than `slack` of
  /// it.
  void try_exchange(float slack) {
    const auto first = crowded_point();
    const auto axis = random_.below(dimensions_);
    const auto second = owners_[axis][slot_near(slots_[axis][first])];

    // Neither point counts in the sums: their own distance does not change.
    std::vector<float>& a = lifted_[0];
    std::vector<float>& b = lifted_[1];
    lift(first, a);
    lift(second, b);
    // The distances from the first and the second point, before and after the exchange.
    std::array<Lanes, 4> sums{};
    for (std::size_t block = 0; block < blocks_; ++block) {
      const Lanes* others = &coordinates_[block * dimensions_];
      Lanes from_a{};
      Lanes from_b{};
      for (std::size_t k = 0; k < dimensions_; ++k) {
        if (k == axis) continue;
        from_a += (others[k] - a[k]) * (others[k] - a[k]);
        from_b += (others[k] - b[k]) * (others[k] - b[k]);
      }
      const Lanes along_a = (others[axis] - a[axis]) * (others[axis] - a[axis]);
      const Lanes along_b = (others[axis] - b[axis]) * (others[axis] - b[axis]);
      add_energy(sums[0], from_a + along_a);
      add_energy(sums[1], from_b + along_b);
      add_energy(sums[2], from_a + along_b);
      add_energy(sums[3], from_b + along_a);
    }
    const bool keep = sum_of(sums[2] + sums[3]) < sum_of(sums[0] + sums[1]) * (1 + slack);
    energies_[first] = sum_of(sums[keep ? 2 : 0]);
    energies_[second] = sum_of(sums[keep ? 3 : 1]);
    if (keep) std::swap(slots_[axis][first], slots_[axis][second]);
    for (const auto point : {first, second})
      for (std::size_t k = 0; k < dimensions_; ++k) place(point, k, slots_[k][point]);
  }

  [[nodiscard]] std::vector<std::vector<double>> points() const {
    std::vector points(count_, std::vector<double>(dimensions_));
    for (std::size_t point = 0; point < count_; ++point)
      for (std::size_t axis = 0; axis < dimensions_; ++axis)
        points[point][axis] = (intervals_[axis][slots_[axis][point]] + 0.5) / total_;
    return points;
  }

 private:
  static constexpr float far_away = 1e9;

  void add_energy(Lanes& sum, const Lanes& squared_distance) const {
    Lanes power = squared_spacing_ / squared_distance;
    power = power < 0.01F ? 0.01F : power;    // Subnormal numbers are slow,
    power = power > 100.0F ? 100.0F : power;  // and infinities cannot be compared.
    for (int doubling = 0; doubling < 4; ++doubling) power *= power;
    sum += power;
  }

  void set(std::size_t point, std::size_t axis, float coordinate) {
    coordinates_[point / lanes * dimensions_ + axis][point % lanes] = coordinate;
  }

  void place(std::size_t point, std::size_t axis, std::size_t slot) {
    slots_[axis][point] = slot;
    owners_[axis][slot] = point;
    set(point, axis, intervals_[axis][slot]);
  }

  /// Copies a point's coordinates out, and moves it away until it is placed again.
  void lift(std::size_t point, std::vector<float>& copy) {
    copy.resize(dimensions_);
    for (std::size_t axis = 0; axis < dimensions_; ++axis) {
      copy[axis] = intervals_[axis][slots_[axis][point]];
      set(point, axis, far_away);
    }
  }

  /// The worst of a few points, by their energies when last seen.
  std::size_t crowded_point() {
    auto worst = random_.below(count_);
    for (int rival = 0; rival < 3; ++rival)
      if (const auto point = random_.below(count_); energies_[point] > energies_[worst])
        worst = point;
    return worst;
  }

  /// Another slot, likelier near than far: long moves seldom succeed once the design is good.
  std::size_t slot_near(std::size_t slot) {
    const auto reach = 1 + random_.below(1 + count_ / 3);
    const auto low = slot - std::min(slot, reach);
    const auto other = low + random_.below(std::min(slot + reach, count_ - 1) - low);
    return other < slot ? other : other + 1;
  }

  std::size_t count_;
  double total_;  ///< With the fixed points, which come last.
  std::size_t dimensions_;
  std::size_t blocks_;
  RandomStream random_;
  std::vector<std::vector<std::size_t>> slots_;   ///< By axis and point.
  std::vector<std::vector<std::size_t>> owners_;  ///< By axis and slot.
  std::vector<std::vector<float>> intervals_;     ///< By axis and slot.
  std::vector<Lanes> coordinates_;                ///< By block of points, and axis.
  std::vector<float> energies_;
  std::array<std::vector<float>, 2> lifted_;
  float squared_spacing_ = 1;
};

}  // namespace

std::vector<std::vector<double>> latin_hypercube(std::size_t count, std::size_t dimensions,
                                                 std::uint64_t seed,
                                                 std::span<const std::vector<double>> fixed) {
  Hypercube cube(count, dimensions, seed, fixed);
  if (count > 2 && dimensions > 1) {
    constexpr std::size_t most_work = 4'000'000'000;  // About a second.
    const auto trials =
        std::min(40 * count * dimensions, most_work / ((count + fixed.size()) * (dimensions + 8)));
    for (std::size_t trial = 0; trial < trials; ++trial)
      cube.try_exchange(0.5F * static_cast<float>(trials - trial) / static_cast<float>(trials));
  }
  return cube.points();
}

}  // namespace fieldcast::campaign
