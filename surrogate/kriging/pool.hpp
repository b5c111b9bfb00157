#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "surrogate/kriging/tuning.hpp"

namespace fieldcast {

struct FitOptions;

/// The best tuning found so far for each recipe, ranked by score.
class Pool {
 public:
  /// `samples` and `options` must outlive the pool.
  Pool(const Samples& samples, const FitOptions& options);

  /// A candidate of the nearest recipe that the options and the samples allow.
  [[nodiscard]] Candidate start(Recipe recipe) const;
  [[nodiscard]] Candidate start(const Recipe& recipe, const Candidate& parent) const {
    return start(recipe).inherit(parent);
  }

  /// Tunes each starting candidate, and returns the results in the same order.
  std::vector<Candidate> tune_all(std::vector<Candidate> starts, const Effort& effort = {});

  [[nodiscard]] Candidate best() const { return best_.front(); }
  [[nodiscard]] std::optional<Candidate> best_of(
      const std::function<bool(const Recipe&)>& test) const;

  /// The `bold` best candidates. Flexible recipes overfit, above all on noisy data, so it adds the
  /// `cautious` best under a heavier penalty on hyperparameters, and the best of each simpler kind.
  [[nodiscard]] std::vector<Candidate> shortlist(std::size_t bold, std::size_t cautious) const;

  [[nodiscard]] const Samples& samples() const { return samples_; }

 private:
  const Samples& samples_;
  const FitOptions& options_;
  bool may_warp_output_;
  std::vector<Candidate> best_;
};

}  // namespace fieldcast
