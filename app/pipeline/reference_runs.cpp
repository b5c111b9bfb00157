#include "app/pipeline/reference_runs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "app/pipeline/audit.hpp"
#include "app/pipeline/finer_runs.hpp"
#include "app/pipeline/held_study.hpp"
#include "app/pipeline/provenance.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "campaign/designs/audit_points.hpp"
#include "core/expression.hpp"
#include "core/names.hpp"
#include "runtime/heat/network_stepper.hpp"
#include "runtime/modal/modal_system.hpp"

namespace fieldcast::app {
namespace {

using campaign::Point;

constexpr double for_ever = 1e9;  // In seconds.

/// Points are in the study's inputs, of which those that the artifact lacks stay nominal.
class References {
 public:
  References(const Plan& plan, const Artifact& reduced, campaign::Journal& journal,
             const RunOptions& options)
      : plan_(plan),
        manifest_(reduced.manifest),
        journal_(journal),
        options_(options),
        evaluator_(reduced),
        study_(plan.study),
        settings_(model_settings(plan)) {
    // A library's inputs are its variants, whatever they are called.
    const auto own = is_library() ? std::vector<std::string>() : names_of(model().inputs());
    for (auto& input : study_.inputs) {
      const std::size_t index = std::ranges::find(own, input.name) - own.begin();
      own_input_.push_back(index < own.size() ? std::optional(index) : std::nullopt);
      if (index == own.size()) input.low = input.high = input.nominal;
    }
    if (plan.design) constraints_ = plan.design->constraints;
    evidence.has_mesh = true;
    evidence.from_rest = settings_.at("type") == "dynamic";
    if (manifest_.kind == "stepping")
      evidence.change_slots = NetworkStepper(reduced).change_slots();
    if (manifest_.kind != "modal") return;
    const auto system = read_modal_system(reduced);
    is_free_ = system.modes.frequency(0) == 0;
    for (std::size_t i = 0; i < system.kept && first_mode_.period == 0; ++i)
      if (const double hertz = system.modes.frequency(i); hertz > 0)
        first_mode_ = {1 / hertz, system.modes.damping_ratio(i)};
  }

  void gather(std::size_t count) {
    const auto breakpoints = find_breakpoints(study_);
    for (auto breakpoint : breakpoints) {
      breakpoint.input = own_input_[breakpoint.input].value_or(0);
      breakpoint.point = own_point(breakpoint.point);
      evidence.breakpoints.push_back(std::move(breakpoint));
    }
    const auto points = choose_points(breakpoints, count);
    if (is_library())
      run_library(points);
    else
      run(has_state() ? held_study(plan_, first_mode_.period) : plan_, points);
    if (evidence.from_rest) add_peaks();
    if (evidence.ringing_speed > 0) add_rest(points);
  }

  Evidence evidence;

 private:
  [[nodiscard]] const Stepper& model() const { return evaluator_.model(); }
  [[nodiscard]] bool is_library() const { return manifest_.kind == "components"; }
  [[nodiscard]] bool has_state() const { return !model().initial_state().empty(); }

  [[nodiscard]] Point own_point(const Point& point) const {
    auto own = nominal_values(model().inputs());
    for (std::size_t i = 0; i < own_input_.size(); ++i)
      if (const auto index = own_input_[i]) own[*index] = point[i];
    return own;
  }

  [[nodiscard]] std::vector<Estimate> answers(const Point& point, double seconds) {
    return held_answers(evaluator_, own_point(point), seconds, evidence.from_rest);
  }

  /// The times to audit at: early, when the mesh under-resolves a step load, and late.
  [[nodiscard]] std::vector<double> instants(const Point& point) const {
    if (!has_state()) return {0};
    const auto duration = plan_.study.root.untracked().at("model").section().at("duration");
    const double last = Expression(measured(duration, measures::time), plan_.study.inputs)(point);
    if (!evidence.from_rest) return {last / 32768, last / 2048, last / 64, last / 8, last};
    const auto [period, damping] = first_mode_;
    if (period == 0) return {0.03 * last, 0.27 * last, last};
    // The phase error peaks when the oscillation has decayed by a factor of e.
    constexpr double most_periods = 8;
    return {period / 2,
            period * std::clamp(1 / (2 * std::numbers::pi * damping), 1.0, most_periods)};
  }

