#pragma once

#include "core/inputs.hpp"
#include "core/random.hpp"

namespace fieldcast::test {

inline std::vector<double> unseen_point(std::span<const Input> inputs, std::uint64_t index) {
  RandomStream stream(99, "unseen", index);
  std::vector<double> point;
  for (const auto& input : inputs) point.push_back(input.at(stream.uniform()));
  return point;
}

}  // namespace fieldcast::test
