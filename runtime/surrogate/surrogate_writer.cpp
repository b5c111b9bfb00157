#include <fmt/format.h>

#include "runtime/artifact.hpp"
#include "runtime/surrogate/surrogate.hpp"

namespace fieldcast {
namespace {

/// Describes the parts of a model in JSON, in which each large array is the name of its entry.
class SurrogateWriter {
 public:
  explicit SurrogateWriter(Artifact& artifact) : artifact_(artifact) {}

  Json response(const Response& response, const std::string& path) {
    Json json{{"offset", response.offset},           {"scale", response.scale},
              {"calibration", response.calibration}, {"noise", response.noise},
              {"shares", response.shares},           {"members", Json::array()}};
    for (std::size_t m = 0; m < response.members.size(); ++m)
      json["members"].push_back(process(response.members[m], fmt::format("{}/{}", path, m)));
    if (response.logarithmic) json["logarithmic"] = true;
    if (response.least) json["least"] = *response.least;
    if (!response.errors.empty()) {
      json["errors"] = write_error_map(response.errors, artifact_, path + "/errors");
      json["usual_variance"] = response.usual_variance;
      const auto& [gap, sd, power, most] = response.gap_error;
      json["unseen"] = {{"gap", gap}, {"sd", sd}, {"power", power}, {"most", most}};
    }
    if (!response.scatter.empty())
      json["scatter"] = write_error_map(response.scatter, artifact_, path + "/scatter");
    if (response.detail) json["detail"] = local(*response.detail, path + "/detail");
    if (response.cheap) {
      json["cheap_gain"] = response.cheap_gain;
      json["cheap"] = this->response(*response.cheap, path + "/cheap");
    }
    return json;
  }

  Json support(const DataSupport& support, std::size_t size) {
    return {{"facets", matrix("support/facets", support.facets, size + 1)},
            {"decorrelation", matrix("support/decorrelation", support.decorrelation, size)},
            {"rows", matrix("support/rows", support.rows.points(), size)},
            {"reach", support.reach}};
  }

  Json failures(const FailureRegion& failures, std::size_t size) {
    Json json{{"runs", matrix("failures/runs", failures.runs.points(), size)},
              {"radii", vector("failures/radii", failures.radii)}};
    if (failures.rate) json["rate"] = response(*failures.rate, "failures/rate");
    return json;
  }

 private:
  std::string vector(const std::string& name, std::span<const double> values) {
    artifact_.add_array(name, values);
    return name;
  }
  std::string matrix(const std::string& name, std::span<const double> values, std::size_t width) {
    artifact_.arrays[vector(name, values)].shape = {width > 0 ? values.size() / width : 0, width};
    return name;
  }

  static Json warp(const Warp& warp) { return {warp.pole(), warp.power()}; }

  template <typename AnyProcess>
  Json covariance(const AnyProcess& process, const std::string& path) {
    Json warps = Json::array();
    for (const auto& each : process.input.warps) warps.push_back(warp(each));
    return {{"input_warps", warps},
            {"axes", matrix(path + "/axes", process.input.axes, process.input.inputs())},
            {"profile", profile_name(process.kernel.profile)},
            {"shares", process.kernel.shares},
            {"variance", process.variance},
            {"nugget", process.nugget}};
  }

  Json process(const GaussianProcess& process, const std::string& path) {
    const auto count = process.centres.length();
    std::vector<double> centres, products;
    for (std::size_t j = 0; j < count; ++j)
      for (std::size_t axis = 0; axis < process.kernel.axes; ++axis)
        centres.push_back(process.centres[axis][j]);
    for (const auto& [term, input] : process.trend.products)
      products.insert(products.end(), {static_cast<double>(term), static_cast<double>(input)});

    auto json = covariance(process, path);
    json.update({{"output_unwarp", warp(process.output.unwarp)},
                 {"output_noise", process.output.noise},
                 {"centres", matrix(path + "/centres", centres, process.kernel.axes)},
                 {"weights", vector(path + "/weights", {process.weights.data(), count})},
                 {"trend", matrix(path + "/trend", products, 2)},
                 {"coefficients", vector(path + "/coefficients", process.coefficients)}});
    if (!process.whitener.empty())
      json["whitener"] = vector(path + "/whitener", process.whitener.packed());
    return json;
  }

  Json local(const LocalProcess& process, const std::string& path) {
    auto json = covariance(process, path);
    json.update({{"rows", matrix(path + "/rows", process.rows.points(), process.kernel.axes)},
                 {"values", vector(path + "/values", process.values)},
                 {"neighbours", process.neighbours}});
    return json;
  }

  Artifact& artifact_;
};

}  // namespace

Artifact to_artifact(const Surrogate& surrogate) {
  auto artifact = new_artifact("surrogate", {}, surrogate.outputs);
  auto& manifest = artifact.manifest;
  auto& document = manifest.document;
  manifest.inputs = surrogate.box.inputs();
  SurrogateWriter writer(artifact);
  Json responses = Json::array();
  for (std::size_t i = 0; i < surrogate.outputs.size(); ++i) {
    const auto& response = surrogate.responses[i];
    manifest.outputs[i].spread_limit = response.spread_limit;
    manifest.outputs[i].positive = response.logarithmic || response.least;
    if (response.logarithmic)
      document["outputs"][i]["relative_spread_limit"] = response.relative_spread_limit;
    responses.push_back(writer.response(response, fmt::format("outputs/{}", i)));
  }
  const auto size = surrogate.box.dimensions();
  document["domain"] = {{"failed_runs", surrogate.failures.runs.size()},
                        {"hull_facets", surrogate.support.facets.size() / (size + 1)},
                        {"distance_test", !surrogate.support.decorrelation.empty()}};
  document["provenance"] = Json::object();
  document["model"] = {{"responses", responses},
                       {"support", writer.support(surrogate.support, size)},
                       {"failures", writer.failures(surrogate.failures, size)}};
  for (const auto& constraint : surrogate.constraints)
    document["model"]["constraints"].push_back(
        manifest.domain.constraints.emplace_back(constraint.text()));
  for (const auto& feature : surrogate.box.features())
    document["model"]["features"].push_back({{"formula", feature.name},
                                             {"range", {feature.low, feature.high}},
                                             {"scale", feature.logarithmic ? "log" : "linear"}});
  return artifact;
}

}  // namespace fieldcast