  /// The magnitude of each output's response at a point. Audit points favour large responses.
  [[nodiscard]] std::vector<double> response_size(const Point& point, double seconds) {
    const auto now = answers(point, seconds), before = has_state() ? answers(point, 0) : now;
    std::vector<double> sizes_here(model().outputs().size());
    for (std::size_t i = 0; i < std::min(now.size(), before.size()); ++i)
      sizes_here[i] = std::abs(now[i].mean - (has_state() ? before[i].mean : 0));
    return sizes_here;
  }

  [[nodiscard]] std::vector<Point> choose_points(std::span<const Breakpoint> breakpoints,
                                                 std::size_t count) {
    const campaign::Space space{study_.inputs, constraints_};
    const auto nominal = nominal_values(study_.inputs);
    auto points = space.contains(nominal) ? std::vector<Point>{nominal} : space.sample(1, 0);
    if (points.empty() || is_library()) return {nominal};

    const auto times = instants(points[0]);
    const double seconds = times[times.size() > 3 ? 3 : times.size() / 2];
    const auto inner = space.sample(16, 0);
    std::vector<double> usual(model().outputs().size());
    for (const auto& point : inner)
      std::ranges::transform(usual, response_size(point, seconds), usual.begin(),
                             [](double a, double b) { return std::max(a, b); });
    const auto worth = [&](const Point& point) {
      double most = 0;
      const auto sizes_here = response_size(point, seconds);
      for (std::size_t i = 0; i < usual.size(); ++i)
        most = std::fmax(most, sizes_here[i] / usual[i]);
      return 0.05 + std::sqrt(std::min(most, 100.0));
    };

    const auto corners = has_state() ? (evidence.from_rest ? 2 : 4) : 8;
    const auto total = std::clamp<std::size_t>(count, 1 + corners, 16);
    const auto on_breakpoints = has_state() ? std::max<std::size_t>(3, total / 2) : 8;
    for (std::size_t k = 0; k < breakpoints.size() && points.size() <= on_breakpoints; ++k) {
      Point best;
      for (const auto& other : inner)
        if (const auto point = campaign::moved_onto(breakpoints[k], other);
            space.contains(point) && (best.empty() || worth(point) > worth(best)))
          best = point;
      if (!best.empty() && std::ranges::count(points, best) == 0) points.push_back(best);
    }
    const auto left = std::max<std::size_t>(corners, total - std::min(total, points.size() + 1));
    for (auto& corner : campaign::far_corners(space, points, left, worth))
      points.push_back(std::move(corner));
    // A modal model is linear in its inputs, so the corners bound the error between them.
    if (manifest_.kind == "modal" && points.size() > 1) return {points.begin() + 1, points.end()};
    space.fill(points, std::max(total, points.size() + (has_state() ? 0 : 1)), 0);
    if (!has_state()) add_extremes(space, points);
    return points;
  }

  /// An output that peaks inside the domain marks a local feature, such as a weak spot that passes
  /// under a gauge, where the mesh may err as it does nowhere else.
  void add_extremes(const campaign::Space& space, std::vector<Point>& points) {
    const auto most = points.size() + 3;
    auto candidates = points;
    for (auto& point : space.sample(512, 0)) candidates.push_back(std::move(point));
    std::vector<std::vector<double>> sizes;
    sizes.reserve(candidates.size());
    for (const auto& point : candidates) sizes.push_back(response_size(point, 0));
    const auto known = std::ssize(points);
    for (std::size_t i = 0; i < model().outputs().size() && points.size() < most; ++i) {
      const auto less = [&](const auto& a, const auto& b) { return a[i] < b[i]; };
      const auto peak = std::ranges::max_element(sizes, less);
      const auto& point = candidates[peak - sizes.begin()];
      if ((*peak)[i] > 1.05 * (*std::max_element(sizes.begin(), sizes.begin() + known, less))[i] &&
          std::ranges::count(points, point) == 0)
        points.push_back(point);
    }
  }

