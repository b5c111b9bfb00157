#include "fem/mesh/deck_import.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "decks/model_writer.hpp"
#include "fem/mesh/shell_edges.hpp"

namespace fieldcast::fem {
namespace {

using decks::Topology;

/// Our element for one of a deck's.
struct DeckElement {
  const Element* element = nullptr;
  std::vector<int> sources;  ///< The deck's local number of each of our nodes, or -1.
};

DeckElement element_for(Topology topology, bool softened) {
  struct Layout {
    Shape shape;
    std::string_view corners;  ///< The deck's number of each of ours.
    std::string_view edges;    ///< The corners on each side of its further nodes.
  };
  static const std::map<std::pair<int, int>, Layout> layouts{
      {{1, 2}, {Shape::line, "01", "01"}},
      {{2, 3}, {Shape::triangle, "012", "01 12 02"}},
      {{2, 4}, {Shape::quadrilateral, "0132", "01 12 23 03"}},
      {{3, 4}, {Shape::tetrahedron, "0123", "01 12 02 03 13 23"}},
      {{3, 6}, {Shape::wedge, "012345", "01 12 02 34 45 35 03 14 25"}},
      {{3, 8}, {Shape::hexahedron, "01324576", "01 12 23 03 45 56 67 47 04 15 26 37"}}};
  const int count = node_count(topology), corners = corner_count(topology);
  const auto& layout = layouts.at({dimension_of(topology), corners});
  const auto variant = topology == Topology::hexahedron8 && softened    ? Variant::incompatible
                       : topology == Topology::hexahedron20 && softened ? Variant::reduced
                       : count >= 15                                    ? Variant::serendipity
                                                                        : Variant::complete;
  DeckElement result{&Element::of(layout.shape, count > corners || corners == 2 ? 2 : 1, variant)};
  for (const auto& parents : result.element->parents) {
    std::string between;
    for (const int corner : parents) between += layout.corners[corner];
    std::ranges::sort(between);
    const int source = parents.size() == 1 ? between[0] - '0'
                       : parents.size() == 2
                           ? corners + static_cast<int>(layout.edges.find(between)) / 3
                           : 8;
    result.sources.push_back(source < count ? source : -1);
  }
  return result;
}

class DeckImporter {
 public:
  DeckImporter(const decks::Deck& deck, double unit) : deck_(deck) {
    result_.points.reserve(deck.nodes.size());
    for (const auto& node : deck.nodes)
      result_.points.emplace_back(unit * Point(node.place.data()));
    std::map<std::pair<Topology, bool>, DeckElement> kinds;
    std::vector<int> users(deck.nodes.size());
    for (const int node : deck.connectivity) ++users[node];
    for (const auto& element : deck.elements) {
      // In a single row of cells, reduced integration would leave hourglass modes.
      const bool softened =
          element.softened &&
          (element.topology != Topology::hexahedron20 ||
           std::ranges::any_of(deck.nodes_of(element), [&](int node) { return users[node] > 2; }));
      auto& kind = kinds[{element.topology, softened}];
      if (kind.element == nullptr) kind = element_for(element.topology, softened);
      add_cell(kind, deck.nodes_of(element));
    }
    labels_.resize(deck.elements.size());
  }

  /// Gives the elements with equal lists of groups the same label.
  void add_elements(const std::string& name, std::span<const int> elements) {
    std::map<int, int> relabelled;
    const auto first_new = std::ssize(groups_of_label_);
    for (const int element : elements) {
      int& label = labels_[element];
      if (label >= first_new) continue;
      const auto [found, is_new] = relabelled.try_emplace(label, groups_of_label_.size());
      if (is_new)
        groups_of_label_.emplace_back(std::vector(groups_of_label_[label])).push_back(name);
      label = found->second;
    }
  }

  void add_points(const std::string& name, std::span<const int> nodes) {
    Cells points;
    for (const int& node : nodes) points.add({Element::of(Shape::point, 1), {&node, 1}});
    boundaries_.push_back({0, 0, {name}, std::move(points)});
  }

