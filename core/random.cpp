#include "core/random.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fieldcast {
namespace {

/// FNV-1a, since std::hash differs between libraries.
std::uint64_t hash_name(std::string_view name) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char letter : name) hash = (hash ^ letter) * 0x100000001b3;
  return hash;
}

}  // namespace

RandomStream::RandomStream(std::uint64_t seed, std::string_view purpose, std::uint64_t index)
    : key_{seed, hash_name(purpose)}, index_(index) {}

std::uint64_t RandomStream::bits() {
  if (drawn_ % block_.size() == 0) {
    const auto block = r123::Philox4x64()({{drawn_, index_, 0, 0}}, {{key_[0], key_[1]}});
    std::copy(block.begin(), block.end(), block_.begin());
  }
  return block_[drawn_++ % block_.size()];
}

double RandomStream::uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

double RandomStream::normal() {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

std::size_t RandomStream::below(std::size_t count) {
  return static_cast<std::size_t>(uniform() * static_cast<double>(count));
}

}  // namespace fieldcast
