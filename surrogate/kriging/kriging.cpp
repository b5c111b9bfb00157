#include "surrogate/kriging/kriging.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/parallel/threads.hpp"
#include "surrogate/fit.hpp"
#include "surrogate/kriging/search.hpp"
#include "surrogate/kriging/tuning.hpp"

namespace fieldcast {
namespace {

/// Each member slows every prediction, and a fourth seldom helps.
constexpr std::size_t member_limit = 3;
/// The search for recipes sees no more samples than this.
constexpr std::size_t search_limit = 500;
/// Folds stop once they have held out this many samples.
constexpr std::size_t enough_held_out = 400;

using Predictions = std::vector<Moments>;

/// Predicts each sample in `rows`, which is the start of `order`, from all the others. Plain
/// leave-one-out flatters a model whose parameters saw the sample, so they are tuned again
/// without the sample's fold.
std::vector<Predictions> cross_validate(const std::vector<Candidate>& candidates,
                                        const Samples& samples, const FitOptions& options,
                                        std::vector<std::size_t>& rows) {
  const auto size = samples.size();
  const auto order = shuffled_rows(size, options.seed, "folds");
  const std::size_t all_folds = !options.calibrate ? 1 : size > 100 ? 5 : std::min(size, 8UL);
  const auto start = [&](std::size_t fold) { return fold * size / all_folds; };
  std::size_t folds = 1;
  while (folds < all_folds && start(folds) < enough_held_out) ++folds;
  rows.assign(order.data(), order.data() + start(folds));

  std::vector<Predictions> predictions(candidates.size(), Predictions(rows.size()));
  // With few samples for each parameter, even the peak that tuning starts from remembers them.
  const bool afresh = size <= std::clamp(25 * samples.inputs, 100UL, search_limit);
  auto serial = options;
  serial.threads = 1;
  parallel_for(folds, options.threads, [&](std::size_t fold) {
    auto rest = order;
    rest.erase(rest.begin() + start(fold), rest.begin() + start(fold + 1));
    const auto others = samples.subset(rest);
    auto tuned =
        options.calibrate && afresh ? search_afresh(candidates, others, serial) : candidates;
    for (std::size_t c = 0; c < tuned.size(); ++c) {
      if (options.calibrate && !afresh) tuned[c] = tune(tuned[c], others, {.steps = 6});
      const auto all = leave_one_out(tuned[c], samples);
      for (auto i = start(fold); i < start(fold + 1); ++i) predictions[c][i] = all[order[i]];
    }
  });
  return predictions;
}

/// The folds tuned their own hyperparameters. This adjusts their predictions to represent the
/// candidate, given its `own` plain leave-one-out predictions.
void reconcile(Predictions& validated, const Predictions& own, const std::vector<std::size_t>& rows,
               const std::vector<double>& actual) {
  double lead_of_folds = 0;
  for (std::size_t i = 0; i < rows.size(); ++i)
    lead_of_folds +=
        std::abs(own[rows[i]].mean - actual[i]) - std::abs(validated[i].mean - actual[i]);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    // If the folds found a better optimum than the candidate, report the candidate's own errors.
    if (lead_of_folds > 0) validated[i] = own[rows[i]];
    // Blend the two variances geometrically, with a quarter of the weight on the folds.
    validated[i].variance =
        std::pow(validated[i].variance, 0.25) * std::pow(own[rows[i]].variance, 0.75);
  }
}

/// Weights for the candidates, by greedy forward selection with replacement (Caruana's ensemble
/// selection), which overfits less than free weights. The sample `left_out` is ignored.
std::vector<double> choose_shares(const std::vector<Predictions>& predictions,
                                  const std::vector<double>& actual, std::size_t left_out) {
  constexpr int picks = 10;
  constexpr double newcomer_penalty = 1.03;
  std::vector<double> shares(predictions.size()), total(actual.size());
  for (int pick = 0; pick < picks; ++pick) {
    const auto members = shares.size() - std::count(shares.begin(), shares.end(), 0.0);
    std::pair best(std::numeric_limits<double>::infinity(), std::size_t{0});
    for (std::size_t c = 0; c < shares.size(); ++c) {
      if (shares[c] == 0 && members == member_limit) continue;
      double error = 0;
      for (std::size_t i = 0; i < actual.size(); ++i)
        if (i != left_out) error += std::pow(total[i] + predictions[c][i].mean - actual[i], 2);
      best = std::min(best, {shares[c] == 0 ? newcomer_penalty * error : error, c});
    }
    shares[best.second] += 1.0 / picks;
    for (std::size_t i = 0; i < actual.size(); ++i)
      total[i] += predictions[best.second][i].mean - actual[i];
  }
  return shares;
}

}  // namespace

Selection select_members(const Samples& samples, const FitOptions& options) {
  std::vector<Candidate> candidates;
  if (samples.size() <= search_limit) {
    candidates = search_candidates(samples, options);
  } else {
    const auto rows = shuffled_rows(samples.size(), options.seed, "search");
    candidates = select_members(samples.subset({rows.data(), search_limit}), options).members;
    parallel_for(candidates.size(), options.threads, [&](std::size_t c) {
      candidates[c] = tune(Candidate(candidates[c].recipe, samples).inherit(candidates[c]), samples,
                           {.steps = 20, .tolerance = 1});
    });
  }

  Selection selection;
  auto predictions = cross_validate(candidates, samples, options, selection.held_out_rows);
  const auto actual = samples.subset(selection.held_out_rows).values;
  parallel_for(options.calibrate ? candidates.size() : 0, options.threads, [&](std::size_t c) {
    reconcile(predictions[c], leave_one_out(candidates[c], samples), selection.held_out_rows,
              actual);
  });
  const auto shares = choose_shares(predictions, actual, actual.size());
  std::vector<std::size_t> chosen(shares.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::erase_if(chosen, [&](auto c) { return shares[c] == 0; });
  std::stable_sort(chosen.begin(), chosen.end(),
                   [&](auto a, auto b) { return shares[a] > shares[b]; });
  for (const auto c : chosen) {
    selection.members.push_back(candidates[c]);
    selection.shares.push_back(shares[c]);
  }
  for (std::size_t i = 0; i < selection.held_out_rows.size(); ++i) {
    Predictions each;
    for (const auto c : chosen) each.push_back(predictions[c][i]);
    auto& held_out =
        selection.held_out.emplace_back(Moments{0, blend(selection.shares, each).variance});
    const auto held_out_shares = choose_shares(predictions, actual, i);
    for (std::size_t c = 0; c < shares.size(); ++c)
      held_out.mean += held_out_shares[c] * predictions[c][i].mean;
  }
  return selection;
}

ResponseFit fit_kriging(const Samples& samples, const FitOptions& options) {
  auto selection = select_members(samples, options);
  ResponseFit fit{.response = {.shares = selection.shares},
                  .held_out_rows = std::move(selection.held_out_rows),
                  .held_out = std::move(selection.held_out)};
  for (std::size_t m = 0; m < selection.members.size(); ++m) {
    fit.response.members.push_back(condition(selection.members[m], samples, m == 0));
    fit.description +=
        fmt::format("{}{:.0f}% {}", m == 0 ? "kriging: " : "; ", 100 * selection.shares[m],
                    selection.members[m].recipe.describe());
  }
  return fit;
}

}  // namespace fieldcast
