#include "fem/solid/dynamics/dynamic_model.hpp"

#include <nlohmann/json.hpp>

#include "core/settings.hpp"

namespace fieldcast::fem {
namespace {

constexpr std::string_view needs_equilibrium = "Finding its equilibrium";

}  // namespace

DynamicModel::DynamicModel(const Analysis& analysis, MPI_Comm comm)
    : StructuralModel(analysis, comm, Structure::Time::present,
                      {Quantity::Kind::mass, Quantity::Kind::displacement, Quantity::Kind::stress,
                       Quantity::Kind::acceleration}),
      duration_(measured(analysis.keys.at("duration"), measures::time), structure_.inputs, "",
                positive),
      checkpoint_interval_(read_checkpoint_interval(analysis.keys)) {
  const auto& model = analysis.keys;
  if (const auto step = model.find("time_step"))
    time_step_.emplace(measured(*step, measures::time), structure_.inputs, "", positive);
  if (const auto tolerance = model.find("time_tolerance"))
    tolerance_ = number_between(*tolerance, 1e-6, 0.1);
  if (const auto start = model.find("initial_state"))
    settled_ = start->choice({"unloaded", "equilibrium"}) == "equilibrium";
  if (const auto prestress = model.find("prestress")) prestress_ = prestress->flag();
  for (const auto& quantity : quantities_)
    timings_.push_back({quantity.section, structure_.inputs, {"max", "min", "peak", "rms"}});
  static_cast<void>(readings(structure_.nominal));

  structure_.require_density("a dynamic model");
  structure_.require_plain_loads("a dynamic model");
  structure_.damping.require_viscous("a dynamic model");
  identity_ = structure_.section.canonical();
  for (const auto& quantity : quantities_) identity_ += quantity.section.canonical();
}

void DynamicModel::check(const Solid& nominal) const {
  if (settled_ || prestress_) nominal.require_restraint(needs_equilibrium);
  StructuralModel::check(nominal);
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
  if (structure_.can_yield())
    wanted.push_back(
        {Timing::Statistic::peak, 0, [&](const Vectors& u) { return yield_ratio(*solid, u); }});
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

std::vector<HistoryOutput> DynamicModel::readings(std::span<const double> inputs) const {
  const double duration = duration_(inputs);
  std::vector<HistoryOutput> result;
  result.reserve(timings_.size());
  for (const auto& timing : timings_)
    result.push_back({timing.statistic, timing.instant(inputs, duration)});
  return result;
}

std::unique_ptr<StructuralModel> read_dynamic(const Analysis& analysis, MPI_Comm comm) {
  return std::make_unique<DynamicModel>(analysis, comm);
}

}  // namespace fieldcast::fem
