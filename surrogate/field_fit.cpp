#include "surrogate/field_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/names.hpp"
#include "core/section.hpp"
#include "runtime/surrogate/field_surrogate.hpp"
#include "runtime/validity/domain.hpp"
#include "surrogate/calibration.hpp"
#include "surrogate/dense.hpp"
#include "surrogate/error_map_fit.hpp"
#include "surrogate/pod.hpp"
#include "surrogate/samples.hpp"

namespace fieldcast {
namespace {

constexpr std::size_t most_modes_by_default = 40;

/// The factor on the standard deviations that a run's errors call for: it puts 95% of the nodes
/// within their intervals, and the worst node, which is often the one that matters, not far out.
double needed_factor(const dense::Vector& error, const dense::Vector& variance) {
  constexpr double worst_node_sds = 2.5;
  const dense::Vector scores = error.array().abs() / (variance.array() + 1e-300).sqrt();
  return std::max(quantile_of({scores.begin(), scores.end()}, 0.95) / interval_reach,
                  scores.maxCoeff() / worst_node_sds);
}

/// Fits one field by POD, with a surrogate for each mode's amplitude. A run's error is the
/// cross-validation error of the amplitudes plus the projection error on the other runs' modes.
class FieldFitter {
 public:
  FieldFitter(const FieldSource& source, std::size_t field, std::span<const std::size_t> runs)
      : source_(source), field_(field), runs_(runs) {
    mean_ = load(runs[0]);
    for (const auto run : runs.subspan(1)) mean_ += load(run);
    mean_ /= static_cast<double>(runs.size());
  }

  /// Returns the share of the variation that the modes leave out.
  double find_modes(std::optional<std::size_t> wanted, double tolerance) {
    StreamedPod pod(mean_.size(), wanted.value_or(most_modes_by_default), 1e-10 * mean_.norm());
    for (const auto run : runs_) {
      const dense::Vector snapshot = load(run) - mean_;
      pod.add({snapshot.data(), static_cast<std::size_t>(snapshot.size())});
    }
    basis_ = pod.basis();
    double left = basis_.energy;
    for (const double strength : basis_.strengths) {
      if (!wanted && left <= tolerance * tolerance * basis_.energy) break;
      left -= strength * strength;
      ++count_;
    }
    return count_ == 0 ? 0 : std::sqrt(std::max(left, 0.0) / basis_.energy);
  }

  void fit_amplitudes(const TrainingData& data, FitOptions options) {
    if (count_ == 0) return;
    TrainingData amplitudes = data;
    amplitudes.outputs.clear();
    amplitudes.cheap_runs.clear();
    for (std::size_t k = 0; k < count_; ++k)
      amplitudes.outputs.push_back({fmt::format("mode{}", k + 1)});
    for (auto& run : amplitudes.runs) run = {run.inputs};
    for (const auto run : runs_) {
      const dense::Vector values = modes().transpose() * (load(run) - mean_);
      amplitudes.runs[run].outputs.assign(values.begin(), values.end());
    }
    options.spread_limits.clear();
    amplitudes_ = fit_surrogate(amplitudes, options);
  }

