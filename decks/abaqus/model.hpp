#pragma once

#include <unordered_map>

#include "decks/abaqus/cards.hpp"
#include "decks/abaqus/element_types.hpp"

/// What the stages of the reader share: the deck's names and numbers, and what they stand for.
namespace fieldcast::decks::abaqus {

/// Indices by the deck's numbers. Pages of consecutive numbers keep it quick however they start.
class Numbering {
 public:
  /// The index of a number, or -1.
  [[nodiscard]] int find(std::int64_t number) const {
    const auto page = pages_.find(number >> page_bits);
    return page == pages_.end() ? -1 : indices_[page->second + (number & (page_size - 1))];
  }
  void set(std::int64_t number, int index);
  [[nodiscard]] const std::vector<std::int64_t>& numbers() const { return numbers_; }

 private:
  static constexpr int page_bits = 6, page_size = 1 << page_bits;
  std::unordered_map<std::int64_t, std::size_t> pages_;
  std::vector<int> indices_;
  std::vector<std::int64_t> numbers_;
};

struct Placement {
  [[nodiscard]] Triple point(const Triple& local) const { return origin + along(axes, local); }

  Triple origin{};
  Axes axes = global_axes;
};

/// An instance, or the top level of the deck. A part's cards are read anew for each instance.
struct Scope {
  /// The cards with any of these keywords, which are thereby marked as read.
  [[nodiscard]] std::vector<const Card*> take(std::string_view keywords) const;

  std::string prefix;  ///< "INSTANCE.", or nothing at the top level.
  std::string part;    ///< "PART.", since a part's instances share its parameters.
  int instance = -1;
  Placement placement;
  std::vector<const Card*> cards;
  Numbering nodes, items;
  std::map<const Card*, std::array<int, 2>> ranges;  ///< The items that an *ELEMENT card gave.
  std::map<const Card*, std::vector<int>> listed;    ///< The nodes that a *NODE card put in a set.
};

/// An element of the file, which may be a spring or a mass.
struct Item {
  const ElementType* type = nullptr;
  int element = -1;  ///< Among Deck::elements, if it is meshed.
  /// Those of an item that is not meshed. The first is a beam's orientation node.
  std::array<int, 2> nodes{-1, -1};
  const Card* property = nullptr;
  const Card* card = nullptr;
};

/// A set of nodes or items. Repeats are removed only when it is used.
struct Members {
  const std::vector<int>& tidy();

  std::vector<int> indices;
  bool keeps_order = false;
  std::size_t tidied = 0;
};

/// A solid's face from 0, or one of a shell's two sides.
struct Side {
  static constexpr int negative = 0, positive = 1;
  int item = 0, face = 0;
  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the implied comparison with 0.
  friend auto operator<=>(const Side&, const Side&) = default;
};

struct Surface {
  std::vector<Side> sides;
  std::map<int, double> nodes;  ///< Those of edges or of a list, with their weights.
};

struct Orientation {
  [[nodiscard]] Axes at(const Triple& point) const;

  Placement frame;  ///< The third axis is that of a cylinder or a sphere.
  char system = 'R';
  int turn_axis = 0;
  double turn = 0;  ///< In degrees.
};

struct Freedom {
  int node = 0, motion = 0;
  friend auto operator<=>(const Freedom&, const Freedom&) = default;
};

struct Model {
  template <typename... Args>
  [[noreturn]] void fail(std::string_view where, fmt::format_string<Args...> format,
                         Args&&... args) const {
    throw InputError(deck.sources.place(where), format, std::forward<Args>(args)...);
  }
  /// Refuses something about a card. Within a step, it matters to the cases that could inherit it.
  void refuse(const Card& card, std::string_view detail, std::string_view where = {});
  /// Refuses an option unless it is absent or has one of these values.
  void allow(const Card& card, std::string_view option, std::string_view values);
  void note(std::string_view text);
  /// Counts work, so that a small deck cannot ask for a vast amount through sets and instances.
  void spend(std::size_t amount, std::string_view where);

