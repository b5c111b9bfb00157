#include "fem/heat/problem_factory.hpp"

#include <nlohmann/json.hpp>

#include <utility>
#include "fem/body_summary.hpp"
#include "fem/heat/distributed_loads.hpp"
#include "fem/heat/properties.hpp"
#include "fem/heat/worst_case_inputs.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/mesh/surface_map.hpp"
#include "fem/session.hpp"

namespace fieldcast::fem::heat {
namespace {

double typical_temperature(const Description& description, const Mesh& mesh,
                           std::span<const double> inputs) {
  if (description.initial_temperature)
    return (*description.initial_temperature)(inputs, locals_at(mesh.points[0]));
  Range range;
  for (const auto* boundary : description.terms_of<Boundary>()) {
    const auto& law = boundary->temperature ? boundary->temperature : boundary->ambient;
    if (!law) continue;
    const Point point = boundary->sample_points(mesh, inputs, 1)[0];
    range.extend((*law)(inputs, locals_at(point)));
    // Near absolute zero radiation has no slope for Newton's method to follow.
    if (boundary->emissivity && range.high < -200) range.extend(100);
  }
  return range.span() >= 0 ? (range.low + range.high) / 2 : 20;
}

/// Rejects misspelt keys before meshing, which is slow and might fail with a less helpful message.
Geometry checked_geometry(const Study& study) {
  const auto model = study.root.at("model").section();
  Geometry geometry(model, study.inputs);
  static_cast<void>(model.find("type"));
  model.reject_unknown_keys();
  geometry.refuse_unreal_size();
  return geometry;
}

/// Whether a load or a property may be narrow enough to slip between the points of any mesh.
bool has_spatial_laws(const Description& description) {
  std::vector<const Law*> laws;
  for (const auto& material : description.materials)
    laws.insert(laws.end(), {&material.conductivity, &material.density, &material.specific_heat});
  return description.any_load_uses("xyz") ||
         std::ranges::any_of(laws, [](const Law* law) { return law->uses_any("xyz"); }) ||
         (description.transient() && description.initial_temperature->uses_any("xyz"));
}

/// The nested mesh rounds the facets of linear cells, which adds volume. That is wrong for a
/// polygon that already has its circle's area. If refinement leaves the volume unchanged, this
/// returns other levels of the geometry to compare with instead.
std::vector<MeshInstance> levels_of_equal_volume(const Geometry& geometry, const Mesh& mesh,
                                                 std::span<const double> inputs, int level) try {
  if (mesh.order != 1 || geometry.chooses_mesh()) return {};
  const double volume = measure_of(mesh.cells, mesh.points);
  const double missing = std::abs(SurfaceMap(mesh).missing_volumes().sum());
  if (missing < 1e-3 * volume) return {};
  const auto coarser = geometry.at(inputs, level - 1);
  const auto finer = geometry.at(inputs, level + 1);
  const auto growth = [](const Mesh& from, const Mesh& to) {
    return 1.0 * to.cells.size() / from.cells.size();
  };
  if (std::abs(measure_of(finer.mesh->cells, finer.mesh->points) - volume) > missing / 20 ||
      growth(mesh, *finer.mesh) < 2.5)
    return {};
  if (growth(*coarser.mesh, mesh) < 2.5) return {finer};
  return {finer, coarser};
} catch (const InputError&) {
  return {};  // A fixed mesh has no other levels.
}

}  // namespace

ProblemFactory::ProblemFactory(const Study& study, MPI_Comm comm)
    : description(study),
      monitors(read_monitors(study, description)),
      geometry(checked_geometry(study)),
      temperature(typical_temperature(description, *geometry.reference().mesh,
                                      nominal_values(study.inputs))),
      comm_(comm),
      inputs_(study.inputs) {
  for (const auto& material : description.materials)
    for (const Law* law : {&material.conductivity, &material.density, &material.specific_heat})
      matrices_use_inputs_ |= law->uses_any("xyz") && law->uses_inputs();
  if (geometry.chooses_mesh() && !monitors.empty()) refine(study.inputs);
}

/// Each rank does all of the work, so that the mesh is the same on any number of them.
void ProblemFactory::refine(std::span<const Input> inputs) {
  const auto nominal = nominal_values(inputs);
  auto worst_case = worst_case_inputs(description, geometry, inputs, temperature);
  const auto appraise_at = [&](const std::vector<double>& point, const MeshInstance& meshed) {
    const auto problem = pose_on(point, body_of(point, meshed, MPI_COMM_SELF));
    auto findings = estimator().examine(*problem, 0, nullptr);
    auto estimates = estimator().estimates(*problem, findings);
    findings.mesh.levels = {};
    if (point == nominal) examined_ = {point, meshed.mesh, std::move(findings)};
    return estimates;
  };
  const auto appraise = [&](const MeshInstance& meshed) {
    auto estimates = appraise_at(nominal, meshed);
    try {
      auto more = worst_case ? appraise_at(*worst_case, meshed) : ErrorEstimates();
      // The nominal point keeps a margin for other inputs; the worst case needs none.
      for (const auto& [half_width, tolerance, singular] : more.bands)
        estimates.bands.push_back({half_width, 2 * tolerance, singular});
      std::ranges::move(more.indicators, std::back_inserter(estimates.indicators));
    } catch (const std::runtime_error&) {
      worst_case.reset();  // The worst-case inputs may have no solution.
    }
    return estimates;
  };
  try {
    geometry.adapt(appraise, description.transient() ? 60'000 : 100'000);
  } catch (const std::runtime_error&) {
    // Other inputs may still be solvable, and a run at the nominal ones reports the failure.
  }
}

std::optional<std::vector<Band>> ProblemFactory::errors_from_coarser(const Problem& problem,
                                                                     const RunHistory& history,
                                                                     Fidelity fidelity) try {
  std::vector<std::unique_ptr<Problem>> coarser;
  int cells = problem.body->mesh->cells.size();
  for (const int down : {1, 2}) {
    const auto meshed = geometry.at(problem.inputs, fidelity.mesh - down);
    // Coarsening in only two directions divides the cell count by 2.25 instead of 3.4.
    if (std::exchange(cells, meshed.mesh->cells.size()) < 2.5 * meshed.mesh->cells.size())
      return std::nullopt;
    coarser.push_back(pose_on(problem.inputs, body_of(problem.inputs, meshed, comm_)));
  }
  return estimator().bands_from_levels(problem, history, fidelity.time, coarser);
} catch (const std::runtime_error&) {
  return std::nullopt;
}

std::vector<Band> ProblemFactory::errors(const Problem& problem, const RunHistory& history,
                                         Fidelity fidelity) {
  if (monitors.empty()) return {};
  const auto& mesh = problem.body->mesh;
  if (examined_ && examined_->mesh == mesh && examined_->inputs == problem.inputs &&
      fidelity.time == 0)
    return estimator().bands(problem, history, examined_->findings);

  // The nested mesh costs several solves. A large mesh uses it only if coarser meshes are
  // inconclusive, and a huge one never, for lack of memory.
  const int large = description.transient() && problem.body->lumped() ? 4'000 : 15'000;
  const bool huge = mesh->node_count() > 250'000 * problem.subdomain().ranks();
  const bool blind = has_spatial_laws(description);
  if (huge || (mesh->node_count() > large && !blind && !geometry.chooses_mesh())) {
    const auto bands = errors_from_coarser(problem, history, fidelity);
    const auto settled = [](const Band& band) { return band.ok() || band.singular; };
    if (bands && (huge || std::ranges::all_of(*bands, settled))) return *bands;
  }
  if (huge)
    throw WorkError(
        "the mesh is too large to be halved, and the geometry gives no coarser one. "
        "Share the solve among more ranks.");
  if (std::vector<std::unique_ptr<Problem>> others; !blind) {
    for (const auto& meshed :
         levels_of_equal_volume(geometry, *mesh, problem.inputs, fidelity.mesh))
      others.push_back(pose_on(problem.inputs, body_of(problem.inputs, meshed, comm_)));
    if (!others.empty())
      return estimator().bands_from_levels(problem, history, fidelity.time, others);
  }
  return estimator().bands(problem, history, estimator().examine(problem, fidelity.time, &history));
}

std::shared_ptr<const MaterialCurves> ProblemFactory::curves_of(std::size_t m,
                                                                const MeshedBody& body,
                                                                std::span<const double> inputs) {
  const auto field = [&](Property property) {
    return PropertyField(description.materials[m], property, inputs, body.blocks[m].origin,
                         temperature);
  };
  const auto conductivity = field(Property::conductivity);
  const auto capacity = field(Property::capacity);
  const auto fixed = [](const PropertyField& f) {
    return !f.uses_inputs() && !f.varies_in_space();
  };
  curves_.resize(description.materials.size());
  if (!curves_[m] || !fixed(conductivity) || !fixed(capacity))
    curves_[m] =
        std::make_shared<MaterialCurves>(MaterialCurves{conductivity.curve(), capacity.curve()});
  return curves_[m];
}

std::shared_ptr<const MeshedBody> ProblemFactory::body_of(std::span<const double> inputs,
                                                          const MeshInstance& meshed,
                                                          MPI_Comm comm) const {
  return std::make_shared<MeshedBody>(description, meshed.mesh, inputs, temperature, comm);
}

std::unique_ptr<Problem> ProblemFactory::pose(const std::vector<double>& inputs,
                                              const MeshInstance& meshed) {
  if (!body_ || body_->mesh != meshed.mesh || matrices_use_inputs_) {
    body_.reset();
    body_ = body_of(inputs, meshed, comm_);
  }
  return pose_on(inputs, body_);
}

std::unique_ptr<Problem> ProblemFactory::pose_on(const std::vector<double>& inputs,
                                                 std::shared_ptr<const MeshedBody> body) {
  std::vector<std::shared_ptr<const MaterialCurves>> curves;
  for (std::size_t m = 0; m < description.materials.size(); ++m)
    curves.push_back(curves_of(m, *body, inputs));
  return std::make_unique<Problem>(description, inputs, std::move(body), std::move(curves));
}

std::vector<Output> ProblemFactory::outputs() const {
  std::vector<Output> result;
  for (const auto& monitor : monitors) result.push_back(monitor.output);
  return result;
}

Effects ProblemFactory::effects(std::size_t input) const {
  auto found = description.effects(input);
  found.add_if(geometry.uses_input(input), Effect::shape);
  const auto uses = [&](const auto& value) { return value && value->uses_input(input); };
  for (const auto& monitor : monitors) {
    found.add_if(uses(monitor.at) || uses(monitor.minus) || uses(monitor.surface), Effect::gauge);
    found.add_if(uses(monitor.time), Effect::timing);
  }
  return found;
}

Json ProblemFactory::summary() const {
  const Mesh& mesh = *geometry.reference().mesh;
  const auto material_of = description.materials_of_cells(mesh);
  const auto nominal = nominal_values(inputs_);
  const auto density = [&](int cell, const Point& point) -> std::optional<double> {
    const auto& material = description.materials[material_of[cell]];
    if (!material.has_density) return std::nullopt;
    auto locals = locals_at(point);
    locals.T = temperature;
    return material.density(nominal, locals);
  };
  return summarise_body(mesh, density, description.units);
}

Json ProblemFactory::provenance() const {
  Json settings{{"analysis", description.transient() ? "transient heat" : "steady heat"},
                {"petsc_options", description.solver.petsc_options}};
  // The default is left out, so that results stored without this key still match.
  if (const auto method = description.solver.method; method != SolverOptions::Method::automatic)
    settings["method"] = SolverOptions::method_names[static_cast<int>(method)];
  if (description.transient()) {
    settings["stepping"] = description.always_implicit ? "implicit" : "auto";
    settings["time_tolerance"] =
        description.time_tolerance ? Json(*description.time_tolerance) : Json("default");
  }
  return {{"solver", solver_provenance()},
          {"mesh", geometry.provenance()},
          {"body", summary()},
          {"affects", list_effects(inputs_, [&](auto input) { return effects(input); })},
          {"settings", settings}};
}

}  // namespace fieldcast::fem::heat
