// Which keywords are read, ignored or refused, and which program a deck was written for.

#include "decks/abaqus/model.hpp"

namespace fieldcast::decks::abaqus {
namespace {

constexpr std::size_t most_steps = 1000;

/// Output, solver controls, and definitions that only a refused keyword could use.
constexpr std::string_view ignored_keywords =
    "HEADING PREPRINT OUTPUT NODEOUTPUT ELEMENTOUTPUT CONTACTOUTPUT ENERGYOUTPUT MODALOUTPUT "
    "INTEGRATEDOUTPUT INTEGRATEDOUTPUTSECTION NODEPRINT ELPRINT CONTACTPRINT ENERGYPRINT "
    "MODALPRINT SECTIONPRINT FACEPRINT PRINT NODEFILE ELFILE CONTACTFILE ENERGYFILE MODALFILE "
    "SECTIONFILE FILEFORMAT FILEOUTPUT ELEMENTMATRIXOUTPUT MONITOR TIMEPOINTS SECTIONPOINTS "
    "CONTROLS SOLVERCONTROLS SOLUTIONTECHNIQUE SECTIONCONTROLS PHYSICALCONSTANTS "
    "SURFACEINTERACTION SURFACEBEHAVIOR FRICTION GAPCONDUCTANCE";

constexpr std::string_view mesh_keywords = "PART INSTANCE SYSTEM NODE ELEMENT NSET ELSET SURFACE";
constexpr std::string_view mesh_generators =
    "NGEN NFILL NCOPY NMAP ELGEN ELCOPY IMPORT IMPERFECTION PARAMETER SYMMETRICMODELGENERATION";

constexpr std::string_view perturbation_procedures =
    "FREQUENCY BUCKLE MODALDYNAMIC STEADYSTATEDYNAMICS";

bool only_abaqus_writes(const Card& card) {
  return is_among(card.keyword, "PART ASSEMBLY INSTANCE PREPRINT") ||
         (card.keyword == "OUTPUT" && (card.has("FIELD") || card.has("HISTORY"))) ||
         (is_among(card.keyword, "FREQUENCY BUCKLE") && card.has("EIGENSOLVER"));
}

bool only_calculix_writes(const Card& card) {
  return (is_among(card.keyword, "NODEFILE ELFILE") && card.has("OUTPUT")) ||
         (is_among(card.keyword, "STATIC FREQUENCY BUCKLE") && card.has("SOLVER")) ||
         (card.keyword == "FREQUENCY" && card.has("STORAGE")) ||
         (card.keyword == "RIGIDBODY" && card.has("ROTNODE")) ||
         (card.keyword == "BEAMGENERALSECTION" && card.has("MATERIAL"));
}

/// Weaker evidence, since preprocessors also write these into decks that are meant for CalculiX.
bool suggests_abaqus(const Card& card) {
  if (card.keyword == "ELEMENT") {
    const auto type = card.get("TYPE");
    return type.ends_with('H') ||
           is_among(type, "C3D10M C3D10HS C3D10I S3R S4R5 S8R5 S9R5 STRI3 STRI65 B33 ROTARYI");
  }
  if (card.keyword == "BEAMSECTION") {
    const auto shape = card.get("SECTION");
    return shape == "I" || (shape == "CIRC" && rows_of(card, 1)[0].size() == 1);
  }
  if (card.keyword == "MPC") return is_among(name_of(rows_of(card, 1)[0][0]), "TIE PIN LINK");
  if (card.keyword == "BOUNDARY") {
    Row row;
    return Rows(card).next(row) && row.size() > 1 && !parse_number(row[1]);
  }
  return is_among(card.keyword,
                  "SYSTEM BEAMGENERALSECTION SHELLGENERALSECTION KINEMATICCOUPLING RELEASE "
                  "NONSTRUCTURALMASS") ||
         (card.keyword == "RIGIDBODY" && (card.has("PINNSET") || card.has("TIENSET"))) ||
         (card.keyword == "STEP" && card.has("NAME"));
}

void number_the_steps(Model& model) {
  // A *STEP at the very end asks for nothing.
  if (!model.cards.empty() && model.cards.back().keyword == "STEP") model.cards.pop_back();
  int step = -1;
  for (auto& card : model.cards) {
    if (card.keyword == "MODALDYNAMICS") card.keyword = "MODALDYNAMIC";
    if (card.keyword == "STEP") {
      if (step >= 0) model.fail(card.where, "starts a step within another. Add *END STEP.");
      if (model.step_is_isolated.size() == most_steps)
        model.fail(card.where, "passes the limit of {} steps. Split the deck.", most_steps);
      step = static_cast<int>(model.step_is_isolated.size());
      model.step_is_isolated.push_back(model.is_abaqus && card.is_on("PERTURBATION"));
    }
    card.step = step;
    if (step >= 0 && model.is_abaqus && is_among(card.keyword, perturbation_procedures))
      model.step_is_isolated[step] = true;
    if (card.keyword != "ENDSTEP") continue;
    card.used = true;
    step = -1;
  }
}

}  // namespace

void classify_cards(Model& model) {
  const auto any = [&](auto test) { return std::ranges::any_of(model.cards, test); };
  model.is_abaqus = any(only_abaqus_writes) || (!any(only_calculix_writes) && any(suggests_abaqus));
  model.has_heat_step = any([](const Card& card) { return card.keyword == "HEATTRANSFER"; });
  // Those questions are no reading of the options.
  for (const auto& card : model.cards)
    for (const auto& option : card.options) option.used = option.name == "INPUT";
  number_the_steps(model);

  for (const auto& card : model.cards) {
    if (is_among(card.keyword, mesh_generators)) {
      model.deck.sources.refuse_in_mesh(card.title(), card.where);
      card.ignore_all();
    }
    if (is_among(card.keyword, ignored_keywords) ||
        (card.keyword == "RESTART" && !card.has("READ")))
      card.ignore_all();
  }
}

void refuse_the_unread(Model& model) {
  for (const auto& card : model.cards) {
    if (!card.used) {
      model.refuse(card, "");
      continue;
    }
    for (const auto& option : card.options) {
      if (option.used) continue;
      const auto detail = ", " + capitals(option.text.substr(0, option.text.find('=')));
      if (is_among(card.keyword, mesh_keywords))
        model.deck.sources.refuse_in_mesh(card.title().append(detail), option.text);
      else
        model.refuse(card, detail, option.text);
    }
  }
}

}  // namespace fieldcast::decks::abaqus
