#include "runtime/lanes.hpp"

#include <xsimd/xsimd.hpp>

namespace fieldcast {

double dot(const double* a, const double* b, std::size_t length) {
  using Batch = xsimd::batch<double>;
  Batch sum(0.0);
  for (std::size_t i = 0; i < length; i += Batch::size)
    sum = fma(Batch::load_aligned(a + i), Batch::load_aligned(b + i), sum);
  return hadd(sum);
}

}  // namespace fieldcast
