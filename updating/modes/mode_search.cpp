#include "updating/modes/mode_search.hpp"

#include <algorithm>
#include <cmath>

#include "surrogate/sobol_sequence.hpp"

namespace fieldcast::updating {
namespace {

/// Bounds on a model's relative frequency error: none is better than the first, or useful beyond
/// the second.
constexpr double finest_spread = 0.003;
constexpr double widest_spread = 0.15;
/// At this spread, pairing depends only on the order and shapes of the modes.
constexpr double blind_spread = 0.6;
/// The same, for a start whose frequencies are out by a large factor, as in the middle of a wide
/// range.
constexpr double lost_spread = 3;
/// The spread that remains once a common frequency factor is removed.
constexpr double scaled_spread = 0.05;

void sort_by_cost(std::vector<Match>& matches) {
  std::stable_sort(matches.begin(), matches.end(),
                   [](const Match& a, const Match& b) { return a.cost < b.cost; });
}

}  // namespace

int count_paired(const Pairing& pairing) {
  return static_cast<int>(std::ssize(pairing.modes) -
                          std::count(pairing.modes.begin(), pairing.modes.end(), unpaired));
}

ModeMisfit ModeSearch::misfit_of(const Match& match) const {
  return {source_,     parameters_,   options_,
          targets_,    match.pairing, source_.modes(parameters_.inputs_at(match.point)),
          match.spread};
}

Match ModeSearch::judge(const Vector& point, double least_spread, double most_spread) const {
  const auto model = source_.modes(parameters_.inputs_at(point));
  const Matrix macs = assurance(targets_, model);
  Match best{.point = point, .cost = INFINITY};
  for (double spread = least_spread; spread <= most_spread * 1.001;) {
    auto pairing = pair_modes(targets_, model, macs, {spread, options_.min_mac});
    if (const double cost = pairing.cost; cost < best.cost)
      best = {point, std::move(pairing), spread, cost};
    spread *= 1.3;
  }
  for (Eigen::Index i = 0; i < point.size(); ++i)
    best.cost += std::pow(parameters_.pull(i, point[i]).residual, 2);
  return best;
}

std::vector<Match> ModeSearch::scaled_matches(std::size_t most) const {
  const auto model = source_.modes(parameters_.inputs_at(parameters_.start()));
  const Matrix macs = assurance(targets_, model);
  std::vector<Match> matches;
  // Try scaling to each of the two lowest measured modes, since either may be spurious.
  for (const auto& target : targets_.first(std::min<std::size_t>(2, targets_.size())))
    for (const double frequency : model.frequencies) {
      auto scaled = model;
      scaled.frequencies *= target.mode->frequency / frequency;
      const auto pairing = pair_modes(targets_, scaled, macs, {scaled_spread, options_.min_mac});
      matches.push_back({parameters_.start(), pairing, lost_spread, pairing.cost});
    }
  sort_by_cost(matches);
  std::vector<Match> distinct;
  for (const auto& match : matches) {
    const auto is_same = [&](const Match& other) {
      return other.pairing.modes == match.pairing.modes;
    };
    if (distinct.size() < most && std::ranges::none_of(distinct, is_same))
      distinct.push_back(match);
  }
  for (auto& match : distinct) match.cost = INFINITY;  // Their costs held only when scaled.
  return distinct;
}

Match ModeSearch::descend(const Vector& start, double spread) const {
  return descend(judge(start, spread, spread));
}

Match ModeSearch::descend(Match match) const {
  constexpr int most_rounds = 8;
  constexpr double rough = 3e-3;
  for (int round = 0; round < most_rounds && count_paired(match.pairing) > 0; ++round) {
    auto misfit = misfit_of(match);
    // Cap the model error, so that the priors do not outweigh the data after a loose pairing.
    misfit.noise.model_error = {std::min(match.spread, 0.03), 3 * options_.shape_sd, 0.5};
    // A pair that is far out may be a false one, and so counts for less.
    const Vector residuals = misfit.residuals({&match.point, 1})[0];
    for (std::size_t i = 0; i < misfit.targets().size(); ++i) {
      auto& datum = misfit.noise.data[i];
      datum.weight /= 1 + std::pow(residuals[i] / std::hypot(match.spread, datum.sd), 2) / 4;
    }
    const auto point = minimise(misfit, parameters_, match.point, rough).point;
    auto next =
        judge(point, std::clamp(match.spread / 4, finest_spread, widest_spread), widest_spread);
    const bool settled = next.pairing.modes == match.pairing.modes && next.cost > match.cost - 0.5;
    match = std::move(next);
    if (settled) break;
  }
  return match;
}

Match ModeSearch::confirmed(Match match) const {
  constexpr int most_rounds = 5;
  for (int round = 0; round < most_rounds && source_.cheap(); ++round) {
    const auto inputs = parameters_.inputs_at(match.point);
    const Vector before = source_.modes(inputs).frequencies;
    source_.confirm(inputs, static_cast<int>(before.size()), finest_spread / 3);
    const Vector after = source_.modes(inputs).frequencies;
    const double change = (before.array() / after.array() - 1).abs().maxCoeff();
    if (change < finest_spread / 3) break;
    match = descend(match.point, std::min(std::max(match.spread, change), widest_spread));
  }
  return match;
}

bool ModeSearch::beyond_doubt(const Match& match) const {
  const bool shapes = std::all_of(targets_.begin(), targets_.end(),
                                  [](const Target& target) { return target.shape.size() > 0; });
  return count_paired(match.pairing) == std::ssize(targets_) && match.pairing.gaps == 0 &&
         match.spread < (shapes ? 15 : 3) * finest_spread;
}

std::vector<Match> ModeSearch::run() {
  std::vector matches{confirmed(descend(parameters_.start(), blind_spread))};
  if (!beyond_doubt(matches[0])) {
    for (const double spread : {0.1, 0.02, lost_spread})
      matches.push_back(descend(parameters_.start(), spread));
    for (const auto& match : scaled_matches(source_.cheap() ? 4 : 1))
      matches.push_back(descend(match));
  }
  sort_by_cost(matches);

  // Where evaluations are quick, even a clear match gets a few more starts, to find rival
  // solutions.
  const auto size = parameters_.size();
  const int few = source_.cheap() ? 3 : 0;
  const int many = source_.cheap() ? 30 : 2;
  const auto starts = sobol_points(many, size, options_.seed);
  for (int k = 0; k < (beyond_doubt(matches[0]) ? few : many); ++k) {
    try {
      matches.push_back(descend(Vector::Map(&starts[k * size], size), k % 2 == 0 ? 0.1 : 0.04));
    } catch (const WorkError&) {
      continue;  // The model fails in that part of the ranges.
    } catch (const InputError&) {
      continue;
    }
    sort_by_cost(matches);
  }
  // The basis grows with each confirmation, which may change the order.
  for (int round = 0; round < 3; ++round) {
    const auto leader = matches[0] = confirmed(matches[0]);
    sort_by_cost(matches);
    if (matches[0].point == leader.point) break;
  }
  return matches;
}

}  // namespace fieldcast::updating
