#include "twin/equations/equations.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "twin/equations/dense.hpp"
#include "twin/modes/scenario.hpp"

namespace fieldcast::twin {

Equations::Equations(const Section& root, Sources& sources, Scope& scope)
    : scope_(scope), time_(scope.define("t", root.place())) {
  // An initial value may use only what is defined before it: parameters and earlier states.
  for (const auto& [name, setting] : entries_under(root, "states")) {
    const auto section = setting.section();
    const auto unit = section.find("unit");
    Formula initial(section.at("initial"), scope, {"", name + ".initial"});
    states.push_back(
        {name, unit ? unit->text() : "", &scope.define(name, setting.place()), std::move(initial)});
  }
  for (const auto& [name, setting] : entries_under(root, "modes")) {
    modes.push_back(name);
    mode_flags_.push_back(&scope.define("mode." + name, setting.place()));
  }
  read_nodes(root, sources);
  read_states(root);
  read_modes(root);
  put_in_order();
  for (const auto& mode : rates_)
    for (const auto& rate : mode) note_times(rate);
}

void Equations::read_nodes(const Section& root, Sources& sources) {
  const auto variables = entries_under(root, "variables");
  const auto calls = entries_under(root, "artifacts");
  for (const auto& [name, setting] : variables) {
    auto& node = nodes_.emplace_back(Node{name});
    node.is_constraint = node.is_unknown = setting.is_section() && setting.section().find("zero");
    if (const auto guess = setting.is_section() ? setting.section().find("guess") : std::nullopt)
      node.guess = Formula(*guess, scope_);
  }
  for (std::size_t i = 0; i < variables.size(); ++i)
    nodes_[i].values = {&scope_.define(nodes_[i].name, variables[i].second.place())};
  for (const auto& [name, setting] : calls) {
    auto& node = nodes_.emplace_back(Node{name});
    for (const auto& output : sources.artifact(setting.section().at("use")).outputs())
      node.values.push_back(&scope_.define_any(name + "." + output.name, setting.place()));
  }

  auto node = nodes_.begin();
  for (const auto& [name, setting] : variables) {
    const auto given = setting.is_section()
                           ? setting.section().at(node->is_constraint ? "zero" : "value")
                           : setting;
    node++->formulas.assign(std::max<std::size_t>(modes.size(), 1), Formula(given, scope_));
  }
  for (const auto& [name, setting] : calls)
    node++->artifact = &artifacts.emplace_back(setting.section(), sources, scope_, Site{});
}

void Equations::read_states(const Section& root) {
  std::vector<Formula> common;
  for (const auto& [name, setting] : entries_under(root, "states")) {
    auto& state = states[common.size()];
    const auto section = setting.section();
    const auto rate = section.find("rate");
    common.push_back(rate ? Formula(*rate, scope_) : Formula());
    state.has_rate = rate.has_value();
    if (const auto next = section.find("next"))
      state.next = Formula(*next, scope_, {"", name + ".next"});
    if (const auto noise = section.find("noise")) {
      state.noise = Formula(*noise, scope_);
      state.noise_stream = &scope_.streams[name + ".noise"];
    }
  }
  rates_.assign(std::max<std::size_t>(modes.size(), 1), common);
}

void Equations::read_modes(const Section& root) {
  std::size_t mode = 0;
  for (const auto& entry : entries_under(root, "modes")) {
    const auto section = entry.second.section();
    for (const auto& [name, rate] : entries_under(section, "rates")) {
      const auto state = index_named(states, name, rate.place());
      rates_[mode][state] = Formula(rate, scope_);
      states[state].has_rate = true;
    }
    for (const auto& [name, value] : entries_under(section, "variables")) {
      auto& node = nodes_[index_named(nodes_, name, value.place())];
      if (node.artifact != nullptr)
        throw InputError(value.place(), "is an artifact, not a variable.");
      node.formulas[mode] = Formula(value, scope_);
    }
    ++mode;
  }
}

void Equations::put_in_order() {
  std::map<const double*, std::size_t> makers;
  for (std::size_t i = 0; i < nodes_.size(); ++i)
    for (const double* value : nodes_[i].values) makers[value] = i;
  std::map<const Node*, bool> is_done;
  const std::function<void(Node&)> visit = [&](Node& node) {
    const auto [seen, is_new] = is_done.try_emplace(&node, false);
    // An algebraic loop: this variable becomes a tearing variable.
    if (!is_new && !seen->second) node.is_unknown = true;
    if (!is_new) return;
    for (const auto& formula :
         node.artifact != nullptr ? node.artifact->formulas() : node.formulas) {
      note_times(formula);
      if (node.is_constraint) continue;
      std::set<std::size_t> others;  // In the file's order, and not that of their addresses.
      for (const double* value : formula.reads())
        if (const auto maker = makers.find(value); maker != makers.end())
          others.insert(maker->second);
      for (const auto other : others) visit(nodes_[other]);
    }
    seen->second = true;
    (node.is_unknown ? unknowns_ : order_).push_back(&node);
  };
  // Variables come first, so that a loop through an artifact is torn at one if it can be.
  for (auto& node : nodes_) visit(node);
  for (const Node* node : unknowns_)
    if (node->artifact != nullptr)
      throw InputError(node->artifact->formulas()[0].place(),
                       "the artifact '{}' feeds itself. Close that loop with a variable that has a "
                       "'zero' and a 'guess'.",
                       node->name);
}

std::size_t Equations::add_integral(const std::string& name, const Formula& integrand) {
  states.push_back({name, "", &scope_.define_any(name, integrand.place())});
  states.back().has_rate = true;
  for (auto& mode : rates_) mode.push_back(integrand);
  note_times(integrand);
  return states.size() - 1;
}

void Equations::reset() {
  time_ = 0;
  set_mode(0);
  for (const auto& state : states) *state.value = state.initial.within({});
  guesses.clear();
  for (const Node* node : unknowns_) guesses.push_back(node->guess.within({}));
  for (auto& artifact : artifacts) artifact.restart();
}

void Equations::set_mode(std::size_t index) {
  mode_ = index;
  for (std::size_t i = 0; i < mode_flags_.size(); ++i) *mode_flags_[i] = i == index ? 1 : 0;
}

[[gnu::noinline]] bool Equations::work_out() {
  for (const Node* node : order_) {
    if (node->artifact == nullptr) {
      *node->values[0] = node->formulas[mode_]();
      continue;
    }
    node->artifact->sample();
    auto answer = node->artifact->read();
    const bool is_refused = answer.status == Status::refused;
    // The first refusal names the cause. Those after it may only be of the NaN that it gave.
    keep_worse(quality, std::move(answer));
    if (is_refused) return false;
    for (std::size_t i = 0; i < node->values.size(); ++i)
      *node->values[i] = node->artifact->output(i);
  }
  return true;
}

void Equations::place_states(std::span<const double> y) {
  for (std::size_t i = 0; i < y.size(); ++i) *states[i].value = y[i];
}

bool Equations::evaluate(double t, std::span<const double> y) {
  return evaluate_instant(window.clamp(t), y, 0);
}

bool Equations::evaluate_instant(double t, std::span<const double> y, double rounding) {
  time_ = t;
  scope_.rounding = rounding;
  place_states(y);
  return unknowns_.empty() ? order_.empty() || work_out() : solve_unknowns();
}

bool Equations::solve_unknowns() {
  const auto place = [this](std::span<const double> values) {
    for (std::size_t i = 0; i < values.size(); ++i) *unknowns_[i]->values[0] = values[i];
    return work_out();
  };
  const auto imbalances = [&](std::span<const double> values, std::span<double> results) {
    const bool is_answered = place(values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double target = unknowns_[i]->is_constraint ? 0 : values[i];
      results[i] = is_answered ? unknowns_[i]->formulas[mode_]() - target : NAN;
    }
  };
  solution_ = guesses;
  const auto root = find_root(imbalances, solution_);
  if (root == Root::found) return place(solution_);
  std::vector<std::string> names(unknowns_.size());
  std::ranges::transform(unknowns_, names.begin(), &Node::name);
  trouble =
      fmt::format("the equations for '{}' {}", fmt::join(names, "', '"),
                  root == Root::singular
                      ? "do not fix them. Give a 'guess' where they have a slope, and "
                        "differentiate any constraint that holds states alone"
                      : "have no solution near the last. Check them, or give a nearer 'guess'");
  return false;
}

void Equations::rates(double t, std::span<const double> y, std::span<double> slopes) {
  const bool is_answered = evaluate(t, y);
  const auto& formulas = rates_[mode_];
  for (std::size_t i = 0; i < slopes.size(); ++i) slopes[i] = is_answered ? formulas[i]() : NAN;
}

void Equations::settle(double t, std::span<const double> y) {
  if (!unknowns_.empty() && evaluate(t, y)) guesses = solution_;
}

const Sparsity* Equations::sparsity() {
  if (sparsity_) return &*sparsity_;
  if (states.size() < 60 || !unknowns_.empty()) return nullptr;
  std::map<const double*, std::vector<int>> sources;  // The states behind each value.
  for (int i = 0; i < std::ssize(states); ++i) sources[states[i].value] = {i};
  const auto add_sources = [&](const Formula& formula, std::vector<int>& all) {
    for (const double* value : formula.reads())
      all.insert(all.end(), sources[value].begin(), sources[value].end());
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
  };
  for (const Node* node : order_) {
    std::vector<int> all;
    for (const auto& formula :
         node->artifact != nullptr ? node->artifact->formulas() : node->formulas)
      add_sources(formula, all);
    for (const double* value : node->values) sources[value] = all;
  }
  std::vector<std::vector<int>> reads(states.size());
  std::size_t entries = 0;
  for (std::size_t i = 0; i < states.size(); ++i) {
    for (const auto& mode : rates_) add_sources(mode[i], reads[i]);
    if ((entries += reads[i].size()) > states.size() * states.size() / 8) return nullptr;
  }
  return &sparsity_.emplace(reads);
}

void Equations::note_times(const Formula& formula) {
  depends_on_time_ = depends_on_time_ || formula.reads().contains(&time_);
}

std::string Equations::culprit(double t, std::span<const double> y) {
  if (!evaluate(t, y)) return {};
  for (const Node* node : order_)
    if (!std::isfinite(*node->values[0]))
      return fmt::format("'{}' is {}", node->name, *node->values[0]);
  for (std::size_t i = 0; i < y.size(); ++i)
    if (const double rate = rates_[mode_][i](); !std::isfinite(rate))
      return fmt::format("the rate of '{}' is {}", states[i].name, rate);
  return {};
}

}  // namespace fieldcast::twin
