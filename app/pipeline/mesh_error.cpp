#include "app/pipeline/mesh_error.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "app/pipeline/audit.hpp"
#include "campaign/designs/space.hpp"
#include "surrogate/calibration.hpp"

namespace fieldcast::app {
namespace {

/// A band below this fraction of the widest, as where a load is zero, is not extrapolated from.
constexpr double negligible_share = 1e-3;

/// One output's band at one site. For a model with a state, each figure is the greatest over time.
struct BandSample {
  double value = NAN;  ///< NaN if there is no band here.
  Band band;
};

struct OutputBands {
  std::vector<BandSample> samples;
  double lowest = INFINITY;  ///< Lowest value over all runs, with or without bands.
  double highest = -INFINITY;

  void include(double value) {
    lowest = std::fmin(lowest, value);
    highest = std::fmax(highest, value);
  }
  [[nodiscard]] double widest() const {
    double half_width = 0;
    for (const auto& sample : samples) half_width = std::max(half_width, sample.band.half_width);
    return half_width;
  }
  [[nodiscard]] bool is_significant(const BandSample& sample) const {
    return sample.band.half_width > negligible_share * widest();
  }
};

double shape_at(const MeshAllowance& error, double value) {
  return error.constant + error.slope * std::abs(value - error.base);
}

/// The scatter, in the logarithm, of the bands about the best multiple of a shape.
double scatter_about(const MeshAllowance& shape, const OutputBands& bands) {
  double widths = 0, sizes = 0, squares = 0, count = 0;
  for (const auto& [value, band] : bands.samples) {
    widths += band.half_width;
    sizes += std::isnan(value) ? 0 : shape_at(shape, value);
  }
  const double floor = negligible_share * bands.widest();
  for (const auto& [value, band] : bands.samples) {
    if (std::isnan(value)) continue;
    const double expected = widths / sizes * shape_at(shape, value);
    squares += std::pow(std::log((band.half_width + floor) / (expected + floor)), 2);
    ++count;
  }
  return std::sqrt(squares / count);
}

/// Chooses how a steady output's band scales with its value: proportionally (one load), not at all
/// (cancelling loads), or with the distance from one end of its range (a temperature rise). A few
/// samples can fit any of these by chance, so the rarer shapes carry a penalty.
MeshAllowance steady_shape(const OutputBands& bands) {
  const double range = bands.highest - bands.lowest;
  const bool crosses_zero = std::min(-bands.lowest, bands.highest) > 1e-9 * range;
  MeshAllowance best{.constant = 1, .slope = 0};
  if (bands.widest() == 0) return best;
  double least = scatter_about(best, bands) + 0.1;
  const auto consider = [&](double base, double constant, double penalty) {
    // The part of a band that exceeds the value goes in the constant term.
    for (const auto& [value, band] : bands.samples)
      constant = std::fmax(constant, band.half_width - std::abs(value - base));
    const MeshAllowance shape{.base = base, .constant = constant};
    if (const double score = scatter_about(shape, bands) + penalty; score < least) {
      least = score;
      best = shape;
    }
  };
  if (!crosses_zero) consider(0, 0, 0);
  for (const double share : {0.03, 0.1, 0.3, 1.0})
    for (const double base :
         crosses_zero ? std::vector{0.0} : std::vector{bands.lowest, bands.highest})
      consider(base, (crosses_zero ? 2 : 1) * share * range, 0.25);
  return best;
}

/// The ratio of band to shape at each significant sample.
std::vector<double> levels_of(const MeshAllowance& shape, const OutputBands& bands) {
  std::vector<double> levels;
  for (const auto& sample : bands.samples)
    if (bands.is_significant(sample))
      levels.push_back(sample.band.half_width / shape_at(shape, sample.value));
  return levels;
}

/// A state remembers earlier inputs, and any change of them starts a transient afresh. So the band
/// is the widest that the present inputs ever gave, never falls far below the usual one, and grows
/// with an answer that goes beyond those of the runs.
MeshAllowance shape_with_state(const OutputBands& bands, double start) {
  MeshAllowance shape{.base = start, .constant = 1, .slope = 0};
  std::vector<double> shares;
  for (const auto& sample : bands.samples)
    if (bands.is_significant(sample))
      shares.push_back(sample.band.half_width /
                       std::max(std::abs(sample.value - start), sample.band.half_width));
  if (!shares.empty()) shape.least_share = std::ranges::min(shares);
  return shape;
}

void set_levels(MeshAllowance& error, const OutputBands& bands,
                std::span<const std::vector<double>> sites, bool has_state) {
  const auto levels = levels_of(error, bands);
  const double least = levels.empty() ? 0
                       : has_state    ? 0.35 * quantile_of(levels, 0.5)
                                      : 0.25 * std::ranges::max(levels);
  for (std::size_t j = 0; j < sites.size(); ++j) {
    error.singular = error.singular || bands.samples[j].band.singular;
    // A negligible sample takes the values of the nearest significant one.
    const BandSample* source = nullptr;
    double nearest = INFINITY;
    for (std::size_t k = 0; k < sites.size(); ++k)
      if (const double distance = campaign::squared_distance(sites[j], sites[k]);
          bands.is_significant(bands.samples[k]) && distance < nearest) {
        nearest = distance;
        source = &bands.samples[k];
      }
    const auto band = source != nullptr ? source->band : Band{.tolerance = 1};
    const bool borrows = source != nullptr && (nearest == 0 || !has_state);
    error.levels.push_back(
        std::max(least, borrows ? band.half_width / shape_at(error, source->value) : 0));
    error.ratios.push_back(band.half_width / std::max(band.tolerance, 0.01 * band.half_width));
  }
}

/// Rescales the estimated bands to match the error that the convergence study measured.
void scale_to_convergence(const campaign::OutputConvergence& found, OutputBands& bands,
                          BandSample& nominal) {
  const bool diverges = found.leading().trend == campaign::Trend::diverging;
  const bool estimated = !std::isnan(nominal.value);
  if (!diverges && !std::isfinite(found.chosen_error)) return;
  if (!estimated) nominal = {found.value, {.tolerance = found.tolerance}};
  if (std::isfinite(found.chosen_error)) {
    const double factor = std::clamp(found.chosen_error / std::max(nominal.band.half_width, 1e-300),
                                     found.converged() ? 0.25 : 1, 10.0);
    for (auto& sample : bands.samples) {
      sample.band.half_width *= factor;
      sample.band.singular = sample.band.singular && !found.converged();
    }
    nominal.band.half_width = std::max(nominal.band.half_width, found.chosen_error);
  } else {
    nominal.band.singular = true;
    if (!estimated) nominal.band.half_width = std::abs(found.value) / 2;
  }
}

/// The ratio of a point's narrowest band over time to its widest, maximised over the points. The
/// narrowest is normally the static one; a free body has none.
double share_at_rest(const Evidence& evidence, std::size_t output) {
  std::map<std::vector<double>, std::vector<double>> widths;
  double widest = 0;
  for (const auto& run : evidence.runs)
    if (!run.bands.empty() && !std::isnan(run.outputs[output]))
      widest = std::max(widest, widths[run.point].emplace_back(run.bands[output].half_width));
  double share = 0;
  for (const auto& point : widths)
    if (const auto [least, most] = std::ranges::minmax(point.second); most > 0.1 * widest)
      share = std::max(share, least / most);
  return share > 0 ? share : 1;
}

/// A stepping model's band is a level for each site, times a share for each whole age of its state.
/// This sets the levels and returns the shares, so that no run's band is greater. An age that no
/// run had takes the greater share of its nearest neighbours.
std::vector<double> shares_by_age(const Evidence& evidence,
                                  std::span<const std::size_t> site_of_run, std::size_t output,
                                  OutputBands& bands) {
  // The thermal boundary layer is unresolved at the first instants, so they get little weight.
  std::vector<double> lasts(bands.samples.size()), levels(lasts.size());
  const auto for_each_band = [&](const auto& visit) {
    for (std::size_t r = 0; r < evidence.runs.size(); ++r)
      if (const auto& run = evidence.runs[r]; !run.bands.empty())
        visit(
            run, site_of_run[r],
            std::fmin(run.bands[output].half_width, bands.samples[site_of_run[r]].band.half_width));
  };
  for_each_band([&](const FullRun& run, std::size_t site, double /*width*/) {
    lasts[site] = std::max(lasts[site], run.seconds);
  });
  for_each_band([&](const FullRun& run, std::size_t site, double width) {
    levels[site] += (run.seconds > 1e-3 * lasts[site] ? 1 : negligible_share) * width;
  });
  const double least_level = 0.02 * std::ranges::max(levels);
  std::vector<double> seen(oldest_age + 1);
  for_each_band([&](const FullRun& run, std::size_t site, double width) {
    for (std::size_t age = 0; age <= oldest_age && levels[site] > least_level; ++age)
      if (std::abs(run.age - age) < 0.6)
        seen[age] = std::max({seen[age], width / levels[site], negligible_share});
  });
  if (const double most = std::ranges::max(seen); most > 0) {
    for (double& share : seen) share /= most;
    for (std::size_t site = 0; site < levels.size(); ++site)
      bands.samples[site].band.half_width =
          std::max(bands.samples[site].band.half_width, most * levels[site]);
  }
  auto shares = seen;
  for (std::size_t age = 0; age <= oldest_age; ++age) {
    for (std::size_t reach = 1; shares[age] == 0 && reach <= oldest_age; ++reach)
      shares[age] = std::max(age >= reach ? seen[age - reach] : 0,
                             age + reach <= oldest_age ? seen[age + reach] : 0);
    if (shares[age] == 0) shares[age] = 1;
  }
  return shares;
}

/// Where the bands follow their shapes closely, one site serves, and the runtime has less to do.
void drop_needless_sites(Allowances& allowances) {
  for (const auto& error : allowances.outputs) {
    const auto [lowest, highest] = std::ranges::minmax(error.levels);
    const auto [best, worst] = std::ranges::minmax(error.ratios);
    if (highest > 1.25 * lowest || (best <= 1 && worst > 1)) return;
  }
  allowances.sites.resize(1);
  for (auto& error : allowances.outputs)
    for (auto* values : {&error.levels, &error.ratios}) *values = {std::ranges::max(*values)};
}

/// The displacement output that an acceleration derives from, and takes its error from. Any other
/// output maps to itself.
std::size_t displacement_behind(std::span<const Output> outputs, std::size_t output) {
  const auto found = std::ranges::find_if(outputs, [&](const Output& other) {
    return other.name + "_acceleration" == outputs[output].name;
  });
  return found == outputs.end() ? output : found - outputs.begin();
}

bool is_never_negative(const Manifest& manifest, const OutputRecord& output) {
  const auto& settings = manifest.document.at("provenance").at("output_settings");
  const auto quantity = settings.value(output.name, Json::object()).value("quantity", "");
  return output.positive || output.unit == "Hz" || quantity == "mass" || quantity == "von_mises" ||
         quantity == "displacement";
}

}  // namespace

bool bands_need_more_points(std::span<const Result> results) {
  std::vector<OutputBands> outputs;
  for (const auto& result : results) {
    outputs.resize(std::max(outputs.size(), result.outputs.size()));
    for (std::size_t i = 0; result.ok() && i < result.outputs.size(); ++i) {
      outputs[i].include(result.outputs[i]);
      if (!result.errors.empty())
        outputs[i].samples.push_back({result.outputs[i], result.errors[i]});
    }
  }
  return std::ranges::any_of(outputs, [](const OutputBands& bands) {
    if (!(bands.widest() > 1e-6 * std::max(-bands.lowest, bands.highest))) return false;
    const auto levels = levels_of(steady_shape(bands), bands);
    return levels.size() < 3 || std::ranges::max(levels) > 2.5 * std::ranges::min(levels);
  });
}

Allowances fit_mesh_error(Artifact& artifact, const Evidence& evidence) {
  Evaluator evaluator(artifact);
  const auto& model = evaluator.model();
  const bool has_state = !model.initial_state().empty();
  const auto box = budget_box(model.inputs());
  const auto start = held_answers(evaluator, nominal_values(model.inputs()), 0, evidence.from_rest);
  const auto start_of = [&](std::size_t output) {
    return has_state && !start.empty() && model.outputs()[output].unit == "C" ? start[output].mean
                                                                              : 0;
  };

  Allowances allowances;
  auto& sites = allowances.sites;
  std::vector<OutputBands> outputs(model.outputs().size());
  std::size_t last_site = 0;
  std::vector<std::size_t> site_of_run(evidence.runs.size());
  for (const auto& run : evidence.runs) {
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i].include(run.outputs[i]);
    if (run.bands.empty() && !(evidence.convergence && &run == &evidence.runs.back())) continue;
    std::vector<double> site(box.dimensions());
    box.to_unit(run.point.data(), site.data());
    last_site = std::ranges::find(sites, site) - sites.begin();
    site_of_run[&run - evidence.runs.data()] = last_site;
    if (last_site == sites.size()) sites.push_back(site);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      outputs[i].samples.resize(sites.size());
      if (run.bands.empty() || std::isnan(run.outputs[i])) continue;
      auto& [value, band] = outputs[i].samples[last_site];
      if (!(std::abs(value - start_of(i)) > std::abs(run.outputs[i] - start_of(i))))
        value = run.outputs[i];
      // JSON cannot hold infinity, so an unknown error is stored as 100%.
      const double half_width = std::isfinite(run.bands[i].half_width) ? run.bands[i].half_width
                                                                       : std::abs(run.outputs[i]);
      band = {std::max(band.half_width, half_width),
              std::fmax(band.tolerance, run.bands[i].tolerance),
              band.singular || run.bands[i].singular};
    }
  }
  for (std::size_t i = 0; evidence.convergence && i < outputs.size(); ++i)
    scale_to_convergence(evidence.convergence->outputs[i], outputs[i],
                         outputs[i].samples[last_site]);
  const auto is_sampled = [](const OutputBands& bands) {
    return std::ranges::any_of(bands.samples, [](auto& each) { return !std::isnan(each.value); });
  };
  if (outputs.empty() || !std::ranges::all_of(outputs, is_sampled)) {
    artifact.manifest.mesh_error = evidence.has_mesh ? MeshStudy::not_studied : MeshStudy::no_mesh;
    return {};
  }

  artifact.manifest.mesh_error = MeshStudy::studied;
  allowances.ringing_speed = evidence.ringing_speed;
  allowances.change_slots = evidence.change_slots;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    auto& bands = outputs[i];
    const double widest = bands.widest();
    auto by_age = evidence.change_slots.empty() ? std::vector<double>()
                                                : shares_by_age(evidence, site_of_run, i, bands);
    auto& error = allowances.outputs.emplace_back(has_state ? shape_with_state(bands, start_of(i))
                                                            : steady_shape(bands));
    set_levels(error, bands, sites, has_state);
    auto& entry = artifact.manifest.outputs[i];
    // A velocity errs the most just when the structure's speed passes through zero.
    if (evidence.from_rest && !model.outputs()[i].unit.ends_with("/s"))
      error.at_rest = share_at_rest(evidence, displacement_behind(model.outputs(), i));
    error.by_age = std::move(by_age);
    const double worst = error.judged_share(1) * std::ranges::max(error.ratios);
    error.positive = is_never_negative(artifact.manifest, entry);
    entry.mesh_error = MeshErrorRecord{.ok = !error.singular && worst <= 1,
                                       .max_half_width = widest,
                                       .max_over_tolerance = std::ranges::max(error.ratios),
                                       .at_rest = error.at_rest,
                                       .singular = error.singular,
                                       .points = sites.size()};
  }
  drop_needless_sites(allowances);
  return allowances;
}

}  // namespace fieldcast::app
