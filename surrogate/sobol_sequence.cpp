#include "surrogate/sobol_sequence.hpp"

#include <array>
#include <bit>
#include <boost/random/sobol.hpp>

#include "core/error.hpp"
#include "core/random.hpp"

namespace fieldcast {
namespace {

/// Matousek's scrambling of 32 binary digits: each is flipped by a random choice of the ones before
/// it, and by a random constant. Intervals map to intervals, so the points stay evenly spread.
class Scrambling {
 public:
  explicit Scrambling(RandomStream& random) : shift_(static_cast<std::uint32_t>(random.bits())) {
    for (std::uint32_t bit = 0; bit < columns_.size(); ++bit)
      columns_[bit] = 1U << bit | (static_cast<std::uint32_t>(random.bits()) & ((1U << bit) - 1));
  }

  double operator()(std::uint32_t digits) const {
    auto result = shift_;
    for (; digits != 0; digits &= digits - 1) result ^= columns_[std::countr_zero(digits)];
    return (result + 0.5) * 0x1p-32;
  }

 private:
  std::uint32_t shift_;
  std::array<std::uint32_t, 32> columns_{};
};

}  // namespace

std::vector<double> sobol_points(std::size_t count, std::size_t dimensions, std::uint64_t seed,
                                 std::uint64_t replicate) {
  constexpr std::size_t most = boost::random::default_sobol_table::max_dimension;
  if (dimensions > most)
    throw InputError({}, "a Sobol sequence has at most {} dimensions. Use fewer inputs.", most);
  RandomStream random(seed, "sobol", replicate);
  std::vector<Scrambling> scramblings;
  for (std::size_t axis = 0; axis < dimensions; ++axis) scramblings.emplace_back(random);

  boost::random::sobol_engine<std::uint32_t, 32> sequence(dimensions);
  std::vector<double> points;
  points.reserve(count * dimensions);
  for (std::size_t row = 0; row < count; ++row)
    // Boost leaves out the first point, the origin, without which the rest are out of balance.
    for (const auto& scramble : scramblings) points.push_back(scramble(row == 0 ? 0 : sequence()));
  return points;
}

}  // namespace fieldcast
