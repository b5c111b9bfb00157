#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/error.hpp"
#include "fem/mesh/gmsh_entities.hpp"
#include "fem/mesh/size_field.hpp"
#include "fem/mesh/tessellation.hpp"

namespace fieldcast::decks {
struct Deck;
}

namespace fieldcast::fem {

enum class Format { script, step, iges, brep, mesh };

/// A file has only surfaces or curves, and the study makes no members of them.
struct NoSolid : InputError {
  using InputError::InputError;
};

/// A file for Gmsh to open.
struct GeometryFile {
  std::filesystem::path path;
  Format format = Format::script;
  double unit = 1;  ///< The file's unit of length, in the study's unit.
  std::string study_unit = "m";
  Place place;
  bool study_gives_unit = false;
  bool constrains_cells = false;  ///< Whether a script makes a structured or periodic mesh.
  std::set<std::string> material_regions;
  /// Whether the study names regions, and also has a material with no region for the other cells.
  bool has_remainder = false;
  GroupRoles roles;
  std::shared_ptr<const decks::Deck> deck;  ///< If the mesh is a deck's, which Gmsh does not read.

  [[nodiscard]] bool is_cad() const { return format != Format::script && format != Format::mesh; }
  [[nodiscard]] bool has_own_unit() const {
    return format == Format::step || format == Format::iges;
  }
};

/// The groups of a glued geometry's entities, and the entities that are not part of the body.
struct CadAssembly {
  EntityGroups groups;
  std::set<EntityKey> left_out;
  std::string overlaps;  ///< A sentence that names the solids that overlap, if any do.
  std::vector<std::string> notes;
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
  [[nodiscard]] const std::vector<std::string>& notes() const { return assembly_.notes; }

 private:
  struct Library {
    Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library();
  };
  void apply_scaling_factor();
  void set_sizes(const Meshing& meshing);
  void generate(const Meshing& meshing, const std::string& remedy);
  [[nodiscard]] bool gmsh_can_split() const;
  void check(std::string_view failure, std::string_view remedy) const;

  Library library_;
  GeometryFile file_;
  CadAssembly assembly_;
};

[[nodiscard]] std::string gmsh_version();

}  // namespace fieldcast::fem
