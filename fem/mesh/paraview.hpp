#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/field.hpp"
#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// Writes the mesh and fields as a VTK unstructured grid (.vtu), with curved cells kept curved.
void write_vtu(const std::filesystem::path& path, const Mesh& mesh, std::span<const Field> fields);

/// Fields over time. For "a.vtu" the frames are "a-0000.vtu" and so on, "a.pvd" lists them, and
/// "a.vtu" itself holds the last.
class FieldSeries {
 public:
  /// `times` are those of the frames that an interrupted run has written already.
  explicit FieldSeries(std::filesystem::path path, std::vector<double> times = {})
      : path_(std::move(path)), times_(std::move(times)) {}

  void add(double time, const Mesh& mesh, std::span<const Field> fields);

 private:
  [[nodiscard]] std::string frame_name(std::size_t frame) const;

  std::filesystem::path path_;
  std::vector<double> times_;
};

}  // namespace fieldcast::fem
