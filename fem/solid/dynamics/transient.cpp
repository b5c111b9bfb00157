#include "fem/solid/dynamics/transient.hpp"

#include <algorithm>
#include <bit>

#include <nlohmann/json.hpp>
#include "core/random.hpp"
#include "fem/solid/dynamics/break_times.hpp"
#include "fem/solid/dynamics/time_stepper.hpp"
#include "fem/solid/errors/local_buckling.hpp"
#include "fem/solid/system.hpp"

namespace fieldcast::fem {
namespace {

using Statistic = HistoryOutput::Statistic;

constexpr int frames = 100;
constexpr int sampled_nodes = 32;
/// Passes are compared over this last fraction of the time before an output is read.
constexpr double traced_span = 0.125;
constexpr double most_steps = 1e7;
constexpr int most_chosen_steps = frames << 12;
/// Below this size, direct integration is about as cheap as superposition.
constexpr int fewest_superposed_nodes = 500;

/// Richardson's estimate of the error of the finer of two passes, relative to the largest change.
double step_error(const std::vector<double>& coarse, const std::vector<double>& fine) {
  double difference = 0;
  double change = 0;
  double size = 0;
  for (std::size_t i = 0; i < fine.size(); ++i) {
    difference = std::max(difference, std::abs(fine[i] - coarse[i]));
    change = std::max(change, std::abs(fine[i] - fine[i % (3 * sampled_nodes)]));
    size = std::max(size, std::abs(fine[i]));
  }
  return difference == 0 ? 0 : difference / 3 / std::max(change, 1e-4 * size);
}

/// Converts the sums of squares of the rms outputs to root mean squares.
std::vector<double> final_values(std::span<const HistoryOutput> readings,
                                 std::vector<double> values, int steps) {
  for (std::size_t i = 0; i < readings.size(); ++i)
    if (readings[i].statistic == Statistic::rms) values[i] = std::sqrt(values[i] / steps);
  return values;
}

double first_value(Statistic statistic, double value) {
  return statistic == Statistic::rms    ? value * value / 2
         : statistic == Statistic::peak ? std::abs(value)
                                        : value;
}

/// Updates a running statistic with a `value` that has the weight of `steps` time steps.
double accumulated(Statistic statistic, double so_far, double value, double steps) {
  if (statistic == Statistic::rms) return so_far + steps * value * value;
  return statistic == Statistic::min ? std::min(so_far, value)
                                     : std::max(so_far, size_for(statistic, value));
}

/// The weight of a step's mean in the value at `progress`, a fraction of the run. Values are
/// interpolated linearly between the midpoints of the two nearest steps.
double weight_of_step(int step, int steps, double progress) {
  if (steps == 1) return 1;
  const double place = progress * steps - 0.5;
  const int first = std::clamp(static_cast<int>(std::floor(place)), 0, steps - 2);
  return step == first ? first + 1 - place : step == first + 1 ? place - first : 0;
}

int checked_steps(double steps) {
  if (steps > most_steps)
    throw WorkError(
        "the run would take {:.3g} time steps, and the limit is {:g}. Raise time_step, or shorten "
        "the duration.",
        steps, most_steps);
  return std::max(1, static_cast<int>(std::ceil(steps - 1e-6)));
}

}  // namespace

Transient::Transient(const Solid& solid, const Settings& settings,
                     std::span<const HistoryOutput> readings, Checkpoint& checkpoint)
    : solid_(solid),
      settings_(settings),
      readings_(readings),
      checkpoint_(checkpoint),
      space_(coarse_space_of(solid)),
      loading_(solid),
      break_times_(break_times(solid, settings.duration)),
      start_(Vectors::Zero(3 * solid.partition.owned(), 1)),
      may_superpose_(
          solid.free_motions.cols() == 0 && !solid.structure.has_dampers() &&
          (solid.structure.damping.is_modal() ||
           (solid.structure.solver.share && solid.partition.count() >= fewest_superposed_nodes))) {
  if (settings.prestress) stressed_ = equilibrium(solid, space_);
  matrices_.emplace(
      solid,
      Matrices::Wanted{.mass = true, .prestress = settings.prestress ? &stressed_ : nullptr});
  const bool tightened = solid.structure.has_preload();
  if (!settings.settled && !settings.prestress && !tightened) return;
  Solver solver(matrices_->stiffness(), space_, solid.free_motions, solid.structure.solver);
  if (settings.settled || settings.prestress) start_ = solver.solve(loading_.loads());
  if (!settings.settled)
    start_ = tightened ? solver.solve(preload_loads(solid)) : Vectors::Zero(start_.rows(), 1);
  // Stepping would not notice that the prestress buckles the body. An exact solver has just found
  // out, but an iteration may never meet the buckling mode, so the lowest mode must decide.
  if (settings.prestress && !solver.exact())
    static_cast<void>(System(solid, {.prestress = true}).modes(1, {}, 1e-4));
}

Transient::Outcome Transient::run() {
  const double scale = std::exp2(settings_.level);
  // With far fewer steps than the loads have breakpoints, two passes could both miss a resonance.
  const int first_steps =
      frames * static_cast<int>(std::bit_ceil(break_times_.size() / (4 * frames)));
  auto saved = resume();
  Pass pass = saved ? std::move(*saved)
              : settings_.time_step > 0
                  ? begin(checked_steps(scale * settings_.duration / settings_.time_step), true)
                  : begin(first_steps, false);
  for (finish(pass); !pass.last; finish(pass)) {
    if (!pass.earlier_samples.empty() &&
        step_error(pass.earlier_samples, pass.samples) <= settings_.tolerance) {
      if (settings_.level == 0 && settings_.fields.empty()) break;
      pass = begin(checked_steps(scale * pass.steps), true);
      continue;
    }
    if (pass.steps >= most_chosen_steps)
      throw WorkError(
          "the motion still changes with the step at {} steps. Add damping, raise time_tolerance, "
          "or give a time_step.",
          pass.steps);
    auto samples = std::move(pass.samples);
    pass = begin(2 * pass.steps, false);
    pass.earlier_samples = std::move(samples);
  }
  return {final_values(readings_, pass.values, pass.steps), pass.steps, may_superpose_,
          solid_.at_nodes(pass.motion.displacement)};
}

Transient::Pass Transient::traced_pass(int steps, double softening) {
  for (const auto& pass : traced_)
    if (pass.steps == steps && softening == 0) return pass;
  Pass pass = begin(steps, false);
  pass.trial = true;
  pass.softening = softening;
  finish(pass);
  return pass;
}

/// Approximates the free vibration nearest to each instant's state, by one inverse iteration.
Vectors Transient::free_shapes_near(std::span<const ErrorEstimator::Instant> instants) const {
  Vectors states = solid_.at_rest(std::ssize(instants));
  for (int i = 0; i < states.cols(); ++i) states.col(i) = instants[i].displacements;
  Vectors inertia;
  matrices_->mass().multiply(solid_.partition.share_of(solid_.unknowns.fit(states)), inertia);
  // The shift makes a free body's matrix nonsingular.
  const Operator shifted =
      matrices_->mass().added_to_stiffness(std::pow(settings_.duration / 10, -2));
  Solver solver(shifted, space_, Eigen::MatrixXd(6, 0), solid_.structure.solver);
  return solid_.at_nodes(solver.solve_each(inertia, 1e-3));
}

/// An acceleration relative to the base is taken to have the displacement's relative error.
ErrorEstimator::OfMotion Transient::mesh_errors(std::span<const Quantity> quantities,
                                                const Pass& pass) const {
  std::vector judged(quantities.begin(), quantities.end());
  std::vector<ErrorEstimator::Instant> instants;
  for (std::size_t i = 0; i < judged.size(); ++i) {
    instants.push_back(pass.traces[i].instant);
    if (!readings_[i].of_acceleration) continue;
    judged[i].kind = Quantity::Kind::displacement;
    instants[i].value = 0;
  }
  auto result = ErrorEstimator(solid_).of_motion(judged, instants, free_shapes_near(instants));
  const double tolerance = solid_.structure.geometry.tolerance();
  for (std::size_t i = 0; i < judged.size(); ++i) {
    if (!readings_[i].of_acceleration) continue;
    const auto& trace = pass.traces[i];
    auto& [band, indicators] = result.errors[i];
    const double scale = std::max(std::abs(trace.instant.value), trace.greatest / 10);
    const double factor =
        band.tolerance > 0 ? std::min(scale, trace.greatest_relative) * tolerance / band.tolerance
                           : 0;
    band.half_width *= factor;
    indicators.shares *= factor;
    // In free fall the output is only rounding, so the tolerance has a floor.
    band.tolerance = tolerance * std::max(scale, 1e-6 * trace.greatest_relative);
  }
  return result;
}

/// A mesh that is too stiff lowers the amplitudes, as in statics, and also raises the frequencies.
/// A pass with lowered frequencies shows the effect of that on each output.
std::vector<OutputError> Transient::errors(std::span<const Quantity> quantities, int steps) {
  if (quantities.empty()) return {};
  const Pass fine = traced_pass(steps);
  const Pass coarse = traced_pass(steps > 1 ? steps / 2 : 2);
  auto [errors, softening] = mesh_errors(quantities, fine);
  const Pass softer = traced_pass(coarse.steps, std::min(softening, 0.75));

  // Two passes may agree on an extreme by chance, so their overall difference sets a floor.
  const double least_step_error = step_error(coarse.samples, fine.samples) / 5;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    if (quantities[i].kind == Quantity::Kind::mass) continue;
    auto& [band, indicators] = errors[i];
    const bool at_time = readings_[i].statistic == Statistic::at_time;
    const auto change = [&](const Pass& other) {
      return at_time ? other.traces[i].distance(coarse.traces[i])
                     : std::abs(other.traces[i].values.back() - coarse.traces[i].values.back());
    };
    const double drift = change(softer);
    if (const double sum = indicators.shares.sum(); sum > 0) indicators.shares *= 1 + drift / sum;
    // A stress wave rings behind its front, and overshoots equally with any step that is too long.
    const bool may_ring =
        quantities[i].kind == Quantity::Kind::stress && readings_[i].statistic != Statistic::rms;
    const double ringing = may_ring ? 0.7 * fine.traces[i].distance(coarse.traces[i]) : 0;
    band.half_width +=
        drift + std::max({change(fine), ringing,
                          least_step_error * std::abs(fine.traces[i].instant.value)});
  }
  doubt_stability(solid_, stressed_, errors);
  return std::move(errors);
}