  void run(const Plan& full, std::span<const Point> points) {
    // The study's own tolerance may be near the reduced model's.
    const Fidelity fidelity{.time = settings_.contains("time_tolerance") ? 1 : 0};
    std::vector<Request> requests;
    for (const auto& point : points)
      for (const double seconds : instants(point)) {
        if (answers(point, seconds).empty()) continue;
        auto& request = requests.emplace_back(
            Request{.inputs = point, .fidelity = fidelity, .estimate_errors = true});
        if (has_state()) request.inputs.push_back(seconds);
      }
    options_.notify(fmt::format("Auditing it with {} runs of the full model.", requests.size()));
    for (auto& done : carry_out(full, requests)) evidence.runs.push_back(std::move(done));
  }

  /// Audits a component library on the pristine assembly. A variant's jump in stiffness may need a
  /// finer mesh, so each band is raised to the largest ratio of band to tolerance of any variant.
  void run_library(std::span<const Point> points) {
    std::vector<std::string> names;
    for (const auto& output : model().outputs())
      if (output.unit == "Hz") names.push_back(output.name);
    const auto studies_of = [&](const Plan& assembly) {
      std::vector<Plan> studies;
      if (settings_.at("type") != "modal") studies.push_back(assembly);
      studies.push_back(frequency_study(assembly, names));
      return studies;
    };
    for (const auto& study : studies_of(plan_)) run(study, points);
    const Request request{.inputs = points[0], .estimate_errors = true};
    for (const auto& assembly : varied_studies(plan_))
      for (const auto& study : studies_of(assembly))
        for (const auto& varied : carry_out(study, {&request, 1}, false)) raise_bands_to(varied);
    share_frequency_bands();
  }

  void raise_bands_to(const FullRun& other) {
    for (auto& run : evidence.runs)
      for (std::size_t i = 0; i < std::min(run.bands.size(), other.bands.size()); ++i) {
        auto& band = run.bands[i];
        const auto& [half_width, tolerance, singular] = other.bands[i];
        if (tolerance > 0)
          band.half_width = std::max(band.half_width, half_width / tolerance * band.tolerance);
        band.singular = band.singular || singular;
      }
  }

  /// Close modes may swap order in another assembly, so neighbouring frequencies share their bands.
  /// Only the lowest frequency is held to the mesh tolerance, since the others were not requested.
  void share_frequency_bands() {
    std::vector<std::size_t> ranks;
    for (std::size_t i = 0; i < model().outputs().size(); ++i)
      if (model().outputs()[i].unit == "Hz") ranks.push_back(i);
    for (auto& run : evidence.runs) {
      const auto own = run.bands;
      for (std::size_t k = 0; k < ranks.size() && !own.empty(); ++k) {
        auto& band = run.bands[ranks[k]];
        if (k > 0) band.tolerance = INFINITY;
        for (const auto other :
             {ranks[k > 0 ? k - 1 : k], ranks[std::min(k + 1, ranks.size() - 1)]})
          if (const double ratio = run.outputs[ranks[k]] / run.outputs[other];
              ratio > 0.6 && ratio < 1 / 0.6)
            band.half_width = std::max(band.half_width, ratio * own[other].half_width);
      }
    }
  }

  /// Adds the bands of the static equilibrium, which have no phase or time-step error.
  void add_rest(std::span<const Point> points) {
    if (is_free_) return;  // A free body has no static equilibrium.
    std::vector<Request> requests;
    for (const auto& point : points)
      if (!answers(point, for_ever).empty())
        requests.push_back({.inputs = point, .estimate_errors = true});
    for (auto& done : carry_out(resting_study(plan_), requests)) {
      done.audits = false;  // Without damping, the reduced model never gets there.
      evidence.runs.push_back(std::move(done));
    }
  }

