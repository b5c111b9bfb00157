#include "rom/components/parts.hpp"

#include <algorithm>
#include <map>

#include "fem/plausibility.hpp"

namespace fieldcast::rom {
namespace {

Parts::State read_state(const std::string& name, const Section& section,
                        std::span<const Input> inputs) {
  const auto property = [&](std::string_view key, const Measure& measure,
                            Bounds bounds) -> std::optional<Expression> {
    if (const auto setting = section.find(key))
      return Expression(measured(*setting, measure), inputs, "xyz", bounds);
    return std::nullopt;
  };
  const auto prior = section.find("prior");
  Parts::State state{name, prior ? prior->positive_number() : 1,
                     property("youngs_modulus", measures::stress, positive),
                     property("poisson_ratio", measures::ratio, {.low = -1, .high = 0.5}),
                     property("density", measures::density, positive)};
  section.reject_unknown_keys();
  fem::refuse_unreal_material(section, inputs);
  if (name == "pristine")
    throw InputError(section.place(),
                     "every component has this variant already. Choose another name.");
  if (!state.youngs_modulus && !state.poisson_ratio && !state.density)
    throw InputError(section.place(),
                     "changes nothing. Add youngs_modulus, poisson_ratio or density.");
  return state;
}

/// All the moduli of an orthotropic material change in proportion to the first.
void replace_modulus(fem::Material& material, const Expression& modulus,
                     std::span<const Input> inputs) {
  if (auto& orthotropy = material.orthotropy)
    for (auto* three : {&orthotropy->youngs_moduli, &orthotropy->shear_moduli})
      for (auto& each : *three)
        each = {fmt::format("({}) * ({}) / ({})", each.text(), modulus.text(),
                            material.youngs_modulus.text()),
                inputs, modulus.place(), "xyz"};
  material.youngs_modulus = modulus;
}

}  // namespace

Parts::Parts(const Section& reduced, const fem::Solid& nominal)
    : nominal_(nominal), part_of_cell_(nominal.mesh.cells.size(), -1) {
  const auto components = reduced.at("components").section();
  for (const auto& [name, setting] : components.entries()) {
    const auto section = setting.section();
    static_cast<void>(section.at("region"));
    for (const int cell : fem::Region::of_any_cells(section).cells(nominal.mesh)) {
      if (part_of_cell_[cell] >= 0)
        throw InputError(section.place(),
                         "shares cells with the component {}. Give each its own region.",
                         parts_[part_of_cell_[cell]].name);
      part_of_cell_[cell] = static_cast<int>(parts_.size());
    }
    auto& part = parts_.emplace_back(Part{name, {{"pristine"}}});
    if (const auto variants = section.find("variants"))
      for (const auto& [variant, changes] : variants->section().entries())
        part.states.push_back(read_state(variant, changes.section(), nominal.structure.inputs));
  }
  if (const auto left = std::ranges::find(part_of_cell_, -1); left != part_of_cell_.end())
    throw InputError(
        components.place(), "no component contains the cell at {}. Add a component for its region.",
        fem::to_text(centre_of(nominal.mesh.cells[static_cast<int>(left - part_of_cell_.begin())],
                               nominal.mesh.points)));
  find_interfaces();
  if (interfaces_.empty())
    throw InputError(components.place(),
                     "no two components meet. Name two or more that share faces.");
}

void Parts::find_interfaces() {
  const auto cells = transposed(dof_blocks_of_cells(nominal_), nominal_.unknowns.block_count());
  std::map<std::vector<int>, std::vector<int>> shared;
  for (int dof_block = 0; dof_block < cells.size(); ++dof_block) {
    std::vector<int> parts;
    // The joints between two places follow the cells. What they act on is an interface.
    for (const int cell : cells[dof_block])
      parts.push_back(cell < std::ssize(part_of_cell_) ? part_of_cell_[cell] : -1);
    parts = fem::distinct(std::move(parts));
    sole_part_.push_back(parts.size() == 1 ? parts[0] : -1);
    if (parts.size() < 2) continue;
    std::erase(parts, -1);
    shared[parts].push_back(dof_block);
  }
  for (const auto& joint : nominal_.unknowns.joints()) {
    if (joint.is_between()) continue;
    const auto holds_it = [&](int home) {
      return std::ranges::all_of(joint.loads.nodes, [&](int dof_block) {
        return std::ranges::any_of(cells[dof_block], [&](int c) {
          return c < std::ssize(part_of_cell_) && part_of_cell_[c] == home;
        });
      });
    };
    int part = 0;
    while (part < std::ssize(parts_) && !holds_it(part)) ++part;
    if (part == std::ssize(parts_))
      throw InputError(
          joint.place,
          "is distributed over several components, and so couples their interiors. Give "
          "each component an entry of its own, or use another coupling.");
  }
  for (auto& [parts, dof_blocks] : shared) interfaces_.push_back({parts, std::move(dof_blocks)});
}

/// Each component gets materials of its own, after the study's, so that no solid's stress is
/// averaged across an interface.
void Parts::alter(fem::Solid& solid, std::span<const std::size_t> states) const {
  const auto& originals = nominal_.materials;
  std::map<std::pair<int, int>, int> numbers;
  for (std::size_t cell = 0; cell < part_of_cell_.size(); ++cell) {
    const int part = part_of_cell_[cell];
    const int original = nominal_.material_of_cell[cell];
    const auto [entry, fresh] = numbers.try_emplace({part, original}, solid.materials.size());
    solid.material_of_cell[cell] = entry->second;
    if (!fresh) continue;
    const auto& state = parts_[part].states[states[part]];
    auto& material = solid.materials.emplace_back(originals[original]);
    if (state.poisson_ratio &&
        (material.orthotropy || cell >= static_cast<std::size_t>(nominal_.mesh.solid_count)))
      throw InputError(state.poisson_ratio->place(),
                       "can be changed only in isotropic solids. Give youngs_modulus or density.");
    if (state.youngs_modulus)
      replace_modulus(material, *state.youngs_modulus, nominal_.structure.inputs);
    if (state.poisson_ratio) material.poisson_ratio = *state.poisson_ratio;
    if (state.density) material.density = state.density;
  }
}

fem::Solid Parts::whole(std::span<const std::size_t> states) const {
  fem::Solid solid = nominal_;
  alter(solid, states);
  return solid;
}

fem::Solid Parts::inside(int part, std::span<const std::size_t> states) const {
  std::vector<int> held;
  const auto& unknowns = nominal_.unknowns;
  const fem::Vectors free = unknowns.free_components();
  // A block that equations eliminate follows the others, wherever it is.
  const auto is_outside = [&](int block) {
    return sole_part_[block] != part && !free.middleRows<3>(3 * block).isZero(0);
  };
  for (int block = 0; block < unknowns.block_count(); ++block)
    if (unknowns.slot_of(block) >= 0 && is_outside(block)) held.push_back(unknowns.slot_of(block));
  for (const auto& body : unknowns.bodies())
    if (is_outside(body.first_unknown) || is_outside(body.first_unknown + 1))
      std::ranges::copy(body.slots, std::back_inserter(held));
  fem::Solid solid(nominal_.structure, {nominal_.inputs}, nominal_.partition.comm(), held);
  alter(solid, states);
  return solid;
}

}  // namespace fieldcast::rom
