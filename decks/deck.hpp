#pragma once

#include <array>
#include <bitset>
#include <cmath>
#include <optional>

#include "decks/sources.hpp"
#include "decks/triple.hpp"

/// A model from another program's files, in terms that are common to all of them. Nodes,
/// elements, materials and sections are referred to by their index, and every vector is in global
/// axes. Each `where` is a view of the text that defines the item, for messages.
namespace fieldcast::decks {

/// The motions x, y, z, rx, ry and rz, in that order. A rotation that a node lacks is ignored.
using Motions = std::bitset<6>;

struct Node {
  Triple place;
  std::int64_t number = 0;
  int instance = -1;  ///< Among Deck::instances.
  int axes = -1;      ///< Among Deck::axes: those of its supports and its output, unless global.
};

/// Nodes are in Abaqus's order, except that a line's middle node comes last.
enum class Topology : std::uint8_t {
  line2,
  line3,
  triangle3,
  triangle6,
  quadrilateral4,
  quadrilateral8,
  quadrilateral9,
  tetrahedron4,
  tetrahedron10,
  wedge6,
  wedge15,
  hexahedron8,
  hexahedron20
};
[[nodiscard]] constexpr int node_count(Topology topology) {
  return std::array{2, 3, 3, 6, 4, 8, 9, 4, 10, 6, 15, 8, 20}[static_cast<int>(topology)];
}
[[nodiscard]] constexpr int corner_count(Topology topology) {
  return std::array{2, 2, 3, 3, 4, 4, 4, 4, 4, 6, 6, 8, 8}[static_cast<int>(topology)];
}
[[nodiscard]] constexpr int dimension_of(Topology topology) {
  return topology <= Topology::line3 ? 1 : topology <= Topology::quadrilateral9 ? 2 : 3;
}

struct Element {
  Topology topology{};
  /// For a hexahedron: incompatible modes with 8 nodes, and reduced integration with 20.
  bool softened = false;
  int section = -1;
  std::size_t first_node = 0;  ///< In Deck::connectivity.
};

/// Points that are joined by straight lines. The curve is constant beyond them.
using Curve = std::vector<std::array<double, 2>>;

/// A property over temperature.
struct PropertyTable {
  Curve rows;
  Value factor = 1;
};

/// Its values are those at the initial temperature.
struct Material {
  std::string name;
  /// One of each if it is isotropic. Otherwise E1 E2 E3, ν12 ν13 ν23, G12 G13 G23, and three
  /// expansions.
  std::vector<Value> youngs_moduli, poisson_ratios, shear_moduli;
  std::vector<Value> expansions;  ///< Empty if none is given.
  Value density;
  Value conductivity, specific_heat;
  std::map<std::string, PropertyTable> tables;  ///< By a study's key, if it is isotropic.
  double expansion_origin = 0;  ///< The temperature from which a table's expansions are measured.
};

/// The axes of an orthotropic solid.
struct MaterialAxes {
  Axes axes = global_axes;
  /// If set, they are radial, tangential and axial, about the third of `axes` through this point.
  std::optional<Triple> cylinder;
};

/// What some elements have in common. Those that differ in any of this need sections of their own.
struct Section {
  enum class Kind { solid, shell, beam, rod };
  struct Ply {
    int material = 0;
    Value thickness;
    Value angle;  ///< In degrees, about the normal that the order of the nodes gives.
  };
  /// The keys of a study's beam `section`, in docs/shells.md.
  using Sizes = std::map<std::string, Value>;

  Kind kind = Kind::solid;
  std::string_view where;
  int material = -1;  ///< Of all but a shell.
  Value extra_mass;   ///< For each area or length.
  /// A shell's first material axis, once projected, or the direction of a beam's height, its z
  /// axis.
  std::optional<Triple> orientation;

  MaterialAxes material_axes;

  std::vector<Ply> plies;     ///< From the bottom. A plain wall has one.
  Value offset;               ///< Of the wall's middle, along the normal.
  double bending_factor = 1;  ///< On the bending stiffness.
  double shear_factor = 1;    ///< On the transverse shear stiffness.

