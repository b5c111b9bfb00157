#include "updating/modes/mode_update.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "updating/inference/inference.hpp"
#include "updating/modes/mode_search.hpp"

namespace fieldcast::updating {
namespace {

/// The relative discretisation error assumed where measuring it would cost too much.
constexpr double assumed_frequency_error = 0.005;

class ModeUpdate {
 public:
  ModeUpdate(ModalSource& source, const Parameters& parameters, const MeasuredModes& measured,
             const Options& options)
      : source_(source), parameters_(parameters), measured_(measured), options_(options) {
    for (const auto& mode : measured.modes) {
      all_.emplace_back(mode, options);
      if (mode.weight > 0) fitted_.push_back(all_.back());
    }
  }

  Json run(const Notify& notify) {
    static_cast<void>(reach_beyond_measured(parameters_.start(), 1.1));
    before_ = modes_at(parameters_.start());
    check_damping();
    notify("Searching for the best fit and pairing.");
    ModeSearch search(source_, parameters_, options_, fitted_);
    auto matches = search.run();
    if (reach_beyond_measured(matches[0].point, 0.99)) matches = search.run();
    check_match(matches[0]);

    auto misfit = search.misfit_of(matches[0]);
    const auto method = allow_for_mesh(misfit, matches[0]);
    const auto solution = settle(misfit, matches[0].point);
    std::vector<Vector> rivals;
    for (const auto& match : matches)
      if (match.cost < matches[0].cost + 2 && (match.point - matches[0].point).norm() > 0.05)
        rivals.push_back(match.point);
    const auto pairs = compare(misfit, solution, matches[0].spread);

    notify("Sampling the posterior.");
    auto record = infer(misfit, parameters_, solution, rivals, options_);
    record.update(pairs);
    const auto& errors = misfit.noise.model_error;
    record["fit"].update({{"model_error", errors[Datum::value]},
                          {"shape_error", errors[Datum::shape]},
                          {"discretisation", method},
                          {"unknowns", source_.unknowns()}});
    add_warnings(record);
    return record;
  }

 private:
  ModelModes modes_at(const Vector& point) { return source_.modes(parameters_.inputs_at(point)); }

  /// Computes more modes until they reach `factor` times the highest measured frequency. Returns
  /// whether any were added.
  bool reach_beyond_measured(const Vector& point, double factor) {
    const double wanted = factor * measured_.modes.back().frequency;
    const int most = 2 * first_mode_count(measured_) + 30;
    for (bool grown = false;; grown = true) {
      const Vector frequencies = modes_at(point).frequencies;
      const auto count = static_cast<int>(frequencies.size());
      const double shortfall = wanted / frequencies.maxCoeff();
      // A measured mode far above any that could be computed is spurious, or in another unit.
      if (shortfall <= 1 || shortfall > 1.0 * most * most / (count * count) || count >= most)
        return grown;
      source_.extend(
          static_cast<int>(std::min<double>(most, count * std::min(shortfall, 2.0) + 4)));
      if (modes_at(point).frequencies.size() == count) return grown;
    }
  }

  void check_damping() const {
    for (const auto& mode : measured_.modes)
      if (before_.damping.size() > 0 && mode.damping >= 0.3)
        throw InputError({measured_.file},
                         "the mode at {:g} Hz has a damping ratio of {:g}. If that is in per cent, "
                         "name the column 'damping (%)'.",
                         mode.frequency, mode.damping);
  }

  void check_match(const Match& match) const {
    constexpr double hopeless_spread = 0.12;
    const int paired = count_paired(match.pairing);
    if (2 * paired >= std::ssize(fitted_) && match.spread < hopeless_spread) return;
    throw InputError(
        {measured_.file},
        "does not match the model anywhere in the inputs' ranges: {} of its {} modes can be "
        "paired{}. They run from {:.4g} to {:.4g} Hz, and the model's lowest {} from {:.4g} to "
        "{:.4g} Hz. Check the units{}, or widen the ranges.",
        paired, fitted_.size(), match.spread < hopeless_spread ? "" : ", and only roughly",
        fitted_.front().mode->frequency, fitted_.back().mode->frequency, before_.frequencies.size(),
        before_.frequencies.minCoeff(), before_.frequencies.maxCoeff(),
        measured_.sensors.empty() ? "" : " and the sensors' directions");
  }

