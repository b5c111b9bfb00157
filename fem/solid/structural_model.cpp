#include "fem/solid/structural_model.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/stopwatch.hpp"
#include "fem/session.hpp"
#include "fem/solid/elements/elements.hpp"
#include "fem/solid/errors/omitted_effects.hpp"
#include "fem/solid/heat_field.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/loose_contact.hpp"
#include "fem/solid/stiffness_cache.hpp"

namespace fieldcast::fem {

namespace {

/// The nominal inputs, with each zero load moved to its extreme, since no load shows no error.
std::vector<double> inputs_under_load(const Structure& structure) {
  auto values = structure.nominal;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto& input = structure.inputs[i];
    const auto effects = structure.effects(i);
    if (values[i] == 0 && !effects.has(Effect::shape) &&
        (effects.has(Effect::load) || effects.has(Effect::thermal_strain)))
      values[i] = input.high > -input.low ? input.high : input.low;
  }
  return values;
}

/// Throws InputError unless the heat study's body covers some of the nodes of each part.
void require_temperatures(const Solid& solid) {
  constexpr int most_checked = 500;
  const Mesh& mesh = solid.mesh;
  for (int c = 0; c < mesh.cells.size(); c += 1 + mesh.cells.size() / most_checked) {
    const Point centre = centre_of(mesh.cells[c], mesh.points);
    // A beam's axis may lie outside its section, and a shell's surface beside its wall.
    double reach = 0;
    if (c >= mesh.solid_count) {
      const auto section = solid.set_of(c).section(solid.inputs, locals_at(centre));
      reach = c < mesh.first_line()
                  ? section.size
                  : 2 * std::sqrt(
                            section.size +
                            section.stiffness.diagonal().tail(section.stiffness.rows() / 3).sum() /
                                section.stiffness(0, 0));
    }
    for (const int node : mesh.cells[c].corners())
      solid.structure.heat->require_within(solid.inputs, mesh.points[node], reach);
  }
}

}  // namespace

StructuralModel::StructuralModel(const Analysis& analysis, MPI_Comm comm, Structure::Time time,
                                 std::initializer_list<Quantity::Kind> kinds, bool takes_preload)
    : comm_(comm),
      structure_(analysis, time, takes_preload),
      quantities_(read_quantities(analysis, structure_, kinds)),
      preloaded_(structure_.under(structure_.preload)) {
  auto& shared = analysis.commons->stiffness;
  stiffness_ = shared = shared ? shared : std::make_shared<StiffnessCache>();
  if (structure_.heat || takes_preload || analysis.outputs) stiffness_->keep_last();
  static_cast<void>(structure_.analysis.find("type"));
}

void StructuralModel::prepare(std::span<StructuralModel* const> models,
                              const Analysis::Commons& commons) {
  const auto& section = models[0]->structure_.section;
  if (const auto cases = section.untracked().find("load_cases"))
    for (const auto& [name, setting] : cases->section().entries())
      if (!commons.used_load_cases.contains(name))
        throw InputError(setting.place(),
                         "acts in no analysis. Name it in a `combination` or a `preload`, as in "
                         "combination = {{ {} = 1 }}, or remove it.",
                         name);
  // A misspelt key would otherwise show as some other fault, and only after meshing.
  static_cast<void>(section.find("type"));
  section.reject_unknown_keys();
  for (const auto* model : models)
    for (const auto& quantity : model->quantities_) quantity.section.reject_unknown_keys();

  models[0]->geometry().refuse_unreal_size();
  for (const auto* model : models) model->check(*model->solid_for({model->structure_.nominal}));
  if (models[0]->geometry().chooses_mesh()) adapt_mesh(models);
  for (auto* model : models)
    if (model->structure_.heat) model->refine_heat();
}

std::vector<Output> StructuralModel::outputs() const {
  auto all = outputs_of(quantities_);
  if (structure_.can_yield()) all.push_back(yield_ratio_of(structure_).output);
  return all;
}

Json StructuralModel::provenance() const {
  const auto& solver = structure_.solver;
  Json all{{"solver", solver_provenance()},
           {"mesh", structure_.geometry.provenance()},
           {"body", structure_.summary()},
           {"affects", list_effects(structure_.inputs, [&](auto input) { return effects(input); })},
           {"settings",
            {{"method", SolverOptions::method_names[static_cast<int>(solver.method)]},
             {"tolerance", solver.tolerance},
             {"petsc_options", solver.petsc_options}}}};
  if (structure_.heat) all["heat"] = structure_.heat->provenance();
  if (structure_.can_yield()) all["limits"][yield_ratio_of(structure_).output.name] = 1;
  return all;
}

