// What each step solves, and with what damping.

#include "decks/abaqus/procedures.hpp"

namespace fieldcast::decks::abaqus {
namespace {

void read_eigenvalue_request(Model& model, const Card& card, const Row& row, Case& result) {
  const bool buckles = card.keyword == "BUCKLE";
  result.kind = buckles ? Case::Kind::buckling : Case::Kind::modes;
  card.ignore(
      {"STORAGE", "NORMALIZATION", "SIM", "ACOUSTICCOUPLING", "DAMPINGPROJECTION", "GLOBAL"});
  if (!row[0].empty())
    result.modes = static_cast<int>(std::min<std::int64_t>(model.integer(row[0]), 1'000'000));
  const auto solver = card.get("EIGENSOLVER", buckles ? "SUBSPACE" : "LANCZOS");
  // CalculiX's other fields for buckling are only tolerances.
  if (model.is_abaqus || !buckles) {
    const std::size_t top = model.is_abaqus && solver == "SUBSPACE" ? 1 : 2;
    if (top == 2) result.band[0] = std::max(0.0, model.number(row[1], 0));
    if (const double highest = model.number(row[top], 0); highest > 0) result.band[1] = highest;
    if (model.is_abaqus && !buckles && model.number(row[top + 1], 0) > 0)
      model.deck.sources.refuse("*FREQUENCY with a positive shift", row.text, card.step);
  }
  if ((result.modes == 0 && std::isinf(result.band[1])) || result.band[0] > result.band[1])
    model.fail(card.where, "{} asks for no modes. Give their number on the next line.",
               card.title());
}

void read_frequency_sweep(Model& model, const Card& card, const std::vector<Row>& rows,
                          Case& result) {
  result.kind = Case::Kind::harmonic;
  card.ignore({"DIRECT", "SUBSPACEPROJECTION", "INTERVAL", "FREQUENCYSCALE", "FRICTIONDAMPING"});
  if (card.get("HARMONIC") == "NO")
    model.deck.sources.refuse("*STEADY STATE DYNAMICS, HARMONIC=NO", card.where, card.step);
  result.band = {HUGE_VAL, 0};
  for (const auto& row : rows) {
    const double lowest = model.number(row[0]);
    result.band = {std::min(result.band[0], lowest),
                   std::max({result.band[1], lowest, model.number(row[1], 0)})};
  }
}

}  // namespace

double read_procedure(Model& model, const Card& card, Case& result) {
  const auto rows = rows_of(card, 1);
  const auto& row = rows[0];
  card.used = true;
  card.ignore({"SOLVER"});
  if (is_among(card.keyword, "FREQUENCY BUCKLE")) {
    read_eigenvalue_request(model, card, row, result);
    return 0;
  }
  if (card.keyword == "STEADYSTATEDYNAMICS") {
    read_frequency_sweep(model, card, rows, result);
    return 0;
  }
  card.ignore({"DIRECT"});
  const double stated = model.number(row[1], 0);
  if (card.keyword == "STATIC") return stated > 0 ? stated : 1;
  if (card.keyword == "HEATTRANSFER") {
    result.kind = Case::Kind::heat;
    card.ignore({"DELTMX", "MXDEM"});
    model.allow(card, "END", "PERIOD");
    if (!card.has("STEADYSTATE")) result.duration = stated > 0 ? stated : 1;
    return stated > 0 ? stated : 1;
  }

  result.kind = Case::Kind::transient;
  card.ignore({"DELTMX", "ALPHA", "HAFTOL", "NOHAF", "INITIAL"});
  model.allow(card, "CONTINUE", "NO");
  model.allow(card, "APPLICATION", "TRANSIENTFIDELITY");
  result.duration = stated > 0 ? stated : 1;
  const double increment = model.number(row[0], 0);
  result.time_step = increment > 0 ? std::min(increment, result.duration) : result.duration;
  return result.duration;
}

void check_heat_step(Model& model, const Card& procedure, const Case& result) {
  Deck& deck = model.deck;
  const auto refuse = [&](std::string_view detail) {
    deck.sources.refuse(procedure.title().append(detail), procedure.where, procedure.step);
  };
  const bool is_transient = result.duration > 0;
  if (is_transient && procedure.step > 0) refuse(" that does not start from the initial state");
  if (std::ranges::any_of(deck.sections,
                          [](const auto& each) { return each.kind != Section::Kind::solid; }))
    return refuse(" in shells, beams or rods");
  if (!deck.ties.empty() || !deck.equations.empty() || !deck.rigid_links.empty())
    refuse(" with ties or constraints");
  for (const auto& material : deck.materials) {
    if (!(material.conductivity.number() > 0))
      refuse(fmt::format(" without a conductivity of {}", material.name));
    if (is_transient && !(material.density.number() * material.specific_heat.number() > 0))
      refuse(fmt::format(" without a density and a specific heat of {}", material.name));
  }
  if (std::ranges::none_of(result.heat.exchanges, &HeatLoads::Exchange::radiates)) return;
  deck.absolute_zero = NAN;
  for (const auto* card : model.top().take("PHYSICALCONSTANTS")) {
    deck.absolute_zero = model.option(*card, "ABSOLUTEZERO", deck.absolute_zero);
    deck.stefan_boltzmann = model.option(*card, "STEFANBOLTZMANN", deck.stefan_boltzmann);
  }
  if (std::isnan(deck.absolute_zero) || !(deck.stefan_boltzmann > 0))
    refuse(" with radiation, but without the *PHYSICAL CONSTANTS for it");
}

void read_modal_damping(Model& model, const Card& card, int modes, int step, Case& result) {
  card.ignore_all();
  const auto refuse = [&](std::string_view detail) {
    model.deck.sources.refuse(card.title().append(detail), card.where, step);
  };
  bool is_rayleigh = false;
  for (const auto& option : card.options) {
    const auto text = name_of(option.text);
    if (is_among(text, "RAYLEIGH VISCOUS=RAYLEIGH"))
      is_rayleigh = true;
    else if (!is_among(text,
                       "DIRECT MODAL MODAL=DIRECT VISCOUS=FRACTIONOFCRITICALDAMPING "
                       "DEFINITION=MODENUMBERS"))
      return refuse(", " + capitals(option.text));
  }
  const auto rows = rows_of(card, 1);
  std::int64_t covered = 0;
  for (const auto& row : rows) {
    if (model.triple(row, 2) != model.triple(rows[0], 2)) return refuse(" that differs by mode");
    if (row[0].empty() || (is_rayleigh && !model.is_abaqus))
      covered = modes;
    else if (model.integer(row[0]) - 1 <= covered)
      covered = std::max(covered, model.integer(row[row[1].empty() ? 0 : 1]));
  }
  if (norm(model.triple(rows[0], 2)) == 0) return;
  if (covered < modes) return refuse(" that differs by mode");
  const auto value = [&](const char* name, int column) {
    std::vector<std::string_view> fields(rows.size());
    std::ranges::transform(rows, fields.begin(), [&](const Row& row) { return row[column]; });
    const double nominal = model.number(fields[0], 0);
    return nominal == 0 ? Value() : model.parameter(name, nominal, fields);
  };
  if (is_rayleigh)
    result.rayleigh = {value("MODAL DAMPING ALPHA", 2), value("MODAL DAMPING BETA", 3)};
  else
    result.damping_ratio = value("MODAL DAMPING RATIO", 2);
}

void read_material_damping(Model& model, int step, Case& result) {
  const auto& cards = model.material_damping;
  const auto damped = std::ranges::find_if(cards, [](const Card* card) { return card != nullptr; });
  if (damped == cards.end()) return;
  const auto refuse = [&](const char* what) {
    model.deck.sources.refuse(what, (*damped)->where, step);
  };
  constexpr std::array names{"ALPHA", "BETA"};
  for (const auto* card : cards)
    if (card && std::ranges::any_of(card->options, [](const auto& option) {
          return !is_among(option.name, "ALPHA BETA") && parse_number(option.value) != 0;
        }))
      return refuse("*DAMPING other than ALPHA and BETA");
  for (int i = 0; i < 2; ++i) {
    const double nominal = model.option(**damped, names[i], 0);
    std::vector<std::string_view> fields;
    for (const auto* card : cards) {
      // CalculiX applies one material's damping to the whole model.
      if (!card && !model.is_abaqus) continue;
      if ((card ? model.option(*card, names[i], 0) : 0) != nominal)
        return refuse("*DAMPING that differs between materials");
      if (nominal != 0) fields.push_back(card->find(names[i])->value);
    }
    result.rayleigh[i] = model.parameter(fmt::format("DAMPING {}", names[i]), nominal, fields);
  }
  const auto& deck = model.deck;
  if (model.is_abaqus &&
      ((!result.rayleigh[0].is_zero() && !deck.masses.empty()) ||
       (!result.rayleigh[1].is_zero() && !(deck.springs.empty() && deck.bushings.empty()))))
    refuse("*DAMPING that leaves out point masses or springs");
}

}  // namespace fieldcast::decks::abaqus
