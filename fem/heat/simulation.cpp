#include "fem/heat/simulation.hpp"

#include <numeric>
#include <utility>

#include "fem/heat/implicit.hpp"
#include "fem/heat/induction.hpp"
#include "fem/heat/linear_solver.hpp"
#include "fem/mesh/paraview.hpp"

namespace fieldcast::fem::heat {

Simulation::Simulation(std::unique_ptr<Problem> problem, std::span<const Monitor> monitors,
                       Request request, double guess, std::string_view model)
    : problem_(std::move(problem)),
      description_(problem_->description),
      request_(std::move(request)),
      checkpoint_(problem_->subdomain(), request_, model, description_.checkpoint_interval),
      schedule_(description_.transient() ? (*description_.duration)(problem_->inputs) : 0),
      initial_(problem_->initial_temperatures(guess)),
      readings_(monitors, *problem_, schedule_, initial_) {
  const std::vector<double> none(description_.terms.size());
  state_.now = {0, initial_, {}, problem_->range_of(initial_), none, none};
  LoadVector load;
  problem_->loads.evaluate(schedule_.instant(), initial_, load, false);
  static_cast<void>(problem_->loads.dirichlet_values(schedule_.instant()));
  if (!description_.transient()) return;

  for (const double time : readings_.times()) schedule_.stop_at(time);
  for (int frame = 1; frame < description_.frames; ++frame) schedule_.stop_at(frame_time(frame));
  problem_->loads.schedule(schedule_, readings_.probes(), state_.now.range.high);
  const bool shows_frames = description_.keep_frames || !request_.paraview.empty();
  if (!shows_frames || description_.terms_of<Inductor>().empty()) return;
  // Induction power is averaged over a step, so surface temperatures are accurate only after short
  // steps. Each frame is therefore approached in halving steps.
  for (int frame = 1; frame <= description_.frames; ++frame) {
    const double time = frame_time(frame);
    double lead = frame_time(1) / 2;
    while (problem_->loads.limit_step(time - lead, lead, 0.25) < lead) lead /= 2;
    for (int stop = 0; stop < 5; ++stop) schedule_.stop_at(time - std::ldexp(lead, -stop));
  }
}

double Simulation::frame_time(int frame) const {
  return schedule_.duration() * frame / description_.frames;
}

void Simulation::watch(std::span<const double> times, Watcher watcher) {
  for (const double time : times) schedule_.stop_at(time);
  watcher_ = std::move(watcher);
}

void Simulation::start() {
  if (!description_.transient()) return;
  if (allows_explicit_steps(description_, *problem_->body)) explicit_.emplace(*problem_);
  if (resume()) return;
  state_.implicit = !explicit_;
  state_.before = state_.now;
  state_.wanted_step = 1e-3 * schedule_.duration();
  problem_->loads.drivers.extend(state_.now.range);
  if (explicit_) explicit_->add_enthalpy(state_.now);
  record(0);
}

Result Simulation::complete(std::span<const double> temperature) {
  if (!temperature.empty()) {
    std::ranges::copy(problem_->subdomain().local_values(temperature), initial_.begin());
    state_.now.temperature = initial_;
    state_.now.range = problem_->range_of(initial_);
  }
  keeps_overshoots_ = true;
  return step_alone();
}

RunHistory Simulation::trace() {
  traces_ = true;
  static_cast<void>(step_alone());
  return history();
}

RunHistory Simulation::history() const {
  return {trace_, state_.now, problem_->bounds().clamp(state_.seen), readings_.values};
}

Result Simulation::step_alone() {
  start();
  std::optional<kernels::Diffusion> diffusion;
  while (const auto step = begin_explicit_step()) {
    if (!diffusion) diffusion.emplace(grid_of(*problem_->body, {&problem_->loads}), false);
    diffusion->advance({&*step, 1});
    end_explicit_step();
  }
  return finish();
}

bool Simulation::resume() {
  if (keeps_frames()) return false;  // Checkpoints do not store frames.
  auto saved = load_restart(checkpoint_, problem_->subdomain());
  result_.notes = checkpoint_.notes();
  if (!saved) return false;
  state_ = std::move(*saved);
  problem_->loads.drivers = state_.drivers;
  readings_.values = state_.readings;
  readings_.latest = state_.latest_readings;
  return true;
}

/// Both error estimates scale with the cube of the step. The implicit one belongs to the embedded
/// lower-order method and is pessimistic, so its default tolerance is looser.
Simulation::Tolerances Simulation::tolerances(const Range& seen) const {
  const double by_default = (state_.implicit ? 1e-4 : 1e-5) * std::max(seen.span(), 0.1);
  const double step = description_.time_tolerance.value_or(by_default);
  const double scale = std::pow(8, -request_.fidelity.time);
  return {scale * step, scale * 1e-3 * std::min(step, by_default)};
}

/// Step lengths are quantised to a geometric series, and divide the time to the next stop equally.
/// Round-off, which differs with the number of ranks, then cannot change them.
void Simulation::propose_step() {
  const double time = state_.now.time;
  const double scale = std::exp2(-request_.fidelity.time);
  const double longest = scale * frame_time(1);
  double step = std::min({state_.wanted_step, longest, schedule_.longest_step(time)});
  step = problem_->loads.limit_step(time, step, scale / 2);
  const double rungs = state_.implicit ? 2 : 8;
  step = longest * std::exp2(std::floor(rungs * std::log2(step / longest) + 1e-6) / rungs);

  const double stop = schedule_.next_stop(time);
  const double count = std::ceil((stop - time) / step * (1 - 1e-9));
  next_.time = count <= 1 ? stop : time + (stop - time) / count;
}

double Simulation::attempt(const std::function<double()>& step) {
  try {
    return step();
  } catch (const std::runtime_error& error) {
    last_failure_ = error.what();
    return infinity;
  }
}

void Simulation::note_rejection() {
  constexpr int check_interval = 200;
  if (!description_.any_load_uses("T") || ++rejections_ % check_interval != 0) return;
  const double now = state_.now.time;
  const double since = std::exchange(marked_time_, now);
  if (schedule_.next_stop(since) <= now || now - since > 0.01 * (schedule_.duration() - now))
    return;
  throw WorkError(
      "a load chatters at t = {:g} s: {} steps have failed within {:.2g} s. It changes too steeply "
      "with the temperature. Write it as a jump, such as \"T < 80 ? 5000 : 0\", or spread it over "
      "at least {:g} K.",
      now, check_interval, now - since, 2 * Law::easing);
}

void Simulation::accept_or_reject(double error) {
  const double step = next_.time - state_.now.time;
  Range seen = state_.seen;
  if (std::isfinite(error)) seen.extend(next_.range);
  const double excess = error / tolerances(seen).step;
  const double most = state_.implicit ? 4 : 2;
  const double factor = std::clamp(0.85 / std::cbrt(excess), 0.15, most);
  if (!(excess <= 1)) {
    note_rejection();
    state_.wanted_step = step * (std::isnan(factor) ? 0.15 : factor);
    if (state_.wanted_step > 10 * schedule_.instant()) return;
    throw WorkError(
        "no time step is short enough at t = {:g} s, with the body at {:.5g} to {:.5g} C: {}",
        state_.now.time, state_.now.range.low, state_.now.range.high,
        last_failure_.empty() ? "the temperature runs away. Check the loads." : last_failure_);
  }
  // A step that a stop has cut short says little about how long the next may be.
  state_.wanted_step = factor < most ? step * factor : std::max(step * factor, state_.wanted_step);
  ++state_.steps;
  if (!state_.implicit) ++state_.explicit_steps;
  last_failure_.clear();
  std::swap(state_.before, state_.now);
  std::swap(state_.now, next_);
  record(step, error);
  save_if_due();
}

std::optional<kernels::Step> Simulation::begin_explicit_step() {
  while (explicit_ && !state_.implicit && !ended()) {
    propose_step();
    std::optional<kernels::Step> step;
    const double error = attempt([&] {
      step = explicit_->begin(state_.before, state_.now, next_, schedule_.instant());
      return 0.0;
    });
    if (step) {
      step->wants_enthalpy = saves_explicit_step_ = checkpoint_.due();
      return step;
    }
    if (error > 0)
      accept_or_reject(error);
    else
      state_.implicit = true;
  }
  return std::nullopt;
}

void Simulation::end_explicit_step() {
  accept_or_reject(attempt([&] { return explicit_->end(state_.now, next_, schedule_.instant()); }));
}

void Simulation::record(double step, double error) {
  const State& state = state_.now;
  if (!traces_) problem_->require_valid(state);
  state_.seen.extend(state.range);
  readings_.observe(state, step, bounds());
  if (traces_) trace_.push_back({state.time, error, readings_.latest});
  if (watcher_) watcher_(state.time, field().values);
  if (!request_.paraview.empty() || keeps_frames()) take_frame();
}

Field Simulation::field() const {
  auto values = problem_->subdomain().gather(state_.now.temperature);
  const Range allowed = bounds();
  for (double& value : values) value = allowed.clamp(value);
  return {"temperature", 1, std::move(values)};
}

void Simulation::take_frame() {
  const double time = state_.now.time;
  const auto frame =
      description_.transient() ? static_cast<int>(std::lround(time / frame_time(1))) : 0;
  if (std::abs(time - frame_time(frame)) > 20 * schedule_.instant()) return;
  const std::array fields{field()};
  if (keeps_frames() && frame > 0) {
    const auto& values = fields[0].values;
    frames_.components = description_.frames;
    frames_.values.resize(values.size() * frames_.components);
    for (std::size_t node = 0; node < values.size(); ++node)
      frames_.values[node * frames_.components + frame - 1] = values[node];
  }
  if (request_.paraview.empty()) return;
  problem_->subdomain().on_first_rank([&] {
    if (description_.transient())
      FieldSeries(request_.paraview, state_.frame_times)
          .add(time, grid_of(*problem_->body->mesh), fields);
    else
      write_vtu(request_.paraview, *problem_->body->mesh, fields);
  });
  state_.frame_times.push_back(time);
}

void Simulation::keep_fields() {
  result_.fields.push_back(position_field(*problem_->body->mesh));
  result_.fields.push_back(field());
  if (keeps_frames()) result_.fields.push_back(std::move(frames_));
  if (const auto& nodes = problem_->body->mesh->deck_nodes; !nodes.empty())
    result_.fields.push_back({"deck_node", 1, {nodes.begin(), nodes.end()}});
}

void Simulation::save_if_due() {
  if (!(state_.implicit ? checkpoint_.due() : saves_explicit_step_)) return;
  state_.drivers = problem_->loads.drivers;
  state_.readings = readings_.values;
  state_.latest_readings = readings_.latest;
  save_restart(checkpoint_, state_, problem_->subdomain());
}

/// The imbalance is relative to all the heat that has moved, within the body too.
void Simulation::report_balance(double reaction_flow) {
  const State& state = state_.now;
  const bool transient = description_.transient();
  double in = 0;
  double out = 0;
  for (const double term : transient ? state.heat : state.flows)
    (term > 0 ? in : out) += std::abs(term);
  std::array<double, 2> sums{};
  auto& [stored, moved] = sums;
  for (const double gain :
       transient ? problem_->gains(initial_, state.temperature) : std::vector<double>()) {
    stored += gain;
    moved += std::abs(gain);
  }
  problem_->subdomain().sum_in_place(sums);
  auto& figures = result_.figures;
  figures[transient ? "energy_in" : "power_in"] = in;
  figures[transient ? "energy_out" : "power_out"] = out;
  if (transient) figures["energy_stored"] = stored;
  const bool at_rest = state_.seen.span() < 1e-8 * (1 + std::abs(state_.seen.high));
  const double scale = std::max({in, out, moved, reaction_flow / 2});
  figures["energy_imbalance"] = at_rest || scale == 0 ? 0 : std::abs(in - out - stored) / scale;
}

Result Simulation::finish() {
  double reaction_flow = 0;
  if (!description_.transient()) {
    reaction_flow = solve_steady(*problem_, state_.now);
    refuse_unused_options(description_, problem_->subdomain());
    record(0);
  } else if (!ended()) {
    ImplicitStepper stepper(*problem_);
    for (const int first = state_.steps; !ended();) {
      propose_step();
      accept_or_reject(attempt([&] {
        return stepper.step(state_.before, state_.now, next_, schedule_.instant(),
                            tolerances(state_.seen).equations);
      }));
      if (state_.steps == first + 1) refuse_unused_options(description_, problem_->subdomain());
    }
  }
  report_balance(reaction_flow);
  if (request_.keep_fields) keep_fields();
  result_.outputs = readings_.values;
  result_.unknowns = problem_->subdomain().total();
  result_.cell_size = mean_cell_size(*problem_->body->mesh);
  if (description_.transient()) {
    result_.time_step = schedule_.duration() / state_.steps;
    result_.figures["time_steps"] = state_.steps;
    result_.figures["explicit_steps"] = state_.explicit_steps;
    checkpoint_.remove();
  }
  return std::move(result_);
}

}  // namespace fieldcast::fem::heat