Result StructuralModel::solve(const Request& request) {
  const bool known = nominal_ && request.estimate_errors && request.inputs == structure_.nominal &&
                     request.fidelity == Fidelity() && request.paraview.empty() &&
                     !request.keep_fields;
  if (structure_.heat) structure_.heat->set_fidelity(request.fidelity);
  Result result = known && !structure_.heat ? *nominal_ : solve_alone(request);
  if (structure_.heat) require_temperatures(*solid_for(request));
  add_section_errors(request, result);
  if (!structure_.heat) return result;
  if (request.estimate_errors) add_heat_errors(request, result);
  std::ranges::copy(structure_.heat->notes(), std::back_inserter(result.notes));
  return result;
}

void StructuralModel::add_section_errors(const Request& request, Result& result) const {
  if (!request.estimate_errors || structure_.members.empty()) return;
  const double spread = modulus_spread(*solid_for(request));
  widen(
      1.5 * spread,
      fmt::format("The modulus differs by up to {:.0f}% from that in the middle of a shell's or "
                  "beam's section, which stands for all of it. The errors allow for that. A solid "
                  "has no such limit.",
                  100 * spread),
      result);
}

void StructuralModel::widen(double share, std::string note, Result& result) const {
  const double tolerances = share / structure_.geometry.tolerance();
  for (std::size_t i = 0; i < quantities_.size(); ++i)
    if (quantities_[i].kind != Quantity::Kind::mass)
      result.errors[i].half_width += tolerances * result.errors[i].tolerance;
  if (tolerances > 0.5) result.notes.push_back(std::move(note));
}

double StructuralModel::add_heat_errors(const Request& request, Result& result) {
  // A mesh level removes at least half of the error. The rest is a margin.
  constexpr double error_per_change = 2.5;
  structure_.heat->set_fidelity({request.fidelity.mesh + 1, request.fidelity.time + 1});
  const Result finer = solve_alone({request.inputs, request.fidelity});
  structure_.heat->set_fidelity(request.fidelity);
  double worst = 0;
  for (std::size_t i = 0; i < quantities_.size(); ++i) {
    auto& band = result.errors[i];
    const double error = error_per_change * std::abs(finer.outputs[i] - result.outputs[i]);
    band.half_width += error;
    if (!band.singular && error > worst * band.tolerance) worst = error / band.tolerance;
  }
  if (worst > 0.5)
    result.notes.emplace_back(
        "Much of the error comes from the heat study, whose mesh is too coarse for stresses.");
  return worst;
}

void StructuralModel::refine_heat() try {
  const Request request{.inputs = inputs_under_load(structure_), .estimate_errors = true};
  if (!structure_.heat->can_refine()) return;
  for (Result result = nominal_ ? *nominal_ : solve_alone(request);
       add_heat_errors(request, result) > 0.3 && structure_.heat->can_refine();
       result = solve_alone(request))
    structure_.heat->refine();
} catch (const std::runtime_error&) {
  // Other inputs may still solve, and will report their own errors.
}

void StructuralModel::adapt_mesh(std::span<StructuralModel* const> models) {
  const auto forget = [](StructuralModel* model) {
    model->last_solid_.reset();
    model->forget_mesh();
  };
  const auto appraise = [&](const MeshInstance&) {
    ErrorEstimates all;
    for (auto* model : models) {
      forget(model);
      model->nominal_ = model->solve_alone(
          {.inputs = inputs_under_load(model->structure_), .estimate_errors = true});
      std::ranges::move(model->estimates_.bands, std::back_inserter(all.bands));
      std::ranges::move(model->estimates_.indicators, std::back_inserter(all.indicators));
    }
    return all;
  };
  // Each rank refines serially, so that the mesh does not depend on the number of ranks.
  MPI_Comm together = models[0]->comm_;
  int most_nodes = std::numeric_limits<int>::max();
  for (auto* model : models) {
    model->comm_ = MPI_COMM_SELF;
    most_nodes = std::min(most_nodes, model->most_nodes());
  }
  bool failed = false;
  try {
    models[0]->structure_.geometry.adapt(appraise, most_nodes);
  } catch (const std::runtime_error&) {
    // Other inputs may still solve on this mesh, and will report their own errors.
    failed = true;
  }
  for (auto* model : models) {
    model->comm_ = together;
    if (failed || inputs_under_load(model->structure_) != model->structure_.nominal)
      model->nominal_.reset();
    if (!Communicator(together).alone()) forget(model);
  }
}

StructuralModel::Prestressed StructuralModel::prestressed(std::shared_ptr<const Solid> solid,
                                                          const System::Needs& needs) const {
  Prestressed state{.solid = std::move(solid)};
  state.system = stiffness_->system_of(state.solid);
  if (!state.solid->structure.loaded()) return state;
  state.displacements = equilibrium(*state.solid, state.system->solver());
  state.system.reset();
  state.system = make_system(state.solid, {needs.mass, true, needs.repeats, &state.displacements});
  return state;
}

