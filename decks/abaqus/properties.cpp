// Which card gives each element its properties, and the sections of solids and rods.

#include "decks/abaqus/properties.hpp"

namespace fieldcast::decks::abaqus {
namespace {

struct PropertyKind {
  std::string_view keywords, title;
  Family family;
};
constexpr PropertyKind property_kinds[] = {
    {"SOLIDSECTION", "SOLID SECTION", Family::solid},
    {"SOLIDSECTION", "SOLID SECTION", Family::rod},
    {"SHELLSECTION SHELLGENERALSECTION", "SHELL SECTION", Family::shell},
    {"BEAMSECTION BEAMGENERALSECTION", "BEAM SECTION", Family::beam},
    {"SPRING", "SPRING", Family::spring},
    {"DASHPOT", "DASHPOT", Family::dashpot},
    {"MASS", "MASS", Family::mass},
    {"ROTARYINERTIA", "ROTARY INERTIA", Family::rotary_inertia}};

void read_solid_section(Model& model, const Property& property, SectionPool& pool) {
  const auto& card = property.card;
  card.ignore({"CONTROLS", "OFFSET"});
  if (card.has("COMPOSITE")) return model.refuse(card, ", COMPOSITE");
  const auto material = model.required(card, "MATERIAL");
  Section section{.where = card.where, .material = material_named(model, material)};
  const auto* orientation = orientation_of(model, property.scope, card);
  const bool is_orthotropic = model.deck.materials[section.material].youngs_moduli.size() == 3;
  std::vector<double> traits{static_cast<double>(section.material)};

  if (model.items[property.items[0]].type->family == Family::rod) {
    if (is_orthotropic) model.refuse(card, " of rods with an orthotropic material");
    section.kind = Section::Kind::rod;
    const auto area = rows_of(card, 1)[0][0];
    section.sizes["area"] = area.empty() ? 1 : model.parameter(property.name + " AREA", area);
    for (const int item : property.items)
      pool.assign(model, item, &card, traits, [&] { return section; });
    return;
  }
  for (const auto* part : model.material_cards[name_of(material)])
    if (part->keyword == "ELASTIC" && part->get("TYPE").starts_with("LAM"))
      model.refuse(card, " with a LAMINA material");
  if (is_orthotropic) {
    auto& [axes, cylinder] = section.material_axes;
    if (!orientation) {
      axes = property.scope.placement.axes;
    } else if (orientation->system == 'R') {
      axes = orientation->at({});
    } else if (orientation->system == 'C' && orientation->turn == 0) {
      axes = orientation->frame.axes;
      cylinder = orientation->frame.origin;
      traits.insert(traits.end(), cylinder->begin(), cylinder->end());
    } else {
      model.refuse(card, " with a spherical or a turned cylindrical orientation");
    }
    for (const auto& axis : axes) traits.insert(traits.end(), axis.begin(), axis.end());
  }
  // Solids have nothing that differs between elements, and there may be millions.
  pool.assign(model, property.items[0], nullptr, traits, [&] { return section; });
  auto& elements = model.deck.elements;
  const int shared = elements[model.items[property.items[0]].element].section;
  for (const int item : property.items) elements[model.items[item].element].section = shared;
}

void read_releases(Model& model, const Scope& scope, const Card& card, SectionPool& pool) {
  static const std::map<std::string, Motions> codes{
      {"T", 0b001000},    {"M1", 0b010000},   {"M2", 0b100000},  {"M1-M2", 0b110000},
      {"M1-T", 0b011000}, {"M2-T", 0b101000}, {"ALLM", 0b111000}};
  for (const auto& row : rows_of(card)) {
    const auto end = name_of(row[1]);
    const auto code = codes.find(name_of(row[2]));
    if (!is_among(end, "S1 S2") || code == codes.end())
      model.fail(row.text, "is no release. Give an element, S1 or S2, and a code such as ALLM.");
    for (const int item : model.items_named(scope, row[0]))
      if (model.items[item].type->family == Family::beam)
        pool.releases[item][end == "S1" ? 0 : 1] |= code->second;
  }
}

void read_extra_mass(Model& model, const Scope& scope, const Card& card, SectionPool& pool) {
  const auto units = card.get("UNITS");
  const auto set = model.required(card, "ELSET");
  card.ignore({"DISTRIBUTION"});
  if (!is_among(units, "MASSPERAREA MASSPERLENGTH"))
    return model.refuse(card, " that is not for each area or length");
  const auto mass = model.parameter(
      fmt::format("NONSTRUCTURAL MASS {}{}", scope.part, name_of(set)), rows_of(card, 1)[0][0]);
  auto& masses = pool.extra_masses;
  const auto index = std::find(masses.begin(), masses.end(), mass) - masses.begin();
  if (index == std::ssize(masses)) masses.push_back(mass);
  for (const int item : model.items_named(scope, set)) {
    const auto family = model.items[item].type->family;
    if (units == "MASSPERAREA" ? family != Family::shell
                               : family != Family::beam && family != Family::rod)
      return model.refuse(card, " on elements that its UNITS do not suit");
    pool.added[item].push_back(static_cast<int>(index));
  }
}

void read_property(Model& model, const Property& property, SectionPool& pool) {
  const auto family = model.items[property.items[0]].type->family;
  if (family == Family::solid || family == Family::rod)
    read_solid_section(model, property, pool);
  else if (family == Family::shell)
    read_shell_section(model, property, pool);
  else if (family == Family::beam)
    read_beam_section(model, property, pool);
  else if (family == Family::spring || family == Family::dashpot)
    read_connector(model, property);
  else
    read_point_mass(model, property);
}

}  // namespace

void SectionPool::assign(Model& model, int item, const Card* card, std::vector<double> traits,
                         const std::function<Section()>& make) {
  if (!std::ranges::all_of(traits, [](double trait) { return std::isfinite(trait); }))
    model.fail(model.items[item].property->where,
               "has sizes or coordinates that are too large to work with. Check them.");
  const auto released = releases.find(item);
  const auto extra = added.find(item);
  const auto ends = released == releases.end() ? std::array<Motions, 2>{} : released->second;
  traits.push_back(static_cast<double>(64 * ends[0].to_ulong() + ends[1].to_ulong()));
  traits.push_back(static_cast<double>(traits.size()));
  if (extra != added.end()) traits.insert(traits.end(), extra->second.begin(), extra->second.end());

  auto& sections = model.deck.sections;
  const auto [found, is_new] = known.try_emplace({card, std::move(traits)}, sections.size());
  model.deck.elements[model.items[item].element].section = found->second;
  if (!is_new) return;
  auto& section = sections.emplace_back(make());
  section.releases = ends;
  if (extra != added.end())
    for (const int index : extra->second)
      section.extra_mass = section.extra_mass + extra_masses[index];
}

void read_properties(Model& model) {
  SectionPool pool;
  std::vector<Property> properties;
  for (const auto& scope : model.scopes) {
    for (const auto* card : scope.take("RELEASE")) read_releases(model, scope, *card, pool);
    for (const auto* card : scope.take("NONSTRUCTURALMASS"))
      read_extra_mass(model, scope, *card, pool);
    for (const auto& kind : property_kinds)
      for (const auto* card : scope.take(kind.keywords)) {
        const auto set = model.required(*card, "ELSET");
        auto items = model.items_named(scope, set);
        std::erase_if(items, [&](int i) { return model.items[i].type->family != kind.family; });
        for (const int item : items) model.items[item].property = card;
        properties.push_back({scope, *card,
                              fmt::format("{} {}{}", kind.title, scope.part, name_of(set)),
                              std::move(items)});
      }
  }
  // The last card that names an element decides, and a card that decides nothing has no effect.
  std::map<const Card*, bool> decides;
  for (auto& property : properties) {
    std::erase_if(property.items, [&](int i) { return model.items[i].property != &property.card; });
    decides[&property.card] |= !property.items.empty();
    if (!property.items.empty()) read_property(model, property, pool);
  }
  for (const auto& [card, matters] : decides)
    if (!matters) card->ignore_all();

  const std::string bare = "*ELEMENT without a section or property";
  for (const auto& item : model.items)
    if (!item.property && item.type->family < Family::coupling)
      model.deck.sources.refuse(bare, item.card->where);
}

}  // namespace fieldcast::decks::abaqus
