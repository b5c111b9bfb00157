#include "surrogate/output_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "surrogate/calibration.hpp"
#include "surrogate/error_map_fit.hpp"
#include "surrogate/kriging/kriging.hpp"
#include "surrogate/polynomial.hpp"
#include "surrogate/positivity.hpp"
#include "surrogate/preparation.hpp"

namespace fieldcast {
namespace {

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double deviation_of(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / count);
}

/// Makes the spread follow the held-out errors, from place to place and then as a whole.
void calibrate(ResponseFit& fit, const Prepared& prepared, std::uint64_t seed) {
  const auto& samples = prepared.samples;
  const auto order = shuffled_rows(fit.held_out.size(), seed, "map");
  Samples scores{.inputs = samples.inputs - (samples.ends_with_cheap ? 1 : 0)};
  for (const auto i : order) {
    const auto row = fit.held_out_rows[i];
    scores.points.insert(scores.points.end(), samples.point(row),
                         samples.point(row) + scores.inputs);
    scores.values.push_back(std::pow(fit.held_out[i].mean - samples.values[row], 2) /
                            (fit.held_out[i].variance + 1e-32));
  }
  auto& response = fit.response;
  response.errors = fit_error_map(scores);
  const double fade = std::min(1.0, few_map_sites / static_cast<double>(order.size()));
  for (std::size_t i = 0; i < response.errors.sites.length(); ++i) {
    const auto row = fit.held_out_rows[order[i]];
    // What a run's known noise can explain is no error of the fit.
    const double noise = samples.noise.empty() ? 0 : 9 * samples.noise[row];
    response.errors.squares[i] =
        fade * fade *
        std::max(0.0, std::pow(fit.held_out[order[i]].mean - samples.values[row], 2) - noise);
  }
  std::vector<double> variances(order.size());
  std::ranges::transform(fit.held_out, variances.begin(), &Moments::variance);
  // Some fifty runs above it are enough to vouch for a variance.
  response.usual_variance =
      quantile_of(variances, std::max(0.5, 1 - 50 / static_cast<double>(variances.size()))) + 1e-32;
  const auto factors = blind_factors(response.errors, scores);
  for (std::size_t i = 0; i < order.size(); ++i) {
    scores.values[i] = std::sqrt(scores.values[i] / factors[i]);
    fit.held_out[order[i]].variance *= factors[i];
  }
  response.calibration = calibration_factor(scores.values);
  response.gap_error =
      unseen_error(response.errors, samples.size(), prepared.scale * deviation_of(samples.values));
  // Where there is a cheaper model, its runs vouch for the gaps between these.
  if (samples.ends_with_cheap) response.gap_error.sd = 0;
  if (prepared.scatter.size() > 0) response.scatter = fit_error_map(prepared.scatter);
}

/// Fits and calibrates the samples. The held-out moments come back on the scale that was fitted.
ResponseFit fit_prepared(const Prepared& prepared, const FitOptions& options) {
  const auto& samples = prepared.samples;
  ResponseFit fit;
  if (prepared.constant) {
    fit.description = "constant";
    fit.held_out_rows = shuffled_rows(samples.size(), options.seed, "constant");
    fit.held_out.resize(samples.size());
  } else {
    fit = options.type == "polynomial"           ? fit_polynomial(samples, options)
          : samples.size() > options.exact_limit ? fit_large_kriging(samples, options)
                                                 : fit_kriging(samples, options);
    if (options.calibrate) calibrate(fit, prepared, options.seed);
  }
  auto& response = fit.response;
  response.offset = prepared.offset;
  response.scale = prepared.scale;
  response.noise = prepared.scale * std::sqrt(prepared.run_variance);
  // Even an exact fit is rounded.
  if (!prepared.constant)
    response.noise = std::max(response.noise, 1e-14 * (std::abs(response.offset) + response.scale));
  for (auto& moments : fit.held_out)
    moments = {response.offset + response.scale * moments.mean,
               std::pow(response.scale * response.calibration, 2) * moments.variance};
  return fit;
}

/// Gives each sample the cheap surrogate's mean as one more input. Returns the slope of the dear
/// results against the cheap ones.
double append_cheap_input(const Response& cheap, Prepared& prepared) {
  auto& samples = prepared.samples;
  Workspace work(cheap.extents());
  std::vector<double> points, guesses;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    points.insert(points.end(), samples.point(i), samples.point(i) + samples.inputs);
    guesses.push_back(cheap.scaled_mean(&points[points.size() - samples.inputs], work));
    points.push_back(guesses.back());
  }
  samples.points = std::move(points);
  samples.ends_with_cheap = true;
  ++samples.inputs;
  return prepared.scale * deviation_of(samples.values) /
         (cheap.scale * std::max(deviation_of(guesses), 1e-3));
}

