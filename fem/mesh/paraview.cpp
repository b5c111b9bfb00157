#include "fem/mesh/paraview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <cstdint>
#include <map>

#include "core/files.hpp"

namespace fieldcast::fem {
namespace {

struct VtkCell {
  std::uint8_t type;
  std::vector<int> nodes;  ///< Ours, in VTK's order.
};

VtkCell vtk_cell(const Element& element) {
  struct Layout {
    std::array<std::uint8_t, 2> types;     // Linear and quadratic.
    std::vector<int> corners;              // Ours, in VTK's order.
    std::vector<std::string_view> others;  // Each by the VTK corners that it lies between.
  };
  static const std::map<Shape, Layout> layouts{
      {Shape::tetrahedron, {{10, 24}, {0, 1, 2, 3}, {"01", "12", "20", "03", "13", "23"}}},
      {Shape::wedge,
       {{13, 32},
        {0, 2, 1, 3, 5, 4},
        {"01", "12", "20", "34", "45", "53", "03", "14", "25", "0143", "1254", "2035"}}},
      {Shape::hexahedron,
       {{12, 29},
        {0, 1, 3, 2, 4, 5, 7, 6},
        {"01", "12", "23", "30", "45", "56", "67", "74", "04", "15", "26", "37", "0374", "1265",
         "0154", "3267", "0123", "4567", "01234567"}}}};
  const auto& layout = layouts.at(element.shape);
  VtkCell cell{layout.types[element.order - 1], layout.corners};
  if (element.order == 1) return cell;
  for (const auto between : layout.others) {
    std::vector<int> parents;
    for (const char corner : between) parents.push_back(layout.corners[corner - '0']);
    cell.nodes.push_back(std::ranges::find(element.parents, distinct(parents)) -
                         element.parents.begin());
  }
  return cell;
}

std::string escape_xml(const std::string& text) {
  return boost::property_tree::xml_parser::encode_char_entities(text);
}

/// The arrays of a file: their XML tags, and the raw data that follows the XML.
class AppendedArrays {
 public:
  template <typename T>
  std::string add(const std::string& name, std::string_view type, int components,
                  const std::vector<T>& values) {
    auto tag = fmt::format(R"(<DataArray Name="{}" type="{}" NumberOfComponents="{}" )"
                           R"(format="appended" offset="{}"/>)"
                           "\n",
                           escape_xml(name), type, components, data_.size());
    const std::uint64_t size = values.size() * sizeof(T);
    data_.append(reinterpret_cast<const char*>(&size), sizeof size);
    data_.append(reinterpret_cast<const char*>(values.data()), size);
    return tag;
  }
  [[nodiscard]] const std::string& data() const { return data_; }

 private:
  std::string data_;
};

std::string vtu_bytes(const Mesh& mesh, std::span<const Field> fields) {
  std::map<const Element*, VtkCell> kinds;
  std::vector<std::int32_t> connectivity;
  std::vector<std::int64_t> ends;
  std::vector<std::uint8_t> types;
  for (int c = 0; c < mesh.cells.size(); ++c) {
    const Cell cell = mesh.cells[c];
    auto& kind = kinds[&cell.element];
    if (kind.nodes.empty()) kind = vtk_cell(cell.element);
    for (const int a : kind.nodes) connectivity.push_back(cell.nodes[a]);
    ends.push_back(std::ssize(connectivity));
    types.push_back(kind.type);
  }

  AppendedArrays arrays;
  auto xml = fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<UnstructuredGrid>
<Piece NumberOfPoints="{}" NumberOfCells="{}">
<Points>
)",
                         mesh.node_count(), mesh.cells.size());
  xml += arrays.add("Points", "Float64", 3, mesh.points) + "</Points>\n<Cells>\n";
  xml += arrays.add("connectivity", "Int32", 1, connectivity);
  xml += arrays.add("offsets", "Int64", 1, ends);
  xml += arrays.add("types", "UInt8", 1, types) + "</Cells>\n<PointData>\n";
  for (const auto& field : fields)
    xml += arrays.add(field.name, "Float64", field.components, field.values);
  xml += "</PointData>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_";
  return xml + arrays.data() + "\n</AppendedData>\n</VTKFile>\n";
}

}  // namespace

void write_vtu(const std::filesystem::path& path, const Mesh& mesh, std::span<const Field> fields) {
  write_file(path, vtu_bytes(mesh, fields));
}

std::string FieldSeries::frame_name(std::size_t frame) const {
  return fmt::format("{}-{:04}.vtu", path_.stem().string(), frame);
}

void FieldSeries::add(double time, const Mesh& mesh, std::span<const Field> fields) {
  const auto bytes = vtu_bytes(mesh, fields);
  write_file(path_.parent_path() / frame_name(times_.size()), bytes);
  write_file(path_, bytes);
  times_.push_back(time);

  std::string list = "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\">\n<Collection>\n";
  for (std::size_t frame = 0; frame < times_.size(); ++frame)
    list += fmt::format("<DataSet timestep=\"{}\" file=\"{}\"/>\n", times_[frame],
                        escape_xml(frame_name(frame)));
  write_file(std::filesystem::path(path_).replace_extension(".pvd"),
             list + "</Collection>\n</VTKFile>\n");
}

}  // namespace fieldcast::fem
