#include "surrogate/kriging/search.hpp"

#include <algorithm>

#include "surrogate/fit.hpp"
#include "surrogate/kriging/oblique.hpp"
#include "surrogate/kriging/pool.hpp"

namespace fieldcast {
namespace {

/// Up to this many samples, every recipe is tried on all of them.
constexpr std::size_t small_design = 160;
/// Larger designs try the recipes on this many first.
constexpr std::size_t pilot_size = 128;
constexpr std::size_t most_obliques = 3;

Recipe warped(Recipe recipe) {
  recipe.warp_inputs = recipe.warp_output = true;
  recipe.trend_degree = 1;
  return recipe;
}

Recipe with_kernel(Recipe recipe, Profile profile, bool additive) {
  recipe.profile = profile;
  recipe.additive = additive;
  return recipe;
}

const Candidate& likelier(const Candidate& a, const Candidate& b) {
  return a.loss < b.loss ? a : b;
}

bool has_room_for_oblique(const Samples& samples, const Recipe& recipe) {
  return recipe.obliques < std::min(most_obliques, samples.inputs - 1) &&
         samples.size() >= 3 * samples.inputs * (recipe.obliques + 2);
}

/// The likelihood has several peaks: long and short lengths, with and without noise.
Candidate tune_from_several_starts(Pool& pool, const Recipe& recipe) {
  const auto tuned = pool.tune_all(
      {pool.start(recipe), pool.start(recipe).set(Role::log_scale, 1.2).set(Role::log_nugget, -3),
       pool.start(recipe).set(Role::log_scale, -1).set(Role::log_nugget, -25)});
  return likelier(likelier(tuned[0], tuned[1]), tuned[2]);
}

/// Adds oblique axes to the best recipe for as long as that helps.
void grow_obliques(Pool& pool, const Effort& effort) {
  for (auto best = pool.best(); has_room_for_oblique(pool.samples(), best.recipe);) {
    pool.tune_all({with_oblique_axis(best, best.recipe, pool.samples())}, effort);
    if (pool.best().recipe.obliques <= best.recipe.obliques) return;
    best = pool.best();
  }
}

/// Tries the best recipe with the next smoother and rougher profiles.
void vary_profile(Pool& pool, const Effort& effort) {
  const auto best = pool.best();
  std::vector<Candidate> starts;
  for (const int change : {-1, 1}) {
    const auto profile = static_cast<std::size_t>(best.recipe.profile) + change;
    if (profile >= profile_names.size()) continue;
    const auto recipe =
        with_kernel(best.recipe, static_cast<Profile>(profile), best.recipe.additive);
    starts.push_back(pool.start(recipe, best));
  }
  pool.tune_all(starts, effort);
}

void explore_one_kernel(Pool& pool) {
  const auto plain = tune_from_several_starts(pool, {});
  if (const auto start = pool.start(warped({}), plain); start.recipe != plain.recipe)
    pool.tune_all({start});
}

void explore(Pool& pool) {
  const auto gaussian = profile_named("gaussian"), cauchy = profile_named("cauchy");
  const auto matern52 = profile_named("matern52"), matern32 = profile_named("matern32");
  const auto smooth = tune_from_several_starts(pool, {gaussian});
  const auto rough = tune_from_several_starts(pool, {matern52});
  const auto sum = tune_from_several_starts(pool, {cauchy, true});
  const auto bent =
      pool.tune_all({pool.start(warped({gaussian}), smooth), pool.start(warped({matern52}), rough),
                     pool.start(warped({cauchy, true}), sum), pool.start({gaussian, true}, sum),
                     pool.start({matern32}, rough)});
  const auto& radial = likelier(bent[0], bent[1]);
  auto level = radial.recipe;
  level.trend_degree = 0;
  std::vector starts{pool.start(level, radial), pool.start(warped({gaussian, true}), radial),
                     pool.start(warped({gaussian, true}), bent[2]),
                     pool.start(warped({matern32, true}), bent[2])};
  if (const auto& samples = pool.samples(); has_room_for_oblique(samples, {})) {
    const auto add = [&](const Candidate& parent, Profile profile, bool additive) {
      starts.push_back(
          with_oblique_axis(parent, with_kernel(parent.recipe, profile, additive), samples));
    };
    add(smooth, gaussian, false);
    add(rough, matern52, false);
    add(bent[0], gaussian, false);
    add(bent[1], matern52, false);
    add(bent[0], gaussian, true);
    add(bent[1], matern32, true);
  }
  pool.tune_all(starts);
  grow_obliques(pool, {});
  vary_profile(pool, {});

  const auto best = pool.best();
  auto other_trend = best.recipe, unwarped = best.recipe;
  other_trend.trend_degree = best.recipe.trend_degree == 1 ? 0 : 1;
  unwarped.warp_inputs = true;
  unwarped.warp_output = false;
  pool.tune_all(
      {pool.start(other_trend, best), pool.start(unwarped, best),
       pool.start(with_kernel(best.recipe, best.recipe.profile, !best.recipe.additive), best)});
}

bool is_quick_fit(const FitOptions& options) {
  return options.kernel != "auto" && !options.calibrate;
}

std::size_t pilot_rows(const Samples& samples) { return std::max(pilot_size, 8 * samples.inputs); }

bool needs_pilot(const Samples& samples) {
  return samples.size() > std::max(small_design, pilot_rows(samples));
}

Pool searched(const Samples& samples, const FitOptions& options) {
  const bool one_kernel = options.kernel != "auto";
  Pool pool(samples, options);
  if (!needs_pilot(samples)) {
    one_kernel ? explore_one_kernel(pool) : explore(pool);
    return pool;
  }
  const auto rows = shuffled_rows(samples.size(), options.seed, "pilot");
  const auto pilot_samples = samples.subset({rows.data(), pilot_rows(samples)});
  const auto pilot = searched(pilot_samples, options);
  const Effort effort{.steps = 20, .tolerance = 1};
  std::vector<Candidate> starts;
  for (const auto& found :
       is_quick_fit(options) ? std::vector{pilot.best()} : pilot.shortlist(2, 0))
    starts.push_back(pool.start(found.recipe, found));
  pool.tune_all(starts, effort);
  if (!one_kernel) {
    grow_obliques(pool, effort);
    vary_profile(pool, effort);
  }
  return pool;
}

}  // namespace

std::vector<Candidate> search_candidates(const Samples& samples, const FitOptions& options) {
  const auto pool = searched(samples, options);
  if (!options.calibrate) return {pool.best()};
  return needs_pilot(samples) ? pool.shortlist(3, 1) : pool.shortlist(4, 4);
}

std::vector<Candidate> search_afresh(const std::vector<Candidate>& wanted, const Samples& samples,
                                     const FitOptions& options) {
  auto pool = searched(samples, options);
  std::vector<Candidate> found;
  for (const auto& each : wanted) {
    const auto& recipe = each.recipe;
    auto nearest = pool.best_of([&](const Recipe& r) { return r == recipe; });
    if (!nearest)
      nearest = pool.best_of([&](const Recipe& r) { return r.obliques <= recipe.obliques; });
    if (!nearest) nearest = Candidate({}, samples);
    while (nearest->recipe.obliques < recipe.obliques)
      nearest = tune(with_oblique_axis(*nearest, recipe, samples), samples);
    found.push_back(nearest->recipe == recipe
                        ? *nearest
                        : tune(Candidate(recipe, samples).inherit(*nearest), samples));
  }
  return found;
}

}  // namespace fieldcast
