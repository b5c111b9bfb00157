#include "fem/mesh/gmsh_import.hpp"

#include <gmsh.h>

#include <algorithm>
#include <numeric>

namespace fieldcast::fem {
namespace {

/// How one of Gmsh's element types gives the nodes of one of ours.
struct Conversion {
  const Element* element = nullptr;
  int gmsh_size = 0;
  Eigen::MatrixXd weights;  ///< A column for each of our nodes, a row for each of Gmsh's.
  std::vector<int> corners;
};

Conversion conversion_of(int type, int order, const Place& place) {
  static const std::map<std::string, Shape> shapes{{"Point", Shape::point},
                                                   {"Line", Shape::line},
                                                   {"Triangle", Shape::triangle},
                                                   {"Quadrilateral", Shape::quadrilateral},
                                                   {"Tetrahedron", Shape::tetrahedron},
                                                   {"Prism", Shape::wedge},
                                                   {"Hexahedron", Shape::hexahedron}};
  Conversion conversion;
  std::string name;
  std::vector<double> unit;
  int dimension = 0;
  int gmsh_order = 0;
  int corners = 0;
  gmsh::model::mesh::getElementProperties(type, name, dimension, gmsh_order, conversion.gmsh_size,
                                          unit, corners);
  const auto shape = shapes.find(name.substr(0, name.find(' ')));
  if (shape == shapes.end())
    throw InputError(place,
                     "the mesh has cells of type '{}', and pyramids and polyhedra cannot be "
                     "solved. Mesh the body with tetrahedra, hexahedra and prisms only.",
                     name);
  const auto& element = *(conversion.element = &Element::of(shape->second, order));

  // Gmsh's unit cells run from -1 along each axis that is not a simplex's.
  const bool triangular = element.shape == Shape::triangle || element.shape == Shape::wedge;
  const int simplex_axes = element.shape == Shape::tetrahedron ? 3 : triangular ? 2 : 0;
  unit.clear();
  for (const auto& node : element.nodes)
    for (int i = 0; i < 3; ++i)
      unit.push_back(i < simplex_axes || i >= dimension ? node[i] : 2 * node[i] - 1);
  std::vector<double> values;
  int components = 0;
  int orientations = 0;
  gmsh::model::mesh::getBasisFunctions(type, unit, "Lagrange", components, values, orientations);
  conversion.weights = Eigen::MatrixXd::Map(values.data(), conversion.gmsh_size, element.size());
  // Without rounding errors, a node that Gmsh has keeps its place exactly.
  conversion.weights = (conversion.weights * 0x1p30).array().round() * 0x1p-30;
  for (int a = 0; a < element.corner_count; ++a)
    conversion.weights.col(a).maxCoeff(&conversion.corners.emplace_back());
  return conversion;
}

std::vector<std::string> group_names(int dimension, int entity) {
  std::vector<int> tags;
  gmsh::model::getPhysicalGroupsForEntity(dimension, entity, tags);
  std::vector<std::string> names;
  for (const int tag : tags) {
    std::string name;
    gmsh::model::getPhysicalName(dimension, std::abs(tag), name);
    names.push_back(name.empty() ? std::to_string(std::abs(tag)) : name);
  }
  return names;
}

/// Finds a node by its tag. Tags are usually dense, but a file may use any.
class NodeIndex {
 public:
  explicit NodeIndex(const std::vector<std::size_t>& tags) {
    for (int i = 0; i < std::ssize(tags); ++i) sorted_.emplace_back(tags[i], i);
    std::sort(sorted_.begin(), sorted_.end());
  }
  int operator()(std::size_t tag) const {
    if (tag - 1 < sorted_.size() && sorted_[tag - 1].first == tag) return sorted_[tag - 1].second;
    return std::lower_bound(sorted_.begin(), sorted_.end(), std::pair(tag, 0))->second;
  }

 private:
  std::vector<std::pair<std::size_t, int>> sorted_;
};

/// Version 2 of the format repeats a cell for each group that it is in.
std::vector<bool> repeats(const std::vector<std::size_t>& nodes, std::size_t size) {
  const auto cell = [&](std::size_t i) { return std::span(nodes).subspan(i * size, size); };
  std::vector<std::size_t> order(nodes.size() / size);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) {
    return std::ranges::lexicographical_compare(cell(a), cell(b));
  });
  std::vector<bool> repeated(order.size());
  for (std::size_t i = 1; i < order.size(); ++i)
    repeated[order[i]] = std::ranges::equal(cell(order[i]), cell(order[i - 1]));
  return repeated;
}

}  // namespace

Tessellation import_cells(int order, const GeometryFile& file) {
  std::vector<std::size_t> tags;
  std::vector<double> coordinates;
  std::vector<double> parameters;
  gmsh::model::mesh::getNodes(tags, coordinates, parameters, -1, -1, false, false);
  const NodeIndex index_of(tags);
  Tessellation result;
  for (std::size_t i = 0; i < tags.size(); ++i)
    result.points.emplace_back(Point::Map(&coordinates[3 * i]) * file.unit);

  gmsh::vectorpair entities;
  gmsh::model::getEntities(entities);
  std::stable_sort(entities.begin(), entities.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  NodeMaker maker(result.points);
  std::map<int, Conversion> conversions;
  std::vector<int> corners;
  int faces = 0;
  for (const auto& [dimension, tag] : entities) {
    Tessellation::Entity entity{dimension, tag, group_names(dimension, tag)};
    // A STEP file has no groups, so each of its faces is one. Gluing has left gaps in their tags.
    if (file.format == Format::step && dimension == 2) entity.groups = {std::to_string(++faces)};
    std::vector<int> types;
    std::vector<std::vector<std::size_t>> cell_tags;
    std::vector<std::vector<std::size_t>> node_tags;
    gmsh::model::mesh::getElements(types, cell_tags, node_tags, dimension, tag);
    for (std::size_t t = 0; t < types.size(); ++t) {
      auto& conversion = conversions[types[t]];
      if (conversion.element == nullptr) conversion = conversion_of(types[t], order, file.place);
      const auto repeated = entity.groups.size() > 1 ? repeats(node_tags[t], conversion.gmsh_size)
                                                     : std::vector<bool>(cell_tags[t].size());
      for (std::size_t c = 0; c < repeated.size(); ++c) {
        if (repeated[c]) continue;
        const std::size_t* nodes = &node_tags[t][c * conversion.gmsh_size];
        corners.clear();
        for (const int corner : conversion.corners) corners.push_back(index_of(nodes[corner]));
        maker.add(entity.cells, *conversion.element, corners, [&](int a) {
          Point position = Point::Zero();
          for (int b = 0; b < conversion.gmsh_size; ++b)
            if (const double weight = conversion.weights(b, a); weight != 0)
              position += weight * result.points[index_of(nodes[b])];
          return position;
        });
      }
    }
    result.entities.push_back(std::move(entity));
  }
  return result;
}

}  // namespace fieldcast::fem
