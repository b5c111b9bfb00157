#include "app/pipeline/finer_runs.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::app {
namespace {

constexpr int most_finer_levels = 2;
constexpr double most_steady_unknowns = 250e3;
constexpr double most_stepped_unknowns = 40e3;

bool has_band_above(const Result& result, double share_of_tolerance) {
  return result.ok() && std::ranges::any_of(result.errors, [&](const Band& band) {
           return !band.singular && band.half_width > share_of_tolerance * band.tolerance;
         });
}

/// Updates the error bands from a run on a finer mesh: the change plus that run's own band. Returns
/// whether further refinement could still bring every band within tolerance.
bool narrow_by(const Result& finer, Result& result) {
  bool may_pass = true;
  for (std::size_t i = 0; i < result.errors.size(); ++i) {
    auto& band = result.errors[i];
    const double change = std::abs(finer.outputs[i] - result.outputs[i]);
    band.singular = band.singular || finer.errors[i].singular;
    const double reach = change + finer.errors[i].half_width;
    band.half_width = change > band.half_width / 2 ? reach : std::min(band.half_width, reach);
    may_pass = may_pass && !band.singular && change < 0.7 * band.tolerance;
  }
  return may_pass;
}

}  // namespace

void confirm_bands(Model& model, std::span<const Request> requests, std::span<Result> results,
                   const Notify& notify) {
  const auto is_wide = [](const Result& result) { return has_band_above(result, 1); };
  std::vector<std::size_t> open;
  for (std::size_t k = 0; k < results.size(); ++k)
    if (has_band_above(results[k], 0.6)) open.push_back(k);

  double growth = 8;  // Upper bound on the growth in unknowns per mesh level.
  for (int level = 1; level <= most_finer_levels; ++level) {
    std::erase_if(open, [&](std::size_t k) {
      return static_cast<double>(results[k].unknowns) * std::pow(growth, level) >
             (results[k].time_step > 0 ? most_stepped_unknowns : most_steady_unknowns);
    });
    if (std::ranges::none_of(open, [&](std::size_t k) { return is_wide(results[k]); })) return;
    std::vector<Request> finer;
    for (const auto k : open) {
      auto& request = finer.emplace_back(requests[k]);
      request.fidelity.mesh += level;
      request.keep_fields = false;
      request.estimate_errors = true;
    }
    notify(
        fmt::format("The mesh's error may be beyond its tolerance. Measuring it with {} runs at "
                    "mesh level {}.",
                    finer.size(), finer[0].fidelity.mesh));
    const auto found = model.run(finer);
    std::vector<std::size_t> still_open;
    for (std::size_t j = 0; j < open.size(); ++j) {
      auto& result = results[open[j]];
      if (!found[j].ok() || found[j].errors.empty()) continue;
      growth = std::pow(static_cast<double>(found[j].unknowns) / result.unknowns, 1.0 / level);
      if (narrow_by(found[j], result) && has_band_above(result, 0.8)) still_open.push_back(open[j]);
    }
    open = std::move(still_open);
  }
}

}  // namespace fieldcast::app