Transient::Pass Transient::begin(int steps, bool last) const {
  Pass pass{steps, last, 0, {start_, Vectors::Zero(start_.rows(), 1)}};
  const Vectors nodal = solid_.at_nodes(start_);
  for (const auto& reading : readings_) {
    if (reading.of_acceleration) {
      pass.values.push_back(0);
      const double span = reading.statistic == Statistic::at_time ? traced_span * reading.time : 0;
      if (settings_.traced)
        pass.traces.emplace_back().values.resize(
            static_cast<std::size_t>(span / settings_.duration * frames));
      continue;
    }
    const double value = reading.gauge(nodal);
    pass.values.push_back(first_value(reading.statistic, value));
    if (settings_.traced)
      pass.traces.emplace_back().offer(reading.statistic == Statistic::at_time && reading.time > 0
                                           ? -1
                                           : size_for(reading.statistic, value),
                                       0, value, nodal);
  }
  return pass;
}

std::unique_ptr<Stepping> Transient::stepping_for(const Pass& pass) {
  const bool modal = solid_.structure.damping.is_modal();
  const StepLoads loads = [this, steps = pass.steps](int step) {
    return mean_over(step, steps, [&](double time) { return loading_.loads(time); });
  };
  // Shortening the step is equivalent to lowering all natural frequencies.
  const double length = settings_.duration / pass.steps * std::sqrt(1 - pass.softening);
  may_superpose_ =
      may_superpose_ && (modal || pass.steps >= frames) && pass.steps <= most_chosen_steps;
  if (may_superpose_) {
    if (!superposition_)
      superposition_.emplace(*matrices_, space_, solid_, settings_.duration, start_);
    if (auto stepping = superposition_->stepping(pass.steps, length, loads)) {
      for (int step = 0; step < pass.done; ++step) stepping->advance(step);
      return stepping;
    }
  }
  if (modal)
    throw WorkError(
        "modal damping needs mode superposition: a restrained body without dampers, under loads of "
        "a few shapes that are not all zero, and a motion that a few hundred modes can follow. Add "
        "the two `frequencies` of Rayleigh damping to the `ratio`.");
  may_superpose_ = false;
  superposition_.reset();
  return std::make_unique<TimeStepper>(*matrices_, space_, solid_.structure.solver,
                                       settings_.damping, dampers_of(solid_), length, pass.steps,
                                       loads, pass.motion);
}

