#include "surrogate/samples.hpp"

#include <numeric>

#include "core/random.hpp"

namespace fieldcast {

Samples Samples::subset(std::span<const std::size_t> rows) const {
  Samples part{.inputs = inputs, .multi_fidelity = multi_fidelity};
  for (const auto row : rows) {
    part.points.insert(part.points.end(), point(row), point(row) + inputs);
    part.values.push_back(values[row]);
    if (!noise.empty()) part.noise.push_back(noise[row]);
  }
  return part;
}

std::vector<std::size_t> shuffled_rows(std::size_t count, std::uint64_t seed,
                                       std::string_view purpose) {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  RandomStream(seed, purpose).shuffle(std::span(rows));
  return rows;
}

}  // namespace fieldcast
