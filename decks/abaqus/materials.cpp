// Materials, their tables over temperature, and the initial temperatures.

#include "decks/abaqus/model.hpp"

namespace fieldcast::decks::abaqus {
namespace {

constexpr std::string_view thermal_properties = "CONDUCTIVITY SPECIFICHEAT LATENTHEAT";
constexpr std::string_view inert_properties =
    "INELASTICHEATFRACTION JOULEHEATFRACTION "
    "ELECTRICALCONDUCTIVITY MAGNETICPERMEABILITY DIELECTRIC DIFFUSIVITY SOLUBILITY FLUIDCONSTANTS "
    "SPECIFICGASCONSTANT DEPVAR USEROUTPUTVARIABLES FAILSTRESS FAILSTRAIN";
/// These belong to the material above them, and matter only if it is used.
constexpr std::string_view active_properties =
    "ELASTIC DENSITY EXPANSION DAMPING PLASTIC CYCLICHARDENING RATEDEPENDENT POTENTIAL "
    "DEFORMATIONPLASTICITY HYPERELASTIC HYPERFOAM HYPOELASTIC MULLINSEFFECT VISCOELASTIC CREEP "
    "USERMATERIAL UNIAXIALTESTDATA BIAXIALTESTDATA PLANARTESTDATA VOLUMETRICTESTDATA "
    "DAMAGEINITIATION DAMAGEEVOLUTION DAMAGESTABILIZATION DRUCKERPRAGER DRUCKERPRAGERHARDENING "
    "MOHRCOULOMB MOHRCOULOMBHARDENING CONCRETEDAMAGEDPLASTICITY CONCRETECOMPRESSIONHARDENING "
    "CONCRETETENSIONSTIFFENING CONCRETECOMPRESSIONDAMAGE CONCRETETENSIONDAMAGE CRUSHABLEFOAM "
    "CRUSHABLEFOAMHARDENING NOCOMPRESSION NOTENSION PIEZOELECTRIC ACOUSTICMEDIUM EOS VISCOSITY";

/// The constants of a property at the initial temperature. Those with a name become parameters.
/// Those that vary join the material's tables, if they have `keys` in a study.
std::vector<Value> read_constants(Model& model, const Card& card, Material& material,
                                  const std::vector<std::string_view>& names,
                                  const std::vector<std::string>& keys = {}) {
  constexpr std::size_t per_line = 8;
  const auto lines = names.size() / per_line + 1;
  const auto rows = rows_of(card, lines);
  const auto count = rows.size() / lines;
  const auto field = [&](std::size_t row, std::size_t column) {
    return rows[row * lines + column / per_line][column % per_line];
  };
  const auto value = [&](std::size_t row, std::size_t column) {
    return model.number(field(row, column), 0);
  };
  const auto& initial = model.deck.initial_temperatures;
  const double temperature = initial.empty() ? 0 : initial[0];
  std::size_t below = 0;
  while (below + 1 < count && value(below + 1, names.size()) <= temperature) ++below;
  const auto above = std::min(below + 1, count - 1);
  const double low = value(below, names.size()), high = value(above, names.size());
  const double share = high > low ? std::max(0.0, (temperature - low) / (high - low)) : 0;

  bool varies = false;
  std::vector<Value> constants(names.size());
  for (std::size_t column = 0; column < names.size(); ++column) {
    std::vector<std::string_view> fields(count);
    Curve table(count);
    for (std::size_t row = 0; row < count; ++row) {
      fields[row] = field(row, column);
      table[row] = {value(row, names.size()), value(row, column)};
    }
    const double nominal = std::lerp(value(below, column), value(above, column), share);
    constants[column] =
        names[column].empty()
            ? nominal
            : model.parameter(fmt::format("MATERIAL {} {}", material.name, names[column]), nominal,
                              fields);
    if (std::ranges::all_of(table, [&](const auto& row) { return row[1] == table[0][1]; }))
      continue;
    if (!std::ranges::is_sorted(table, {}, [](const auto& row) { return row[0]; }))
      model.fail(card.where, "{} has temperatures that fall. List its rows in order.",
                 card.title());
    varies = true;
    if (!keys.empty())
      material.tables[keys[column]] = {std::move(table),
                                       nominal == 0 ? Value(1) : constants[column] / nominal};
  }
  if (!varies || is_among(card.keyword, thermal_properties)) return constants;
  const bool is_uniform = std::ranges::count(initial, temperature) == std::ssize(initial);
  if (!is_uniform && card.keyword != "EXPANSION")
    model.refuse(card, " that varies with temperature");
  if (card.keyword == "DENSITY") return constants;
  model.temperature_table = &card;
  model.follows_tables = model.follows_tables && is_uniform && !keys.empty();
  return constants;
}

/// From D1111, D1122, D2222, D1133, D2233, D3333 and the three shear terms.
void invert_stiffness(const std::vector<Value>& d, Material& material) {
  const Value c11 = d[2] * d[5] - d[4] * d[4], c22 = d[0] * d[5] - d[3] * d[3];
  const Value c33 = d[0] * d[2] - d[1] * d[1], c12 = d[3] * d[4] - d[1] * d[5];
  const Value c13 = d[1] * d[4] - d[2] * d[3], c23 = d[1] * d[3] - d[0] * d[4];
  const Value determinant = d[0] * c11 + d[1] * c12 + d[3] * c13;
  material.youngs_moduli = {determinant / c11, determinant / c22, determinant / c33};
  material.poisson_ratios = {-c12 / c11, -c13 / c11, -c23 / c22};
  material.shear_moduli = {d[6], d[7], d[8]};
}

void read_elastic(Model& model, const Card& card, Material& material) {
  const auto type = card.get("TYPE", "ISO");
  card.ignore({"MODULI"});
  const auto read = [&](const std::vector<std::string_view>& names) {
    return read_constants(model, card, material, names);
  };
  const auto set = [&](const std::vector<Value>& c) {
    material.youngs_moduli = {c[0], c[1], c[2]};
    material.poisson_ratios = {c[3], c[4], c[5]};
    material.shear_moduli = {c[6], c[7], c[8]};
  };
  if (type.starts_with("ISO")) {
    const auto c =
        read_constants(model, card, material, {"E", "NU"}, {"youngs_modulus", "poisson_ratio"});
    material.youngs_moduli = {c[0]};
    material.poisson_ratios = {c[1]};
    material.shear_moduli = {c[0] / (2 * (1 + c[1]))};
  } else if (type.starts_with("ENG")) {
    set(read({"E1", "E2", "E3", "NU12", "NU13", "NU23", "G12", "G13", "G23"}));
  } else if (type.starts_with("LAM")) {
    // Plane stress does not depend on the constants through the thickness.
    const auto c = read({"E1", "E2", "NU12", "G12", "G13", "G23"});
    set({c[0], c[1], c[1], c[2], 0, 0, c[3], c[4], c[5]});
  } else if (type.starts_with("ORTHO")) {
    invert_stiffness(
        read({"D1111", "D1122", "D2222", "D1133", "D2233", "D3333", "D1212", "D1313", "D2323"}),
        material);
  } else if (type.starts_with("ANISO")) {
    const std::vector<std::string_view> names{
        "D1111", "D1122", "D2222", "D1133", "D2233", "D3333", "", "", "", "D1212", "",
        "",      "",      "",      "D1313", "",      "",      "", "", "", "D2323"};
    const auto d = read(names);
    bool couples = false;
    for (std::size_t i = 0; i < names.size(); ++i)
      couples = couples || (names[i].empty() && !d[i].is_zero());
    if (couples) model.refuse(card, ", TYPE=ANISOTROPIC that is not orthotropic");
    invert_stiffness({d[0], d[1], d[2], d[3], d[4], d[5], d[9], d[14], d[20]}, material);
  } else {
    model.refuse(card, ", TYPE=" + type);
  }
  for (const auto& modulus : material.youngs_moduli)
    if (!(modulus.number() > 0) || std::isinf(modulus.number()))
      return model.refuse(card, " without a positive stiffness");
}

void read_expansion(Model& model, const Card& card, Material& material) {
  material.expansion_origin = model.option(card, "ZERO", 0);
  const auto type = card.get("TYPE", "ISO");
  if (type.starts_with("ISO"))
    material.expansions = read_constants(model, card, material, {"ALPHA"}, {"thermal_expansion"});
  else if (type.starts_with("ORTHO"))
    material.expansions = read_constants(model, card, material, {"ALPHA1", "ALPHA2", "ALPHA3"});
  else
    model.refuse(card, ", TYPE=" + type);
}

}  // namespace

void read_initial_conditions(Model& model) {
  for (const auto* card : model.top().take("INITIALCONDITIONS")) {
    const auto type = card->get("TYPE");
    const bool is_temperature = type.starts_with("TEMP");
    // The values follow a node or element, and often a direction or an integration point.
    const bool is_indexed = is_among(type, "VELOCITY DISPLACEMENT") ||
                            (!model.is_abaqus && is_among(type, "STRESS PLASTICSTRAIN"));
    Row row;
    for (Rows rows(*card); rows.next(row);) {
      bool is_zero = true;
      for (std::size_t i = is_temperature || is_indexed ? 2 : 1; i < row.size(); ++i)
        is_zero = is_zero && (row[i].empty() || parse_number(row[i]) == 0);
      if (!is_zero)
        model.refuse(*card, is_temperature ? " with a gradient" : ", TYPE=" + type, row.text);
      if (!is_temperature) continue;
      model.deck.initial_temperatures.resize(model.deck.nodes.size());
      for (const int node : model.nodes_named(model.top(), row[0]))
        model.deck.initial_temperatures[node] = model.number(row[1], 0);
    }
  }
}

void find_materials(Model& model) {
  std::vector<const Card*>* open = nullptr;
  for (const auto& card : model.cards) {
    if (card.step >= 0) continue;
    if (card.keyword == "MATERIAL") {
      const auto name = name_of(model.required(card, "NAME"));
      open = &model.material_cards[name];
      if (!open->empty())
        model.fail(card.where, "the material '{}' is defined twice. Remove one.", name);
      card.ignore_all();
    } else if (open && (is_among(card.keyword, active_properties) ||
                        (model.has_heat_step && is_among(card.keyword, thermal_properties)))) {
      open->push_back(&card);
      card.ignore_all();
    } else if (is_among(card.keyword, inert_properties) ||
               is_among(card.keyword, thermal_properties)) {
      card.ignore_all();
    } else if (card.keyword.ends_with("SECTION") || card.keyword == "PART") {
      // A *DAMPING from here on would be that of a section.
      if (model.is_abaqus) open = nullptr;
    }
  }
}

int material_named(Model& model, std::string_view field) {
  const auto& [name, cards] =
      model.entry_named(model.material_cards, model.top(), field, "material");
  const auto [found, is_new] = model.materials.try_emplace(name, model.deck.materials.size());
  if (!is_new) return found->second;

  Material material{name};
  const Card* damping = nullptr;
  for (const auto* card : cards) {
    if (card->keyword == "DAMPING") {
      damping = card;
      continue;
    }
    for (const auto& option : card->options) option.used = false;
    if (card->keyword == "ELASTIC") {
      read_elastic(model, *card, material);
    } else if (card->keyword == "DENSITY") {
      material.density = read_constants(model, *card, material, {"DENSITY"}, {"density"})[0];
    } else if (card->keyword == "CONDUCTIVITY") {
      model.allow(*card, "TYPE", "ISO ISOTROPIC");
      material.conductivity = read_constants(model, *card, material, {"K"}, {"conductivity"})[0];
    } else if (card->keyword == "SPECIFICHEAT") {
      material.specific_heat = read_constants(model, *card, material, {"C"}, {"specific_heat"})[0];
    } else if (card->keyword == "EXPANSION") {
      read_expansion(model, *card, material);
    } else {
      card->used = false;
    }
  }
  if (material.youngs_moduli.empty()) {
    model.inelastic = field;
    material.youngs_moduli = material.shear_moduli = {1};
    material.poisson_ratios = {0};
  }
  if (material.youngs_moduli.size() == 3 || material.expansions.size() == 3) {
    for (auto* list : {&material.youngs_moduli, &material.poisson_ratios, &material.shear_moduli,
                       &material.expansions})
      if (list->size() == 1) list->resize(3, Value(list->front()));
    for (const auto* key : {"youngs_modulus", "poisson_ratio", "thermal_expansion"})
      if (material.tables.erase(key) > 0) model.follows_tables = false;
  }
  model.deck.materials.push_back(std::move(material));
  model.material_damping.push_back(damping);
  return found->second;
}

}  // namespace fieldcast::decks::abaqus