  /// `truncation` is what find_modes() returned.
  void add_to(Artifact& artifact, const FieldLayout& layout, double truncation,
              const TrainingData& data) && {
    dense::Vector squares = dense::Vector::Zero(mean_.size());
    double largest = 0, count = 0, left_out = 0, doubt = 0;
    for (const auto run : runs_) {
      const auto miss = held_out(run);
      if (!miss) continue;
      squares += miss->error.cwiseAbs2();
      largest = std::max(largest, miss->error.cwiseAbs().maxCoeff());
      left_out += miss->left_out;
      doubt += miss->doubt;
      ++count;
    }
    const FieldVariance usual{left_out / count, doubt / count};

    const Box box(artifact.manifest.inputs);
    Samples scores{.inputs = box.dimensions()};
    for (const auto run : runs_) {
      const auto miss = held_out(run);
      if (!miss) continue;
      const auto others = typical_squares((squares - miss->error.cwiseAbs2()) / (count - 1));
      scores.values.push_back(
          std::pow(needed_factor(miss->error, usual.weight(miss->doubt) * others), 2));
      scores.points.resize(scores.size() * scores.inputs);
      box.to_unit(data.runs[run].inputs.data(),
                  &scores.points[scores.points.size() - scores.inputs]);
    }
    const auto map = fit_error_map(scores);
    auto factors = leave_one_out_factors(map, scores);
    for (std::size_t i = 0; i < factors.size(); ++i)
      factors[i] = std::sqrt(scores.values[i] / factors[i]);
    // Each run's factor already covers its worst nodes, so only very small designs need a margin.
    const double margin = std::max(1.0, margin_for_few_runs(count) - 0.1);
    const dense::Vector residual =
        std::pow(margin * quantile_of(factors, 0.9), 2) * typical_squares(squares / count);

    const auto size = static_cast<std::size_t>(mean_.size());
    const double rmse = std::sqrt(squares.mean() / count);
    const double variation = std::sqrt(basis_.energy / static_cast<double>(runs_.size() * size));
    basis_.modes.resize(count_ * size);
    const AccuracyRecord accuracy{.rmse = rmse,
                                  .relative_rmse = count_ > 0 ? rmse / variation : 0,
                                  .max_error = largest,
                                  .held_out = scores.size()};
    add_field(artifact, {layout.name, layout.components, count_, accuracy},
              {.mean = {mean_.begin(), mean_.end()},
               .modes = std::move(basis_.modes),
               .residual = {residual.begin(), residual.end()},
               .errors = map,
               .usual = usual,
               .spread_limit = 0.5 * variation},
              truncation, amplitudes_.artifact);
  }

  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  [[nodiscard]] dense::Vector load(std::size_t run) const {
    const auto values = std::move(source_(run).at(field_).values);
    return Eigen::Map<const dense::Vector>(values.data(), std::ssize(values));
  }
  [[nodiscard]] Eigen::Map<const dense::Matrix> modes() const {
    return {basis_.modes.data(), mean_.size(), static_cast<Eigen::Index>(count_)};
  }

  /// Adds part of the mean over all nodes to each node's squared error, which few runs estimate
  /// poorly.
  [[nodiscard]] static dense::Vector typical_squares(const dense::Vector& squares) {
    return squares.array().max(0) + 0.2 * std::max(squares.mean(), 0.0);
  }

  struct RunError {
    dense::Vector error;
    double left_out = 0;  ///< The squared projection error.
    double doubt = 0;     ///< The sum of the amplitudes' variances.
  };

  /// Empty if cross-validation skipped this run, as it may in a large campaign.
  [[nodiscard]] std::optional<RunError> held_out(std::size_t run) const {
    RunError miss;
    dense::Vector actual(count_), missed(count_);
    double leverage = 1 / static_cast<double>(runs_.size());
    for (std::size_t k = 0; k < count_; ++k) {
      const auto& all = amplitudes_.outputs[k].held_out;
      const auto found = std::ranges::find(all, run, &HeldOut::run);
      if (found == all.end()) return {};
      actual[k] = found->actual;
      missed[k] = found->predicted.mean - found->actual;
      miss.doubt += std::pow(found->predicted.sd, 2);
      leverage += std::pow(found->actual / basis_.strengths[k], 2);
    }
    // Dividing by 1 - leverage approximates the projection error with this run left out.
    miss.error = (modes() * actual + mean_ - load(run)) / std::max(1 - leverage, 0.2);
    miss.left_out = miss.error.squaredNorm();
    miss.error += modes() * missed;
    return miss;
  }

