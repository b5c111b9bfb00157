#include "core/grid.hpp"

#include <fmt/format.h>

#include <boost/property_tree/detail/xml_parser_utils.hpp>

#include "core/files.hpp"

namespace fieldcast {
namespace {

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

std::string vtu_bytes(const Grid& grid, std::span<const Field> fields) {
  AppendedArrays arrays;
  auto xml = fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<UnstructuredGrid>
<Piece NumberOfPoints="{}" NumberOfCells="{}">
<Points>
)",
                         grid.points.size() / 3, grid.types.size());
  xml += arrays.add("Points", "Float64", 3, grid.points) + "</Points>\n<Cells>\n";
  xml += arrays.add("connectivity", "Int32", 1, grid.connectivity);
  xml += arrays.add("offsets", "Int64", 1, grid.ends);
  xml += arrays.add("types", "UInt8", 1, grid.types) + "</Cells>\n<PointData>\n";
  for (const auto& field : fields)
    xml += arrays.add(field.name, "Float64", field.components, field.values);
  xml += "</PointData>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_";
  return xml + arrays.data() + "\n</AppendedData>\n</VTKFile>\n";
}

}  // namespace

void write_vtu(const std::filesystem::path& path, const Grid& grid, std::span<const Field> fields) {
  write_file(path, vtu_bytes(grid, fields));
}

std::string FieldSeries::frame_name(std::size_t frame) const {
  return fmt::format("{}-{:04}.vtu", path_.stem().string(), frame);
}

void FieldSeries::add(double time, const Grid& grid, std::span<const Field> fields) {
  const auto bytes = vtu_bytes(grid, fields);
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

}  // namespace fieldcast
