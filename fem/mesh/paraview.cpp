#include "fem/mesh/paraview.hpp"

#include <algorithm>
#include <cstdint>
#include <map>

namespace fieldcast::fem {
namespace {

struct VtkCell {
  std::uint8_t type;
  std::vector<int> nodes;  ///< Local nodes, in VTK's order.
};

VtkCell vtk_cell(const Element& element) {
  struct Layout {
    std::array<std::uint8_t, 3> types;     // Linear, quadratic and serendipity.
    std::vector<int> corners;              // Local nodes, in VTK's order.
    std::vector<std::string_view> others;  // Each by the VTK corners that it lies between.
  };
  static const std::map<Shape, Layout> layouts{
      {Shape::line, {{3, 21}, {0, 1}, {"01"}}},
      {Shape::triangle, {{5, 22}, {0, 1, 2}, {"01", "12", "20"}}},
      {Shape::quadrilateral, {{9, 28, 23}, {0, 1, 3, 2}, {"01", "12", "23", "30", "0123"}}},
      {Shape::tetrahedron, {{10, 24}, {0, 1, 2, 3}, {"01", "12", "20", "03", "13", "23"}}},
      {Shape::wedge,
       {{13, 32, 26},
        {0, 2, 1, 3, 5, 4},
        {"01", "12", "20", "34", "45", "53", "03", "14", "25", "0143", "1254", "2035"}}},
      {Shape::hexahedron,
       {{12, 29, 25},
        {0, 1, 3, 2, 4, 5, 7, 6},
        {"01", "12", "23", "30", "45", "56", "67", "74", "04", "15", "26", "37", "0374", "1265",
         "0154", "3267", "0123", "4567", "01234567"}}}};
  const auto& layout = layouts.at(element.shape);
  VtkCell cell{layout.types[element.order - 1], layout.corners};
  if (element.order == 1) return cell;
  if (element.variant != Variant::complete) cell.type = layout.types[2];
  for (const auto between : std::span(layout.others).first(element.size() - element.corner_count)) {
    std::vector<int> parents;
    for (const char corner : between) parents.push_back(layout.corners[corner - '0']);
    cell.nodes.push_back(std::ranges::find(element.parents, distinct(parents)) -
                         element.parents.begin());
  }
  return cell;
}

}  // namespace

Grid grid_of(const Mesh& mesh) {
  const double* positions = mesh.points.front().data();
  Grid grid{{positions, positions + 3 * mesh.points.size()}};
  std::map<const Element*, VtkCell> kinds;
  for (int c = 0; c < mesh.cells.size(); ++c) {
    const Cell cell = mesh.cells[c];
    auto& kind = kinds[&cell.element];
    if (kind.nodes.empty()) kind = vtk_cell(cell.element);
    for (const int a : kind.nodes) grid.connectivity.push_back(cell.nodes[a]);
    grid.ends.push_back(std::ssize(grid.connectivity));
    grid.types.push_back(kind.type);
  }
  return grid;
}

}  // namespace fieldcast::fem
