#include "rom/heat/network_writer.hpp"

#include <fmt/ranges.h>

#include "fem/heat/induction.hpp"
#include "fem/heat/readings.hpp"
#include "fem/mesh/paraview.hpp"
#include "runtime/heat/network_record.hpp"

namespace fieldcast::rom {
namespace {

namespace heat = fem::heat;

bool loads_hold_over(heat::Problem& problem, const heat::Range& range) {
  try {
    heat::LoadVector load;
    for (const double temperature : {range.low, range.high})
      problem.loads.evaluate(0, std::vector(problem.subdomain().size(), temperature), load, false);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// Extends the temperature range beyond that of the runs, while materials and loads stay valid.
NetworkLayout lay_out(heat::Problem& nominal, std::span<const Input> inputs,
                      Aggregation aggregation, heat::Range tried, double tolerance) {
  heat::Range known;
  // The margin allows for the reduced model's own error.
  for (std::size_t m = 0; m < nominal.curves.size(); ++m)
    known.extend(nominal.known_range(m).widened(tolerance));
  known.low = std::max(known.low, heat::absolute_zero);
  auto range = tried;
  for (auto* end : {&range.low, &range.high}) {
    const double from = *end, direction = end == &range.low ? -1 : 1;
    for (const double share : {1.0, 0.5, 0.25, 0.1, 0.02, 0.0}) {
      *end = known.clamp(from + direction * share * std::max(tried.span(), 10 * tolerance));
      if (loads_hold_over(nominal, range)) break;
    }
  }
  return {nominal, inputs, std::move(aggregation), range};
}

NetworkGauge::Kind kind_of(const heat::Monitor& monitor) {
  using Quantity = heat::Monitor::Quantity;
  using Kind = NetworkGauge::Kind;
  switch (monitor.quantity) {
    case Quantity::temperature:
    case Quantity::mean_temperature:
      return Kind::weighted;
    case Quantity::max_temperature:
      return Kind::highest;
    case Quantity::min_temperature:
      return Kind::lowest;
    case Quantity::heat_flow:
      return Kind::flow;
    case Quantity::stored_energy:
      return Kind::stored;
    case Quantity::travel:
      return Kind::travel;
    default:
      return Kind::energy;
  }
}

}  // namespace

std::unique_ptr<heat::Problem> pose_on_one_mesh(heat::ProblemFactory& factory,
                                                const std::vector<double>& inputs) {
  const auto meshed = factory.geometry.at(inputs);
  if (!meshed.same_cells)
    throw InputError(factory.description.place,
                     "the shape at the inputs ({:g}) needs a mesh of its own, and a stepping model "
                     "keeps one. Narrow the ranges of the inputs that change the shape.",
                     fmt::join(inputs, ", "));
  return factory.pose(inputs, meshed);
}

NetworkWriter::NetworkWriter(heat::ProblemFactory& factory, std::span<const Input> inputs,
                             const VariableSurvey& survey, Aggregation aggregation,
                             heat::Range tried, double tolerance)
    : artifact(new_artifact("stepping", inputs, {})),
      factory_(factory),
      inputs_(inputs),
      survey_(survey),
      projection_(lay_out(*pose_on_one_mesh(factory, nominal_values(inputs)), inputs,
                          std::move(aggregation), tried, tolerance)) {
  describe(*pose_on_one_mesh(factory, nominal_values(inputs)), tried, tolerance);
  fit_network(6);
}

void NetworkWriter::fit_network(std::size_t least_samples) {
  const auto network_at = [&](const auto& point) {
    return projection_.network(*pose_on_one_mesh(factory_, point));
  };
  worst_fit_ = {};
  // The decay only bounds the length of a step.
  for (const auto& [name, misfit] : fit_to_variables(artifact, survey_, network_at, least_samples))
    if (name != "decay" && misfit > worst_fit_.second) worst_fit_ = {name, misfit};
}

void NetworkWriter::describe(heat::Problem& nominal, heat::Range tried, double tolerance) {
  const auto& layout = projection_.layout();
  const CrossSection section(nominal);
  const double slack = std::max(0.1 * tried.span(), tolerance);
  NetworkRecord record{.temperatures = {layout.temperatures.low, layout.temperatures.high},
                       .tried = {tried.low - slack, tried.high + slack},
                       .step_change = tolerance,
                       .duration = (*factory_.description.duration)(nominal.inputs),
                       .variables = survey_.variables().record()};
  record.aggregates = layout.aggregation.count;
  record.planes = section.planes();
  record.materials = nominal.curves.size();
  record.tables = layout.table_count;
  record.pieces = NetworkLayout::pieces;
  record.load_terms = layout.load_terms;
  for (const auto* induction : nominal.loads.loads_of<heat::Induction>()) {
    const auto line = record.lines.size();
    std::vector<std::size_t> row_of;
    for (std::size_t row = 0; row < induction->rows().size(); ++row)
      row_of.insert(row_of.end(), induction->rows()[row].coils.size(), row);
    artifact.add_array(fmt::format("lines/{}/row_of", line), row_of);
    record.lines.push_back({induction->rows().size(),
                            static_cast<std::size_t>(layout.levels[line].count),
                            0.75 * induction->shortest()});
  }
  write_network_record(std::move(record), artifact);

  std::vector<double> limits(2 * layout.aggregation.count);
  for (int column = 0; column < section.columns(); ++column) {
    auto range = layout.temperatures;
    for (int m = 0; m < section.volumes.cols(); ++m)
      if (section.volumes(column, m) > 0)
        range = nominal.known_range(m).widened(tolerance).clamp(range);
    limits[2 * layout.aggregation.aggregate_of[column]] = range.low;
    limits[2 * layout.aggregation.aggregate_of[column] + 1] = range.high;
  }
  std::vector<int> mesh_nodes(nominal.subdomain().size());
  for (int node = 0; node < nominal.subdomain().size(); ++node)
    mesh_nodes[node] = nominal.subdomain().mesh_node(node);
  artifact.add_array("limits", limits);
  artifact.add_array("table_of", layout.table_of);
  artifact.add_array("held", layout.fixed);
  artifact.add_array("nodes/mesh_node", mesh_nodes);
  artifact.add_array("nodes/sd", std::vector<double>(section.columns()));
  add_grid(artifact, fem::grid_of(*nominal.body->mesh));
  set_readout(projection_.shapes(nominal));
}

void NetworkWriter::set_readout(Eigen::MatrixXd readout) {
  readout_ = std::move(readout);
  const auto by_rows = readout_.reshaped<Eigen::RowMajor>();
  artifact.arrays["nodes/weights"] = {
      {static_cast<std::size_t>(readout_.rows()), static_cast<std::size_t>(readout_.cols())},
      {by_rows.begin(), by_rows.end()}};
}

NamedArrays NetworkWriter::outputs_at(const std::vector<double>& point) {
  using Kind = NetworkGauge::Kind;
  const auto problem = pose_on_one_mesh(factory_, point);
  const auto inductors = factory_.description.terms_of<heat::Inductor>();
  const auto first_inductor = std::ssize(factory_.description.terms) - std::ssize(inductors);
  const heat::Readings readings(factory_.monitors, *problem, heat::StepSchedule(1), {});
  const auto aggregates = readout_.cols(), planes = problem->subdomain().size() / readout_.rows();
  NamedArrays arrays;
  for (std::size_t i = 0; i < factory_.monitors.size(); ++i) {
    const auto& monitor = factory_.monitors[i];
    const auto name = [&](const char* part) { return fmt::format("outputs/{}/{}", i, part); };
    const auto kind = kind_of(monitor);
    if (kind == Kind::weighted) {
      auto& weights = arrays[name("weights")] = std::vector<double>(planes * aggregates);
      for (const auto& [node, weight] : readings.weights(i))
        Eigen::Map<Eigen::RowVectorXd>(&weights[node % planes * aggregates], aggregates) +=
            weight * readout_.row(node / planes);
    } else if (kind == Kind::highest || kind == Kind::lowest) {
      std::vector<int> places;
      for (const auto& entry : readings.weights(i)) places.push_back(entry.first);
      if (!artifact.arrays.contains(name("places"))) artifact.add_array(name("places"), places);
    }
    if (!monitor.terms.empty() && monitor.terms[0] < first_inductor)
      arrays[name("weights")] = projection_.loads(*problem, monitor.terms);
    for (const int term : monitor.terms) {
      if (term < first_inductor) continue;
      auto& gains = arrays[name("gains")];
      gains.resize(inductors.size());
      const bool supplied = monitor.quantity == heat::Monitor::Quantity::supplied_energy;
      gains[term - first_inductor] =
          supplied ? 1 / inductors[term - first_inductor]->efficiency(point) : 1;
    }
  }
  if (factory_.geometry.has_shape_inputs()) {
    auto& positions = arrays["positions"];
    for (const auto& node : problem->body->mesh->points)
      positions.insert(positions.end(), node.begin(), node.end());
  }
  return arrays;
}

void NetworkWriter::complete() {
  // With shape inputs, each sample costs a mesh.
  const std::size_t samples = factory_.geometry.has_shape_inputs() ? 24 : 64;
  fit_network(samples);
  // This first call fixes the nodes over which a maximum or minimum is taken.
  const auto nominal = outputs_at(nominal_values(inputs_));
  auto& manifest = artifact.manifest;
  const auto outputs = [&](const auto& point) { return outputs_at(point); };
  for (const auto& [name, misfit] : fit_to_variables(artifact, survey_, outputs, samples / 2))
    if (misfit > 0.01)
      manifest.notes.push_back(fmt::format(
          "The fit of the model's '{}' to the inputs is poor, which adds to its error. Keep each "
          "output in one place.",
          name));
  for (const auto& output : factory_.outputs()) manifest.outputs.push_back({output});
  auto record = read_network_record(artifact);
  record.nodes_move = nominal.contains("positions");
  for (std::size_t i = 0; i < factory_.monitors.size(); ++i)
    record.outputs.push_back({.kind = kind_of(factory_.monitors[i]),
                              .loads = !factory_.monitors[i].terms.empty() &&
                                       nominal.contains(fmt::format("outputs/{}/weights", i)),
                              .lines = nominal.contains(fmt::format("outputs/{}/gains", i))});
  write_network_record(std::move(record), artifact);
}

}  // namespace fieldcast::rom
