#include "twin/equations/lumped.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text_file.hpp"

// How a lumped model is read, started, saved and reported on.
namespace fieldcast::twin {
namespace {

const std::vector<std::string> method_names{"adaptive", "stiff", "euler",
                                            "heun",     "rk4",   "implicit_euler"};

bool is_adaptive(const std::string& method) { return method == "adaptive" || method == "stiff"; }

Section model_root(const Sources& sources) {
  auto root = Section::parse(sources.text, sources.file);
  if (Section::parse(sources.text, sources.file).find("model"))
    throw InputError({sources.file.string()},
                     "is a study, not a model of equations. Use `fieldcast solve` or `fieldcast "
                     "run` on it, and simulate what that publishes.");
  return root;
}

Solver read_solver(const Section& section) {
  const auto number = [&](std::string_view key) {
    const auto setting = section.find(key);
    return setting ? setting->positive_number() : 0;
  };
  const auto method = section.find("method");
  return {method ? method->choice(method_names) : "", number("step"), number("relative_tolerance"),
          number("absolute_tolerance")};
}

}  // namespace

Lumped::Lumped(const std::shared_ptr<Sources>& sources) : Lumped(sources, model_root(*sources)) {}

Lumped::Lumped(const std::shared_ptr<Sources>& sources, const Section& root)
    : FileModel(sources, root), equations_(root, *sources_, scope_) {
  for (const auto& section : root.sections("transitions"))
    transitions_.emplace_back(section, transitions_.size(), equations_, scope_);
  read_outputs(root);
  if (const auto solver = root.find("solver")) own_solver_ = read_solver(solver->section());

  bool is_sampled =
      std::ranges::any_of(equations_.artifacts, [](auto& a) { return !a.state.empty(); });
  for (const auto& state : equations_.states) {
    description_.states.push_back({state.name, state.unit});
    has_noise_ = has_noise_ || state.noise;
    has_rates_ = has_rates_ || state.has_rate || state.noise;
    is_sampled = is_sampled || state.next;
  }
  if (is_sampled) period_ = root.at("period").positive_number();
  has_conditions_ = !std::ranges::all_of(transitions_, &Transition::is_timed);
  if (has_noise_ && has_conditions_) bridge_ = &scope_.streams["crossings"];
  description_.modes = equations_.modes;
  description_.is_steady = equations_.states.empty() && transitions_.empty() && !is_sampled &&
                           !equations_.depends_on_time();
  description_.accumulates = !averages_.empty();
  if (const auto accumulates = root.find("accumulates"))
    description_.accumulates = accumulates->flag();
  seal(root);
  probe_.resize(equations_.states.size());
}

void Lumped::read_outputs(const Section& root) {
  if (!root.find("outputs"))
    for (const auto& state : equations_.states)
      add_output(state.name, Formula([value = state.value] { return *value; }), state.unit);
  for (const auto& [name, setting] : entries_under(root, "outputs")) {
    const auto mean = setting.is_section() ? setting.section().find("mean") : std::nullopt;
    if (!mean) {
      auto [value, unit] = value_and_unit(setting);
      for (const auto& state : equations_.states)
        if (unit.empty() && value.is_text() && value.text() == state.name) unit = state.unit;
      Formula formula(value, scope_);
      equations_.note_times(formula);
      add_output(name, std::move(formula), unit);
      continue;
    }
    const Formula integrand(*mean, scope_);
    averages_.push_back(equations_.add_integral(name + ".integral", integrand));
    const auto unit = setting.section().find("unit");
    add_output(name, Formula([this, integrand, state = averages_.back()] {
                 const double span = run_.now - run_.averaged_from;
                 return span > 0 ? run_.y[state] / span : integrand();
               }),
               unit ? unit->text() : "");
  }
}

bool Lumped::is_meant_to_finish() const {
  return std::ranges::any_of(transitions_, &Transition::stops);
}

void Lumped::choose_solver(const Solver& asked) {
  const auto first_of = [](double wish, double own, double usual) {
    return wish != 0 ? wish : own != 0 ? own : usual;
  };
  Solver solver{asked.method.empty() ? own_solver_.method : asked.method,
                first_of(asked.step, own_solver_.step, 0)};
  if (solver.method.empty())
    solver.method = has_noise_ ? "euler" : solver.step != 0 ? "rk4" : "adaptive";
  const auto fault = [&](const std::string& cause) {
    return InputError({description_.name, 0, "solver"}, "{}", cause);
  };
  if (std::ranges::count(method_names, solver.method) == 0)
    throw fault(
        fmt::format("'{}' is no method. {}", solver.method, suggest(solver.method, method_names)));
  if (is_adaptive(solver.method)) {
    if (has_noise_) throw fault("a model with noise needs a fixed step. Use 'euler' and a 'step'.");
    if (asked.step != 0) throw fault("an adaptive method takes tolerances, not a step.");
    solver = {solver.method, 0,
              first_of(asked.relative_tolerance, own_solver_.relative_tolerance, 1e-9),
              first_of(asked.absolute_tolerance, own_solver_.absolute_tolerance, 1e-12)};
    if (!(solver.relative_tolerance >= 1e-14 && solver.relative_tolerance < 1 &&
          solver.absolute_tolerance > 0))
      throw fault(
          "give a relative tolerance from 1e-14 to below 1, and an absolute one above zero.");
  } else if (!(solver.step > 0 && solver.step < INFINITY)) {
    throw fault(fmt::format("the method '{}' needs a 'step' above zero.", solver.method));
  }

  const auto settings = [](const Solver& of) {
    return std::tie(of.method, of.step, of.relative_tolerance, of.absolute_tolerance);
  };
  if (integrator_ && settings(solver) == settings(solver_)) return;
  solver_ = solver;
  integrator_ = solver.method == "adaptive" ? make_adaptive(equations_, solver)
                : solver.method == "stiff"
                    ? make_stiff(equations_, solver)
                    : make_fixed_step(equations_, solver, description_.horizon.value_or(0));
}

bool Lumped::coarsen() {
  // A longer fixed step might be unstable, and a looser tolerance cannot be.
  if (!is_adaptive(solver_.method) || solver_.relative_tolerance > 1e-4) return false;
  choose_solver(
      {solver_.method, 0, 32 * solver_.relative_tolerance, 32 * solver_.absolute_tolerance});
  cut_step();
  run_.is_new_mode = true;
  return true;
}

void Lumped::start(std::span<const double> inputs, const Randomness& randomness,
                   const Solver& solver) {
  choose_solver(solver);
  integrator_->evaluations = 0;
  begin(inputs, randomness);
  equations_.reset();
  run_.y.clear();
  for (const auto& state : equations_.states) run_.y.push_back(*state.value);
  run_.steps = run_.restarts = run_.searches = 0;
  run_.switches.clear();
  begin_at(0);
}

void Lumped::begin_at(double instant) {
  run_.now = run_.origin = run_.marked_time = run_.last_sample = run_.averaged_from = instant;
  run_.residue = 0;
  run_.warm_at = warm_up_ > 0 ? instant + warm_up_ : -HUGE_VAL;
  run_.next_sample =
      period_ > 0 ? (std::floor(end_of_instant(instant) / period_ + 1e-9) + 1) * period_ : INFINITY;
  run_.is_finished = false;
  run_.is_new_mode = run_.is_entering = true;
  run_.quality = {};
  run_.progress.assign(transitions_.size(), {});
  for (std::size_t i = 0; i < transitions_.size(); ++i)
    run_.progress[i].due = transitions_[i].next_listed(instant, true);
  cut_step();
}

void Lumped::visit(StateSerializer& snapshot) {
  if (!transitions_.empty()) {
    snapshot.whole("finished", run_.is_finished, 1);
    snapshot.whole("entering", run_.is_entering, 1);
  }
  snapshot.list("transitions", transitions_.size(), [&](StateSerializer& inner, std::size_t i) {
    if (i >= transitions_.size())
      throw InputError(inner.place(), "the model has no such transition.");
    auto& progress = run_.progress[i];
    // What was found out ahead of the clock is no part of the state.
    double armed = progress.armed > run_.now && progress.is_provisional ? INFINITY : progress.armed;
    inner.number("due", progress.due, true);
    inner.number("armed", armed, true);
    if (snapshot.is_loading() || progress.residue != 0) inner.number("residue", progress.residue);
    if (snapshot.is_loading()) progress.armed = armed;
  });
  if (!averages_.empty()) snapshot.number("averaged_from", run_.averaged_from);
  if (!averages_.empty() && warm_up_ > 0) snapshot.number("warm_at", run_.warm_at);
  if (!equations_.guesses.empty()) snapshot.numbers("guesses", equations_.guesses);
  std::size_t index = 0;
  for (auto& artifact : equations_.artifacts)
    if (!artifact.state.empty())
      snapshot.child(fmt::format("artifact{}", ++index), [&](StateSerializer& inner) {
        inner.numbers("state", artifact.state);
        inner.numbers("inputs", artifact.held);
      });
  if (index > 0) snapshot.number("last_sample", run_.last_sample);
  snapshot.streams(scope_);
}

State Lumped::state() const {
  State state{run_.now, equations_.modes.empty() ? "" : equations_.modes[equations_.mode()],
              run_.y};
  // One function both saves and loads, so it cannot be const. Saving changes nothing.
  state.detail = StateSerializer::save(
      [this](StateSerializer& snapshot) { const_cast<Lumped*>(this)->visit(snapshot); });
  return state;
}

void Lumped::set_state(const State& state) {
  const Place place{description_.name, 0, "state"};
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (state.values.size() != run_.y.size() || !std::ranges::all_of(state.values, is_finite) ||
      !is_finite(state.instant))
    throw InputError(place, "needs an instant and {} values, all finite.", run_.y.size());
  const auto& modes = equations_.modes;
  const auto mode = std::ranges::find(modes, state.mode);
  if (mode == modes.end() && !(modes.empty() && state.mode.empty()))
    throw InputError(place, "'{}' is not a mode. {}", state.mode, suggest(state.mode, modes));
  equations_.set_mode(mode - modes.begin());
  run_.y = state.values;
  begin_at(state.instant);
  StateSerializer::load(state.detail, [this](StateSerializer& snapshot) { visit(snapshot); });
}

std::unique_ptr<Simulator> Lumped::copy() const {
  auto twin = std::make_unique<Lumped>(sources_);
  if (!integrator_) return twin;
  twin->begin_as(*this);
  twin->solver_ = solver_;
  twin->run_ = run_;
  twin->equations_.set_mode(equations_.mode());
  twin->equations_.window = equations_.window;
  twin->equations_.guesses = equations_.guesses;
  for (std::size_t i = 0; i < equations_.artifacts.size(); ++i) {
    twin->equations_.artifacts[i].state = equations_.artifacts[i].state;
    twin->equations_.artifacts[i].held = equations_.artifacts[i].held;
  }
  twin->integrator_ = integrator_->copy(twin->equations_);
  return twin;
}

void Lumped::report(Json& findings) const {
  if (!equations_.modes.empty()) findings["mode"] = equations_.modes[equations_.mode()];
  if (!transitions_.empty()) {
    findings["restarts"] = run_.restarts;
    findings["searches"] = run_.searches;
    auto& list = findings["switches"] = Json::array();
    for (const auto& [time, transition, mode] : run_.switches) {
      list.push_back({{"time", time}, {"transition", transitions_[transition].name}});
      if (!equations_.modes.empty()) list.back()["mode"] = equations_.modes[mode];
    }
  }
  if (!has_rates_) return;
  findings["evaluations"] = integrator_->evaluations;
  if (run_.y.size() > 300) return;  // The eigenvalues would cost more than the run.
  const auto values = spectrum(equations_, run_.now, run_.y);
  if (values.empty()) return;
  std::vector<double> times(values.size());
  std::ranges::transform(values, times.begin(), [](auto value) { return 1 / std::abs(value); });
  std::ranges::sort(times);
  auto& stiffness = findings["stiffness"] = {{"time_constants", times},
                                             {"ratio", times.back() / times.front()},
                                             {"implicit", integrator_->is_implicit()}};
  for (const auto& [method, order] : {std::pair("euler", 1), {"heun", 2}, {"rk4", 4}})
    if (const double limit = step_limit(values, order, run_.now - run_.origin);
        std::isfinite(limit))
      stiffness["step_limits"][method] = limit;
}

std::unique_ptr<Lumped> open_lumped(const std::filesystem::path& file,
                                    const std::filesystem::path& store) {
  return std::make_unique<Lumped>(std::make_shared<Sources>(read_text(file), file, store));
}

}  // namespace fieldcast::twin