  std::string shape;  ///< A beam section's `type`.
  Sizes sizes;        ///< A rod has only "area".
  /// If set, the sizes vary linearly along each element, to these at its second node.
  std::optional<Sizes> end_sizes;
  std::array<Triple, 2> end_offsets{};  ///< From each end's node to the centroid.
  std::array<Motions, 2> releases;      ///< Only rotations, about the beam's own axes.
  bool twist_inertia = true;            ///< Whether a lumped mass includes the polar inertia.
};

/// A face of a solid, or a shell, by its corners in any order. The fourth of a triangle is -1.
using Face = std::array<int, 4>;

/// A name by which a study can select a place. It may hold several kinds of item.
struct Set {
  std::vector<int> nodes;
  std::vector<int> elements;
  std::vector<Face> faces;
};

struct PointMass {
  int node = 0;
  Value mass;
  Triple offset{};
  std::array<std::array<Value, 3>, 3> inertia{};  ///< The tensor, about the centre of mass.
};

/// Springs and dampers along and about some `axes`, at a point that rigid arms join to both nodes.
struct Bushing {
  int node = 0;
  int other = -1;   ///< Or the ground.
  Triple offset{};  ///< Of that point, from `node`.
  Axes axes = global_axes;
  std::array<Value, 6> stiffness{}, damping{};
  std::string_view where;
};

/// A weighted motion of a node.
struct Term {
  int node = 0;
  Triple translation{};
  Triple rotation{};
};

/// A spring and a damper on the sum of one or two terms.
struct ScalarSpring {
  std::vector<Term> terms;
  Value stiffness, damping;
  std::string_view where;
};

/// Some motions of the `nodes`, in their own axes, follow the `reference` as one rigid body.
struct RigidLink {
  int reference = 0;
  std::vector<int> nodes;
  Motions motions = Motions().set();
};

/// Some motions of the `reference`, in its own axes, are the least-squares fit to those of others.
struct DistributingLink {
  struct Weighted {
    int node = 0;
    double weight = 1;
    Motions motions = 0b111;  ///< In the node's own axes.
  };
  int reference = 0;
  Motions motions = Motions().set();
  std::vector<Weighted> nodes;
  std::vector<Face> faces;  ///< If there are no `nodes`, these are weighted by their area.
  std::string_view where;
};

/// Bonds two sets of faces or nodes, by their names, whose meshes need not match.
struct Tie {
  std::string slave, master;
  std::optional<double> gap;
};

/// Holds one motion of a node, in its own axes.
struct Support {
  int node = 0;
  int motion = 0;
  Value value;
};

/// The factor on some loads, and how it varies.
struct Scale {
  Value value = 1;
  int curve = -1;    ///< Among Deck::curves, over a transient case's time.
  double phase = 0;  ///< In degrees, in a harmonic case.

  friend bool operator==(const Scale&, const Scale&) = default;
};

struct NodalLoad {
  int node = 0;
  Triple force{}, moment{};
  Scale scale;
};

/// It presses into a solid, and against the normal of a shell, unless it has a `direction`.
struct Pressure {
  Face face{};
  std::array<double, 4> at_corners{};
  std::optional<Triple> direction;
  Scale scale;
};

/// A force for each length of a whole beam, which varies linearly between its ends.
struct LineLoad {
  int element = 0;
  std::array<Triple, 2> at_ends{};
  Scale scale;
};

struct Gravity {
  Triple acceleration{};
  Scale scale;
};

struct Spin {
  Triple through{}, axis{};
  Value revolutions;  ///< For each unit of time.
};

/// All that acts at once. Gravity and spin act on the whole model.
struct Loads {
  [[nodiscard]] bool empty() const {
    return nodal.empty() && pressures.empty() && lines.empty() && gravity.empty() && !spin &&
           temperatures.empty();
  }

