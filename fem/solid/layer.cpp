#include "fem/solid/layer.hpp"

#include "core/units.hpp"

namespace fieldcast::fem {

Layer::Layer(Kind kind, const Section& section, std::span<const Input> inputs)
    : kind_(kind),
      on_(section, inputs),
      normal_(kind == Kind::foundation ? measured(section.at("normal"), measures::bedding)
                                       : measured(section.at("mass"), measures::area_density),
              inputs, "xyz", non_negative) {
  if (const auto shear = kind == Kind::foundation ? section.find("shear") : std::nullopt)
    shear_ = Expression(measured(*shear, measures::bedding), inputs, "xyz", non_negative);
}

std::vector<Block> Layer::at_points(const CellValues& face, std::span<const double> inputs) const {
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
