#include "runtime/parallel/lanes.hpp"

#include "runtime/parallel/batches.hpp"

namespace fieldcast {

double dot(const double* a, const double* b, std::size_t length) {
  using Batch = xsimd::batch<double>;
  Batch sum(0.0);
  for (std::size_t i = 0; i < length; i += Batch::size)
    sum = fma(Batch::load_aligned(a + i), Batch::load_aligned(b + i), sum);
  return sum_of_lanes(sum);
}

}  // namespace fieldcast
