#include "decks/wind/elastodyn.hpp"

#include <utility>

#include "decks/readers.hpp"
#include "decks/wind/column.hpp"
#include "decks/wind/frame.hpp"

namespace fieldcast::decks::wind {
namespace {

// The file gives only mass and bending stiffness. Sections of a steel that is this much too stiff
// have those, but all but no stretching, shear or rotary inertia, as in ElastoDyn.
constexpr double tower_stiffening = 1e3;
constexpr double tower_modulus = tower_stiffening * 210e9;
constexpr double tower_density = 8500;

/// The mass for each length, and the stiffnesses fore-aft and side to side.
std::vector<Profile> read_tower_profiles(const InputFile& tower, Sources& sources) {
  const Row& heading = tower.heading("HtFract");
  const auto rows = tower.table(&tower.at("NTwInpSt"), 4, &heading);
  std::vector<Profile> profiles;
  for (const std::string_view name : {"TMassDen", "TwFAStif", "TwSSStif"}) {
    std::vector<double> stations;
    std::vector<Value> values;
    for (const auto& row : rows) {
      stations.push_back(read_number(sources, row[0], "HtFract").number);
      values.push_back(
          sources.parameter(fmt::format("{} {}", name, stations.size()),
                            read_number(sources, row[1 + profiles.size()], name, Sign::positive)));
    }
    profiles.emplace_back(sources, heading[0], std::move(stations), std::move(values));
  }
  return profiles;
}

struct TowerLump {
  double fraction;
  Value mass;
};

std::vector<TowerLump> read_tower_lumps(const InputFile& tower, Sources& sources) {
  std::vector<TowerLump> lumps;
  for (const auto& row : tower.table(tower.find("NTwCMass"), 2)) {
    const double fraction = read_number(sources, row[0], "HtFract", Sign::non_negative).number;
    if (fraction > 1)
      throw InputError(sources.place(row[0]), "HtFract is {}. Make it at most 1.", row[0]);
    lumps.push_back(
        {fraction, sources.parameter(fmt::format("TwCMass {}", lumps.size() + 1),
                                     read_number(sources, row[1], "TwCMass", Sign::non_negative))});
  }
  return lumps;
}

/// Returns the node at the top.
int add_elastodyn_tower(const InputFile& tower, double base, double top, Deck& deck) {
  for (const auto* name : {"FAStTunr(1)", "FAStTunr(2)", "SSStTunr(1)", "SSStTunr(2)"})
    if (tower.find(name) && tower.number(name).number != 1)
      deck.sources.refuse(fmt::format("{} other than 1", name), tower.at(name)[0]);
  const int material = add_material(deck, "tower", tower_modulus, 0.3,
                                    tower_density * tower.parameter("AdjTwMa", Sign::positive));
  const Value fore_aft = tower.parameter("AdjFASt", Sign::positive);
  const Value side_side = tower.parameter("AdjSSSt", Sign::positive);
  const auto profiles = read_tower_profiles(tower, deck.sources);
  const auto lumps = read_tower_lumps(tower, deck.sources);
  const auto sizes_at = [&](const Course& course, int end) {
    const auto of = [&](int profile) { return course.of(profiles[profile], end); };
    const Value area = of(0) / tower_density;
    return Section::Sizes{
        {"area", area},
        {"shear_area_y", area.number()},
        {"shear_area_z", area.number()},
        {"iy", fore_aft * of(1) / tower_modulus},
        {"iz", side_side * of(2) / tower_modulus},
        {"torsion_constant", tower_stiffening * (of(1).number() + of(2).number()) / tower_modulus}};
  };

  auto stations = profiles[0].stations();
  stations.reserve(stations.size() + lumps.size());
  for (const auto& lump : lumps) stations.push_back(lump.fraction);
  int node = add_node(deck, {0, 0, base});
  deck.sets["base"].nodes = {node};
  hold(deck, node);
  std::map<double, int> nodes{{0, node}};
  const auto where = tower.at("NTwInpSt")[0];
  for (const auto& course : courses_between(stations)) {
    const int section = add_section(deck, {.kind = Section::Kind::beam,
                                           .where = where,
                                           .material = material,
                                           .orientation = global_axes[0],
                                           .shape = "general",
                                           .sizes = sizes_at(course, 0),
                                           .end_sizes = sizes_at(course, 1)});
    const int below = std::exchange(node, add_node(deck, {0, 0, std::lerp(base, top, course.top)}));
    add_line(deck, section, below, node, "tower");
    nodes[course.top] = node;
  }
  for (const auto& [fraction, mass] : lumps)
    deck.masses.push_back({std::prev(nodes.upper_bound(fraction))->second, mass});
  deck.sets["top"].nodes = {node};
  return node;
}

bool is_elastodyn_part(std::string_view text) {
  return has_setting(text, "NTwInpSt") || has_setting(text, "NBlInpSt");
}

bool is_elastodyn(std::string_view text) {
  return (has_setting(text, "NumBl") && has_setting(text, "TowerHt")) || is_elastodyn_part(text);
}

void read_elastodyn(std::string_view text, Deck& deck) {
  auto& sources = deck.sources;
  if (is_elastodyn_part(text))
    throw InputError({sources.place(text).file},
                     "is one of ElastoDyn's tower or blade files, which lack the tower's height. "
                     "Give ElastoDyn's main file, which names it as TwrFile or BldFile.");
  const InputFile main(sources, text);
  const Token top = main.number("TowerHt");
  const double base = main.optional_number("TowerBsHt");
  if (top.number <= base)
    throw InputError(sources.place(top.text), "TowerHt is {}. Make it more than TowerBsHt, {}.",
                     top.text, base);
  if (main.flag("Furling")) sources.refuse("Furling", main.at("Furling")[0]);

  add_modes_case(deck, top.text);
  const InputFile tower(sources, include_named(deck, main.at("TwrFile")[0]));
  add_elastodyn_rotor(main, add_elastodyn_tower(tower, base, top.number, deck), deck);
  deck.notes.emplace_back(
      "The tower is clamped at its base, with no platform or substructure. The rotor is rigid and "
      "locked, and gravity does not soften the tower, as it does in ElastoDyn.");
}

}  // namespace
}  // namespace fieldcast::decks::wind

namespace fieldcast::decks {

const Format elastodyn_format{wind::is_elastodyn, wind::read_elastodyn};

}  // namespace fieldcast::decks