  std::string allow_for_mesh(ModeMisfit& misfit, const Match& match) {
    const auto inputs = parameters_.inputs_at(match.point);
    const auto modes = misfit.follow(source_.modes(inputs), match.spread);
    auto options = options_;
    std::optional<Vector> coarser;
    if (options.discretisation == Discretisation::automatic && source_.unknowns() > 0)
      coarser = source_.mesh_differences(inputs, -1);
    // A coarser mesh should be stiffer. One that is softer says nothing of this one's error.
    constexpr double clearly_softer = 2e-3;
    constexpr std::int64_t affordable = 30'000;
    for (const auto mode : modes)
      if (coarser && (*coarser)[mode] > clearly_softer && source_.unknowns() <= affordable)
        options.discretisation = Discretisation::finer;
    const auto mesh = mesh_error(options, source_.unknowns(), [&](int level) {
      return level < 0 ? coarser : source_.mesh_differences(inputs, level);
    });
    for (std::size_t i = 0; i < modes.size(); ++i)
      misfit.noise.data[i].mesh_error = mesh.errors.size() > 0     ? mesh.errors[modes[i]]
                                        : mesh.method == "assumed" ? assumed_frequency_error
                                                                   : 0;
    return mesh.method;
  }

  /// Alternates fitting with checks against the full model, until the two agree.
  Solution settle(ModeMisfit& misfit, const Vector& start) {
    constexpr int most_rounds = 6;
    constexpr double share = 5e-3;
    auto solution = minimise_with_model_error(misfit, parameters_, start);
    for (int round = 0; source_.cheap(); ++round) {
      misfit.confirm(solution.point, share);
      const Vector change = misfit.residuals({&solution.point, 1})[0] - solution.residuals;
      if (change.isZero(1e-12)) break;
      if (round == most_rounds)
        return {solution.point, solution.residuals + change, solution.slopes, solution.cost, false};
      solution = minimise_with_model_error(misfit, parameters_, solution.point);
    }
    return solution;
  }

