#include "fem/heat/workbench.hpp"

#include <nlohmann/json.hpp>

#include "fem/heat/properties.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/session.hpp"

namespace fieldcast::fem::heat {
namespace {

double typical_temperature(const Description& description, const Mesh& mesh,
                           std::span<const double> inputs) {
  if (description.initial_temperature)
    return (*description.initial_temperature)(inputs, locals_at(mesh.points[0]));
  Range range;
  for (const auto& boundary : description.boundaries) {
    const auto& law = boundary.temperature ? boundary.temperature : boundary.ambient;
    if (!law) continue;
    const Point& point = mesh.points[boundary.selection.nodes(mesh, inputs)[0]];
    range.extend((*law)(inputs, locals_at(point)));
    // Near absolute zero radiation has no slope for Newton's method to follow.
    if (boundary.emissivity && range.high < -200) range.extend(100);
  }
  return range.span() >= 0 ? (range.low + range.high) / 2 : 20;
}

/// Misspelt keys are named before the time goes into a mesh, or they cause a stranger error.
Geometry checked_geometry(const Study& study) {
  const auto model = study.root.at("model").section();
  Geometry geometry(model, study.inputs);
  static_cast<void>(model.find("type"));
  model.reject_unknown_keys();
  return geometry;
}

}  // namespace

Workbench::Workbench(const Study& study, MPI_Comm comm)
    : description(study),
      gauges(read_gauges(study, description)),
      geometry(checked_geometry(study)),
      temperature(typical_temperature(description, *geometry.reference().mesh,
                                      nominal_values(study.inputs))),
      comm_(comm) {
  for (const auto& material : description.materials)
    for (const Law* law : {&material.conductivity, &material.density, &material.specific_heat})
      matrices_use_inputs_ |= law->uses_any("xyz") && law->uses_inputs();
}

std::shared_ptr<const Matter> Workbench::matter_of(std::size_t m, std::span<const double> inputs) {
  const auto field = [&](Property property) {
    return PropertyField(description.materials[m], property, inputs, body_->zones[m].origin,
                         temperature);
  };
  const auto conductivity = field(Property::conductivity);
  const auto capacity = field(Property::capacity);
  const auto fixed = [](const PropertyField& f) {
    return !f.uses_inputs() && !f.varies_in_space();
  };
  matter_.resize(description.materials.size());
  if (!matter_[m] || !fixed(conductivity) || !fixed(capacity))
    matter_[m] = std::make_shared<Matter>(Matter{conductivity.curve(), capacity.curve()});
  return matter_[m];
}

std::unique_ptr<Problem> Workbench::pose(const std::vector<double>& inputs, const Meshed& meshed) {
  if (!body_ || body_->mesh != meshed.mesh || matrices_use_inputs_) {
    body_.reset();
    body_ = std::make_shared<Body>(description, meshed.mesh, inputs, temperature, comm_);
  }
  std::vector<std::shared_ptr<const Matter>> matter;
  for (std::size_t m = 0; m < description.materials.size(); ++m)
    matter.push_back(matter_of(m, inputs));
  return std::make_unique<Problem>(description, inputs, body_, std::move(matter));
}

std::vector<Output> Workbench::outputs() const {
  std::vector<Output> result;
  for (const auto& gauge : gauges) result.push_back(gauge.output);
  return result;
}

Json Workbench::provenance() const {
  Json settings{{"analysis", description.transient() ? "transient heat" : "steady heat"},
                {"petsc_options", description.petsc_options}};
  if (description.transient()) {
    settings["stepping"] = description.always_implicit ? "implicit" : "auto";
    settings["time_tolerance"] =
        description.time_tolerance ? Json(*description.time_tolerance) : Json("default");
  }
  return {{"solver", solver_provenance()}, {"mesh", geometry.provenance()}, {"settings", settings}};
}

}  // namespace fieldcast::fem::heat
