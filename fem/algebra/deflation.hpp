#pragma once

#include "fem/algebra/dense.hpp"
#include "fem/algebra/operator.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {

/// Makes vectors mass-orthogonal to some known modes, which must outlive it. Collective.
class Deflation {
 public:
  Deflation(const Vectors& known, const Mass& mass, const Partition& partition)
      : known_(known), partition_(partition) {
    mass.multiply(known, loads_);
    // The twist of a straight beam with lumped masses may have no inertia.
    if (known.cols() > 0) loads_ *= -pseudo_inverse(inner_products(known, loads_, partition));
  }

  void operator()(Vectors& vectors) const {
    if (known_.cols() > 0) combine(known_, inner_products(loads_, vectors, partition_), vectors, 1);
  }

 private:
  const Vectors& known_;
  const Partition& partition_;
  Vectors loads_;  ///< -M R (Rᵀ M R)⁻¹, where R is `known_`.
};

}  // namespace fieldcast::fem
