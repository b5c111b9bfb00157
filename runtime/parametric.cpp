#include "runtime/parametric.hpp"

#include <algorithm>

#include "runtime/reduced.hpp"

namespace fieldcast {
namespace {

using Analysis = ParametricModel::Analysis;
constexpr std::array<std::string_view, 3> analysis_names{"modal", "static", "dynamic"};
constexpr double largest_basis = 2000;

void read_projection(const ArtifactReader& reader, const Json& record, ParametricModel& model) {
  auto& projection = model.projection;
  projection.width = model.layout.width();
  projection.nodes = reader.array("nodes");
  projection.coefficients = reader.array("coefficients");
  for (std::size_t i = 0; i < model.inputs.size(); ++i) {
    if (std::count(model.load_inputs.begin(), model.load_inputs.end(), i) > 0) continue;
    auto& axis = projection.axes.emplace_back(model.inputs[i]);
    axis.logarithmic = record.at("logarithmic").at(projection.axes.size() - 1);
    reader.require(axis.low < axis.high && (!axis.logarithmic || axis.low > 0), "ranges");
  }
  reader.require(projection.terms() > 0 && !projection.nodes.empty() &&
                     projection.coefficients.size() % projection.width == 0 &&
                     projection.axes.size() + model.load_inputs.size() == model.inputs.size(),
                 "polynomials");
  for (const double degree : reader.array("degrees", projection.terms() * projection.axes.size())) {
    reader.require(degree >= 0 && degree < static_cast<double>(projection.nodes.size()), "degrees");
    projection.degrees.push_back(static_cast<int>(degree));
  }
}

}  // namespace

double ParametricModel::load_reach(std::size_t load) const {
  if (load >= load_inputs.size()) return 1;
  return std::max(-inputs[load_inputs[load]].low, inputs[load_inputs[load]].high);
}

void ParametricModel::select_parameters(std::span<const double> all,
                                        std::span<double> parameters) const {
  auto next = parameters.begin();
  for (std::size_t i = 0; i < all.size(); ++i)
    if (std::find(load_inputs.begin(), load_inputs.end(), i) == load_inputs.end()) *next++ = all[i];
}

Artifact to_artifact(const ParametricModel& model) {
  auto artifact = new_artifact("parametric", model.inputs, model.outputs);
  const auto& [size, loads, rows, rigid] = model.layout;
  const auto& projection = model.projection;
  auto& record = artifact.manifest["projection"] = {
      {"analysis", analysis_names.at(static_cast<std::size_t>(model.analysis))},
      {"vectors", size},
      {"leading", model.leading},
      {"rows", rows},
      {"rigid", rigid},
      {"kept", model.kept},
      {"load_inputs", model.load_inputs},
      {"tolerance", model.tolerance},
      {"logarithmic", Json::array()}};
  for (const auto& axis : projection.axes) record["logarithmic"].push_back(axis.logarithmic);
  if (model.analysis == Analysis::dynamic) artifact.manifest["domain"]["band"] = {0.0, model.band};
  for (std::size_t i = 0; i < model.readings.size(); ++i) {
    const auto& reading = model.readings[i];
    artifact.manifest["outputs"][i].update({{"vector", reading.mode + 1},
                                            {"first_row", reading.first_row},
                                            {"rows", reading.rows},
                                            {"derivative", reading.derivative},
                                            {"least_size", reading.least_size},
                                            {"unseen_error", reading.unseen_error},
                                            {"spread_limit", reading.spread_limit}});
  }
  const auto add = [&](const std::string& name, const std::vector<double>& values) {
    artifact.arrays[name] = {{values.size()}, values};
  };
  add("nodes", projection.nodes);
  add("reference_eigenvalues", model.reference_eigenvalues);
  add("initial_state", model.initial_state);
  artifact.arrays["degrees"] = {{projection.terms(), projection.axes.size()},
                                {projection.degrees.begin(), projection.degrees.end()}};
  artifact.arrays["coefficients"] = {{projection.terms(), projection.width},
                                     projection.coefficients};
  return artifact;
}

ParametricModel read_parametric_model(const Artifact& artifact) {
  const ArtifactReader reader(artifact, "parametric");
  const auto& record = artifact.manifest.at("projection");
  const auto count = [&](const Json& value, auto most) {
    return reader.count(value, static_cast<double>(most));
  };
  const auto* named = std::find(analysis_names.begin(), analysis_names.end(),
                                record.at("analysis").get<std::string>());
  reader.require(named != analysis_names.end(), "analyses");
  ParametricModel model{.analysis = static_cast<Analysis>(named - analysis_names.begin()),
                        .inputs = reader.inputs(),
                        .outputs = reader.outputs(),
                        .reference_eigenvalues = reader.array("reference_eigenvalues"),
                        .tolerance = record.at("tolerance")};
  const bool modal = model.analysis == Analysis::modal;
  const bool dynamic = model.analysis == Analysis::dynamic;
  for (const auto& input : record.at("load_inputs"))
    model.load_inputs.push_back(count(input, std::ssize(model.inputs) - 1));
  model.layout = {count(record.at("vectors"), largest_basis),
                  modal ? 0 : model.load_inputs.size() + 1,
                  count(record.at("rows"), 6 * model.outputs.size()), count(record.at("rigid"), 6)};
  model.leading = count(record.at("leading"), model.layout.size);
  model.kept = count(record.at("kept"), model.leading);
  model.initial_state = reader.array("initial_state", dynamic ? 2 * model.leading : 0);
  reader.require(model.leading > 0 && model.reference_eigenvalues.size() <= model.leading &&
                     (dynamic || model.load_inputs.empty()),
                 "sizes");
  if (dynamic) model.band = artifact.manifest.at("domain").at("band").at(1);

  for (const auto& output : artifact.manifest.at("outputs")) {
    const auto first_row = count(output.at("first_row"), model.layout.rows);
    const auto& reading = model.readings.emplace_back(ParametricOutput{
        static_cast<int>(
            count(output.at("vector"), modal ? model.reference_eigenvalues.size() : 0)) -
            1,
        first_row, count(output.at("rows"), modal ? 0 : model.layout.rows - first_row),
        static_cast<int>(count(output.at("derivative"), 2)), output.at("least_size"),
        output.at("unseen_error"), output.at("spread_limit")});
    reader.require(!dynamic || reading.rows > 0, "gauges");
  }
  read_projection(reader, record, model);
  return model;
}

}  // namespace fieldcast