/// A spread is wide if it is well above those at held-out runs, or so large a part of the output's
/// own variation that the prediction says little. A negligible one never is.
double default_spread_limit(const ResponseFit& fit, double deviation) {
  std::vector<double> spreads;
  spreads.reserve(fit.held_out.size());
  for (const auto& each : fit.held_out)
    spreads.push_back(std::sqrt(each.variance + std::pow(fit.response.noise, 2)));
  if (deviation == 0) return 2 * quantile_of(spreads, 1);
  return std::clamp(3 * quantile_of(spreads, 0.95), 0.01 * deviation, 0.5 * deviation);
}

double deviation_of(const Prepared& prepared) {
  return prepared.constant ? 0 : prepared.scale * deviation_of(prepared.samples.values);
}

class OutputFitter {
 public:
  OutputFitter(const TrainingData& data, const Box& box, std::size_t output,
               const FitOptions& options, const Notify& note)
      : data_(data),
        box_(box),
        output_(output),
        name_(data.outputs[output].name),
        options_(options),
        note_(note),
        least_(std::min(least_result(data.runs, output), least_result(data.cheap_runs, output))),
        prepared_(prepare(data.runs, box, output, name_, note)),
        deviation_(deviation_of(prepared_)),
        size_(prepared_.offset + prepared_.scale * mean_of(prepared_.samples.values)) {}

  FittedOutput fit() && {
    choose_scale();
    const double cheap_gain = add_cheap_model();
    fit_ = fit_prepared(prepared_, options_);
    auto& response = fit_.response;
    response.logarithmic = logarithmic_;
    response.cheap = cheap_;
    response.cheap_gain = cheap_gain;
    if (response.detail)
      note_(fmt::format("{}: {} points are more than the {} of an exact fit, so it is approximate.",
                        name_, prepared_.samples.size(), options_.exact_limit));
    keep_positive();

    OutputFit report{.model = fit_.description + (logarithmic_ ? "; of the logarithm" : "") +
                              (cheap_ ? "; corrects a cheaper model" : ""),
                     .held_out = held_out_runs()};
    if (options_.calibrate) add_audit(report.held_out);
    std::ranges::sort(report.held_out, {}, &HeldOut::run);
    report.accuracy = measure_accuracy(report.held_out, deviation_);
    set_limits();
    if (report.accuracy.relative_rmse > 0.5)
      note_(
          fmt::format("{}: the held-out error is {:.0f}% of its variation. Add runs, or look for a "
                      "missing input.",
                      name_, 100 * report.accuracy.relative_rmse));
    return {std::move(response), std::move(report)};
  }

 private:
  /// On the scale that is fitted.
  [[nodiscard]] Prepared prepared(std::span<const Run> runs, const std::string& name,
                                  const Notify& note) const {
    return logarithmic_ ? prepare(in_logarithms(runs, output_), box_, output_, name, note)
                        : prepare(runs, box_, output_, name, note);
  }

  void choose_scale() {
    if (!options_.warp || options_.type != "kriging" || prepared_.constant || least_ <= 0) return;
    auto logarithms = prepare(in_logarithms(data_.runs, output_), box_, output_, name_, quiet_);
    logarithmic_ = suits_logarithm(prepared_, logarithms, options_);
    if (logarithmic_) prepared_ = std::move(logarithms);
  }

  /// Returns the slope of the dear results against the cheap ones.
  double add_cheap_model() {
    if (data_.cheap_runs.empty() || prepared_.constant) return 0;
    const auto runs = prepared(data_.cheap_runs, name_ + " (cheap)", note_);
    if (runs.constant) return 0;
    cheap_ = std::make_shared<Response>(fit_prepared(runs, options_).response);
    return append_cheap_input(*cheap_, prepared_);
  }

  /// Results that only happen to be positive give way to a fit that is sure of a negative one.
  void keep_positive() {
    if (logarithmic_ || prepared_.constant || least_ < 0) return;
    auto& response = fit_.response;
    // What the runs leave unseen is no reason to doubt what they show.
    const double gap_error = std::exchange(response.gap_error.sd, 0);
    if (std::ranges::count(options_.positive, name_) > 0 ||
        !turns_negative(response, box_.dimensions()))
      response.least = 1e-9 * least_;
    response.gap_error.sd = gap_error;
  }

  [[nodiscard]] std::vector<HeldOut> held_out_runs() const {
    const auto& response = fit_.response;
    std::vector<HeldOut> held_out;
    for (std::size_t i = 0; i < fit_.held_out.size(); ++i) {
      const auto row = fit_.held_out_rows[i];
      const auto& runs = prepared_.runs[row];
      auto moments = fit_.held_out[i];
      // A single run scatters about the mean of its repeats.
      moments.variance += std::pow(response.noise, 2) *
                          response.scatter.at(prepared_.samples.point(row)).factor *
                          (1 - 1 / static_cast<double>(runs.size()));
      for (const auto run : runs)
        held_out.push_back({run, data_.runs[run].outputs[output_], response.estimate(moments)});
    }
    return held_out;
  }