  /// An empty field gives `otherwise`, and is an error without it.
  [[nodiscard]] double number(std::string_view field, std::optional<double> otherwise = {}) const;
  [[nodiscard]] std::int64_t integer(std::string_view field) const;
  [[nodiscard]] Triple triple(const Row& row, std::size_t first) const;
  /// A degree of freedom from 1 to 6, counted from 0.
  [[nodiscard]] int motion(std::string_view field) const;
  [[nodiscard]] double option(const Card& card, std::string_view name, double otherwise) const;
  [[nodiscard]] std::string_view required(const Card& card, std::string_view option) const;
  /// A parameter to which all these fields are proportional. Each is registered only once.
  Value parameter(const std::string& name, double nominal,
                  std::span<const std::string_view> fields);
  Value parameter(const std::string& name, std::string_view field) {
    return parameter(name, number(field), {&field, 1});
  }

  /// What a field names: a number, an instance's number, or a set.
  std::vector<int> nodes_named(const Scope& scope, std::string_view field);
  std::vector<int> items_named(const Scope& scope, std::string_view field);
  int node_named(const Scope& scope, std::string_view field);
  /// The entry of a name within a scope, or else at the top level. Throws if there is neither.
  template <typename Map>
  auto& entry_named(Map& map, const Scope& scope, std::string_view field,
                    std::string_view kind) const {
    const auto name = name_of(field);
    auto found = map.find(scope.prefix + name);
    if (found == map.end()) found = map.find(name);
    if (found == map.end() && name.starts_with(assembly))
      found = map.find(name.substr(assembly.size()));
    if (found == map.end())
      fail(field, "there is no {} named '{}'. Define it, or correct the name.", kind, name);
    return *found;
  }

  [[nodiscard]] const Scope& top() const { return scopes.back(); }
  [[nodiscard]] std::span<const int> nodes_of(const Item& item) const;
  /// The nodes on a side, with those between its corners.
  [[nodiscard]] std::vector<int> nodes_on(const Side& side) const;
  [[nodiscard]] const Triple& place(int node) const { return deck.nodes[node].place; }
  [[nodiscard]] Face corners(const Side& side) const;
  /// A node's motion, unless the node stands for the rotations of a rigid body.
  [[nodiscard]] Freedom freedom(int node, int motion) const;
  /// That motion, along or about one of these `axes`.
  [[nodiscard]] Term term(int node, int motion, const Axes& axes, double weight) const;

  Deck& deck;
  std::vector<Card> cards;
  bool is_abaqus = false;
  bool has_heat_step = false;
  std::size_t work_left = 0;
  std::vector<bool> step_is_isolated;  ///< Whether later steps inherit nothing from each.
  std::string assembly = "ASSEMBLY.";

  std::vector<Scope> scopes;  ///< The instances in order, and then the top level.
  std::map<std::string, int> instances;
  std::vector<Item> items;
  std::map<std::string, Members> node_sets, item_sets;
  std::map<std::string, Surface> surfaces;
  std::map<std::string, Orientation> orientations;
  std::map<std::pair<const char*, std::string>, Value> parameters;

  std::map<std::string, std::vector<const Card*>> material_cards;
  std::map<std::string, int> materials;       ///< Those in use, among Deck::materials.
  std::vector<const Card*> material_damping;  ///< For each of those, if it has any.
  std::string_view inelastic;  ///< The name of one of those that has no linear elasticity.
  const Card* temperature_table = nullptr;  ///< A table of elasticity or expansion that varies.
  bool follows_tables = true;               ///< Whether a study can state all such tables.
};

// The stages, in the order in which they run.
void classify_cards(Model& model);
void find_scopes(Model& model);
void read_mesh(Model& model, Scope& scope);
void read_sets(Model& model, const Scope& scope);
void read_surfaces(Model& model, const Scope& scope);
void read_frames(Model& model, const Scope& scope);
void publish_sets(Model& model);
void read_initial_conditions(Model& model);
void find_materials(Model& model);
void read_constraints(Model& model);
void read_equations(Model& model);
void read_properties(Model& model);
void read_steps(Model& model);
void refuse_the_unread(Model& model);

/// The index of the material that a field names. It is read when it is first asked for.
int material_named(Model& model, std::string_view field);
/// The orientation that a card's ORIENTATION names, if any.
const Orientation* orientation_of(const Model& model, const Scope& scope, const Card& card);
/// A vector turned about a unit `axis`.
[[nodiscard]] Triple turned(const Triple& vector, const Triple& axis, double degrees);
/// Some axes whose first is along `direction`.
[[nodiscard]] Axes axes_along(const Triple& direction);

}  // namespace fieldcast::decks::abaqus