void Transient::finish(Pass& pass) {
  const double duration = settings_.duration;
  const auto stepping = stepping_for(pass);
  // Frames are evenly spaced in time, whatever the step.
  const auto frames_done = [&] { return pass.samples.size() / (3 * sampled_nodes); };
  std::vector<double> times;
  while (times.size() < frames_done())
    times.push_back(duration * static_cast<double>(times.size()) / frames);
  FieldSeries series(settings_.fields, times);

  while (pass.done < pass.steps) {
    stepping->advance(pass.done++);
    read_gauges(pass, *stepping);
    read_accelerometers(pass, *stepping);
    while (frames_done() * pass.steps <= static_cast<std::size_t>(pass.done) * frames) {
      const double progress = static_cast<double>(frames_done()) / frames;
      record_frame(pass, stepping->between(progress * pass.steps - (pass.done - 1)),
                   progress * duration, series);
    }
    const bool saves = !pass.trial && checkpoint_.due();
    if (saves || pass.done == pass.steps) pass.motion = stepping->motion();
    if (saves) save(pass);
  }
  if (pass.traces.empty()) return;
  const auto values = final_values(readings_, pass.values, pass.steps);
  for (std::size_t i = 0; i < values.size(); ++i) pass.traces[i].values.push_back(values[i]);
  if (pass.trial) return;
  traced_.push_back(pass);
  if (traced_.size() > 2) traced_.pop_front();
}

