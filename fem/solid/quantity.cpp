#include "fem/solid/quantity.hpp"

#include <algorithm>

#include "core/settings.hpp"

namespace fieldcast::fem {
namespace {

using Kind = Quantity::Kind;

struct KnownQuantity {
  std::string name;
  Kind kind;
  int component;
  Measure measure;
  bool of_section = false;
};

std::vector<KnownQuantity> known_quantities() {
  std::vector<KnownQuantity> known{
      {"mass", Kind::mass, 0, measures::mass},
      {"frequency", Kind::frequency, 0, measures::frequency},
      {"displacement", Kind::displacement, Quantity::magnitude, measures::length},
      {"acceleration", Kind::acceleration, Quantity::magnitude, measures::acceleration},
      {"von_mises", Kind::stress, Quantity::magnitude, measures::stress},
      {"max_principal_stress", Kind::stress, Quantity::max_principal, measures::stress},
      {"mid_principal_stress", Kind::stress, Quantity::mid_principal, measures::stress},
      {"min_principal_stress", Kind::stress, Quantity::min_principal, measures::stress},
      {"velocity", Kind::velocity, Quantity::magnitude, measures::speed},
      {"load_factor", Kind::load_factor, 0, measures::ratio},
      {"strain_energy", Kind::energy, 0, measures::energy},
      {"strain", Kind::stress, 0, measures::ratio},
      {"bolt_force", Kind::reaction, 0, measures::force},
      {"bolt_shear", Kind::reaction, Quantity::magnitude, measures::force}};
  for (int i = 0; const auto* name : {"axial_force", "shear_force_y", "shear_force_z", "torque",
                                      "bending_moment_y", "bending_moment_z"}) {
    known.push_back({name, Kind::stress, i, i < 3 ? measures::force : measures::moment, true});
    ++i;
  }
  for (int i = 0; i < 3; ++i) {
    const char axis = "xyz"[i];
    const char next = "xyz"[(i + 1) % 3];
    known.push_back(
        {fmt::format("displacement_{}", axis), Kind::displacement, i, measures::length});
    known.push_back(
        {fmt::format("acceleration_{}", axis), Kind::acceleration, i, measures::acceleration});
    known.push_back({fmt::format("stress_{}{}", axis, axis), Kind::stress, i, measures::stress});
    known.push_back(
        {fmt::format("stress_{}{}", axis, next), Kind::stress, 3 + i, measures::stress});
    known.push_back(
        {fmt::format("stress_{}{}", next, axis), Kind::stress, 3 + i, measures::stress});
    known.push_back(
        {fmt::format("rotation_{}", axis), Kind::displacement, i, measures::rotation, true});
    known.push_back({fmt::format("velocity_{}", axis), Kind::velocity, i, measures::speed});
    known.push_back({fmt::format("section_force_{}", axis), Kind::reaction, i, measures::force});
    known.push_back(
        {fmt::format("section_moment_{}", axis), Kind::reaction, 3 + i, measures::moment});
    known.push_back({fmt::format("reaction_{}", axis), Kind::reaction, i, measures::force});
    known.push_back(
        {fmt::format("reaction_moment_{}", axis), Kind::reaction, 3 + i, measures::moment});
  }
  return known;
}

const Attachment& bolt_named(const Setting& setting, const Structure& structure) {
  std::vector<std::string> names;
  std::vector<const Attachment*> bolts;
  for (const auto& attachment : structure.attachments) {
    if (!attachment.bolt() || attachment.bolt()->name().empty()) continue;
    names.push_back(attachment.bolt()->name());
    bolts.push_back(&attachment);
  }
  if (names.empty() || std::ranges::count(names, setting.text()) > 1)
    throw InputError(setting.place(),
                     "must be the name of one bolt. Give that bolt a name of its own.");
  return *bolts[choice_index(setting, names)];
}

/// Reads where a displacement or a stress is taken.
void read_site(Quantity& quantity, const Study& study, const Structure& structure) {
  const auto& section = quantity.section;
  if (const auto at = section.find("at"))
    quantity.at.emplace(measured(*at, measures::length), study.inputs);
  if (section.find("region")) quantity.region = Region::of_any_cells(section);
  // The translation of a deck names a node so, since several may lie at one point.
  if (structure.from_deck && quantity.at && quantity.kind != Kind::stress && section.find("on"))
    quantity.on.emplace(section, study.inputs);
  if (quantity.kind != Kind::stress || quantity.of_section) return;
  if (const auto face = section.find("face"))
    quantity.face = static_cast<int>(choice_index(*face, {"bottom", "middle", "top"})) - 1;
  if (const auto ply = section.find("ply"))
    quantity.ply = static_cast<int>(ply->integer(1, 1000)) - 1;
  if (!quantity.at && !quantity.region)
    for (const auto& entry : structure.members) entry.set->require_stresses();
}

}  // namespace

Quantity yield_ratio_of(const Structure& structure) {
  return {.output = {"yield_ratio", ""},
          .section = structure.section,
          .kind = Kind::stress,
          .over_yield = true};
}

std::vector<Quantity> read_quantities(const Analysis& analysis, const Structure& structure,
                                      std::initializer_list<Kind> kinds) {
  const auto& study = analysis.study;
  for (const auto& entry : structure.members)
    if (structure.materials[entry.set->materials[0]].yield_strength) entry.set->require_stresses();
  const auto known = known_quantities();
  std::vector<std::string> names;
  for (const auto& entry : known)
    if (std::ranges::count(kinds, entry.kind) > 0) names.push_back(entry.name);

  std::vector<Quantity> quantities;
  const auto outputs = study.root.find("outputs");
  if (!outputs) return quantities;
  for (const auto& [name, setting] : outputs->section().entries()) {
    if (analysis.outputs && !analysis.outputs->contains(name)) continue;
    if (structure.can_yield() && name == yield_ratio_of(structure).output.name)
      throw InputError(setting.place(),
                       "is the name of the output that a yield_strength adds. Choose another.");
    const auto section = setting.section();
    const auto& entry =
        *std::ranges::find(known, section.at("quantity").choice(names), &KnownQuantity::name);
    const auto unit = entry.name == "strain"
                          ? fmt::format("{0}/{0}", study.units.symbol(measures::length))
                      : entry.kind == Kind::load_factor ? ""
                                                        : study.units.symbol(entry.measure);
    auto& quantity = quantities.emplace_back(
        Quantity{{name, unit}, section, entry.kind, entry.component, entry.of_section});
    if (entry.kind == Kind::mass) structure.require_density("the mass output");
    if (entry.kind == Kind::displacement || entry.kind == Kind::acceleration ||
        entry.kind == Kind::velocity || entry.kind == Kind::stress)
      read_site(quantity, study, structure);
    const bool cut = entry.name.starts_with("section");
    if (entry.name == "strain" || cut) {
      quantity.at.emplace(measured(section.at("at"), measures::length), study.inputs);
      quantity.direction.emplace(section.at(cut ? "normal" : "direction"), study.inputs);
    }
    if ((entry.kind == Kind::mass || entry.kind == Kind::energy || cut) && section.find("region"))
      quantity.region = Region::of_any_cells(section);
    if (entry.name.starts_with("bolt")) quantity.bolt = &bolt_named(section.at("of"), structure);
    if (entry.kind != Kind::reaction || quantity.bolt != nullptr || cut) continue;
    if (section.find("on") || section.find("where")) quantity.on.emplace(section, study.inputs);
    if (const auto about = entry.component >= 3 ? section.find("about") : std::nullopt)
      quantity.at.emplace(measured(*about, measures::length), study.inputs);
  }
  return quantities;
}

Effects effects_of(std::size_t input, const Structure& structure,
                   std::span<const Quantity> quantities) {
  auto effects = structure.effects(input);
  const auto uses = [&](const auto& value) { return value && value->uses_input(input); };
  for (const auto& quantity : quantities)
    effects.add_if(uses(quantity.at) || uses(quantity.direction) || uses(quantity.on),
                   Effect::gauge);
  return effects;
}

std::vector<Output> outputs_of(std::span<const Quantity> quantities) {
  std::vector<Output> outputs;
  for (const auto& quantity : quantities) outputs.push_back(quantity.output);
  return outputs;
}

}  // namespace fieldcast::fem
