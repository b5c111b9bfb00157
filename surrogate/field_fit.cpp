#include "surrogate/field_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/names.hpp"
#include "core/section.hpp"
#include "runtime/field_surrogate.hpp"
#include "runtime/reduced.hpp"
#include "surrogate/dense.hpp"
#include "surrogate/pod.hpp"
#include "surrogate/samples.hpp"

namespace fieldcast {
namespace {

constexpr std::size_t most_modes_by_default = 40;

auto modes_of(const StreamedPod::Basis& basis, Eigen::Index size, std::size_t most) {
  return Eigen::Map<const dense::Matrix>(basis.modes.data(), size,
                                         std::min(most, basis.strengths.size()));
}

/// Errors over their predicted standard deviations, counted in bins that are 2% wide.
class ScoreCounts {
 public:
  void add(double score) { ++counts_[bin_of(score)]; }

  /// The share of scores up to this one.
  [[nodiscard]] double share_within(double score) const {
    return std::reduce(counts_.begin(), counts_.begin() + bin_of(score) + 1) /
           std::reduce(counts_.begin(), counts_.end());
  }

 private:
  static std::size_t bin_of(double score) {
    return score > 1 ? static_cast<std::size_t>(std::min(50 * std::log(score), 999.0)) : 0;
  }
  std::vector<double> counts_ = std::vector<double>(1000);
};

/// One field. The last fifth of the runs is held out: their error is what a basis of the others
/// misses, plus that of amplitudes which cross-validation predicted without them.
class FieldFitter {
 public:
  FieldFitter(const FieldSource& source, std::size_t field, std::span<const std::size_t> runs)
      : source_(source), field_(field), runs_(runs), known_(runs.size() * 4 / 5) {
    mean_ = load(runs[0]);
    for (const auto run : runs.subspan(1, known_ - 1)) mean_ += load(run);
    mean_ /= static_cast<double>(known_);
  }

  /// Returns the share of the variation that the modes leave out.
  double find_modes(std::optional<std::size_t> wanted, double tolerance) {
    StreamedPod pod(mean_.size(), wanted.value_or(most_modes_by_default), 1e-10 * mean_.norm());
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      if (i == known_) early_ = pod.basis();
      const dense::Vector snapshot = load(runs_[i]) - mean_;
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

  /// Writes the field's arrays, and returns its entry in the manifest but for its layout.
  Json publish(Artifact& artifact, std::size_t index) && {
    const auto held_out = runs_.subspan(known_);
    dense::Vector residual = dense::Vector::Zero(mean_.size());
    for (const auto run : held_out) residual += missed(run).cwiseAbs2();
    residual /= static_cast<double>(held_out.size());
    residual.array() += 0.05 * residual.mean();  // Few runs say little about any one node.

    ScoreCounts scores;
    double squares = 0, largest = 0, values = 0;
    for (const auto run : held_out) {
      dense::Vector error = missed(run), variance = residual;
      if (!add_amplitude_errors(run, error, variance)) continue;
      for (Eigen::Index i = 0; i < error.size(); ++i)
        scores.add(std::abs(error[i]) / std::sqrt(variance[i]));
      squares += error.squaredNorm();
      largest = std::max(largest, error.cwiseAbs().maxCoeff());
      values += static_cast<double>(error.size());
    }
    double calibration = 1;
    while (scores.share_within(interval_reach * calibration) < 0.95) calibration *= 1.02;

    const auto size = static_cast<std::size_t>(mean_.size());
    const auto name = [&](const char* part) { return fmt::format("fields/{}/{}", index, part); };
    artifact.arrays[name("mean")] = {{size}, {mean_.begin(), mean_.end()}};
    artifact.arrays[name("residual")] = {{size}, {residual.begin(), residual.end()}};
    if (count_ > 0) {
      basis_.modes.resize(count_ * size);
      artifact.arrays[name("modes")] = {{count_, size}, std::move(basis_.modes)};
      add_amplitudes(artifact, index, std::move(amplitudes_.artifact));
    }
    const double rmse = std::sqrt(squares / values);
    const double variation = std::sqrt(basis_.energy / static_cast<double>(runs_.size() * size));
    return {{"modes", count_},
            {"calibration", calibration},
            {"accuracy",
             {{"rmse", rmse},
              {"relative_rmse", count_ > 0 ? rmse / variation : 0},
              {"max_error", largest},
              {"held_out", std::lround(values / static_cast<double>(size))}}}};
  }

  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  [[nodiscard]] dense::Vector load(std::size_t run) const {
    const auto values = std::move(source_(run).at(field_).values);
    return Eigen::Map<const dense::Vector>(values.data(), std::ssize(values));
  }
  [[nodiscard]] Eigen::Map<const dense::Matrix> modes() const {
    return modes_of(basis_, mean_.size(), count_);
  }
  [[nodiscard]] dense::Vector missed(std::size_t run) const {
    const auto early = modes_of(early_, mean_.size(), count_);
    const dense::Vector snapshot = load(run) - mean_;
    return early * (early.transpose() * snapshot) - snapshot;
  }

  /// False if cross-validation passed this run over, as it may in a large campaign.
  bool add_amplitude_errors(std::size_t run, dense::Vector& error, dense::Vector& variance) const {
    for (std::size_t k = 0; k < count_; ++k) {
      const auto& all = amplitudes_.outputs[k].held_out;
      const auto found = std::ranges::find(all, run, &HeldOut::run);
      if (found == all.end()) return false;
      error += (found->predicted.mean - found->actual) * modes().col(k);
      variance += (found->predicted.sd * modes().col(k)).cwiseAbs2();
    }
    return true;
  }

  const FieldSource& source_;
  std::size_t field_;
  std::span<const std::size_t> runs_;
  std::size_t known_;  ///< How many of the runs are not held out.
  dense::Vector mean_;
  StreamedPod::Basis early_, basis_;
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

  auto entries = Json::array();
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
    Json entry{{"name", name}, {"components", layouts[field].components}, {"left_out", left}};
    entry.update(std::move(fitter).publish(fit.artifact, entries.size()));
    entries.push_back(std::move(entry));
  }
  add_grid(fit.artifact, grid);
  fit.artifact.manifest["fields"] = std::move(entries);
  fit.artifact.manifest["notes"] = fit.notes;
}

}  // namespace fieldcast
