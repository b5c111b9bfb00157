#include "surrogate/kriging/oblique.hpp"

#include <algorithm>
#include <cmath>

#include "surrogate/dense.hpp"
#include "surrogate/kriging/tuning.hpp"

namespace fieldcast {

Candidate with_oblique_axis(const Candidate& tuned, Recipe recipe, const Samples& samples) {
  const auto process = condition(tuned, samples, false);
  Workspace work(process.extents());
  dense::Matrix slopes = dense::Matrix::Zero(samples.inputs, samples.size());
  for (Eigen::Index i = 0; i < slopes.cols(); ++i) {
    const double* point = samples.point(i);
    const double unwarping = process.output.slope(process.latent(point, work.features[0], work));
    process.add_gradient(point, 1 / std::max(unwarping, 1e-12), work, &slopes(0, i));
    for (Eigen::Index k = 0; k < slopes.rows(); ++k)
      slopes(k, i) /= process.input.warps[k].expand(point[k]).slope;
  }
  slopes.colwise() -= slopes.rowwise().mean().eval();

  // The leading principal direction of the slopes, by power iteration.
  dense::Vector direction = slopes.col(0);
  for (int pass = 0; pass < 30; ++pass)
    direction = dense::product(slopes, dense::transposed_product(slopes, direction)).normalized();

  recipe.obliques = tuned.recipe.obliques + 1;
  auto candidate = Candidate(recipe, samples).inherit(tuned);
  double sharpest = 0.5;
  for (auto& parameter : candidate.parameters) {
    if (parameter.role != Role::log_scale) continue;
    sharpest = std::max(sharpest, std::exp(parameter.value));
    parameter.value = std::max(parameter.low, parameter.value - 0.7);
  }
  for (auto& parameter : candidate.parameters)
    if (parameter.role == Role::oblique &&
        parameter.index / samples.inputs == tuned.recipe.obliques)
      parameter.value = std::min(sharpest, 20.0) * direction[parameter.index % samples.inputs];
  return candidate;
}

}  // namespace fieldcast
