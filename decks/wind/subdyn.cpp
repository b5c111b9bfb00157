#include "decks/wind/subdyn.hpp"

#include <algorithm>

#include "decks/readers.hpp"
#include "decks/wind/frame.hpp"
#include "decks/wind/inertia.hpp"
#include "decks/wind/spring_matrix.hpp"

namespace fieldcast::decks::wind {

NumberedTable::NumberedTable(const Sources& sources, std::span<const Row> rows,
                             std::string_view noun)
    : sources_(sources), rows_(rows), noun_(noun) {
  for (const auto& row : rows)
    if (!indices_.try_emplace(read_whole(sources, row[0], "the first value"), indices_.size())
             .second)
      throw InputError(sources.place(row[0]), "defines {} {} again. Give it another number.", noun,
                       row[0]);
}

int NumberedTable::index(std::string_view word) const {
  const auto found = indices_.find(read_whole(sources_, word, noun_));
  if (found == indices_.end())
    throw InputError(sources_.place(word),
                     "refers to {} {}, which is not defined. Add it, or correct the number.", noun_,
                     word);
  return found->second;
}

namespace {

/// SubDyn's axes for a member with this unit `direction`. The first is level, before the `spin`.
Axes subdyn_member_axes(const Triple& direction, double spin) {
  const Triple level = std::hypot(direction[0], direction[1]) < 1e-12
                           ? global_axes[0]
                           : normalized(Triple{direction[1], -direction[0], 0});
  const Triple x = std::cos(spin) * level + std::sin(spin) * cross(direction, level);
  return {x, cross(direction, x), direction};
}

class SubDynReader {
 public:
  SubDynReader(std::string_view text, Deck& deck)
      : deck_(deck),
        sources_(deck.sources),
        file_(sources_, text),
        joints_(sources_, file_.table(&file_.at("NJoints"), 4), "joint"),
        cosines_(sources_, file_.table(file_.find("NCOSMs"), 10), "cosine matrix") {}

  void read() {
    add_modes_case(deck_, file_.at("NJoints")[0]);
    read_joints();
    for (const auto& row : file_.table(&file_.at("NReact"), 1)) read_reaction(row);
    for (const auto& row : file_.table(&file_.at("NInterf"), 1))
      deck_.sets["interface"].nodes.push_back(node_of(row[0]));

    const NumberedTable table(sources_, file_.table(&file_.at("NMembers"), 5), "member");
    if (table.rows().empty())
      throw InputError(sources_.place(file_.at("NMembers")[0]), "has no members. Add some.");
    std::vector<Member> members;
    members.reserve(table.rows().size());
    for (const auto& [number, index] : table.indices())
      members.push_back(read_member(number, table.rows()[index]));
    add_subdyn_beams(file_, members, deck_);
    add_subdyn_links(file_, members, deck_);

    int count = 0;
    for (const auto& row : file_.table(&file_.at("NCmass"), 5)) read_mass(++count, row);
  }

 private:
  [[nodiscard]] int node_of(std::string_view word) const { return nodes_[joints_.index(word)]; }

  [[nodiscard]] Triple triple_at(const Row& row, int first, std::string_view name) const {
    Triple triple{};
    for (int i = 0; i < 3; ++i) triple[i] = read_number(sources_, row[first + i], name).number;
    return triple;
  }

  /// They are added by rising number, so that those of later nodes are free.
  void read_joints() {
    nodes_.resize(joints_.rows().size());
    for (const auto& [number, index] : joints_.indices()) {
      const Row& row = joints_.rows()[index];
      nodes_[index] = add_node(deck_, triple_at(row, 1, "a joint's coordinate"));
      deck_.nodes.back().number = number;
      if (row.size() < 5 || !parse_number(row[4])) continue;
      has_types_ = true;
      constexpr std::array names{"a universal joint", "a revolute joint", "a spherical joint"};
      if (const int type = read_whole(sources_, row[4], "JointType", 1, 4); type > 1)
        sources_.refuse(fmt::format("JointType {}, {}", type, names[type - 2]), row[4]);
    }
  }

  void read_reaction(const Row& row) {
    const int node = node_of(row[0]);
    if (row.size() > 1 && row.size() < 7)
      throw InputError(sources_.place(row[0]), "has only {} reaction flags. Give all six.",
                       row.size() - 1);
    Motions held = Motions().set();
    for (int i = 0; i < 6 && row.size() > 1; ++i)
      held[i] = read_whole(sources_, row[1 + i], "a reaction flag", 0, 1) == 1;
    hold(deck_, node, held);
    deck_.sets["base"].nodes.push_back(node);
    if (held.all() || row.size() < 8 || row[7].empty()) return;
    if (!soils_.contains(row[7])) soils_.emplace(row[7], read_soil(row[7]));
    soils_.at(row[7]).add_to(deck_, node, -1, global_axes);
  }