  void add_faces(const std::string& name, std::span<const decks::Face> wanted) {
    Cells cells;
    for (const auto& corners : wanted) {
      const int count = corners[3] < 0 ? 3 : 4;
      const int face =
          faces().sets.find(corner_set(corners, std::span(first_corners).first(count)));
      if (face < 0 || faces().solids[face] < 0)
        throw InputError(
            {deck_.sources.files()[0].path.string()},
            "has a surface or a pressure at node {}, which {}.", deck_.nodes[corners[0]].number,
            face < 0 ? "is on no face of an element. Check its nodes"
                     : "may be on a solid or on the shell that covers it. Load the nodes instead");
      cells.add(face_at(face));
    }
    boundaries_.push_back({2, 0, {name}, std::move(cells)});
  }

  /// One group of the outer faces, the edges and the points that some nodes cover.
  void add_covered(const std::string& name, const std::vector<int>& nodes) {
    const auto sorted = distinct(nodes);
    Cells cells = faces_among(sorted);
    const auto left_over = [&] {
      std::vector<int> rest;
      std::ranges::set_difference(sorted, distinct(cells.all_nodes()), std::back_inserter(rest));
      return rest;
    };
    if (sorted.size() > 1 && !left_over().empty()) add_edges_among(sorted, cells);
    for (const int& node : left_over()) cells.add({Element::of(Shape::point, 1), {&node, 1}});
    boundaries_.push_back({2, 0, {name}, std::move(cells)});
  }

  /// A set of nodes stands for the outer faces, or else the `edges`, that it covers exactly.
  void add_node_set(const std::string& name, const std::vector<int>& nodes, bool edges) {
    const auto sorted = distinct(nodes);
    const auto covers = [&](const Cells& cells) {
      return std::ranges::includes(distinct(cells.all_nodes()), sorted);
    };
    if (Cells found = faces_among(sorted); covers(found))
      return boundaries_.push_back({2, 0, {name}, std::move(found)});
    if (!edges) return add_points(name, sorted);

    Cells lines;
    add_edges_among(sorted, lines);
    if (covers(lines)) return boundaries_.push_back({1, 0, {name}, std::move(lines)});
    // A bare mesh may lose its midside nodes, so points may be only at corners.
    std::vector<bool> is_middle(result_.points.size());
    for (int c = 0; c < cells_.size(); ++c)
      for (const int node : cells_[c].nodes.subspan(cells_[c].element.corner_count))
        is_middle[node] = true;
    if (std::ranges::none_of(sorted, [&](int node) { return is_middle[node]; }))
      add_points(name, sorted);
  }

  void add_sets(bool edges) {
    for (const auto& [name, set] : deck_.sets) {
      add_elements(name, set.elements);
      if (!set.faces.empty())
        add_faces(name, set.faces);
      else if (!set.nodes.empty() && std::ranges::none_of(set.elements, [&](int element) {
                 return cells_[element].element.dimension < 3;
               }))
        add_node_set(name, set.nodes, edges);
    }
  }

  Tessellation finish() && {
    std::map<std::pair<int, int>, Cells> blocks;
    for (int c = 0; c < cells_.size(); ++c)
      blocks[{-cells_[c].element.dimension, labels_[c]}].add(cells_[c]);
    auto& entities = result_.entities;
    for (auto& [key, cells] : blocks)
      entities.push_back({-key.first, key.second, groups_of_label_[key.second], std::move(cells)});
    std::ranges::move(boundaries_, std::back_inserter(entities));
    std::ranges::stable_sort(entities, std::greater(), &Tessellation::Entity::dimension);
    return std::move(result_);
  }

 private:
  static constexpr std::array first_corners{0, 1, 2, 3};