std::shared_ptr<const Solid> StructuralModel::preloaded_solid(const Request& request) const {
  return preloaded_.loaded() ? std::make_shared<const Solid>(preloaded_, request, comm_) : nullptr;
}

void StructuralModel::hand_over(const Request& request, const Solid& solid,
                                const std::function<std::vector<Field>()>& fields, Result& result) {
  if (!request.keep_fields && request.paraview.empty()) return;
  auto all = fields();
  if (!request.paraview.empty())
    solid.partition.on_first_rank([&] { write_vtu(request.paraview, solid.mesh, all); });
  if (!request.keep_fields) return;
  result.fields = std::move(all);
  result.fields.insert(result.fields.begin(), position_field(solid.mesh));
  if (const auto& nodes = solid.mesh.deck_nodes; !nodes.empty())
    result.fields.push_back({"deck_node", 1, {nodes.begin(), nodes.end()}});
}

void StructuralModel::state_errors(std::vector<OutputError> errors, Result& result) {
  estimates_ = estimates_of(std::move(errors));
  result.errors.assign(estimates_.bands.begin(),
                       estimates_.bands.begin() + std::ssize(quantities_));
  // The yield ratio is that of this mesh, since its peak is often singular.
  if (structure_.can_yield()) result.errors.emplace_back();
}

std::vector<Result> StructuralModel::run(std::span<const Request> requests) {
  std::vector<Result> results;
  for (const auto& request : requests) {
    const Stopwatch stopwatch;
    std::optional<Result> result;
    std::string obstacle;
    try {
      if (structure_.solver.share && !structure_.heat && request.paraview.empty())
        result = solve_reduced(request);
      if (result) add_section_errors(request, *result);
    } catch (const std::runtime_error& error) {
      // The full solve below decides whether the point fails, and why.
      obstacle = error.what();
      result.reset();
    }
    results.push_back(result ? std::move(*result) : Model::run({&request, 1})[0]);
    if (!obstacle.empty() && results.back().ok())
      results.back().notes.push_back(
          "Some points could not share their work, and were solved alone, which is slower: " +
          obstacle);
    results.back().seconds = stopwatch.seconds();
  }
  return results;
}

ReducedBasis& StructuralModel::reduced_basis(const ReducedBasis::Needs& needs) {
  if (const auto known = obstacles_.find(needs.level); known != obstacles_.end())
    throw WorkError("{}", known->second);
  try {
    subspaces_.try_emplace(needs.level, structure_, comm_, needs);
  } catch (const WorkError& error) {
    throw WorkError(
        "{}", obstacles_[needs.level] = fmt::format("at the nominal inputs, {}", error.what()));
  }
  auto& subspace = subspaces_.at(needs.level);
  subspace.keep_small();
  return subspace;
}

void StructuralModel::check(const Solid& nominal) const {
  const Mesh& mesh = nominal.mesh;
  for (const auto* loads : {&structure_.loads, &structure_.preload.loads})
    for (const auto& load : *loads) static_cast<void>(load.cells(mesh, nominal.inputs));
  static_cast<void>(make_gauges(quantities_, nominal));
  CellValues values;
  for (int c = 0; c < mesh.cells.size(); ++c) {
    const auto& material = nominal.material(c);
    for (const auto* property : {&material.youngs_modulus, &material.poisson_ratio,
                                 material.density ? &*material.density : nullptr}) {
      if (property == nullptr || !property->uses_any("xyz")) continue;
      values.map(mesh.cells[c], mesh.points);
      static_cast<void>(nominal.at_points(*property, values));
    }
  }
  Elements elements(nominal);
  const double diagonal = bounding_box(mesh).diagonal().norm();
  for (int c = mesh.solid_count; c < mesh.cells.size(); ++c) {
    const auto& member = elements.member_at(c);
    static_cast<void>(member.axes(member.values().shapes(0)));
    const double size = member.section(0).size;
    if (const double across = c < mesh.first_line() ? size : std::sqrt(size);
        !structure_.from_deck && nominal.set_of(c).rotates() && across > 2 * diagonal)
      throw InputError(
          structure_.members[nominal.layout().set_of(c)].region.place(),
          "has a section {:.3g} {} across, in a body of only {:.3g}. State the unit of its "
          "sizes, as in \"12 mm\".",
          across, structure_.units.symbol(measures::length), diagonal);
  }
  refuse_loose_contact(nominal);
}

std::shared_ptr<const Solid> StructuralModel::solid_for(const Request& request) const {
  if (!last_solid_ || last_solid_->inputs != request.inputs ||
      last_level_ != request.fidelity.mesh) {
    last_solid_.reset();
    last_solid_ = std::make_shared<const Solid>(structure_, request, comm_);
    last_level_ = request.fidelity.mesh;
  }
  return last_solid_;
}

}  // namespace fieldcast::fem