  std::vector<NodalLoad> nodal;
  std::vector<Pressure> pressures;
  std::vector<LineLoad> lines;
  std::vector<Gravity> gravity;
  std::optional<Spin> spin;
  std::vector<double> temperatures;  ///< If any, each node's rise above its stress-free state.
};

/// All that heats or cools the solids.
struct HeatLoads {
  struct Held {
    int node = 0;
    Scale temperature;
  };
  struct Flux {
    Face face{};
    Scale inward;
  };
  struct Source {
    int element = 0;
    Scale power_density;
  };
  struct Exchange {
    Face face{};
    Scale ambient;
    Scale coefficient;  ///< The emissivity, if it `radiates`, and otherwise that of convection.
    bool radiates = false;
  };

  std::vector<Held> held;
  std::vector<Flux> fluxes;
  std::vector<Source> sources;
  std::vector<Exchange> exchanges;
};

/// A step or a subcase, with all the supports and loads that are in force during it.
struct Case {
  enum class Kind { statics, modes, buckling, transient, harmonic, heat, unsupported };

  Kind kind = Kind::statics;
  std::string name;
  std::string_view where;
  std::vector<Support> supports;
  Loads loads;    ///< None for modes. They are the scaled ones in buckling.
  Loads preload;  ///< The prestress of modes, buckling or a harmonic response.
  HeatLoads heat;

  int modes =
      0;  ///< The most that are wanted, with any rigid-body modes. Zero for the whole `band`.
  std::array<double, 2> band{0, HUGE_VAL};  ///< Of frequencies in cycles, or of load factors.

  double duration = 0;  ///< A transient starts at rest, and unloaded. Steady heat has none.
  double time_step = 0;
  std::array<Value, 2> rayleigh{};  ///< The factors on the mass and on the stiffness.
  Value loss_factor;                ///< In a harmonic case.
  Value damping_ratio;              ///< Of every mode.
};

struct Deck {
  [[nodiscard]] std::span<const int> nodes_of(const Element& element) const {
    return std::span(connectivity).subspan(element.first_node, node_count(element.topology));
  }
  int add_element(Topology topology, int section, std::span<const int> its_nodes,
                  bool softened = false) {
    elements.push_back({topology, softened, section, connectivity.size()});
    connectivity.insert(connectivity.end(), its_nodes.begin(), its_nodes.end());
    return static_cast<int>(elements.size()) - 1;
  }
  /// Spares a large mesh the copying of its lists as they grow.
  void expect_elements(std::size_t count) {
    elements.reserve(count);
    connectivity.reserve(10 * count);
  }
  [[nodiscard]] const Axes& axes_of(int node) const {
    return nodes[node].axes < 0 ? global_axes : axes[nodes[node].axes];
  }
  [[nodiscard]] double initial_temperature(int node) const {
    return node < std::ssize(initial_temperatures) ? initial_temperatures[node] : 0;
  }

  Sources sources;
  std::vector<std::string> notes;  ///< Where the result may differ from the other program's.

  std::vector<std::string> instances;
  std::vector<Axes> axes;
  std::vector<Node> nodes;
  std::vector<Element> elements;
  std::vector<int> connectivity;
  std::map<std::string, Set> sets;

  std::vector<Material> materials;
  std::vector<Section> sections;
  std::vector<PointMass> masses;
  std::vector<Bushing> bushings;
  std::vector<ScalarSpring> springs;
  std::vector<RigidLink> rigid_links;
  std::vector<DistributingLink> distributing_links;
  std::vector<std::vector<Term>>
      equations;  ///< Each sums to zero. Its first term is the dependent one.
  std::vector<Tie> ties;
  /// Nodes whose displacements stand for the rotations of another.
  std::map<int, int> rotation_nodes;
  bool lumped_mass = false;  ///< Of lines and linear cells.
  double mass_factor = 1;    ///< On every mass above, in the mass matrix and the weight.

  std::vector<double> initial_temperatures;  ///< Of the nodes. Empty if all are zero.
  double absolute_zero = 0, stefan_boltzmann = 0;

  std::vector<Curve> curves;
  std::vector<Case> cases;
};

}  // namespace fieldcast::decks