Vectors Transient::mean_over(int step, int steps, const std::function<Vectors(double)>& at) const {
  const double start = settings_.duration * step / steps;
  const double end = settings_.duration * (step + 1) / steps;
  Vectors impulse;
  auto next = std::ranges::upper_bound(break_times_, start);
  for (double from = start; from < end;) {
    const double to = next != break_times_.end() && *next < end ? *next++ : end;
    const Vectors value = at((from + to) / 2);
    if (from == start) impulse.setZero(value.rows(), value.cols());
    impulse += (to - from) * value;
    from = to;
  }
  return impulse / (end - start);
}

/// An accelerometer reads the acceleration minus `gravity`, which includes any base excitation.
void Transient::read_accelerometers(Pass& pass, Stepping& stepping) const {
  const int step = pass.done - 1;
  Vectors relative;
  Vectors felt;
  const auto read = [&](const HistoryOutput& reading) {
    if (felt.size() > 0) return reading.gauge(felt);
    felt = relative = (1 - pass.softening) * solid_.at_nodes(stepping.acceleration());
    if (const auto& gravity = solid_.structure.gravity)
      felt.topRows(3 * solid_.mesh.node_count()) -=
          mean_over(step, pass.steps, [&](double time) -> Vectors {
            return (*gravity)(solid_.inputs, {.t = time});
          }).replicate(solid_.mesh.node_count(), 1);
    return reading.gauge(felt);
  };
  for (std::size_t i = 0; i < readings_.size(); ++i) {
    const auto& reading = readings_[i];
    if (!reading.of_acceleration) continue;
    Trace* trace = pass.traces.empty() ? nullptr : &pass.traces[i];
    std::optional<double> now;
    const auto add_share = [&](double time, double& sum) {
      const double weight = weight_of_step(step, pass.steps, time / settings_.duration);
      if (weight != 0) sum += weight * *(now = read(reading));
    };
    if (reading.statistic == Statistic::at_time) {
      add_share(reading.time, pass.values[i]);
      for (int j = 0; trace != nullptr && j < std::ssize(trace->values); ++j)
        add_share(reading.time - (j + 1) * settings_.duration / frames, trace->values[j]);
    } else {
      now = read(reading);
      pass.values[i] = step == 0 && reading.statistic != Statistic::rms
                           ? first_value(reading.statistic, *now)
                           : accumulated(reading.statistic, pass.values[i], *now, 1);
    }
    if (trace == nullptr || !now || size_for(reading.statistic, *now) <= trace->most) continue;
    trace->offer(size_for(reading.statistic, *now), settings_.duration * pass.done / pass.steps,
                 *now, solid_.at_nodes(stepping.displacement()));
    trace->greatest = felt.topRows(3 * solid_.mesh.node_count()).cwiseAbs().maxCoeff();
    trace->greatest_relative = relative.topRows(3 * solid_.mesh.node_count()).cwiseAbs().maxCoeff();
  }
}