  /// Runs the full model, and returns the successful runs. A request with no duration after the
  /// study's inputs is for the steady state.
  [[nodiscard]] std::vector<FullRun> carry_out(const Plan& full, std::span<const Request> requests,
                                               bool same_body = true) {
    WorkerPool workers(full, options_.ranks(options_.workers, true), options_.notify);
    auto failures = plan_.campaign.failures;
    failures.retries = 0;
    campaign::Campaign campaign(workers, journal_,
                                {model_provenance(full, workers).at("model_digest"),
                                 options_.retry_failed,
                                 {},
                                 failures,
                                 options_.notify});
    auto results = campaign.run(requests);
    if (!evidence.change_slots.empty())
      confirm_stepped_bands(campaign, requests, results);
    else if (!evidence.from_rest)
      confirm_bands(campaign, requests, results, options_.notify);
    else if (is_at_rest(requests))
      confirm_resting_bands(campaign, requests, results);
    // A variant assembly supplies only bands: its difference from the artifact is not an error.
    const bool same_mesh =
        !same_body || workers.provenance().at("mesh") ==
                          manifest_.document.at("provenance").at("model").at("mesh");
    const auto names = names_of(workers.outputs());
    std::vector<FullRun> runs;
    for (std::size_t k = 0; k < results.size(); ++k)
      if (results[k].ok())
        runs.push_back(as_full_run(requests[k].inputs, results[k], names,
                                   same_mesh && !is_before_training(requests[k].inputs)));
      else if (evidence.failed_audit_runs++ == 0)
        options_.notify("A run of the audit failed: " + results[k].failure);
    return runs;
  }

  [[nodiscard]] bool is_at_rest(std::span<const Request> requests) const {
    return requests.empty() || requests[0].inputs.size() == own_input_.size();
  }

  /// A stepping model is judged by the greatest tolerance that a point has at any instant. No mesh
  /// within reach resolves the first instants.
  void confirm_stepped_bands(Model& full, std::span<const Request> requests,
                             std::span<Result> results) const {
    std::map<Point, std::vector<double>> tolerances;
    const auto tolerances_of = [&](std::size_t k) -> auto& {
      return tolerances[{requests[k].inputs.begin(), requests[k].inputs.end() - 1}];
    };
    for (std::size_t k = 0; k < results.size(); ++k) {
      auto& own = tolerances_of(k);
      own.resize(std::max(own.size(), results[k].errors.size()));
      for (std::size_t i = 0; i < results[k].errors.size(); ++i)
        own[i] = std::max(own[i], results[k].errors[i].tolerance);
    }
    std::vector judged(results.begin(), results.end());
    for (std::size_t k = 0; k < judged.size(); ++k)
      for (std::size_t i = 0; i < judged[k].errors.size(); ++i)
        judged[k].errors[i].tolerance =
            is_before_training(requests[k].inputs) ? INFINITY : tolerances_of(k)[i];
    confirm_bands(full, requests, judged, options_.notify);
    for (std::size_t k = 0; k < judged.size(); ++k)
      for (std::size_t i = 0; i < judged[k].errors.size(); ++i) {
        judged[k].errors[i].tolerance = results[k].errors[i].tolerance;
        results[k].errors[i] = judged[k].errors[i];
      }
  }

  /// Oscillations on two meshes may agree by chance at the instant that is read, so only the static
  /// bands are measured by refinement. The transient bands are then scaled by the same ratio.
  void confirm_resting_bands(Model& full, std::span<const Request> requests,
                             std::span<Result> confirmed) {
    const std::vector estimated(confirmed.begin(), confirmed.end());
    confirm_bands(full, requests, confirmed, options_.notify);
    double share = 0;
    for (std::size_t k = 0; k < estimated.size(); ++k)
      for (std::size_t i = 0; i < estimated[k].errors.size(); ++i)
        if (const double before = estimated[k].errors[i].half_width; before > 0)
          share = std::max(share, confirmed[k].errors[i].half_width / before);
    for (auto& run : evidence.runs)
      for (auto& band : run.bands) band.half_width *= share > 0 ? share : 1;
  }

  /// Whether the run ends at one of a stepping model's first two instants, before its training
  /// data.
  [[nodiscard]] bool is_before_training(const Point& inputs) const {
    return !evidence.change_slots.empty() &&
           inputs.back() <= instants({inputs.begin(), inputs.end() - 1})[1];
  }

