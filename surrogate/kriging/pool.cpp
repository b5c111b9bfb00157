#include "surrogate/kriging/pool.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/parallel/threads.hpp"
#include "surrogate/fit.hpp"

namespace fieldcast {
namespace {

std::vector<Recipe> all_kernels() {
  std::vector<Recipe> recipes;
  for (const bool additive : {false, true})
    for (std::size_t profile = 0; profile < profile_names.size(); ++profile)
      recipes.push_back({static_cast<Profile>(profile), additive});
  return recipes;
}

/// Many results at exactly the least or greatest value would let a warp gain likelihood without
/// bound, by stretching that end.
bool piles_up_at_an_end(const std::vector<double>& values) {
  const auto near = [&](double end) {
    return std::count_if(values.begin(), values.end(),
                         [&](double value) { return std::abs(value - end) < 1e-9; });
  };
  return std::max(near(0), near(1)) > 2 + std::ssize(values) / 50;
}

/// The logarithm of the leave-one-out error, as the geometric mean of its 1-norm and 2-norm, since
/// one corner can dominate the 2-norm alone.
double log_error(const Candidate& tuned, const Samples& samples) {
  const auto predictions = leave_one_out(tuned, samples);
  double sizes = 1e-15, squares = 1e-30;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    sizes += std::abs(predictions[i].mean - samples.values[i]);
    squares += std::pow(predictions[i].mean - samples.values[i], 2);
  }
  return std::log(sizes * std::sqrt(squares)) / 2;
}

/// Sorts by the log error plus an overfitting penalty: `caution` times hyperparameters per sample.
void rank_candidates(std::vector<Candidate>& candidates, const Samples& samples, double caution) {
  const auto score = [&](const Candidate& candidate) {
    return candidate.log_error + caution * static_cast<double>(candidate.parameters.size()) /
                                     static_cast<double>(samples.size());
  };
  std::stable_sort(candidates.begin(), candidates.end(),
                   [&](const auto& a, const auto& b) { return score(a) < score(b); });
}

auto find_recipe(std::vector<Candidate>& candidates, const Recipe& recipe) {
  return std::find_if(candidates.begin(), candidates.end(),
                      [&](const auto& candidate) { return candidate.recipe == recipe; });
}

}  // namespace

std::vector<std::string> kernel_names() {
  std::vector<std::string> names;
  for (const auto& recipe : all_kernels()) names.push_back(recipe.kernel_name());
  return names;
}

Pool::Pool(const Samples& samples, const FitOptions& options)
    : samples_(samples), options_(options), may_warp_output_(!piles_up_at_an_end(samples.values)) {}

Candidate Pool::start(Recipe recipe) const {
  for (const auto& fixed : all_kernels())
    if (fixed.kernel_name() == options_.kernel)
      std::tie(recipe.profile, recipe.additive) = std::pair(fixed.profile, fixed.additive);
  const bool chosen = options_.trend != "auto";
  if (chosen)
    recipe.trend_degree = options_.trend == "quadratic" ? 2 : options_.trend == "linear" ? 1 : 0;
  const auto terms = [&] {
    return PolynomialTrend::of_degree(samples_.inputs, recipe.trend_degree).size();
  };
  while (recipe.trend_degree > 0 && (chosen ? 1 : 2) * terms() + 3 > samples_.size())
    --recipe.trend_degree;
  recipe.additive = recipe.additive && samples_.inputs > 1;
  recipe.warp_inputs = recipe.warp_inputs && options_.warp;
  recipe.warp_output = recipe.warp_output && options_.warp && may_warp_output_;
  return {recipe, samples_};
}

std::vector<Candidate> Pool::tune_all(std::vector<Candidate> starts, const Effort& effort) {
  parallel_for(starts.size(), options_.threads, [&](std::size_t i) {
    starts[i] = tune(starts[i], samples_, effort);
    starts[i].log_error = log_error(starts[i], samples_);
  });
  for (const auto& tuned : starts) {
    const auto known = find_recipe(best_, tuned.recipe);
    if (known == best_.end())
      best_.push_back(tuned);
    else if (tuned.loss < known->loss)
      *known = tuned;
  }
  rank_candidates(best_, samples_, 1);
  return starts;
}

std::optional<Candidate> Pool::best_of(const std::function<bool(const Recipe&)>& test) const {
  for (const auto& candidate : best_)
    if (test(candidate.recipe)) return candidate;
  return {};
}

std::vector<Candidate> Pool::shortlist(std::size_t bold, std::size_t cautious) const {
  std::vector<Candidate> list(best_.data(), best_.data() + std::min(bold, best_.size()));
  const auto add = [&](const std::optional<Candidate>& candidate) {
    if (candidate && find_recipe(list, candidate->recipe) == list.end()) list.push_back(*candidate);
  };
  auto straight = best_;
  std::erase_if(straight, [](const Candidate& candidate) { return candidate.recipe.obliques > 0; });
  rank_candidates(straight, samples_, 4);
  for (std::size_t i = 0; i < std::min(cautious, straight.size()); ++i) add(straight[i]);
  add(best_of([](const Recipe& r) { return r.obliques == 0; }));
  add(best_of([](const Recipe& r) { return !r.warp_output; }));
  add(best_of([](const Recipe& r) { return r.obliques == 0 && !r.warp_inputs; }));
  add(best_of([](const Recipe& r) { return r.obliques == 0 && !r.warp_inputs && !r.additive; }));
  return list;
}

}  // namespace fieldcast
