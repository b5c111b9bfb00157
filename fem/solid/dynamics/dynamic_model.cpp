#include "fem/solid/dynamics/dynamic_model.hpp"

#include <nlohmann/json.hpp>

#include "core/settings.hpp"
#include "fem/models.hpp"

namespace fieldcast::fem {
namespace {

constexpr std::string_view needs_equilibrium = "Finding its equilibrium";
/// Each refinement runs the whole motion again, so it stops sooner than for one solve.
constexpr int most_stepped_nodes = 20'000;

}  // namespace

DynamicModel::DynamicModel(const Study& study, MPI_Comm comm)
    : StructuralModel(study, comm, Structure::Time::present,
                      {Quantity::Kind::mass, Quantity::Kind::displacement, Quantity::Kind::stress,
                       Quantity::Kind::acceleration}),
      duration_(measured(structure_.section.at("duration"), measures::time), study.inputs, "",
                positive),
      checkpoint_interval_(read_checkpoint_interval(structure_.section)) {
  const auto& model = structure_.section;
  if (const auto step = model.find("time_step"))
    time_step_.emplace(measured(*step, measures::time), study.inputs, "", positive);
  if (const auto tolerance = model.find("time_tolerance"))
    tolerance_ = number_between(*tolerance, 1e-6, 0.1);
  if (const auto start = model.find("initial_state"))
    settled_ = start->choice({"unloaded", "equilibrium"}) == "equilibrium";
  if (const auto prestress = model.find("prestress")) prestress_ = prestress->flag();
  for (const auto& quantity : quantities_) read_timing(quantity.section, study.inputs);
  static_cast<void>(readings(structure_.nominal));

  structure_.require_density("a dynamic model");
  check(settled_ || prestress_ ? needs_equilibrium : "");
  identity_ = model.canonical();
  for (const auto& quantity : quantities_) identity_ += quantity.section.canonical();
  adapt_mesh(most_stepped_nodes);
}

Effects DynamicModel::effects(std::size_t input) const {
  auto found = StructuralModel::effects(input);
  found.add_if(duration_.uses_input(input) || (time_step_ && time_step_->uses_input(input)),
               Effect::timing);
  for (const auto& [statistic, time] : timings_)
    found.add_if(time && time->uses_input(input), Effect::timing);
  return found;
}

Result DynamicModel::solve_alone(const Request& request) {
  const auto solid = solid_for(request);
  if (settled_ || prestress_) solid->require_restraint(needs_equilibrium);
  const auto settings = this->settings(request);
  auto wanted = readings(request.inputs);
  auto gauges = make_gauges(quantities_, *solid);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    wanted[i].gauge = std::move(gauges[i]);
    wanted[i].of_acceleration = quantities_[i].kind == Quantity::Kind::acceleration;
  }
  Checkpoint checkpoint(solid->partition, request,
                        identity_ + provenance().dump() + request.paraview.string(),
                        checkpoint_interval_);

  Transient transient(*solid, settings, wanted, checkpoint);
  const auto outcome = transient.run();
  Result result = solid->start_result();
  if (request.estimate_errors) state_errors(transient.errors(quantities_, outcome.steps), result);
  checkpoint.remove();
  std::ranges::copy(checkpoint.notes(), std::back_inserter(result.notes));
  result.outputs = outcome.values;
  result.time_step = settings.duration / outcome.steps;
  result.figures["steps"] = outcome.steps;
  result.figures["superposed"] = outcome.superposed ? 1 : 0;
  if (request.keep_fields) result.fields = placed_fields_of(*solid, outcome.displacements);
  return result;
}

Transient::Settings DynamicModel::settings(const Request& request) const {
  return {.duration = duration_(request.inputs),
          .damping = structure_.damping(request.inputs),
          .settled = settled_,
          .prestress = prestress_,
          .time_step = time_step_ ? (*time_step_)(request.inputs) : 0,
          .tolerance = tolerance_,
          .level = request.fidelity.time,
          .fields = request.paraview,
          .traced = request.estimate_errors};
}

void DynamicModel::read_timing(const Section& section, std::span<const Input> inputs) {
  auto& [statistic, time] = timings_.emplace_back();
  const auto instant = section.find("time");
  if (instant) time.emplace(measured(*instant, measures::time), inputs, "", non_negative);
  const auto over_time = section.find("over_time");
  if (!over_time) return;
  if (instant) throw InputError(over_time->place(), "stands beside 'time'. Keep one of the two.");
  statistic = static_cast<HistoryOutput::Statistic>(
      1 + choice_index(*over_time, {"max", "min", "peak", "rms"}));
}

std::vector<HistoryOutput> DynamicModel::readings(std::span<const double> inputs) const {
  const double duration = duration_(inputs);
  std::vector<HistoryOutput> result;
  for (const auto& [statistic, time] : timings_) {
    result.push_back({statistic, time ? (*time)(inputs) : duration});
    if (result.back().time > duration)
      throw InputError(time->place(),
                       "is {:g} s, after the run ends at {:g} s. Raise model.duration.",
                       result.back().time, duration);
  }
  return result;
}

std::unique_ptr<Model> make_dynamic_model(const Study& study, MPI_Comm comm) {
  return std::make_unique<DynamicModel>(study, comm);
}

}  // namespace fieldcast::fem
