// Steps, and what each inherits from those before it.

#include "decks/abaqus/procedures.hpp"

namespace fieldcast::decks::abaqus {
namespace {

/// The state that a later step may take as its prestress.
struct BaseState {
  Loads loads;
  const char* obstacle = nullptr;  ///< Why those loads do not describe it.
};

class StepReader {
 public:
  explicit StepReader(Model& model) : model_(model) {
    read_amplitudes(model, history_);
    for (const auto* card : model.top().take("BOUNDARY")) read_actions(model, history_, *card);
  }

  /// The case of a deck that has no step.
  Case default_case() {
    Case result{.kind = Case::Kind::modes, .modes = 10};
    result.supports = supports_in_force(model_, history_.actions, {0, result.kind});
    require_elasticity(0);
    return result;
  }

  /// `cards` starts with the *STEP.
  Case read(std::span<const Card> cards) {
    step_ = &cards[0];
    step_->used = true;
    step_->ignore({"INC", "INCF", "UNSYMM", "SOLVER", "EXTRAPOLATION", "CONVERTSDI"});
    Case result{.name = step_->get("NAME", fmt::format("STEP-{}", step_->step + 1)),
                .where = step_->where};
    const auto procedure = std::ranges::find_if(cards, [](const Card& card) {
      return is_among(
          card.keyword,
          "STATIC FREQUENCY BUCKLE MODALDYNAMIC DYNAMIC STEADYSTATEDYNAMICS HEATTRANSFER");
    });
    if (procedure == cards.end()) return unsupported(cards, std::move(result));
    const double period = read_procedure(model_, *procedure, result);
    if (result.kind == Case::Kind::heat)
      return heat_case(cards, *procedure, period, std::move(result));
    require_elasticity(step_->step);
    const Timing timing{step_->step, result.kind, time_, period > 0 ? period : 1,
                        step_->get("AMPLITUDE") == "RAMP"};
    const bool is_isolated = model_.step_is_isolated[step_->step];
    const bool perturbs = step_->is_on("PERTURBATION") || is_isolated ||
                          is_among(procedure->keyword, "BUCKLE MODALDYNAMIC STEADYSTATEDYNAMICS");

    model_.spend(history_.actions.size(), step_->where);
    Actions before;
    if (is_isolated) before = history_.actions;
    if (perturbs) drop_inherited_loads(result);
    read_cards_of_step(cards);
    result.supports = supports_in_force(model_, history_.actions, timing);
    if (result.kind != Case::Kind::modes)
      result.loads = loads_in_force(model_, history_.actions, timing);
    check_geometry(result, is_isolated);
    add_prestress(*procedure, result);
    if (result.kind == Case::Kind::transient || result.kind == Case::Kind::harmonic)
      add_damping(*procedure, result);
    check_temperatures(result, is_isolated, perturbs);

    if (!is_isolated) time_ += period;
    if (!is_isolated && period > 0) leave_state(result, perturbs);
    freeze_amplitudes(history_.actions, timing);
    if (is_isolated) history_.actions = std::move(before);
    return result;
  }

 private:
  void refuse(const std::string& what) {
    model_.deck.sources.refuse(what, step_->where, step_->step);
  }

  Case unsupported(std::span<const Card> cards, Case result) {
    result.kind = Case::Kind::unsupported;
    const auto procedure = std::ranges::find_if(cards, [](const Card& card) { return !card.used; });
    if (procedure == cards.end())
      model_.refuse(*step_, " without a procedure");
    else
      model_.refuse(*procedure, "");
    for (const auto& card : cards) card.ignore_all();
    return result;
  }

  void require_elasticity(int step) {
    if (!model_.inelastic.empty())
      model_.deck.sources.refuse("*MATERIAL without linear elasticity", model_.inelastic, step);
  }

  Case heat_case(std::span<const Card> cards, const Card& procedure, double period, Case result) {
    // CalculiX's TIME RESET repeats the last stretch of the total time.
    if (procedure.has("TIMERESET")) time_ -= period;
    const Timing timing{step_->step,
                        result.duration > 0 ? Case::Kind::transient : Case::Kind::statics, time_,
                        period};
    if (step_->get("AMPLITUDE") == "RAMP" && result.duration > 0)
      refuse("*STEP, AMPLITUDE=RAMP in transient heat");
    model_.spend(history_.actions.size(), step_->where);
    read_cards_of_step(cards);
    result.heat = heat_in_force(model_, history_.actions, timing);
    check_geometry(result, false);
    check_heat_step(model_, procedure, result);
    time_ += period;
    is_after_heat_ = true;
    freeze_amplitudes(history_.actions, timing);
    return result;
  }

  void drop_inherited_loads(const Case& result) {
    std::erase_if(history_.actions, [](const auto& entry) {
      return entry.first.kind != Target::Kind::support && !entry.first.is_thermal();
    });
    // Abaqus holds a displaced support still. CalculiX keeps its value.
    if (model_.is_abaqus)
      for (auto& entry : history_.actions) entry.second[0].size = 0;
    else if (result.kind == Case::Kind::buckling && history_.has_moved &&
             std::ranges::any_of(history_.actions,
                                 [](const auto& entry) { return entry.second[0].size != 0; }))
      refuse("*BUCKLE after a step with displaced supports");
  }

  void read_cards_of_step(std::span<const Card> cards) {
    if (model_.is_abaqus) modal_damping_ = nullptr;
    int load_cases = 0;
    for (const auto& card : cards) {
      if (read_actions(model_, history_, card)) continue;
      if (card.keyword == "MODALDAMPING") {
        if (modal_damping_ && modal_damping_->step == card.step) refuse("*MODAL DAMPING twice");
        modal_damping_ = &card;
        card.ignore_all();
      } else if (is_among(card.keyword, "LOADCASE ENDLOADCASE")) {
        if (card.keyword == "LOADCASE" && ++load_cases > 1) refuse("*LOAD CASE beyond the first");
        card.ignore_all();
      }
    }
  }