  SpringMatrix read_soil(std::string_view name) {
    constexpr std::array motions{"x", "y", "z", "tx", "ty", "tz"};
    std::map<std::string, std::array<int, 2>> places;
    for (int i = 0; i < 6; ++i)
      for (int j = i; j < 6; ++j) places[fmt::format("{}{}", motions[i], motions[j])] = {i, j};

    const InputFile soil(sources_, include_named(deck_, name));
    std::vector<SpringMatrix::Entry> entries;
    for (const auto& row : soil.rows()) {
      // The name may stand on either side of the value.
      const int value = parse_number(row[0]) ? 0 : 1;
      const auto key = row.size() > 1 ? lower_case(row[1 - value]) : "";
      const bool is_mass = key.starts_with('m');
      const auto place =
          is_mass || key.starts_with('k') ? places.find(key.substr(1)) : places.end();
      if (place == places.end() && value == 1) continue;  // A remark.
      if (place == places.end())
        throw InputError(sources_.place(row[0]),
                         "has a value that is no term of the soil's matrices. Name one of their "
                         "upper triangles, such as Kxx or Kxty.");
      const Token token = read_number(sources_, row[value], row[1 - value]);
      if (!is_mass)
        entries.push_back(
            {place->second[0], place->second[1], fmt::format("K{}", place->first), token});
      else if (token.number != 0)
        sources_.refuse("a mass term in an SSI file", row[0]);
    }
    return {sources_, fmt::format("SSI {}", soils_.size() + 1), name, entries};
  }

  [[nodiscard]] Member::Type type_of(const Row& row) const {
    using enum Member::Type;
    // Before joints had types, the sixth column was an unused COSMID.
    if (!has_types_ || row.size() < 6 || lower_case(row[5]) == "1c") return circular;
    if (lower_case(row[5]) == "1r" || row[5] == "-1") return rectangular;
    return std::array{circular, cable, rigid, arbitrary,
                      spring}[read_whole(sources_, row[5], "MType", 1, 5) - 1];
  }

  [[nodiscard]] Member read_member(int number, const Row& row) const {
    Member member{fmt::format("member {}", number),
                  type_of(row),
                  {node_of(row[1]), node_of(row[2])},
                  {row[3], row[4]}};
    const Triple span = deck_.nodes[member.nodes[1]].place - deck_.nodes[member.nodes[0]].place;
    member.length = norm(span);
    const bool is_spring = member.type == Member::Type::spring;
    if (member.nodes[0] == member.nodes[1] || is_spring != (member.length < 1e-9))
      throw InputError(sources_.place(row[0]), "{} has a length of {:g}. Give it two joints {}.",
                       member.name, member.length,
                       is_spring ? "at one place, as it is a spring" : "at different places");

    const bool is_oriented =
        row.size() > 6 &&
        (is_spring || (member.is_beam() && member.type != Member::Type::circular));
    // The layout that brought rectangular sections made a beam's last column an angle.
    const bool has_spin = is_oriented && !is_spring && rectangular_count(file_);
    if (!is_spring)
      member.axes = subdyn_member_axes(
          normalized(span), has_spin ? degree * read_number(sources_, row[6], "MSpin").number : 0);
    if (!is_oriented || has_spin || read_whole(sources_, row[6], "COSMID", -1) <= 0) return member;

    const Row& cosines = cosines_.rows()[cosines_.index(row[6])];
    const Axes axes = axes_from(triple_at(cosines, 1, "COSM"), triple_at(cosines, 4, "COSM"));
    if (norm(axes[2] - triple_at(cosines, 7, "COSM")) > 0.01 || norm(axes[2]) < 0.5 ||
        (!is_spring && norm(cross(axes[2], member.axes[2])) > 0.01))
      throw InputError(sources_.place(cosines[0]),
                       "does not give axes for {}. Make its rows orthonormal and right-handed, "
                       "with the third along a beam.",
                       member.name);
    member.axes = axes;
    return member;
  }

  void read_mass(int number, const Row& row) {
    if (row.size() > 5 && row.size() < 11)
      throw InputError(sources_.place(row[0]), "has {} values. Give a concentrated mass 5 or 11.",
                       row.size());
    const auto parameter = [&](int column, std::string_view name, Sign sign) {
      return sources_.parameter(fmt::format("CMass {} {}", number, name),
                                read_number(sources_, row[column], name, sign));
    };
    PointMass body{node_of(row[0]), parameter(1, "JMass", Sign::non_negative)};
    std::array<Value, 6> tensor{parameter(2, "JMXX", Sign::non_negative),
                                parameter(3, "JMYY", Sign::non_negative),
                                parameter(4, "JMZZ", Sign::non_negative)};
    if (row.size() > 5) {
      const Triple products = triple_at(row, 5, "a product of inertia");
      std::ranges::copy(products, tensor.begin() + 3);
      body.offset = triple_at(row, 8, "the centre of mass");
    }
    add_tensor(body, tensor);
    deck_.masses.push_back(std::move(body));
  }

  Deck& deck_;
  Sources& sources_;
  InputFile file_;
  NumberedTable joints_, cosines_;
  std::vector<int> nodes_;  ///< For each row of joints.
  bool has_types_ = false;
  std::map<std::string_view, SpringMatrix> soils_;
};

}  // namespace
}  // namespace fieldcast::decks::wind

namespace fieldcast::decks {

const Format subdyn_format{
    [](std::string_view text) { return wind::has_setting(text, "FEMMod"); },
    [](std::string_view text, Deck& deck) { wind::SubDynReader(text, deck).read(); }};

}  // namespace fieldcast::decks
