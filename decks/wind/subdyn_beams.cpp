#include <algorithm>
#include <tuple>

#include "decks/wind/frame.hpp"
#include "decks/wind/subdyn.hpp"

namespace fieldcast::decks::wind {
namespace {

/// SubDyn takes that of Steinboeck and others for a tube. A `wall` of zero means a solid bar.
Value shear_coefficient(const Value& diameter, const Value& wall, const Value& poisson) {
  const Value bore = wall.is_zero() ? 0 : pow(1 - 2 * wall / diameter, 2);
  return 6 * pow(1 + poisson, 2) /
         (7 + poisson * (14 + 8 * poisson) +
          4 * bore / pow(1 + bore, 2) * (5 + poisson * (10 + 4 * poisson)));
}

/// One of SubDyn's three tables of beam sections. Its rows hold a number, E, G, the density and
/// then sizes.
struct SubDynSectionTable {
  Member::Type type;
  std::string_view name;
  std::vector<std::string_view> sizes;
  const Row* count;
};

/// A round section's properties. Those that are hollow are factored, so that nothing cancels.
Section::Sizes round_properties(const Value& diameter, const Value& wall) {
  const Value t = wall.is_zero() ? diameter / 2 : wall;
  const Value area = std::numbers::pi * (diameter - t) * t;
  const Value moment = area * (pow(diameter - t, 2) + pow(t, 2)) / 8;
  return {{"area", area}, {"iy", moment}, {"iz", moment}, {"torsion_constant", 2 * moment}};
}

/// The torsion constant is Roark's for a solid section, and Bredt's for a hollow one.
Section::Sizes rectangular_properties(const Value& width, const Value& height, const Value& wall) {
  if (wall.is_zero()) {
    const Value area = width * height;
    const Value aspect = min(width, height) / max(width, height);
    return {{"area", area},
            {"iy", area * pow(height, 2) / 12},
            {"iz", area * pow(width, 2) / 12},
            {"torsion_constant",
             pow(area, 2) * aspect * (1.0 / 3 - 0.21 * aspect * (1 - pow(aspect, 4) / 12))}};
  }
  const auto moment = [&](const Value& b, const Value& h) {
    const Value inner = h - 2 * wall;
    return wall / 6 * (pow(h, 3) + (b - 2 * wall) * (pow(h, 2) + h * inner + pow(inner, 2)));
  };
  const Value half_girth = width + height - 2 * wall;
  return {{"area", 2 * wall * half_girth},
          {"iy", moment(width, height)},
          {"iz", moment(height, width)},
          {"torsion_constant", 2 * wall * pow((width - wall) * (height - wall), 2) / half_girth}};
}

/// Adds the beams whose sections are in one table.
class SubDynBeams {
 public:
  SubDynBeams(const InputFile& file, const SubDynSectionTable& layout, Deck& deck)
      : deck_(deck),
        sources_(deck.sources),
        layout_(layout),
        // The last size of an arbitrary section is missing in older layouts.
        table_(sources_,
               file.table(layout.count, 4 + layout.sizes.size() - (is_arbitrary() ? 1 : 0)),
               layout.name),
        alike_(table_.rows().size()),
        has_shear_(file.whole("FEMMod", 1, 4) >= 3),
        divisions_(file.whole("NDiv", 1, 1000)) {}

  void add(std::span<const Member> members, double extent) {
    for (const auto& member : members)
      if (member.type == layout_.type) alike_.join(set_of(member, 0), set_of(member, 1));
    for (const auto& member : members)
      if (member.type == layout_.type) add_member(member, extent);
  }

 private:
  struct Substance {
    int material = -1;
    Value shear_factor = 1;  ///< The file's shear modulus over that of the material.
  };

  [[nodiscard]] bool is_arbitrary() const { return layout_.type == Member::Type::arbitrary; }
  [[nodiscard]] bool is_general() const { return is_arbitrary() || !has_shear_; }
  [[nodiscard]] int set_of(const Member& member, int end) const {
    return table_.index(member.property_sets[end]);
  }
  [[nodiscard]] std::string name_of(int set) const {
    return fmt::format("{} {}", layout_.name, table_.rows()[set][0]);
  }