  const FieldSource& source_;
  std::size_t field_;
  std::span<const std::size_t> runs_;
  dense::Vector mean_;
  StreamedPod::Basis basis_;
  std::size_t count_ = 0;
  Fit amplitudes_;
};

/// The runs that have finite fields on the grid, in random order. Sets `layouts` to theirs.
std::vector<std::size_t> usable_runs(const TrainingData& data, const FieldSource& source,
                                     const Grid& grid, std::vector<FieldLayout>& layouts,
                                     std::vector<std::string>& notes) {
  const auto fits = [&](const Field& field) {
    return 3 * field.values.size() == field.components * grid.points.size() &&
           std::ranges::all_of(field.values, [](double value) { return std::isfinite(value); });
  };
  std::vector<std::size_t> runs;
  std::size_t unusable = 0;
  for (const auto run : shuffled_rows(data.runs.size(), 1, "fields")) {
    if (data.runs[run].outputs.empty()) continue;
    const auto fields = source(run);
    const bool sound = !fields.empty() && std::ranges::all_of(fields, fits);
    if (sound && runs.empty())
      for (const auto& field : fields)
        layouts.push_back({field.name, static_cast<std::size_t>(field.components)});
    if (sound && fields.size() == layouts.size())
      runs.push_back(run);
    else
      ++unusable;
  }
  if (unusable > 0)
    notes.push_back(fmt::format(
        "{} runs have no fields on the nominal mesh, so fields near them will be refused.",
        unusable));
  return runs;
}

}  // namespace

std::optional<FieldOptions> read_field_options(const Section& study) {
  const auto table = study.find("reduced");
  if (!table || table->section().at("type").text() != "field") return std::nullopt;
  const auto section = table->section();
  FieldOptions options{.place = section.place()};
  if (const auto names = section.find("fields")) {
    options.place = names->place();
    for (const auto& name : names->list()) options.names.push_back(name.text());
  }
  if (const auto modes = section.find("modes")) options.modes = modes->integer(1, 1000);
  if (const auto tolerance = section.find("tolerance")) {
    options.tolerance = tolerance->positive_number();
    if (options.modes)
      throw InputError(tolerance->place(), "would choose the modes, but they are given. Keep one.");
    if (options.tolerance >= 1)
      throw InputError(tolerance->place(), "is a share of the field's variation. Make it below 1.");
  }
  section.reject_unknown_keys();
  return options;
}

void fit_fields(Fit& fit, const TrainingData& data, const FieldSource& source, const Grid& grid,
                const FieldOptions& options, const FitOptions& fit_options) {
  std::vector<FieldLayout> layouts;
  const auto runs = usable_runs(data, source, grid, layouts, fit.notes);
  if (runs.size() < fewest_field_runs)
    throw InputError(options.place,
                     "needs the fields of {} runs on one mesh, and has {}. Add points, or narrow "
                     "the ranges of the inputs that change the shape.",
                     fewest_field_runs, runs.size());
  const auto names = names_of(layouts);
  for (const auto& name : options.names)
    if (std::ranges::count(names, name) == 0)
      throw InputError(options.place, "the model gives no field '{}'. {}", name,
                       suggest(name, names));

  for (std::size_t field = 0; field < names.size(); ++field) {
    const auto& name = names[field];
    const bool places_nodes = name == "position";
    if (!places_nodes && !options.names.empty() && std::ranges::count(options.names, name) == 0)
      continue;
    FieldFitter fitter(source, field, runs);
    const double left = places_nodes ? fitter.find_modes({}, 1e-4)
                                     : fitter.find_modes(options.modes, options.tolerance);
    if (places_nodes && fitter.count() == 0) continue;
    if (!places_nodes && fitter.count() < options.modes.value_or(0))
      fit.notes.push_back(fmt::format("{}: {} modes were asked for, but the runs hold only {}.",
                                      name, *options.modes, fitter.count()));
    if (!places_nodes && !options.modes && left > options.tolerance)
      fit.notes.push_back(fmt::format(
          "{}: {} modes leave out {:.2g} of its variation, which is above the tolerance. Set "
          "'modes' for more.",
          name, fitter.count(), left));
    fitter.fit_amplitudes(data, fit_options);
    std::move(fitter).add_to(fit.artifact, layouts[field], left, data);
  }
  add_grid(fit.artifact, grid);
  fit.artifact.manifest.notes = fit.notes;
}

}  // namespace fieldcast