  /// Compares each measured mode with the model's, before and after the update.
  Json compare(const ModeMisfit& misfit, const Solution& solution, double spread) {
    const auto inputs = parameters_.inputs_at(solution.point);
    if (all_.size() > fitted_.size())
      source_.confirm(inputs, static_cast<int>(source_.modes(inputs).frequencies.size()), 1e-5);
    const auto after = source_.modes(inputs);
    const Matrix macs = assurance(all_, after);
    const auto followed = misfit.follow(after, spread);
    const auto row_of = [&](const Target& target) {
      const auto& rows = misfit.targets();
      return std::find_if(rows.begin(), rows.end(),
                          [&](auto& row) { return row.mode == target.mode; }) -
             rows.begin();
    };
    // Modes held out of the fit are paired with the model's remaining modes.
    std::vector<Target> targets;
    for (auto target : all_) {
      if (const auto row = row_of(target); row < std::ssize(followed))
        target.forced = followed[row];
      else if (target.mode->weight > 0)
        continue;
      targets.push_back(std::move(target));
    }
    const auto pairing = pair_modes(targets, after, assurance(targets, after),
                                    {std::max(spread, 0.02), options_.min_mac});
    for (auto& target : targets) target.forced = target.mode->model_mode - 1;
    const ModeMisfit paired(source_, parameters_, options_, targets, pairing, after, spread);
    const auto earlier = paired.follow(before_, 0.1);
    const Matrix earlier_macs = assurance(paired.targets(), before_);

    Json record{{"pairs", Json::array()}, {"unpaired", Json::array()}};
    for (std::size_t i = 0, listed = 0, k = 0; i < all_.size(); ++i) {
      const auto& mode = *all_[i].mode;
      const bool is_listed = listed < targets.size() && targets[listed].mode == &mode;
      const int own = is_listed ? pairing.modes[listed++] : unpaired;
      record["mac"]["measured"].push_back(mode.frequency);
      record["mac"]["values"].push_back(std::vector(macs.row(i).begin(), macs.row(i).end()));
      if (own == unpaired) {
        record["unpaired"].push_back(mode.frequency);
        continue;
      }
      Json pair{{"measured", mode.frequency},
                {"model", after.frequencies[own]},
                {"mac", macs(i, own)},
                {"error", after.frequencies[own] / mode.frequency - 1},
                {"sd", all_[i].sd * mode.frequency},
                {"measured_mode", mode.number},
                {"model_mode", own + 1},
                {"fitted", mode.weight > 0},
                {"before", before_.frequencies[earlier[k]]},
                {"mac_before", earlier_macs(k, earlier[k])}};
      ++k;
      if (!std::isnan(mode.damping)) pair["measured_damping"] = mode.damping;
      if (after.damping.size() > 0) pair["model_damping"] = after.damping[own];
      if (const auto row = row_of(all_[i]); mode.weight > 0)
        pair.update(
            {{"mesh_error", misfit.noise.data[row].mesh_error},
             {"sensitivities", named_slopes(parameters_, solution, row, after.frequencies[own])}});
      record["pairs"].push_back(pair);
    }
    record["mac"]["model"] = std::vector(after.frequencies.begin(), after.frequencies.end());
    if (measured_.sensors.empty()) record.erase("mac");
    record["fit"] = mean_errors(record["pairs"]);
    return record;
  }

  static Json mean_errors(const Json& pairs) {
    const auto mean = [&](const char* key, bool fitted) {
      double sum = 0;
      double count = 0;
      for (const auto& pair : pairs) {
        if (pair["fitted"] != fitted) continue;
        sum += std::abs(pair[key].get<double>() / pair["measured"].get<double>() - 1);
        ++count;
      }
      return sum / count;
    };
    return {{"mean_error", mean("model", true)},
            {"mean_error_before", mean("before", true)},
            {"mean_error_held_out", mean("model", false)}};
  }

  void add_warnings(Json& record) const {
    auto& warnings = record["warnings"];
    if (const std::vector<double> left = record["unpaired"]; !left.empty())
      warnings.push_back(fmt::format(
          "No mode of the model matches what was measured at {:.6g} Hz, so that is left out.",
          fmt::join(left, " and ")));
    double widest = 0;
    for (const auto& target : fitted_) widest = std::max(widest, target.sd);
    if (const double error = record["fit"]["model_error"]; error > 2 * widest)
      warnings.push_back(
          fmt::format("The model misses the frequencies by about {:.2g}%, more than their "
                      "uncertainty explains, "
                      "and the intervals are widened to match. It may lack a parameter.",
                      100 * error));
  }

  ModalSource& source_;
  const Parameters& parameters_;
  const MeasuredModes& measured_;
  const Options& options_;
  std::vector<Target> all_;
  std::vector<Target> fitted_;
  ModelModes before_;
};

}  // namespace

int first_mode_count(const MeasuredModes& measured) {
  auto count = static_cast<int>(measured.modes.size());
  for (const auto& mode : measured.modes) count = std::max(count, mode.model_mode);
  return count + std::max(2, count / 5);
}

Json update_from_modes(ModalSource& source, const Parameters& parameters,
                       const MeasuredModes& measured, const Options& options,
                       const Notify& notify) {
  std::set<int> named;
  for (const auto& mode : measured.modes)
    if (mode.model_mode > 0 && !named.insert(mode.model_mode).second)
      throw InputError({measured.file, 0, "model_mode"}, "names mode {} twice. Name it once.",
                       mode.model_mode);
  return ModeUpdate(source, parameters, measured, options).run(notify);
}

}  // namespace fieldcast::updating
