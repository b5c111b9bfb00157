#include "fem/solid/surface_term.hpp"

#include "core/units.hpp"

namespace fieldcast::fem {

SurfaceTerm::SurfaceTerm(Kind kind, const Section& section, std::span<const Input> inputs)
    : kind_(kind), on_(section, inputs) {
  if (kind == Kind::spread_mass) {
    normal_ = shear_ =
        Expression(measured(section.at("mass"), measures::mass), inputs, "", non_negative);
    for (const auto* key : {"offset", "inertia"})
      if (const auto setting = section.find(key))
        throw InputError(setting->place(),
                         "has no meaning for a mass that is spread over its surface. Leave it out, "
                         "or use coupling = \"distributed\".");
  } else if (kind == Kind::added_mass) {
    normal_ = Expression(measured(section.at("mass"), measures::area_density), inputs, "xyz",
                         non_negative);
  } else {
    normal_ =
        Expression(measured(section.at("normal"), measures::bedding), inputs, "xyz", non_negative);
    if (const auto shear = section.find("shear"))
      shear_ = Expression(measured(*shear, measures::bedding), inputs, "xyz", non_negative);
  }
}

std::vector<Block> SurfaceTerm::at_points(const CellValues& face,
                                          std::span<const double> inputs) const {
  std::vector<Block> blocks;
  blocks.reserve(face.size());
  for (int q = 0; q < face.size(); ++q) {
    const auto place = locals_at(face.position(q));
    const Block across = face.normal(q) * face.normal(q).transpose();
    blocks.emplace_back(face.weight(q) * (normal_(inputs, place) * across +
                                          shear_(inputs, place) * (Block::Identity() - across)));
  }
  return blocks;
}

}  // namespace fieldcast::fem
