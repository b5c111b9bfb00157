#pragma once

#include "updating/modes/mode_misfit.hpp"

namespace fieldcast::updating {

/// A point, and the pairing that is most probable there.
struct Match {
  Vector point;
  Pairing pairing;
  double spread = 0;  ///< The relative frequency error that the pairing assumes.
  double cost = 0;    ///< The cost of the pairing plus that of the priors.
};

/// Finds the point and the pairing together. From each start it pairs loosely, fits, and pairs
/// again more strictly, until neither changes.
class ModeSearch {
 public:
  ModeSearch(ModalSource& source, const Parameters& parameters, const Options& options,
             std::span<const Target> targets)
      : source_(source), parameters_(parameters), options_(options), targets_(targets) {}

  /// The matches found, with the best first. The full model has confirmed that one.
  [[nodiscard]] std::vector<Match> run();

  [[nodiscard]] ModeMisfit misfit_of(const Match& match) const;

 private:
  /// The best pairing at a point, for a spread of at least `least_spread`.
  [[nodiscard]] Match judge(const Vector& point, double least_spread, double most_spread) const;
  /// The best pairings at the start, if all the model's frequencies may be out by one factor.
  [[nodiscard]] std::vector<Match> scaled_matches(std::size_t most) const;
  [[nodiscard]] Match descend(const Vector& start, double spread) const;
  [[nodiscard]] Match descend(Match match) const;
  /// Alternates refitting with checks against the full model, until the two agree.
  [[nodiscard]] Match confirmed(Match match) const;
  [[nodiscard]] bool beyond_doubt(const Match& match) const;

  ModalSource& source_;
  const Parameters& parameters_;
  const Options& options_;
  std::span<const Target> targets_;
};

[[nodiscard]] int count_paired(const Pairing& pairing);

}  // namespace fieldcast::updating
