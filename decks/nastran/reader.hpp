#pragma once

#include <set>

#include "decks/nastran/control.hpp"

namespace fieldcast::decks::nastran {

/// Finds the index of a node or an element by its id.
class IdIndex {
 public:
  using Pair = std::pair<Id, int>;

  void add(Id id, int index) { pairs_.emplace_back(id, index); }
  /// Must come between adding and finding. Returns an id that was added twice, if any.
  std::optional<Id> finish();
  /// -1 if there is none.
  [[nodiscard]] int find(Id id) const;
  [[nodiscard]] std::span<const Pair> within(const std::array<Id, 2>& range) const;

 private:
  std::vector<Pair> pairs_;
  std::vector<int> table_;  ///< By id from the least, unless the ids are too sparse.
};

/// A coordinate system.
struct System {
  /// The global place of a point with these coordinates, whose angles are in degrees.
  [[nodiscard]] Triple place(const Triple& coordinates) const;
  /// The directions in which the coordinates grow at a global place.
  [[nodiscard]] Axes axes_at(const Triple& point) const;

  char kind = 'R';  ///< Rectangular, cylindrical or spherical.
  Triple origin{};
  Axes axes = global_axes;
};

/// What a case must involve for some unsupported thing to change its answer.
enum class Concern {
  mass,
  weight,
  heat,
  material_temperature,
  dynamics,
  harmonic,
  eigenvalues,
  statics
};

/// The properties of the mesh's elements, of which some are read and the rest refused when used.
inline constexpr std::string_view property_cards =
    "PSOLID PSHELL PCOMP PCOMPG PBAR PBARL PBEAM PBEAML PROD PTUBE PLSOLID PCOMPS PCOMPLS PLPLANE "
    "PPLANE PSHEAR PBCOMP PBRSECT PBMSECT PBEND PBEAM3";

/// What the parts of the reader share.
struct Reader {
  Reader(Deck& filled, Lines lines);

  /// The index of the node that a field names.
  [[nodiscard]] int node(const Card& card, int field) const {
    return node_numbered(card, card.integer(field));
  }
  [[nodiscard]] int node_numbered(const Card& card, Id id) const;
  /// The nodes or elements that fields list. A range may have gaps.
  [[nodiscard]] std::vector<int> listed(const IdIndex& index, const Card& card, int first,
                                        int final);
  [[nodiscard]] const Triple& place(int node) const { return deck.nodes[node].place; }
  /// The coordinate system that a field names. A blank names the basic one.
  [[nodiscard]] const System& system(const Card& card, int field) const;
  /// The components in a field, where a scalar point's only one counts as the first.
  [[nodiscard]] Motions motions(int node, const Card& card, int field) const;
  /// The one motion, in its node's axes, that a field and the next one name.
  [[nodiscard]] Term term(const Card& card, int field, double weight = 1) const;
  [[nodiscard]] Term term(int node, int motion, double weight) const;

  /// The parameter such as "PSHELL 3 T" that a field holds. It is a plain zero if the field is
  /// blank, or if it is zero and not an angle or extra mass.
  Value parameter(const Card& card, int field, std::string_view name, int id_field = 1);
  /// Refuses a card, or the card with some `feature`.
  void refuse(const Card& card, std::string_view feature = {});
  void refuse_in_mesh(const Card& card, std::string_view feature = {});
  void refuse_for(Concern concern, const Card& card, std::string_view feature = {});
  /// For a GE, which a transient ignores unless PARAM W4 is set.
  void refuse_structural_damping(const Card& card);
  void note(const std::string& text);
  /// Counts items that ranges and subcases multiply, so that a small file cannot fill the memory.
  void spend(std::size_t items, std::string_view where);

  /// The property card that an element names, if it is one of `names`. Otherwise it is refused.
  std::optional<Card> property(const Card& element, Id id, std::string_view names);
  /// Which of these an element is, by its midside nodes. Only some of them are refused.
  Topology topology(const Card& card, Topology linear, Topology quadratic);
  /// Adds an element, which joins the set of its property.
  int add_element(const Card& card, Topology topology, int section, std::span<const int> its_nodes,
                  Set& set, bool softened = false);
  int add_section(Section section);

  Deck& deck;
  Control control;
  Bulk bulk;
  IdIndex nodes, elements;
  int first_scalar_point = 0;  ///< They follow the grid points.
  std::map<Id, System> systems;
  std::map<Id, std::vector<Bulk::Entry>> properties;  ///< Unlike kinds may share an id.
  std::vector<Support> permanent_supports;
  /// The axes and length of bars and beams, by element. Only PLOAD1 needs them.
  std::map<int, std::pair<Axes, double>> beam_axes;
  std::set<double> reference_temperatures;  ///< Of the materials that expand.
  std::map<std::string, double> settings;   ///< PARAMs about damping.
  std::map<Concern, std::vector<Objection>> objections;
  /// Whether a refused card may be what defines something that seems to be missing.
  bool incomplete = false;
  std::size_t budget = 2'000'000;
};

[[nodiscard]] Objection objection_to(const Card& card, std::string_view feature = {});
/// Rounds to 1e-9 of `scale`, so that sections which differ only by round-off are shared.
[[nodiscard]] Triple rounded(const Triple& vector, double scale = 1);

class Materials;

void read_settings(Reader& reader);
void refuse_unknown_cards(Reader& reader);
void read_grids(Reader& reader);
void read_solids(Reader& reader, Materials& materials);
void read_shells(Reader& reader, Materials& materials);
void read_beams(Reader& reader, Materials& materials);
void read_rods(Reader& reader, Materials& materials);
void read_springs(Reader& reader);
void read_masses(Reader& reader);
void read_links(Reader& reader);
void read_cases(Reader& reader);

/// A scalar element's property or a coordinate system, which may share its card with others.
struct Definition {
  Card card;
  int field = 0;  ///< Of its id, which its values follow.
};
/// Those on the cards of this name, which have one in every `stride` fields.
[[nodiscard]] std::map<Id, Definition> definitions_on(const Reader& reader, std::string_view name,
                                                      int stride);
[[nodiscard]] const Definition& property_of(const Card& element,
                                            const std::map<Id, Definition>& properties);
/// The motions at the one or two ends of a CELAS, CDAMP or CMASS that are not grounded.
[[nodiscard]] std::vector<Term> scalar_terms(const Reader& reader, const Card& card);

}  // namespace fieldcast::decks::nastran