void Transient::read_gauges(Pass& pass, Stepping& stepping) const {
  Vectors nodal;
  for (std::size_t i = 0; i < readings_.size(); ++i) {
    const auto& reading = readings_[i];
    if (reading.of_acceleration) continue;
    double& value = pass.values[i];
    if (reading.statistic == Statistic::at_time) {
      const double fraction = reading.time / settings_.duration * pass.steps - (pass.done - 1);
      if (fraction <= 0 || fraction > 1) continue;
      const Vectors then = solid_.at_nodes(stepping.between(fraction));
      value = reading.gauge(then);
      if (!pass.traces.empty()) pass.traces[i].offer(std::abs(value), reading.time, value, then);
      continue;
    }
    if (nodal.size() == 0) nodal = solid_.at_nodes(stepping.displacement());
    const double now = reading.gauge(nodal);
    if (!pass.traces.empty())
      pass.traces[i].offer(size_for(reading.statistic, now),
                           settings_.duration * pass.done / pass.steps, now, nodal);
    value = accumulated(reading.statistic, value, now, pass.done == pass.steps ? 0.5 : 1);
  }
}

void Transient::record_frame(Pass& pass, const Vectors& displacement, double time,
                             FieldSeries& series) const {
  const Vectors nodal = solid_.at_nodes(displacement);
  RandomStream stream(0, "sampled nodes");
  for (int i = 0; i < sampled_nodes; ++i) {
    const double* node = nodal.data() + 3 * stream.below(solid_.mesh.points.size());
    pass.samples.insert(pass.samples.end(), node, node + 3);
  }
  for (std::size_t i = 0; i < pass.traces.size(); ++i) {
    const auto& reading = readings_[i];
    if (reading.of_acceleration) continue;
    const double before = reading.time - time;
    const bool at_time = reading.statistic == Statistic::at_time;
    if (at_time && (before <= 0 || before > traced_span * reading.time)) continue;
    const double value = pass.traces[i].values.emplace_back(reading.gauge(nodal));
    if (at_time) pass.traces[i].offer(std::abs(value), time, value, nodal);
  }
  if (!pass.last || settings_.fields.empty()) return;
  const auto fields = fields_of(solid_, nodal);
  solid_.partition.on_first_rank([&] { series.add(time, grid_of(solid_.mesh), fields); });
}

void Transient::save(const Pass& pass) {
  const Motion whole{solid_.partition.gather(pass.motion.displacement),
                     solid_.partition.gather(pass.motion.velocity)};
  const auto listed = [](const Vectors& all) {
    return std::vector(all.data(), all.data() + all.size());
  };
  checkpoint_.save(settings_.duration * pass.done / pass.steps, [&] {
    return nlohmann::json{{"steps", pass.steps},
                          {"last", pass.last},
                          {"done", pass.done},
                          {"displacement", listed(whole.displacement)},
                          {"velocity", listed(whole.velocity)},
                          {"values", pass.values},
                          {"samples", pass.samples},
                          {"earlier_samples", pass.earlier_samples}};
  });
}

std::optional<Transient::Pass> Transient::resume() {
  const auto saved = checkpoint_.load();
  if (!saved) return std::nullopt;
  const auto list = [&](const char* key) { return saved->at(key).get<std::vector<double>>(); };
  const auto share = [&](const std::vector<double>& all) {
    return solid_.partition.share_of(Vectors::Map(all.data(), std::ssize(all), 1));
  };
  return Pass{saved->at("steps"),     saved->at("last"),
              saved->at("done"),      {share(list("displacement")), share(list("velocity"))},
              list("values"),         list("samples"),
              list("earlier_samples")};
}

}  // namespace fieldcast::fem
