#include "fem/mesh/step_solids.hpp"

#include <fmt/format.h>
#include <gmsh.h>

#include <map>
#include <set>

#include "fem/mesh/selection.hpp"

namespace fieldcast::fem {
namespace {

/// The name of a solid's part, without those of the assemblies above it. Empty if it has none.
std::string part_name(int solid) {
  std::string path;
  gmsh::model::getEntityName(3, solid, path);
  auto name = path.substr(path.rfind('/') + 1);
  const bool placeholder = name == "SOLID" || name.starts_with("Open CASCADE STEP translator");
  return placeholder || is_group_number(name) ? "" : name;
}

}  // namespace

std::string glue_solids() {
  gmsh::vectorpair solids;
  gmsh::model::getEntities(solids, 3);
  std::vector<std::string> names;
  for (const auto& solid : solids) names.push_back(part_name(solid.second));
  std::vector<gmsh::vectorpair> pieces{solids};
  if (solids.size() > 1) {
    gmsh::vectorpair all;
    gmsh::model::occ::fragment(solids, {}, all, pieces);
    gmsh::model::occ::synchronize();
  }

  std::map<int, int> owners;
  std::map<std::string, std::vector<int>> named;
  std::set<std::string> overlaps;
  int group = 0;
  for (std::size_t i = 0; i < std::min(solids.size(), pieces.size()); ++i) {
    ++group;
    std::vector<int> tags;
    for (const auto& piece : pieces[i]) {
      const int owner = owners.emplace(piece.second, group).first->second;
      if (owner == group)
        tags.push_back(piece.second);
      else
        overlaps.insert(fmt::format("{} and {}", owner, group));
    }
    if (tags.empty()) continue;
    gmsh::model::addPhysicalGroup(3, tags, group);
    if (!names[i].empty()) named[names[i]].insert(named[names[i]].end(), tags.begin(), tags.end());
  }
  for (const auto& [name, tags] : named)
    gmsh::model::setPhysicalName(3, gmsh::model::addPhysicalGroup(3, tags, ++group), name);
  return overlaps.empty() ? "" : fmt::format("Solids {} overlap.", fmt::join(overlaps, ", "));
}

}  // namespace fieldcast::fem
