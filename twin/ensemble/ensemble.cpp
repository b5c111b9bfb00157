#include "twin/ensemble/ensemble.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/table.hpp"
#include "twin/definition/file_model.hpp"
#include "twin/ensemble/members.hpp"

namespace fieldcast::twin {
namespace {

/// Figures that do not exist are null, in memory as in the file.
Json figure(double value) { return std::isfinite(value) ? Json(value) : Json(); }

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

class Ensemble {
 public:
  Ensemble(const Simulator& model, std::span<const Scenario> scenarios, EnsembleOptions options)
      : outputs_(model.description().outputs),
        options_(std::move(options)),
        is_random_(model.description().is_random || !options_.draws.empty() ||
                   !options_.posterior.empty()) {
    for (const auto& scenario : scenarios) runs_.emplace_back(model, scenario, options_);
    for (const auto& [name, mean] : options_.controls)
      controls_.emplace_back(index_named(outputs_, name, {.key = "controls"}), mean);
    for (const auto& [name, width] : options_.half_widths)
      targets_.push_back(target_of(name, width));
  }

  void run(int threads) {
    // Too few members can show a narrow interval by chance.
    auto count = std::max<std::size_t>(options_.replications, targets_.empty() ? 1 : 20);
    for (;;) {
      for (auto& members : runs_) members.grow(count, threads);
      const auto size = static_cast<double>(runs_[0].size());
      shortfall_ = shortfall();
      if (shortfall_ <= 1 || runs_[0].size() >= options_.most_replications) return;
      count =
          std::min(options_.most_replications,
                   static_cast<std::size_t>(std::ceil(size * std::clamp(shortfall_, 1.05, 4.0))));
    }
  }

  [[nodiscard]] Json result(std::span<const Scenario> scenarios) const {
    auto result = summary(runs_[0]);
    result["replications"] = runs_[0].size();
    std::uint64_t steps = 0;
    double seconds = 0;
    for (const auto& members : runs_) {
      steps += members.steps();
      seconds += members.simulated_seconds();
    }
    result["simulated_seconds"] = figure(seconds);
    result["steps"] = steps;
    if (!targets_.empty()) result["reached_half_width"] = shortfall_ <= 1;
    for (std::size_t i = 1; i < runs_.size(); ++i) {
      Json entry{{"name", scenarios[i].name}};
      entry.update(summary(runs_[i]));
      for (std::size_t k = 0; k < outputs_.size(); ++k) {
        const auto [mean, width] = difference(runs_[i], k);
        entry["differences"][outputs_[k].name] = {{"mean", figure(mean)},
                                                  {"half_width", figure(width)}};
      }
      result["scenarios"].push_back(std::move(entry));
    }
    return result;
  }

 private:
  struct Target {
    std::size_t output;
    std::optional<double> percent;
    double half_width;
  };

  [[nodiscard]] Target target_of(const std::string& name, double width) const {
    const auto dot = name.rfind(".p");
    const auto percent =
        dot == std::string::npos ? std::nullopt : parse_number(name.substr(dot + 2));
    if (percent && !(*percent > 0 && *percent < 100))
      throw InputError({.key = "half_width"}, "'{}' needs a percentage between 0 and 100.", name);
    return {index_named(outputs_, percent ? name.substr(0, dot) : name, {.key = "half_width"}),
            percent, width};
  }

  [[nodiscard]] std::pair<double, double> mean_of(const EnsembleMembers& members,
                                                  std::size_t output) const {
    std::vector<OutputSample::Control> controls;
    for (const auto& [control, mean] : controls_)
      if (control != output && members.size() > 2 * controls_.size() + 4 &&
          all_finite(members.sample(control).values))
        controls.push_back({members.sample(control).values, mean});
    auto estimate = members.sample(output).mean(controls);
    if (!is_random_ && std::isfinite(estimate.first)) estimate.second = 0;
    return estimate;
  }

