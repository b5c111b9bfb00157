#pragma once

#include "fem/algebra/partition.hpp"

/// Products of tall, row-major matrices, through BLAS.
namespace fieldcast::fem {

using View = Eigen::Ref<const Vectors>;

/// `result` = aᵀ b.
void inner_products(const View& a, const View& b, Vectors& result);

/// aᵀ b, summed over the ranks. Collective.
[[nodiscard]] Vectors inner_products(const View& a, const View& b, const Partition& partition);

/// `result` = a b + `keep` × `result`.
void combine(const View& a, const View& b, Eigen::Ref<Vectors> result, double keep = 0);

}  // namespace fieldcast::fem
