#include "fem/survey.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "fem/mesh/cell_values.hpp"
#include "fem/mesh/geometry.hpp"
#include "fem/mesh/gmsh_model.hpp"
#include "fem/mesh/paraview.hpp"
#include "fem/mesh/selection.hpp"
#include "fem/solid/elements/element_set.hpp"

namespace fieldcast::fem {
namespace {

/// The faces, lines or points that one `on` or `where` key selects.
struct Taken {
  Place place;
  Cells boundary;
  FaceSet faces;
};

/// Collects every table within `setting`, at any depth, that has an `on` or `where` key.
void find_selections(const Setting& setting, const Study& study, const Mesh& mesh,
                     std::vector<Taken>& found) {
  if (setting.is_list())
    for (const auto& item : setting.list()) find_selections(item, study, mesh, found);
  if (!setting.is_section()) return;
  bool selects = false;
  for (const auto& [key, value] : setting.section().entries()) {
    selects |= (key == "on" || key == "where") && !value.is_section();
    find_selections(value, study, mesh, found);
  }
  const auto add = [&](const Selection& selection) {
    const auto boundary = selection.boundary(mesh, nominal_values(study.inputs));
    found.push_back({selection.place(), boundary, FaceSet(boundary)});
  };
  if (!selects) return;
  add({setting.section(), study.inputs});
  if (const auto to = setting.section().find("to"); to && !to->is_section())
    add(Selection::of_other_side(*to, study.inputs));
}

Json coordinates_of(const Point& point, double negligible) {
  const Point tidy = (point.array().abs() < negligible).select(0, point);
  return {tidy.x(), tidy.y(), tidy.z()};
}

/// The `low` and `high` corners of the box around some nodes.
Json box_around(const std::vector<int>& nodes, const Mesh& mesh) {
  Point low = mesh.points[nodes.front()];
  Point high = low;
  for (const int node : nodes) {
    low = low.cwiseMin(mesh.points[node]);
    high = high.cwiseMax(mesh.points[node]);
  }
  const double negligible = 1e-9 * (high - low).norm();
  return {{"low", coordinates_of(low, negligible)}, {"high", coordinates_of(high, negligible)}};
}

/// The normal of a plane surface, or null for a curved one.
Json flat_normal(const Cells& faces, const Mesh& mesh) {
  constexpr double flatness = 1e-6;
  CellValues values;
  values.map(faces[0], mesh.points);
  const Point first = values.normal(0);
  for (int f = 0; f < faces.size(); ++f) {
    values.map(faces[f], mesh.points);
    // The normals of an interface between two solids may point either way.
    for (int q = 0; q < values.size(); ++q)
      if (1 - std::abs(values.normal(q).dot(first)) > flatness) return nullptr;
  }
  return coordinates_of(first, flatness);
}

class Survey {
 public:
  Survey(const Study& study, const Mesh& mesh) : mesh_(mesh) {
    for (const auto& group : mesh.groups) {
      if (is_internal_group(group.name)) continue;
      if (group.dimension == 3) add_region(group);
      if (group.dimension == 2 && !group.nodes.empty()) surfaces_.push_back(&group);
    }
    std::ranges::sort(regions_, by_name, [](const auto& region) { return region.group; });
    std::ranges::sort(surfaces_, by_name);
    for (const auto* table : {"model", "outputs"})
      if (const auto setting = study.root.find(table))
        find_selections(*setting, study, mesh, selections_);
  }

  [[nodiscard]] Json regions() const {
    auto list = Json::array();
    for (const auto& [group, names] : regions_) {
      Cells cells;
      for (const int cell : group->cells) cells.add(mesh_.cells[cell]);
      list.push_back({{"names", names}, {"volume", measure_of(cells, mesh_.points)}});
      list.back().update(box_around(group->nodes, mesh_));
    }
    return list;
  }

  [[nodiscard]] Json surfaces() const {
    auto list = Json::array();
    for (const auto* surface : surfaces_) {
      list.push_back({{"name", surface->name},
                      {"regions", regions_beside(*surface)},
                      {"area", measure_of(surface->boundary, mesh_.points)},
                      {"normal", flat_normal(surface->boundary, mesh_)}});
      list.back().update(box_around(surface->nodes, mesh_));
    }
    return list;
  }

  /// The physical curves, or the physical points.
  [[nodiscard]] Json groups(int dimension) const {
    auto list = Json::array();
    for (const auto& group : mesh_.groups) {
      if (is_internal_group(group.name)) continue;
      if (group.dimension != dimension || group.nodes.empty()) continue;
      list.push_back({{"name", group.name}});
      if (dimension == 1) list.back()["length"] = measure_of(group.boundary, mesh_.points);
      list.back().update(box_around(group.nodes, mesh_));
    }
    return list;
  }