  /// Once on, NLGEOM stays on. Only CalculiX can turn it off again.
  void check_geometry(const Case& result, bool is_isolated) {
    const bool is_on = step_->is_on("NLGEOM");
    if (!is_isolated && step_->has("NLGEOM"))
      is_nonlinear_ = is_on || (is_nonlinear_ && model_.is_abaqus);
    const bool inherits = model_.is_abaqus || result.kind == Case::Kind::statics ||
                          result.kind == Case::Kind::transient;
    if (is_on && !is_isolated)
      refuse("*STEP, NLGEOM");
    else if (is_nonlinear_ && inherits)
      refuse("*STEP after one with NLGEOM");
  }

  void add_prestress(const Card& procedure, Case& result) {
    const bool is_modal = is_among(procedure.keyword, "MODALDYNAMIC STEADYSTATEDYNAMICS");
    // Without NLGEOM, Abaqus prestresses only a buckling step.
    const bool is_prestressed =
        model_.is_abaqus ? result.kind == Case::Kind::buckling : step_->is_on("PERTURBATION");
    BaseState state = is_modal ? modal_base_ : is_prestressed ? base_ : BaseState{};
    if (result.kind == Case::Kind::modes) {
      modal_base_ = state;
      modes_ = result.modes;
    }
    if (state.obstacle) refuse(fmt::format("*STEP that is prestressed by {}", state.obstacle));
    if (result.kind != Case::Kind::statics && result.kind != Case::Kind::transient)
      result.preload = std::move(state.loads);
    else if (!state.loads.empty())
      refuse(procedure.title() + " with a prestress");
    if (result.kind == Case::Kind::transient && history_.has_moved &&
        !(model_.is_abaqus && is_modal))
      refuse(procedure.title() + " that does not start from rest");
  }

  void add_damping(const Card& procedure, Case& result) {
    const bool is_direct = procedure.keyword == "DYNAMIC" ||
                           (result.kind == Case::Kind::harmonic &&
                            (procedure.has("DIRECT") || procedure.has("SUBSPACEPROJECTION")));
    if (is_direct) return read_material_damping(model_, step_->step, result);
    model_.note("Modal dynamics are solved without truncating the modes, as if all were kept.");
    if (modal_damping_) read_modal_damping(model_, *modal_damping_, modes_, step_->step, result);
    // Whether Abaqus projects these on the modes depends on its version and its eigensolver.
    if (model_.is_abaqus &&
        (std::ranges::any_of(model_.material_damping, [](auto* card) { return card != nullptr; }) ||
         std::ranges::any_of(
             model_.items, [](const Item& item) { return item.type->family == Family::dashpot; })))
      refuse(procedure.title() + " with dashpots or material damping");
  }

  void check_temperatures(const Case& result, bool is_isolated, bool perturbs) {
    const auto expands = [](const Material& material) { return !material.expansions.empty(); };
    const bool is_held_hot = std::ranges::any_of(history_.actions, [](const auto& entry) {
      return entry.first.kind == Target::Kind::held_temperature;
    });
    if ((is_after_heat_ || is_held_hot) &&
        (model_.temperature_table || std::ranges::any_of(model_.deck.materials, expands)))
      refuse("*STEP that the temperatures of a heat step would act on");
    const bool is_heated = !result.loads.temperatures.empty();
    const bool is_preheated = !result.preload.temperatures.empty();
    const bool is_followed = model_.follows_tables && (is_heated ? !perturbs : is_preheated);
    if (const auto* table = model_.temperature_table;
        table && !is_followed && (is_heated || is_preheated || !base_.loads.temperatures.empty()))
      model_.deck.sources.refuse(table->title() + " that varies with temperature", table->where,
                                 step_->step);
    if (is_heated && is_isolated &&
        (!base_.loads.temperatures.empty() ||
         std::ranges::any_of(model_.deck.initial_temperatures, [](double t) { return t != 0; })))
      refuse("*TEMPERATURE in a perturbation of a state that is not at zero");
  }

  void leave_state(const Case& result, bool perturbs) {
    const bool is_displaced = std::ranges::any_of(
        result.supports, [](const Support& support) { return !support.value.is_zero(); });
    history_.has_moved = history_.has_moved || is_displaced || !result.loads.empty();
    if (perturbs) return;
    base_ = {result.loads, is_nonlinear_                          ? "a step with NLGEOM"
                           : result.kind == Case::Kind::transient ? "a transient"
                           : is_displaced                         ? "displaced supports"
                                                                  : nullptr};
  }

  Model& model_;
  History history_;
  const Card* step_ = nullptr;
  const Card* modal_damping_ = nullptr;
  BaseState base_, modal_base_;  ///< The second is that of the last frequency step.
  int modes_ = 1;                ///< How many that step found.
  double time_ = 0;
  bool is_nonlinear_ = false;
  bool is_after_heat_ = false;
};

}  // namespace

void read_steps(Model& model) {
  StepReader reader(model);
  const auto& cards = model.cards;
  for (auto first = cards.begin(); first != cards.end();) {
    const int step = first->step;
    const auto end =
        std::find_if(first, cards.end(), [&](const Card& card) { return card.step != step; });
    if (step >= 0) model.deck.cases.push_back(reader.read({first, end}));
    first = end;
  }
  if (model.deck.cases.empty()) model.deck.cases.push_back(reader.default_case());
}

}  // namespace fieldcast::decks::abaqus
