#include "rom/parametric/study_terms.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "fem/mesh/locator.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/reduced/affine_decomposition.hpp"
#include "fem/solid/weights.hpp"
#include "runtime/validity/input_formula.hpp"

namespace fieldcast::rom {
namespace {

using fem::product_of;

/// Wraps a value as a Setting, for constructors that parse one.
Setting stated(const Json& value, const Place& place) {
  return Section::parse("term = " + value.dump(), place.file).at("term");
}

struct FieldTerm {
  std::string factor;
  Expression shape;
};

/// The affine decomposition of a field. If it has none, the one term's shape depends on the inputs.
std::vector<FieldTerm> field_terms(const Expression& field, std::span<const Input> inputs) {
  const auto terms = field.uses_inputs() ? affine_terms(field.text(), inputs) : std::nullopt;
  if (!terms) return {{"1", field}};
  std::vector<FieldTerm> found;
  for (const auto& [coefficient, shape] : *terms)
    found.push_back({coefficient, Expression(stated(shape, field.place()), inputs, "xyz")});
  return found;
}

/// Calls `visit(axis, factor, size)` for each component that is not plainly zero.
void for_each_component(const fem::VectorExpression& vector, const auto& visit) {
  for (int axis = 0; axis < 3; ++axis) {
    Expression size = vector.components()[axis];
    const auto factor = fem::take_factor(size);
    if (size({}) != 0) visit(axis, factor, size({}));
  }
}

void add_surface_terms(const fem::Solid& solid, const fem::Load& load,
                       std::vector<LoadTerm>& terms) {
  const auto add = [&](const std::string& factor, const auto member, const auto& value) {
    fem::Load unit = load.blank();
    unit.*member = value;
    terms.push_back({factor, fem::Loading(solid, {&unit, 1}, std::nullopt).loads()});
  };
  if (load.pressure)
    for (const auto& [factor, shape] : field_terms(*load.pressure, solid.structure.inputs))
      add(factor, &fem::Load::pressure, shape);
  for (int axis = 0; load.traction && axis < 3; ++axis)
    for (const auto& [factor, shape] :
         field_terms(load.traction->components()[axis], solid.structure.inputs)) {
      Json vector{0, 0, 0};
      vector[axis] = shape.text();
      add(factor, &fem::Load::traction,
          fem::VectorExpression(stated(vector, load.where.place()), solid.structure.inputs, "xyz"));
    }
  for (const auto member : {&fem::Load::force, &fem::Load::moment}) {
    if (!(load.*member)) continue;
    for_each_component(*(load.*member), [&](int axis, const std::string& factor, double size) {
      std::array<double, 3> vector{};
      vector.at(axis) = size;
      add(factor, member, fem::VectorExpression(stated(vector, load.where.place()), {}));
    });
  }
}

void add_weight_terms(const fem::Solid& solid, const fem::VectorExpression& gravity,
                      std::vector<LoadTerm>& terms) {
  const auto add_nodal = [&](const std::string& scale, const fem::Vectors& weights) {
    const fem::Vectors loads = solid.partition.share_of(solid.unknowns.loads(weights));
    for_each_component(gravity, [&](int axis, const std::string& factor, double size) {
      terms.push_back({product_of(factor, scale), size * loads.col(axis)});
    });
  };
  fem::for_each_weight_term(solid, add_nodal);
  for (const auto& layer : solid.structure.surface_terms) {
    if (layer.kind() != fem::SurfaceTerm::Kind::spread_mass) continue;
    Expression mass = layer.densities()[0];
    const auto scale = fem::take_factor(mass);
    add_nodal(scale, mass({}) * fem::spread_weights(solid, layer));
  }
  const auto add_attached = [&](const fem::Attachment& attachment, const fem::SparseColumns& unit) {
    for (const auto& part : attachment.parts(solid.inputs))
      for_each_component(gravity, [&](int axis, const std::string& factor, double size) {
        if (part.is_mass && !part.matrix.col(axis).isZero(0))
          terms.push_back({product_of(factor, part.factor),
                           unit.share(solid.partition) * part.matrix.col(axis) * size});
      });
  };
  for (const auto& body : solid.unknowns.bodies())
    for (const auto& placed : body.attachments)
      add_attached(*placed.source, body.loads_at(placed.spread.centroid()));
  for (const auto& joint : solid.unknowns.joints()) add_attached(*joint.source, joint.loads);
}

/// Calls `visit(factor)` for each affine term of one material's thermal strain, with only that term
/// applied to `unit`. Afterwards `unit` has no thermal strain.
void for_each_thermal_term(fem::Solid& unit, int material, const auto& visit) {
  const auto& structure = unit.structure;
  if (!structure.temperature) return;
  for (auto& each : unit.materials) each.thermal_expansion = Expression();
  Expression expansion = *structure.materials[material].thermal_expansion;
  const auto scale = fem::take_factor(expansion);
  unit.materials[material].thermal_expansion = expansion;
  for (const auto& [factor, shape] : field_terms(*structure.temperature, structure.inputs)) {
    unit.temperature = shape;
    visit(product_of(scale, factor));
  }
  unit.temperature.reset();
}

/// A material's stresses, as a sum of terms. Where they do not split, its inputs are not affine.
std::vector<fem::ElasticPart> stress_parts(const fem::Solid& solid, int material) {
  if (fem::has_plain_stresses(solid.structure))
    return fem::elastic_parts(solid.materials[material], solid.structure);
  return {{"1", solid.materials[material]}};
}

void add_thermal_terms(const fem::Solid& solid, std::vector<LoadTerm>& terms) {
  fem::Solid unit = solid;
  for (int material = 0; material < std::ssize(solid.materials); ++material) {
    for (const auto& part : stress_parts(solid, material)) {
      unit.materials[material] = part.unit;
      for_each_thermal_term(unit, material, [&](const std::string& thermal) {
        terms.push_back({product_of(part.factor, thermal), fem::initial_loads(unit)});
      });
    }
  }
}

/// Whether bolts load the structure, by their preload or their thermal strain.
bool has_bolt_loads(const fem::Structure& structure) {
  return structure.has_preload() ||
         (structure.temperature && std::ranges::any_of(structure.attachments, [](const auto& each) {
            return each.bolt().has_value();
          }));
}

/// Whether an input changes stresses or initial loads in a way that has no affine decomposition.
bool reshapes_stresses(const fem::Structure& structure, std::span<const fem::Quantity> gauges,
                       std::size_t input) {
  const auto effects = structure.effects(input);
  // The tightening of a bolt depends on the stiffness of all that it clamps.
  if (has_bolt_loads(structure))
    return effects.has(fem::Effect::stiffness) || effects.has(fem::Effect::thermal_strain);
  const auto uses = [&](const fem::Material& material) {
    return material.elasticity_uses(input) ||
           (material.orthotropy && material.expansion_uses(input));
  };
  const auto is_read = [](const fem::Quantity& gauge) {
    return gauge.kind == fem::Quantity::Kind::stress;
  };
  return !fem::has_plain_stresses(structure) &&
         (structure.temperature || std::ranges::any_of(gauges, is_read)) &&
         (std::ranges::any_of(structure.materials, uses) ||
          std::ranges::any_of(structure.members,
                              [&](const auto& entry) { return entry.set->uses_input(input); }));
}

}  // namespace

std::vector<std::size_t> nonaffine_inputs(const fem::Structure& structure,
                                          std::span<const fem::Quantity> gauges, bool prestressed) {
  std::vector<Expression> fixed;  // The parts that are left once the factors are taken out.
  const auto add_shapes = [&](const std::optional<Expression>& field) {
    if (!field) return;
    for (const auto& term : field_terms(*field, structure.inputs)) fixed.push_back(term.shape);
  };
  add_shapes(structure.temperature);
  for (const auto& load : structure.loads) {
    add_shapes(load.pressure);
    if (load.traction) std::ranges::for_each(load.traction->components(), add_shapes);
  }
  for (const auto& material : structure.materials)
    if (structure.temperature) fem::take_factor(fixed.emplace_back(*material.thermal_expansion));
  for (const auto& gauge : gauges)
    for (const auto* vector : {&gauge.at, &gauge.direction})
      if (*vector) std::ranges::copy((*vector)->components(), std::back_inserter(fixed));

  const auto reshaping = fem::reshaping_inputs(structure, prestressed);
  std::vector<std::size_t> found;
  for (std::size_t input = 0; input < structure.inputs.size(); ++input)
    if (std::ranges::count(reshaping, static_cast<int>(input)) > 0 ||
        reshapes_stresses(structure, gauges, input) ||
        std::ranges::any_of(fixed, [&](const auto& each) { return each.uses_input(input); }) ||
        std::ranges::any_of(structure.loads,
                            [&](const auto& load) { return load.where.uses_input(input); }))
      found.push_back(input);
  return found;
}

std::vector<LoadTerm> load_terms(const fem::Solid& solid) {
  std::vector<LoadTerm> terms;
  for (const auto& load : solid.structure.loads) add_surface_terms(solid, load, terms);
  if (const auto& gravity = solid.structure.gravity) add_weight_terms(solid, *gravity, terms);
  if (has_bolt_loads(solid.structure))
    terms.push_back({"1", fem::initial_loads(solid)});
  else if (solid.structure.temperature)
    add_thermal_terms(solid, terms);
  return terms;
}

std::vector<ScalarTerm> own_mass_terms(const fem::Solid& solid) {
  std::vector<ScalarTerm> terms;
  fem::for_each_weight_term(solid, [&](const std::string& factor, const fem::Vectors& weights) {
    terms.push_back({factor, fem::mass_of(weights, solid)});
  });
  return terms;
}

void for_each_gauge_term(const fem::Solid& solid, std::span<const fem::Quantity> gauges,
                         const std::function<void(const GaugeTerm&)>& visit) {
  if (std::ranges::none_of(gauges, [](const auto& gauge) { return gauge.at.has_value(); })) return;
  const fem::Locator locator(solid.mesh);
  fem::Solid unit = solid;
  unit.temperature.reset();
  for (std::size_t i = 0; i < gauges.size(); ++i) {
    const auto& gauge = gauges[i];
    if (gauge.kind == fem::Quantity::Kind::displacement) visit({i, "1", unit, true});
    if (gauge.kind != fem::Quantity::Kind::stress) continue;
    const int cell = fem::locate(gauge, solid, locator).location.cell;
    const int home = solid.material_of_cell[cell];
    for (int material = 0; material < std::ssize(solid.materials); ++material) {
      for (const auto& part : stress_parts(solid, material)) {
        const auto& factor = gauge.direction ? part.strain_factor : part.factor;
        if (factor.empty()) continue;
        unit.materials[material] = part.unit;
        const bool applies = material == home;
        visit({i, factor, unit, applies});
        for_each_thermal_term(unit, material, [&](const std::string& thermal) {
          // A laminate's stress has a thermal term for each of its materials.
          visit({i, product_of(factor, thermal), unit, applies || cell >= solid.mesh.solid_count,
                 true});
        });
      }
    }
  }
}

}  // namespace fieldcast::rom