  /// A fit to all runs but the `hidden` ones, which ascend, if the rest are enough for one.
  [[nodiscard]] std::optional<Response> fit_without(std::span<const std::size_t> hidden) const {
    if (hidden.empty()) return {};
    auto others = data_.runs;
    for (auto k = hidden.size(); k-- > 0;) others.erase(others.begin() + hidden[k]);
    auto quick = options_;
    quick.calibrate = false;
    try {
      auto runs = prepared(others, name_, quiet_);
      const bool corrects = cheap_ && !runs.constant;
      const double cheap_gain = corrects ? append_cheap_input(*cheap_, runs) : 0;
      auto response = fit_prepared(runs, quick).response;
      response.cheap = corrects ? cheap_ : nullptr;
      response.cheap_gain = cheap_gain;
      response.calibration = fit_.response.calibration;
      response.errors = fit_.response.errors;
      std::ranges::fill(response.errors.squares, 0);
      return response;
    } catch (const InputError&) {
      return {};
    }
  }

  /// In the unit box.
  [[nodiscard]] double distance_between(std::size_t run, std::size_t other) const {
    std::vector<double> a(box_.dimensions()), b(a);
    box_.to_unit(data_.runs[run].inputs.data(), a.data());
    box_.to_unit(data_.runs[other].inputs.data(), b.data());
    double square = 0;
    for (std::size_t k = 0; k < a.size(); ++k) square += (a[k] - b[k]) * (a[k] - b[k]);
    return std::sqrt(square);
  }

  /// Half of the audit's runs are hidden at a time. A fit that had no corner at all would be judged
  /// by a reach that the published one never makes.
  void add_audit(std::vector<HeldOut>& held_out) const {
    std::array<std::vector<std::size_t>, 2> halves;
    // Among many runs, or where most corners have none anyway, hiding all of them at once changes
    // little.
    const bool at_once =
        data_.runs.size() > 160 ||
        std::exp2(box_.dimensions()) >
            8.0 * static_cast<double>(std::ranges::count(data_.runs, true, &Run::audit));
    for (std::size_t run = 0; run < data_.runs.size(); ++run) {
      if (!data_.runs[run].audit) continue;
      // Neighbours are hidden together, or each would foretell the other.
      const auto is_near = [&](std::size_t other) { return distance_between(run, other) < 0.25; };
      const bool second =
          !at_once && std::ranges::none_of(halves[0], is_near) &&
          (std::ranges::any_of(halves[1], is_near) || halves[1].size() < halves[0].size());
      halves.at(second ? 1 : 0).push_back(run);
    }
    for (const auto& half : halves) add_hidden(half, held_out);
  }

  /// Cross-validation's choices saw these runs, so each counts with the worse of two misses.
  void add_hidden(std::span<const std::size_t> hidden, std::vector<HeldOut>& held_out) const {
    const auto blind = fit_without(hidden);
    if (!blind) return;
    auto extents = blind->extents();
    extents.include({.axes = box_.dimensions()});
    Workspace work(extents);
    for (const auto run : hidden) {
      if (!has_result(data_.runs[run], output_)) continue;
      box_.to_unit(data_.runs[run].inputs.data(), work.units[0]);
      Moments moments;
      blind->moments(1, work, &moments);
      const HeldOut seen{run, data_.runs[run].outputs[output_], fit_.response.estimate(moments)};
      const auto known = std::ranges::find(held_out, run, &HeldOut::run);
      if (known == held_out.end())
        held_out.push_back(seen);
      else if (std::abs(seen.predicted.mean - seen.actual) >
               std::abs(known->predicted.mean - seen.actual))
        *known = seen;
    }
  }

  /// Also adds the error that all runs share, which is no part of what a limit is to detect.
  void set_limits() {
    // Beyond this, a logarithm's upper tail outruns the standard deviation that stands for it.
    constexpr double widest_relative_spread = 0.35;
    auto& response = fit_.response;
    const double shared =
        data_.shared_noise.empty() ? 0 : data_.shared_noise[output_] / (logarithmic_ ? size_ : 1);
    const double usual = default_spread_limit(fit_, deviation_of(prepared_));
    response.noise = std::hypot(response.noise, shared);
    if (const auto stated = options_.spread_limits.find(name_);
        stated != options_.spread_limits.end()) {
      response.spread_limit = stated->second;
    } else if (logarithmic_) {
      response.relative_spread_limit = std::hypot(std::min(usual, widest_relative_spread), shared);
      response.spread_limit =
          response.relative_spread_limit * std::exp(prepared_.offset + prepared_.scale);
    } else {
      response.spread_limit = std::hypot(usual, shared);
    }
  }

  const TrainingData& data_;
  const Box& box_;
  std::size_t output_;
  const std::string& name_;
  const FitOptions& options_;
  const Notify& note_;
  const Notify quiet_ = [](const std::string&) {};
  double least_;  ///< Of all its results.
  Prepared prepared_;
  double deviation_;  ///< In the output's own unit, as is `size_`, its mean.
  double size_;
  bool logarithmic_ = false;
  std::shared_ptr<const Response> cheap_;
  ResponseFit fit_;
};

}  // namespace

FittedOutput fit_output(const TrainingData& data, const Box& box, std::size_t output,
                        const FitOptions& options, const Notify& note) {
  return OutputFitter(data, box, output, options, note).fit();
}

}  // namespace fieldcast