  /// SubDyn wants one material at both ends of a member. The sets that tapers join therefore share
  /// the parameters of the first, and a deck that is written back stays valid.
  void read_material(int set) {
    const int leader = alike_.leader(set);
    const auto name = name_of(leader);
    std::array<Value, 3> values;
    Value factor;
    for (int i = 0; i < 3; ++i) {
      const auto* column = std::array{"YoungE", "ShearG", "MatDens"}[i];
      const auto read = [&](int row) {
        return read_number(sources_, table_.rows()[row][1 + i], column,
                           i < 2 ? Sign::positive : Sign::non_negative);
      };
      const Token token = read(set);
      const double nominal = read(leader).number;
      if (std::abs(token.number - nominal) > 1e-6 * nominal)
        throw InputError(sources_.place(token.text),
                         "{} differs from that of {}, but tapered members join the two. Give both "
                         "ends of a member the same material.",
                         column, name);
      values[i] = sources_.parameter(fmt::format("{} {}", name, column), nominal, {token});
      if (i < 2) factor = sources_.parameter(fmt::format("{} stiffness", name), 1, {token});
    }
    if (substances_.contains(leader)) return;

    const auto& [youngs, shear, density] = values;
    Value poisson = youngs / (2 * shear) - 1;
    Value shear_factor = 1;
    if (poisson.number() >= 0.5 || poisson.number() <= -1) {
      if (!is_general())
        sources_.refuse("a ShearG that no isotropic material has with this YoungE",
                        table_.rows()[set][2]);
      poisson = 0;
      shear_factor = 2 * shear / youngs;
    }
    substances_[leader] = {add_material(deck_, name, factor * youngs, poisson, density),
                           shear_factor};
  }

  const std::vector<Value>& sizes_of(int set) {
    auto& sizes = sizes_[set];
    if (!sizes.empty()) return sizes;
    read_material(set);
    const Row& row = table_.rows()[set];
    for (const auto column : layout_.sizes) {
      if (4 + sizes.size() == row.size()) break;
      const bool is_wall = column == "XsecT";
      const bool is_unused = !has_shear_ && column.starts_with("XsecAs");
      const Token token = read_number(sources_, row[4 + sizes.size()], column,
                                      is_wall || is_unused ? Sign::non_negative : Sign::positive);
      if (is_wall && 2 * token.number > std::min(sizes.front().number(), sizes.back().number()))
        throw InputError(sources_.place(token.text),
                         "XsecT is {}, which is over half the section's size. Give both in metres.",
                         token.text);
      // A wall of zero means a solid section.
      if (token.number == 0 || is_unused) {
        sizes.emplace_back(0);
        continue;
      }
      sizes.push_back(sources_.parameter(fmt::format("{} {}", name_of(set), column), token));
      if (is_wall) sizes.back() = sources_.parameter("all XsecT", 1, {token}) * sizes.back();
    }
    if (is_arbitrary() &&
        std::abs((sizes[3].number() + sizes[4].number()) / sizes[5].number() - 1) > 0.01)
      deck_.notes.push_back(fmt::format(
          "The inertia of {} in twisting is from XsecJxx + XsecJyy, where SubDyn uses XsecJ0.",
          name_of(set)));
    return sizes;
  }

  /// A section's height is along SubDyn's own y axis.
  void give_shape(Section& section, const std::vector<Value>& sizes) const {
    const bool is_round = layout_.type == Member::Type::circular;
    if (is_general()) {
      section.shape = "general";
      if (!is_arbitrary()) {
        section.sizes = is_round ? round_properties(sizes[0], sizes[1])
                                 : rectangular_properties(sizes[0], sizes[1], sizes[2]);
        return;
      }
      section.sizes = {{"area", sizes[0]},
                       {"iy", sizes[3]},
                       {"iz", sizes[4]},
                       {"torsion_constant", sizes.back()}};
      if (has_shear_)
        section.sizes.insert({{"shear_area_y", sizes[1]}, {"shear_area_z", sizes[2]}});
      return;
    }
    const bool is_solid = sizes.back().is_zero();
    section.shape = is_round ? (is_solid ? "circle" : "tube") : (is_solid ? "rectangle" : "box");
    section.sizes = is_round ? Section::Sizes{{"diameter", sizes[0]}}
                             : Section::Sizes{{"width", sizes[0]}, {"height", sizes[1]}};
    if (!is_solid) section.sizes["wall"] = sizes.back();
  }

  /// The section at some `fraction` of a member's length. Members that are alike share it.
  int section_of(const Member& member, double fraction) {
    const std::array sets{set_of(member, 0), set_of(member, 1)};
    std::optional<Triple> orientation;
    if (layout_.type != Member::Type::circular)
      orientation = member.axes[1];
    else if (is_general())
      orientation = global_axes[std::abs(member.axes[2][2]) > 0.7 ? 0 : 2];
    const auto [found, is_new] =
        sections_.try_emplace({sets, fraction, orientation.value_or(Triple{})});
    if (!is_new) return found->second;

    auto sizes = sizes_of(sets[0]);
    const auto& end_sizes = sizes_of(sets[1]);
    for (std::size_t i = 0; sets[0] != sets[1] && i < sizes.size(); ++i)
      sizes[i] = (1 - fraction) * sizes[i] + fraction * end_sizes[i];
    const auto& [material, shear_factor] = substances_.at(alike_.leader(sets[0]));
    Section section{.kind = Section::Kind::beam,
                    .where = table_.rows()[sets[0]][0],
                    .material = material,
                    .orientation = orientation};
    give_shape(section, sizes);
    if (section.sizes.contains("diameter"))
      section.sizes["shear_coefficient"] =
          shear_coefficient(sizes[0], sizes[1], deck_.materials[material].poisson_ratios[0]);
    for (auto& [key, size] : section.sizes)
      if (key == "torsion_constant" || key.starts_with("shear_area")) size = shear_factor * size;
    return found->second = add_section(deck_, std::move(section));
  }