  [[nodiscard]] FullRun as_full_run(const Point& inputs, const Result& result,
                                    std::span<const std::string> names, bool judges) {
    FullRun run{.point = own_point(inputs),
                .seconds = inputs.size() > own_input_.size() ? inputs.back() : for_ever,
                .audits = judges};
    const auto own = answers(inputs, run.seconds);
    if (!evidence.change_slots.empty()) {
      std::vector state(model().initial_state().begin(), model().initial_state().end());
      evaluator_.stepper().step(state, run.point, run.seconds);
      run.age = age_of(state, evidence.change_slots);
    }
    for (const auto& output : model().outputs()) {
      const std::size_t k = std::ranges::find(names, output.name) - names.begin();
      const auto i = run.outputs.size();
      run.outputs.push_back(k < names.size() ? result.outputs[k] : NAN);
      if (result.errors.empty()) continue;
      auto& band = run.bands.emplace_back(k < names.size() ? result.errors[k] : Band());
      // A run that cannot validate the reduction, as on another mesh, widens the band instead.
      if (!judges && k < names.size())
        band.half_width += std::max(0.0, std::abs(own[i].mean - run.outputs[i]) - 2 * own[i].sd);
      // The full model has a time-stepping error, while the modal model integrates exactly.
      if (evidence.from_rest) run.slack.push_back(band.half_width);
    }
    return run;
  }

  /// Adds runs for the peak responses, which a few instants would miss. The full model gives no
  /// velocities or accelerations, so their bands are scaled from their displacement's.
  void add_peaks() {
    constexpr int samples = 97;
    const auto& outputs = model().outputs();
    std::map<Point, double> speeds;
    for (auto run : std::vector(evidence.runs)) {
      if (run.bands.empty()) continue;
      std::vector<double> peaks(outputs.size());
      std::vector<double> state(model().initial_state().size());
      std::vector<Estimate> now(outputs.size());
      double& speed = speeds[run.point];
      for (int k = 0; k < samples; ++k) {
        evaluator_.stepper().step(state, run.point, run.seconds / samples);
        evaluator_.stepper().read(state, run.point, now);
        speed = std::max(speed, speed_of(state));
        for (std::size_t i = 0; i < now.size(); ++i)
          peaks[i] = std::fmax(peaks[i], std::abs(now[i].mean));
      }
      // With light damping, the phase error keeps growing after the runs end, up to twice the peak.
      if (const auto [period, damping] = first_mode_; period > 0 && run.seconds >= period) {
        const double decay =
            std::clamp(2 * std::numbers::pi * damping * run.seconds / period, 1e-9, 1.0);
        for (std::size_t i = 0; i < outputs.size(); ++i) {
          double& width = run.bands[i].half_width;
          width = std::max(width, std::min(width * std::exp(decay - 1) / decay, 2 * peaks[i]));
        }
      }
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (!std::isnan(run.outputs[i])) continue;
        const auto name = outputs[i].name.substr(0, outputs[i].name.rfind('_'));
        const std::size_t from = std::ranges::find(outputs, name, &Output::name) - outputs.begin();
        if (from == outputs.size() || !(peaks[from] > 0)) continue;
        const double gain = 2 * peaks[i] / peaks[from];
        // Only the displacement is held to the mesh tolerance.
        run.bands[i] = {gain * run.bands[from].half_width, INFINITY};
      }
      run.outputs = std::move(peaks);
      run.audits = false;
      evidence.runs.push_back(std::move(run));
    }
    // Take the lowest significant speed, which keeps the bands wide for longest.
    double fastest = 0;
    for (const auto& point : speeds) fastest = std::max(fastest, point.second);
    evidence.ringing_speed = fastest;
    for (const auto& point : speeds)
      if (point.second > 0.1 * fastest)
        evidence.ringing_speed = std::min(evidence.ringing_speed, point.second);
  }

  const Plan& plan_;
  const Manifest& manifest_;
  campaign::Journal& journal_;
  const RunOptions& options_;
  Evaluator evaluator_;
  Study study_;  ///< With no range for the inputs that the artifact lacks.
  Json settings_;
  std::vector<std::optional<std::size_t>>
      own_input_;  ///< The artifact's index of each study input.
  std::vector<Constraint> constraints_;
  struct {
    double period = 0;  ///< Zero unless the artifact is a modal model.
    double damping = 0;
  } first_mode_;
  bool is_free_ = false;  ///< Whether a modal model has rigid-body modes.
};

}  // namespace

Evidence run_references(const Plan& plan, const Artifact& reduced, std::size_t points,
                        campaign::Journal& journal, const RunOptions& options) {
  References references(plan, reduced, journal, options);
  if (!reduced.manifest.outputs.empty()) references.gather(points);
  return std::move(references.evidence);
}

}  // namespace fieldcast::app
