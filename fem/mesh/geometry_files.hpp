#pragma once

#include <map>
#include <set>
#include <string>

#include "core/section.hpp"
#include "fem/mesh/gmsh_model.hpp"

namespace fieldcast::fem {

/// The `geometry` and `length_unit` keys.
[[nodiscard]] GeometryFile read_geometry_file(const Section& model);

/// What can be told of a geometry without running Gmsh.
struct GeometrySources {
  explicit GeometrySources(const GeometryFile& file);

  /// Of the file and all that it includes, by their paths from the file's folder.
  std::map<std::string, std::string> digests;
  std::set<std::string> words;         ///< The names and keywords in the scripts.
  std::vector<std::string> constants;  ///< The names that DefineConstant declares.
  /// Whether the scripts give any cell size, or make or bring a mesh of their own.
  bool sets_cells = false;

 private:
  void add(const std::filesystem::path& path, const std::filesystem::path& folder);
};

}  // namespace fieldcast::fem