  /// The faces of the solids, and the shells.
  struct Faces {
    CornerSets sets;
    std::vector<std::pair<int, int>> homes;  ///< A cell, and its side or -1.
    std::vector<int> solids;        ///< How many have it, or -1 if a shell there faces into one.
    std::multimap<int, int> outer;  ///< By their first corner.
  };

  /// Whether each of some `nodes` is among the `sorted` ones, or is none of the deck's.
  [[nodiscard]] bool are_among(std::span<const int> nodes, std::span<const int> sorted) const {
    return std::ranges::all_of(nodes, [&](int node) {
      return node >= std::ssize(deck_.nodes) || std::ranges::binary_search(sorted, node);
    });
  }

  Cells faces_among(std::span<const int> sorted) {
    Cells found;
    for (const int node : sorted)
      for (auto [at, end] = faces().outer.equal_range(node); at != end; ++at)
        if (const Cell face = face_at(at->second); are_among(face.nodes, sorted)) found.add(face);
    return found;
  }

  void add_edges_among(std::span<const int> sorted, Cells& lines) const {
    std::set<std::pair<int, int>> seen;
    for (int c = 0; c < cells_.size(); ++c)
      for (const auto& [from, to, middle] : cells_[c].element.edges) {
        const auto all = cells_[c].nodes;
        const std::array own{all[from], all[to], all[middle < 0 ? from : middle]};
        const auto& line = Element::of(Shape::line, cells_[c].element.order);
        if (are_among(own, sorted) && seen.insert(std::minmax(own[0], own[1])).second)
          lines.add({line, std::span(own).first(line.size())});
      }
  }

  /// A missing node is the middle of a straight line, or the centre of an eight-node shell.
  void add_cell(const DeckElement& kind, std::span<const int> given) {
    nodes_.clear();
    for (const int source : kind.sources) {
      nodes_.push_back(source < 0 ? static_cast<int>(result_.points.size()) : given[source]);
      if (source >= 0) continue;
      Point place = Point::Zero();
      for (std::size_t a = 0; a < given.size(); ++a)
        place += (given.size() == 8 && a < 4 ? -0.25 : 0.5) * result_.points[given[a]];
      result_.points.push_back(place);
    }
    cells_.add({*kind.element, nodes_});
  }

  Cell side_of(int cell, int side) {
    if (side < 0) return cells_[cell];
    const auto& [element, locals] = cells_[cell].element.sides[side];
    nodes_.clear();
    for (const int a : locals) nodes_.push_back(cells_[cell].nodes[a]);
    return {*element, nodes_};
  }
  Cell face_at(int face) { return side_of(faces_->homes[face].first, faces_->homes[face].second); }

  const Faces& faces() {
    if (faces_) return *faces_;
    auto& [sets, homes, solids, outer] = faces_.emplace(Faces{CornerSets(result_.points.size())});
    for (int c = 0; c < cells_.size(); ++c)
      for (int side = cells_[c].element.dimension == 2 ? -1 : 0;
           side < std::ssize(cells_[c].element.sides); ++side) {
        const Cell face = side_of(c, side);
        const auto key =
            corner_set(face.nodes, std::span(first_corners).first(face.element.corner_count));
        if (const int known = sets.find(key); known >= 0) {
          // A pressure on a shell that faces out of its solid means the same for both.
          const Point normal = central_normal(face, result_.points);
          const bool is_skin = side < 0 || homes[known].second < 0;
          solids[known] = !is_skin && solids[known] >= 0 ? 2
                          : solids[known] >= 0 && solids[known] < 2 &&
                                  normal.dot(central_normal(face_at(known), result_.points)) > 0
                              ? 1
                              : -1;
          continue;
        }
        sets.add(key);
        homes.emplace_back(c, side);
        solids.push_back(side < 0 ? 0 : 1);
      }
    for (int face = 0; face < std::ssize(homes); ++face)
      if (solids[face] < 2) outer.emplace(face_at(face).nodes[0], face);
    return *faces_;
  }