  /// Like SubDyn, it makes a taper of NDiv uniform pieces, so the masses agree. Each piece is then
  /// divided until the lowest modes have converged.
  void add_member(const Member& member, double extent) {
    constexpr std::size_t most_cells = 200'000;
    const auto where = member.property_sets[0];
    const bool is_tapered = set_of(member, 0) != set_of(member, 1);
    if (is_tapered && is_arbitrary())
      throw InputError(sources_.place(where),
                       "{} has two arbitrary sections. Give it the same one at both ends.",
                       member.name);
    const int pieces = is_tapered ? divisions_ : 1;
    const double share = member.length / extent;
    const int wanted =
        share < 0.02 ? 1 : std::max({4, divisions_, static_cast<int>(std::ceil(32 * share))});
    const int per_piece = (wanted + pieces - 1) / pieces;
    const int cells = pieces * per_piece;
    if (deck_.elements.size() + cells > most_cells)
      throw InputError(sources_.place(where), "passes the limit of {} cells. Lower NDiv.",
                       most_cells);

    const Triple start = deck_.nodes[member.nodes[0]].place;
    const Triple span = deck_.nodes[member.nodes[1]].place - start;
    for (int cell = 0, from = member.nodes[0]; cell < cells; ++cell) {
      const int piece = cell / per_piece;
      const int to = cell + 1 == cells ? member.nodes[1]
                                       : add_node(deck_, start + (cell + 1.0) / cells * span);
      add_line(deck_, section_of(member, (piece + 0.5) / pieces), from, to, member.name);
      from = to;
    }
  }

  Deck& deck_;
  Sources& sources_;
  const SubDynSectionTable& layout_;
  NumberedTable table_;
  Groups alike_;
  bool has_shear_;
  int divisions_;
  std::map<int, Substance> substances_;
  std::map<int, std::vector<Value>> sizes_;
  std::map<std::tuple<std::array<int, 2>, double, std::array<double, 3>>, int> sections_;
};

const Row* first_setting_of(const InputFile& file, std::initializer_list<std::string_view> names) {
  for (const auto name : names)
    if (const auto* row = file.find(name)) return row;
  return nullptr;
}

double diagonal_of_nodes(const Deck& deck) {
  Triple sides{};
  for (int i = 0; i < 3; ++i) {
    const auto [low, high] =
        std::ranges::minmax(deck.nodes, {}, [&](const Node& node) { return node.place[i]; });
    sides[i] = high.place[i] - low.place[i];
  }
  return norm(sides);
}

}  // namespace

const Row* rectangular_count(const InputFile& file) {
  if (const auto* row = first_setting_of(file, {"NPropSetsRec", "NPropSetsBR"})) return row;
  return file.find("NPropSets", 1);
}

void add_subdyn_beams(const InputFile& file, std::span<const Member> members, Deck& deck) {
  if (file.whole("FEMMod", 1, 4) % 2 == 0)
    deck.sources.refuse("FEMMod 2 or 4, which SubDyn lacks too", file.at("FEMMod")[0]);
  const std::array<SubDynSectionTable, 3> layouts{
      {{Member::Type::circular,
        "PropSet",
        {"XsecD", "XsecT"},
        first_setting_of(file, {"NPropSetsCyl", "NPropSetsBC", "NPropSets"})},
       {Member::Type::rectangular,
        "RectPropSet",
        {"XsecSa", "XsecSb", "XsecT"},
        rectangular_count(file)},
       {Member::Type::arbitrary,
        "XPropSet",
        {"XsecA", "XsecAsx", "XsecAsy", "XsecJxx", "XsecJyy", "XsecJ0", "XsecJt"},
        first_setting_of(file, {"NXPropSets", "NPropSetsX"})}}};
  const double extent = diagonal_of_nodes(deck);
  for (const auto& layout : layouts) SubDynBeams(file, layout, deck).add(members, extent);
}

}  // namespace fieldcast::decks::wind
