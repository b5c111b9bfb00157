#include "fem/solid/elements/element_set.hpp"

#include <algorithm>
#include <array>

namespace fieldcast::fem {
namespace {

struct ElementType {
  const char* key;  ///< Under `[model]`.
  int dimension;
  decltype(read_rods)* read;
};

constexpr std::array element_types{ElementType{"rods", 1, read_rods}};

int material_of(const Section& entry, const Section& model) {
  std::vector<std::string> names;
  for (const auto& material : model.sections("materials")) {
    const auto name = material.find("name");
    if (name && std::ranges::count(names, name->text()) > 0)
      throw InputError(name->place(), "is another material's name too. Give each its own.");
    names.push_back(name ? name->text() : "");
  }
  const auto chosen = entry.find("material");
  if (!chosen && names.size() == 1) return 0;
  auto choices = names;
  std::erase(choices, "");
  if (!chosen || choices.empty())
    throw InputError(chosen ? chosen->place() : entry.place(),
                     "needs one of the materials. Give that a name = \"steel\" or the like, and "
                     "write material = \"steel\" here.");
  return static_cast<int>(std::ranges::find(names, chosen->choice(choices)) - names.begin());
}

}  // namespace

std::vector<Members> read_members(const Section& model, std::span<const Input> inputs) {
  std::vector<Members> members;
  for (const auto& type : element_types)
    for (const auto& entry : model.sections(type.key))
      members.push_back({type.read(entry, inputs), Region(entry.at("on"), type.dimension),
                         material_of(entry, model)});
  return members;
}

MemberGroups member_groups(const Section& model) {
  MemberGroups groups;
  for (const auto& type : element_types)
    for (const auto& entry : model.sections(type.key))
      Region(entry.at("on"), type.dimension).add_groups_to(groups);
  return groups;
}

}  // namespace fieldcast::fem
