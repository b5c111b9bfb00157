// A convergence study in words and in JSON.

#include <cmath>
#include <nlohmann/json.hpp>

#include "campaign/convergence/convergence.hpp"

namespace fieldcast::campaign {
namespace {

Json or_null(std::optional<double> value) {
  return value && std::isfinite(*value) ? Json(*value) : Json();
}

Json axis_record(const Extrapolation& axis) {
  return {{"trend", to_string(axis.trend)},
          {"order", or_null(axis.order)},
          {"error", or_null(axis.error)}};
}

Json level_records(const Convergence& study, std::span<const Level> levels) {
  auto records = Json::array();
  for (const auto& level : levels) {
    auto values = Json::object();
    for (std::size_t i = 0; i < study.outputs.size(); ++i)
      values[study.outputs[i].output.name] = level.result.outputs[i];
    records.push_back({{"mesh_level", level.fidelity.mesh},
                       {"time_level", level.fidelity.time},
                       {"cell_size", level.result.cell_size},
                       {"time_step", level.result.time_step},
                       {"unknowns", level.result.unknowns},
                       {"seconds", level.result.seconds},
                       {"outputs", values}});
  }
  return records;
}

}  // namespace

const Extrapolation& OutputConvergence::leading() const {
  return !mesh || (time && !std::isfinite(time->error)) ? *time : *mesh;
}

std::string OutputConvergence::verdict() const {
  const bool on_mesh = mesh && &leading() == &*mesh;
  const auto trend = leading().trend;
  if (trend == Trend::unknown)
    return fmt::format("not judged: that takes three {}.", on_mesh ? "meshes" : "time steps");
  if (trend == Trend::diverging && !on_mesh)
    return "does not converge: its changes hardly shrink as the time step is refined.";
  if (trend == Trend::diverging)
    return "does not converge: its changes hardly shrink as the mesh is refined. That is the mark "
           "of a singularity, such as a support or load on a line or point, or a sharp re-entrant "
           "corner. Spread the support or load over a surface, round the corner, or read the "
           "output further away.";
  const auto how = trend == Trend::monotone ? fmt::format("at order {:.2g}", *leading().order)
                   : trend == Trend::settled
                       ? "and barely changing"
                       : fmt::format("but {}, so with no order", to_string(trend));
  if (converged()) return fmt::format("within tolerance, {}.", how);
  const auto* hint = error >= std::abs(value)
                         ? " If it should be zero, give it a tolerance in convergence.absolute."
                     : on_mesh && mesh->slow() ? " So low an order points to a singularity."
                                               : "";
  return fmt::format("outside its tolerance of {:.2g}, {}.{}", tolerance, how, hint);
}

Json to_record(const Convergence& convergence) {
  auto outputs = Json::object();
  for (const auto& output : convergence.outputs) {
    auto& record = outputs[output.output.name];
    record = {{"value", output.value},
              {"extrapolated", or_null(output.extrapolated)},
              {"order", or_null(output.leading().order)},
              {"error", or_null(output.error)},
              {"relative_error", or_null(output.error / std::abs(output.value))},
              {"tolerance", output.tolerance},
              {"converged", output.converged()},
              {"trend", to_string(output.leading().trend)},
              {"verdict", output.verdict()},
              {"chosen_error", or_null(output.chosen_error)}};
    if (output.mesh) record["mesh"] = axis_record(*output.mesh);
    if (output.time) record["time"] = axis_record(*output.time);
  }
  return {{"converged", convergence.converged()},
          {"outputs", outputs},
          {"chosen",
           {{"mesh_level", convergence.chosen.mesh}, {"time_level", convergence.chosen.time}}},
          {"limits", convergence.limits},
          {"meshes", level_records(convergence, convergence.meshes)},
          {"time_steps", level_records(convergence, convergence.steps)}};
}

}  // namespace fieldcast::campaign
