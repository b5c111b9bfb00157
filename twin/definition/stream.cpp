#include "twin/definition/stream.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <xsimd/xsimd.hpp>

namespace fieldcast::twin {

void Stream::start(const Randomness& randomness, std::string_view purpose) {
  auto source = randomness.stream(purpose);
  key_ = {source.bits(), source.bits()};
  mirrored_ = randomness.antithetic;
  log_weight = 0;
  seek(0);
}

void Stream::seek(std::uint64_t position) { position_ = ready_ = logs_ready_ = position; }

void Stream::prepare() {
  const auto first = position_ - position_ % batch;
  const std::uint64_t flip = mirrored_ ? ~std::uint64_t{0} : 0;
#pragma GCC unroll 2
  for (std::size_t i = 0; i < batch; i += 4) {
    const auto block = r123::Philox4x64()({{first + i, 0, 0, 0}}, {{key_[0], key_[1]}});
    for (std::size_t j = 0; j < 4; ++j)
      shares_[i + j] =
          (static_cast<double>(static_cast<std::int64_t>((block[j] ^ flip) >> 12)) + 0.5) * 0x1p-52;
  }
  ready_ = first + batch;
  if (shift == 0) return;

  // One at a time, since only the draws that are used may count in the weight.
  double& share = shares_[position_ % batch];
  const double score = normal_quantile(share) + shift;
  log_weight += shift * (shift / 2 - score);
  share = std::clamp(normal_share(score), 1e-300, 1 - 0x1p-53);
  ready_ = position_ + 1;
}

void Stream::prepare_logs() {
  if (position_ >= ready_) prepare();
  using Lanes = xsimd::batch<double>;
  for (std::size_t i = 0; i < batch; i += Lanes::size)
    (-xsimd::log(Lanes(1.0) - Lanes::load_unaligned(&shares_[i]))).store_unaligned(&logs_[i]);
  logs_ready_ = ready_;
}

}  // namespace fieldcast::twin