  [[nodiscard]] Json selections() const {
    auto list = Json::array();
    for (const auto& [place, boundary, faces] : selections_) {
      std::vector<std::string> whole;
      std::vector<std::string> part;
      for (const auto* surface : surfaces_) {
        int count = 0;
        for (int f = 0; f < surface->boundary.size(); ++f)
          count += faces.contains(surface->boundary[f]) ? 1 : 0;
        const FaceSet own(surface->boundary);
        bool cut = count < surface->boundary.size();
        for (int f = 0; f < boundary.size(); ++f)
          cut = cut || (boundary[f].element.is_part() && own.contains(boundary[f]));
        if (count > 0) (cut ? part : whole).push_back(surface->name);
      }
      const bool has_area = boundary[0].element.dimension == 2;
      list.push_back({{"key", place.key},
                      {"line", place.line},
                      {"nodes", distinct(boundary.all_nodes()).size()},
                      {"area", has_area ? measure_of(boundary, mesh_.points) : 0.0},
                      {"whole", whole},
                      {"part", part}});
    }
    return list;
  }

  /// Faces share no nodes in the output, so that ParaView does not interpolate surface numbers.
  void write(const std::filesystem::path& path) const {
    Mesh skin;
    std::vector<Field> fields{{"surface"}};
    for (const auto& selection : selections_) fields.push_back({selection.place.key});
    FaceSet drawn;
    const auto draw = [&](const Cells& faces, std::size_t number) {
      for (int f = 0; f < faces.size(); ++f) {
        if (!drawn.insert(faces[f])) continue;
        std::vector<int> nodes;
        for (const int node : faces[f].nodes) {
          nodes.push_back(skin.node_count());
          skin.points.push_back(mesh_.points[node]);
        }
        skin.cells.add({faces[f].element, nodes});
        fields[0].values.resize(skin.points.size(), static_cast<double>(number));
        for (std::size_t s = 0; s < selections_.size(); ++s)
          fields[s + 1].values.resize(skin.points.size(),
                                      selections_[s].faces.contains(faces[f]) ? 1 : 0);
      }
    };
    for (std::size_t s = 0; s < surfaces_.size(); ++s) draw(surfaces_[s]->boundary, s + 1);
    draw(mesh_.surface, 0);
    Cells members;
    for (int c = mesh_.solid_count; c < mesh_.cells.size(); ++c) members.add(mesh_.cells[c]);
    draw(members, 0);
    write_vtu(path, skin, fields);
  }

 private:
  /// Groups of the same cells, such as a solid's number and its name, are one region.
  struct NamedRegion {
    const Group* group;
    std::vector<std::string> names;
  };

  /// Numbered groups sort numerically, before named ones.
  static bool by_name(const Group* a, const Group* b) {
    const auto key = [](const std::string& name) {
      return std::pair(is_group_number(name) ? name.size() : std::string::npos, name);
    };
    return key(a->name) < key(b->name);
  }

  void add_region(const Group& group) {
    const auto same = std::ranges::find_if(
        regions_, [&](const auto& region) { return region.group->cells == group.cells; });
    if (same == regions_.end())
      regions_.push_back({&group, {group.name}});
    else
      same->names.push_back(group.name);
  }

  [[nodiscard]] std::vector<std::string> regions_beside(const Group& surface) const {
    std::vector<std::string> names;
    for (const auto& region : regions_)
      if (std::ranges::all_of(surface.nodes, [&](int node) {
            return std::ranges::binary_search(region.group->nodes, node);
          }))
        names.push_back(region.group->name);
    return names;
  }

  const Mesh& mesh_;
  std::vector<NamedRegion> regions_;
  std::vector<const Group*> surfaces_;
  std::vector<Taken> selections_;
};

/// A file without solids needs no sections to be listed. `notes` then says what a solve would lack.
Geometry geometry_to_survey(const Study& study, std::vector<std::string>& notes) {
  const auto model = study.root.at("model").section();
  auto roles = group_roles(model, study.inputs);
  const auto meshed = [&] {
    Geometry geometry(model, study.inputs, roles);
    std::ranges::copy(geometry.reference().notes, std::back_inserter(notes));
    return geometry;
  };
  try {
    return meshed();
  } catch (const NoSolid& error) {
    notes.push_back(fmt::format("Before a solve, note this: {}", error.what()));
    roles.members = {{{1, ""}, {}}, {{2, ""}, {}}};
    return meshed();
  }
}

}  // namespace

Json survey_mesh(const Study& study, const std::filesystem::path& paraview) {
  std::vector<std::string> notes;
  const Geometry geometry = geometry_to_survey(study, notes);
  const Mesh& mesh = *geometry.reference().mesh;
  const Survey survey(study, mesh);
  if (!paraview.empty()) survey.write(paraview);
  Json result{
      {"cells", mesh.cells.size()}, {"nodes", mesh.node_count()}, {"parts", mesh.part_count}};
  result.update(box_around(mesh.cells.all_nodes(), mesh));
  result.update({{"regions", survey.regions()},
                 {"surfaces", survey.surfaces()},
                 {"curves", survey.groups(1)},
                 {"points", survey.groups(0)},
                 {"selections", survey.selections()},
                 {"length_unit", study.units.symbol(measures::length)},
                 {"notes", notes}});
  return result;
}

}  // namespace fieldcast::fem
