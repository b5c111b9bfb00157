#include "rom/heat/stepping_options.hpp"

#include <set>

#include "core/names.hpp"
#include "core/section.hpp"
#include "core/settings.hpp"
#include "fem/heat/distributed_loads.hpp"
#include "fem/heat/induction.hpp"
#include "rom/heat/input_fit.hpp"

namespace fieldcast::rom {
namespace {

namespace heat = fem::heat;

void require_timeless(const heat::Law& law) {
  if (law.uses_any("t"))
    throw InputError(law.place(),
                     "depends on the time t, but a stepping model is driven by its inputs. Make "
                     "this an input, and list that in reduced.driven.");
}

void check_loads(const heat::Description& description, std::span<const double> nominal) {
  for (const auto& term : description.terms) {
    const auto* inductor = dynamic_cast<const heat::Inductor*>(term.get());
    if (inductor == nullptr && dynamic_cast<const heat::Boundary*>(term.get()) == nullptr &&
        dynamic_cast<const heat::VolumeSource*>(term.get()) == nullptr)
      throw InputError(term->place,
                       "is a type of load that a stepping model cannot represent. Remove it, or "
                       "use type = \"field\" under [reduced].");
    for (const auto* law : term->laws())
      if (inductor == nullptr || law != &inductor->travel) require_timeless(*law);
    if (inductor == nullptr) continue;
    const auto moved = [&](double time) {
      return inductor->travel(nominal, {.t = time}) - inductor->travel(nominal);
    };
    constexpr int samples = 997;
    for (int i = 1; i <= samples; ++i)
      if (const double time = (*description.duration)(nominal)*i / samples;
          std::abs(moved(time) - time * moved(1)) > 1e-6 * std::abs(moved(time)) + 1e-9)
        throw InputError(inductor->travel.place(),
                         "must be steady in a stepping model. Write \"speed * t\", and list the "
                         "input speed in reduced.driven.");
  }
}

void check_bar(const heat::Problem& problem) {
  const auto& description = problem.description;
  const auto inductors = description.terms_of<heat::Inductor>();
  if (inductors.empty()) return;
  const auto& material = description.materials[0];
  if (!problem.body->lumped() || description.materials.size() > 1 ||
      !problem.loads.dirichlet_nodes().empty() || material.conductivity.uses_any("xyz") ||
      material.density.uses_any("xyz") || material.specific_heat.uses_any("xyz"))
    throw InputError(inductors[0]->place,
                     "in a stepping model needs order = 1, one uniform material and no fixed "
                     "temperatures. Change the model, or use type = \"field\" under [reduced].");
}

void check_outputs(const Study& study, const heat::ProblemFactory& factory) {
  const auto outputs = study.root.find("outputs");
  const auto& terms = factory.description.terms;
  for (const auto& monitor : factory.monitors) {
    const auto section = outputs->section().at(monitor.output.name).section();
    for (const auto* key : {"time", "history"})
      if (const auto setting = section.find(key))
        throw InputError(setting->place(),
                         "has no meaning in a stepping model, which gives its outputs at whatever "
                         "instant it is read. Leave it out.");
    for (const std::size_t term : monitor.terms)
      if (terms[term]->dirichlet_law() != nullptr)
        throw InputError(section.at("of").place(),
                         "names a fixed temperature, whose heat a stepping model does not give. "
                         "Use stored_energy, or make that boundary a strong convection.");
  }
  if (outputs) outputs->section().reject_unknown_keys();
}

bool same_body(const heat::Problem& a, const heat::Problem& b) {
  const auto near = [](const fem::Point& p, const fem::Point& q) { return p.isApprox(q, 1e-9); };
  if (!std::ranges::equal(a.body->mesh->points, b.body->mesh->points, near)) return false;
  for (std::size_t m = 0; m < a.curves.size(); ++m) {
    if (a.body->blocks[m].conduction != b.body->blocks[m].conduction ||
        a.body->blocks[m].volumes != b.body->blocks[m].volumes)
      return false;
    for (const auto curve : {&heat::MaterialCurves::conductivity, &heat::MaterialCurves::capacity})
      for (const double temperature : {heat::absolute_zero, 1e4})
        if ((*a.curves[m].*curve)(temperature).integral !=
            (*b.curves[m].*curve)(temperature).integral)
          return false;
  }
  return true;
}

/// An input must not move a boundary's edge, since the nodal loads would not be polynomials of it.
void require_fixed_borders(const heat::ProblemFactory& factory, std::span<const Input> inputs) {
  const auto nominal = nominal_values(inputs);
  const auto extent = [&](const fem::Selection& selection, std::span<const double> values) {
    const auto faces = selection.boundary(*factory.geometry.at(values).mesh, values);
    double shares = 0;
    for (int f = 0; f < faces.size(); ++f) shares += faces[f].element.share;
    return std::pair(faces.all_nodes(), std::lround(1e3 * shares));
  };
  std::vector<const fem::Selection*> selections;
  selections.reserve(factory.description.terms.size() + factory.monitors.size());
  for (const auto* boundary : factory.description.terms_of<heat::Boundary>())
    selections.push_back(&boundary->selection);
  for (const auto& monitor : factory.monitors)
    if (monitor.surface) selections.push_back(&*monitor.surface);
  for (const auto* selection : selections)
    for (std::size_t i = 0; i < inputs.size(); ++i)
      for (auto moved = nominal; const double end : {inputs[i].low, inputs[i].high}) {
        moved[i] = end;
        if (selection->uses_input(i) && extent(*selection, moved) != extent(*selection, nominal))
          throw InputError(selection->place(),
                           "moves over the surface with '{}', and a stepping model's boundaries "
                           "stay where they are. Make that a number, or use type = \"field\" under "
                           "[reduced].",
                           inputs[i].name);
      }
}

/// Whether an input changes the mesh or a material. It is tried at the extremes of every formula.
bool changes_body(heat::ProblemFactory& factory, const VariableSurvey& survey,
                  const heat::Problem& nominal, std::size_t input) {
  std::set<double> tried{nominal.inputs[input]};
  for (std::size_t k = 0; k < survey.variables().size(); ++k) {
    auto moved = nominal.inputs;
    moved[input] = survey.farthest_from(moved, k)[input];
    if (tried.insert(moved[input]).second &&
        !same_body(nominal, *factory.pose(moved, factory.geometry.at(moved))))
      return true;
  }
  return false;
}

}  // namespace

SteppingOptions::SteppingOptions(const Study& study, heat::ProblemFactory& factory)
    : excitation{study.inputs, survey_variables(study)} {
  const auto section = study.root.at("reduced").section();
  if (!factory.description.transient())
    throw InputError(section.at("type").place(),
                     "needs a transient model. Add a duration under [model], as long as a typical "
                     "history, or use type = \"field\".");
  if (const auto setting = section.find("tolerance"))
    tolerance = measured(*setting, measures::temperature_difference).positive_number();
  if (const auto setting = section.find("lumps"))
    aggregates = static_cast<int>(setting->integer(1, 1024));

  const auto nominal = nominal_values(study.inputs);
  const auto problem = factory.pose(nominal, factory.geometry.reference());
  check_loads(factory.description, nominal);
  check_bar(*problem);
  require_fixed_borders(factory, study.inputs);
  check_outputs(study, factory);

  for (const auto& setting : section.at("driven").list()) {
    const auto i = choice_index(setting, names_of(study.inputs));
    if (changes_body(factory, excitation.survey, *problem, i))
      throw InputError(setting.place(),
                       "'{}' changes the shape or a material, so it cannot vary in time. Take it "
                       "off this list; it may still differ from run to run.",
                       study.inputs[i].name);
    excitation.driven.push_back(i);
  }
  const auto design = study.root.find("design");
  if (const auto list = design ? design->section().find("constraints") : std::nullopt)
    for (const auto& item : list->list())
      excitation.constraints.emplace_back(item.text(), study.inputs, item.place());
}

}  // namespace fieldcast::rom
