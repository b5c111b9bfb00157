#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "core/error.hpp"
#include "fem/mesh/size_field.hpp"
#include "fem/mesh/tessellation.hpp"

namespace fieldcast::fem {

enum class Format { script, step, mesh };

/// A file for Gmsh to open.
struct GeometryFile {
  std::filesystem::path path;
  Format format = Format::script;
  double unit = 1;  ///< One of the file's lengths, in the study's unit.
  bool unit_is_stated = false;
  std::string study_unit = "m";
  Place place;
};

struct Meshing {
  int order = 2;
  std::optional<double> size;        ///< The largest cell, in the study's unit.
  double size_factor = 1;            ///< Scales every cell size, the file's own too.
  int splits = 0;                    ///< How often to halve the cells afterwards.
  const SizeField* sizes = nullptr;  ///< If set, it takes the place of Gmsh's own choice.
};

/// A geometry, open in Gmsh. Gmsh's state is global, so only one may exist at a time.
/// Whatever Gmsh objects to becomes an InputError.
class GmshModel {
 public:
  /// `constants` are values for a script's DefineConstant names.
  GmshModel(GeometryFile file, const std::map<std::string, double>& constants);

  /// The value that a name has once the script has run.
  [[nodiscard]] double constant(const std::string& name) const;

  /// Meshes the geometry, unless the file was a mesh.
  [[nodiscard]] Tessellation tessellate(const Meshing& meshing);

  [[nodiscard]] double unit() const { return file_.unit; }
  /// A sentence that names the solids of a STEP file that overlap, if any do.
  [[nodiscard]] const std::string& overlaps() const { return overlaps_; }

 private:
  struct Library {
    Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library();
  };
  void generate(const Meshing& meshing);
  [[nodiscard]] bool gmsh_can_split() const;
  void check(std::string_view failure, std::string_view remedy) const;

  Library library_;
  GeometryFile file_;
  std::string overlaps_;
};

[[nodiscard]] std::string gmsh_version();

}  // namespace fieldcast::fem