  const decks::Deck& deck_;
  Tessellation result_;
  Cells cells_;  ///< One for each of the deck's elements.
  std::vector<int> labels_;
  std::vector<std::vector<std::string>> groups_of_label_{1};
  std::vector<Tessellation::Entity> boundaries_;
  std::optional<Faces> faces_;
  std::vector<int> nodes_;
};

/// The same cells as complete quadratic elements. The given nodes keep their numbers.
Tessellation completed(const Tessellation& given) {
  Tessellation complete{.points = given.points};
  NodeMaker maker(complete.points);
  std::map<const Element*, std::vector<Eigen::VectorXd>> weights;
  std::vector<int> nodes, originals;
  for (const auto& [dimension, tag, groups, cells] : given.entities) {
    auto& made = complete.entities.emplace_back(Tessellation::Entity{dimension, tag, groups}).cells;
    for (int c = 0; c < cells.size(); ++c) {
      const Cell cell = cells[c];
      const auto& element = Element::of(cell.element.shape, 2);
      auto& own = weights[&cell.element];
      while (std::ssize(own) < element.size())
        own.push_back(cell.element.at(element.nodes[own.size()]).values);
      nodes.assign(cell.corners().begin(), cell.corners().end());
      maker.add(made, element, nodes,
                [&](int a) { return interpolate(cell, own[a], given.points); });
      originals.resize(complete.points.size(), -1);
      for (int a = 0, b = 0; a < element.size(); ++a)
        if (own[a].maxCoeff(&b) > 0.999) originals[nodes[a]] = cell.nodes[b];
    }
  }
  for (auto& entity : complete.entities) {
    const Cells made = std::exchange(entity.cells, {});
    for (int c = 0; c < made.size(); ++c) {
      nodes.clear();
      for (const int node : made[c].nodes)
        nodes.push_back(originals[node] < 0 ? node : originals[node]);
      entity.cells.add({made[c].element, nodes});
    }
  }
  return complete;
}

}  // namespace

Tessellation model_mesh(const decks::Deck& deck, const Json& translation) {
  const bool completes = translation.value("complete_cells", false);
  DeckImporter importer(deck, 1);
  std::vector<std::vector<int>> of_sections(deck.sections.size());
  for (int e = 0; e < std::ssize(deck.elements); ++e)
    of_sections[deck.elements[e].section].push_back(e);
  for (int section = 0; const auto& elements : of_sections)
    importer.add_elements(decks::section_group(section++), elements);
  importer.add_sets(completes);
  for (int index = 0; const auto& place : translation.at("places")) {
    const auto name = decks::place_group(index++);
    if (place.contains("nodes")) importer.add_points(name, place["nodes"].get<std::vector<int>>());
    if (place.contains("covering"))
      importer.add_covered(name, place["covering"].get<std::vector<int>>());
    if (place.contains("faces"))
      importer.add_faces(name, place["faces"].get<std::vector<decks::Face>>());
    if (place.contains("elements"))
      importer.add_elements(name, place["elements"].get<std::vector<int>>());
  }
  auto tessellation = std::move(importer).finish();
  if (completes) return completed(tessellation);
  tessellation.as_given = true;
  for (const int node : translation.at("free_nodes"))
    (deck.nodes[node].number < 0 ? tessellation.hidden_points : tessellation.free_points)
        .push_back(node);
  translation.at("reference_nodes").get_to(tessellation.reference_points);
  return tessellation;
}

Tessellation bare_mesh(const decks::Deck& deck, double unit) {
  DeckImporter importer(deck, unit);
  importer.add_sets(true);
  return completed(std::move(importer).finish());
}

int lowest_order(const decks::Deck& deck) {
  const auto is_linear = [](const decks::Element& element) {
    return dimension_of(element.topology) > 1 &&
           node_count(element.topology) == corner_count(element.topology);
  };
  return std::ranges::any_of(deck.elements, is_linear) ? 1 : 2;
}

}  // namespace fieldcast::fem
