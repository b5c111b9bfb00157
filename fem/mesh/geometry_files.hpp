#pragma once

#include <set>
#include <string>

#include "core/section.hpp"
#include "core/source_files.hpp"
#include "fem/mesh/gmsh_model.hpp"

namespace fieldcast::fem {

/// Reads the `geometry` and `length_unit` keys.
[[nodiscard]] GeometryFile read_geometry_file(const Section& model);

/// What a scan of the geometry files shows, without running Gmsh.
struct GeometrySources {
  explicit GeometrySources(const GeometryFile& file);

  SourceFiles files;            ///< The file and each file that it includes, by relative path.
  std::set<std::string> words;  ///< The names and keywords in the scripts.
  std::vector<std::string> constants;  ///< The names that DefineConstant declares.
  /// Whether the scripts set any cell size, or generate or import a mesh themselves.
  bool sets_cells = false;

 private:
  void add(const std::filesystem::path& path, const std::filesystem::path& folder);
};

}  // namespace fieldcast::fem