  [[nodiscard]] std::pair<double, double> difference(const EnsembleMembers& members,
                                                     std::size_t output) const {
    const auto [mean, width] = members.difference_from(runs_[0], output);
    return {mean, is_random_ || !std::isfinite(mean) ? width : 0};
  }

  /// By what factor the members must grow to meet every target. With what-ifs, a mean's target is
  /// that of its differences.
  [[nodiscard]] double shortfall() const {
    double worst = 0;
    for (const auto& [output, percent, target] : targets_)
      for (std::size_t i = runs_.size() > 1 && !percent ? 1 : 0; i < runs_.size(); ++i) {
        const auto sample = runs_[i].sample(output);
        if (!all_finite(sample.values) || !all_finite(runs_[0].sample(output).values)) continue;
        double width = percent ? sample.percentiles({&*percent, 1})[0].half_width()
                       : i > 0 ? difference(runs_[i], output).second
                               : mean_of(runs_[i], output).second;
        // Members that all agree may only not have met a rare event yet: the rule of three.
        if (width == 0 && is_random_ && !percent)
          width = std::sqrt(3 * target / static_cast<double>(sample.values.size()));
        worst = std::max(worst, std::isnan(width) ? INFINITY : std::pow(width / target, 2));
      }
    return worst;
  }

  [[nodiscard]] Json output_of(const EnsembleMembers& members, std::size_t output) const {
    const auto sample = members.sample(output);
    const auto [mean, width] = mean_of(members, output);
    Json entry{
        {"mean", figure(mean)}, {"half_width", figure(width)}, {"unit", outputs_[output].unit}};
    if (members.size() == 1 || !all_finite(sample.values)) return entry;
    entry["sd"] = figure(sample.sd());
    const auto intervals = sample.percentiles(options_.percentiles);
    for (std::size_t i = 0; i < intervals.size(); ++i)
      entry["percentiles"][fmt::format("{}", options_.percentiles[i])] = {
          {"value", figure(intervals[i].value)},
          {"low", figure(intervals[i].low)},
          {"high", figure(intervals[i].high)}};
    return entry;
  }

  [[nodiscard]] Json summary(const EnsembleMembers& members) const {
    auto quality = members.quality();
    Json result{{"outputs", Json::object()}};
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      result["outputs"][outputs_[k].name] = output_of(members, k);
      if (!all_finite(members.sample(k).values))
        keep_worse(quality, {Status::uncertain, fmt::format("'{}' has no value in some replication",
                                                            outputs_[k].name)});
    }
    if (const auto cut = members.cut_short(); cut > 0) {
      result["cut_short"] = cut;
      keep_worse(quality, {Status::uncertain,
                           fmt::format("{} of {} replications reached the horizon before their own "
                                       "end, and count as they stood there",
                                       cut, members.size())});
    }
    result["status"] = to_string(quality.status);
    result["reason"] = quality.reason;
    if (quality.status != Status::refused) result.update(members.findings());
    return result;
  }

  std::vector<Output> outputs_;
  EnsembleOptions options_;
  bool is_random_;
  std::vector<EnsembleMembers> runs_;
  std::vector<std::pair<std::size_t, double>> controls_;
  std::vector<Target> targets_;
  double shortfall_ = 0;
};

}  // namespace

EnsembleOptions ensemble_options(const Simulator& model, const Json& options) {
  const auto* file_model = dynamic_cast<const FileModel*>(&model);
  auto all = file_model != nullptr ? file_model->ensemble() : EnsembleOptions();
  if (options.empty()) return all;
  const auto section = Section::parse(options.dump(), "options.json");
  all.read(section);
  section.reject_unknown_keys();
  return all;
}

Json run_ensemble(const Simulator& model, std::span<const Scenario> scenarios, const Json& options,
                  int threads) {
  if (scenarios.empty()) throw std::invalid_argument("an ensemble needs a scenario");
  Ensemble ensemble(model, scenarios, ensemble_options(model, options));
  ensemble.run(threads);
  return ensemble.result(scenarios);
}

}  // namespace fieldcast::twin
