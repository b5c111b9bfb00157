#include "runtime/surrogate/surrogate.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/format/artifact_reader.hpp"

namespace fieldcast {
namespace {

constexpr std::size_t most_neighbours = 1024;

/// The inverse of SurrogateWriter. It checks everything that evaluation uses as a size or an index.
class SurrogateReader : ArtifactReader {
 public:
  explicit SurrogateReader(const Artifact& artifact) : ArtifactReader(artifact, "surrogate") {}

  [[nodiscard]] Surrogate surrogate() const {
    const auto& model = manifest.document.at("model");
    Surrogate surrogate{.box = box(model.value("features", Json::array())), .outputs = outputs()};
    const auto size = surrogate.box.dimensions();
    surrogate.support = support(model.at("support"), size);
    surrogate.failures = failures(model.at("failures"), size);
    for (const auto& text : model.value("constraints", Json::array()))
      surrogate.constraints.emplace_back(text.get<std::string>(), surrogate.box.inputs(),
                                         Place{file});
    for (std::size_t i = 0; i < surrogate.outputs.size(); ++i) {
      auto& added = surrogate.responses.emplace_back(
          response(model.at("responses").at(i), size, Role::output));
      added.spread_limit = stated(manifest.outputs[i].spread_limit, "spread_limit");
      if (added.logarithmic)
        added.relative_spread_limit =
            manifest.document.at("outputs").at(i).at("relative_spread_limit");
    }
    require(size > 0 && !surrogate.outputs.empty(), "inputs and outputs");
    return surrogate;
  }

 private:
  enum class Role { output, cheap, mean_only };

  [[nodiscard]] Box box(const Json& formulas) const {
    std::vector<Input> features;
    for (const auto& entry : formulas) {
      const auto& range = entry.at("range");
      const auto& feature = features.emplace_back(Input{.name = entry.at("formula"),
                                                        .low = range.at(0),
                                                        .high = range.at(1),
                                                        .logarithmic = entry.at("scale") == "log"});
      require(feature.low < feature.high && (!feature.logarithmic || feature.low > 0) &&
                  manifest.inputs.size() <= Box::most_inputs,
              "features");
    }
    return Box(manifest.inputs, std::move(features), {file});
  }

  [[nodiscard]] Warp warp(const Json& json) const {
    const Warp warp(json.at(0), json.at(1));
    require(std::abs(warp.pole()) < 100 && std::abs(warp.power()) < 100, "warps");
    return warp;
  }

  template <typename AnyProcess>
  [[nodiscard]] AnyProcess covariance(const Json& json, std::size_t inputs) const {
    AnyProcess process;
    for (const auto& each : json.at("input_warps")) process.input.warps.push_back(warp(each));
    require(inputs > 0 && process.input.inputs() == inputs, "warps");
    process.input.axes = rows(json.at("axes"), inputs);
    const auto profile = std::find(profile_names.begin(), profile_names.end(),
                                   json.at("profile").get<std::string>());
    auto& kernel = process.kernel = {static_cast<Profile>(profile - profile_names.begin()),
                                     process.input.coordinates(), json.at("shares")};
    process.variance = json.at("variance");
    process.nugget = json.at("nugget");
    require(profile != profile_names.end() && process.variance >= 0 && process.nugget > 0 &&
                (!kernel.is_additive() || kernel.shares.size() == kernel.axes),
            "kernels");
    return process;
  }

  [[nodiscard]] GaussianProcess process(const Json& json, std::size_t inputs) const {
    auto process = covariance<GaussianProcess>(json, inputs);
    process.output = {warp(json.at("output_unwarp")), json.at("output_noise")};

    const auto axes = process.kernel.axes;
    const auto& weights = array(json.at("weights"));
    const auto& centres = rows(json.at("centres"), axes);
    require(centres.size() == axes * weights.size(), "centres");
    process.weights.assign(weights.begin(), weights.end());
    process.weights.resize(padded(weights.size()));
    process.centres = Rows(axes, weights.size());
    for (std::size_t i = 0; i < centres.size(); ++i)
      process.centres[i % axes][i / axes] = centres[i];

    const auto& products = rows(json.at("trend"), 2);
    for (std::size_t i = 0; i < products.size(); i += 2) {
      const double term = products[i], input = products[i + 1];
      require(term >= 0 && term < process.trend.size() && input >= 0 && input < inputs, "trends");
      process.trend.products.push_back(
          {static_cast<std::size_t>(term), static_cast<std::size_t>(input)});
    }
    process.coefficients = array(json.at("coefficients"));
    require(process.coefficients.size() == process.trend.size(), "coefficients");

    if (json.contains("whitener")) {
      const auto& packed = array(json.at("whitener"));
      const auto size = process.extents().features;
      require(packed.size() == size * (size + 1) / 2, "whiteners");
      process.whitener = Whitener(packed, weights.size(), process.trend.size());
    }
    return process;
  }

  [[nodiscard]] LocalProcess local(const Json& json, std::size_t inputs) const {
    auto process = covariance<LocalProcess>(json, inputs);
    process.rows = NeighbourTree(rows(json.at("rows"), process.kernel.axes), process.kernel.axes);
    process.values = array(json.at("values"));
    process.neighbours = json.at("neighbours");
    require(process.values.size() == process.rows.size() && process.neighbours > 0 &&
                process.neighbours <= std::min(process.rows.size(), most_neighbours),
            "neighbours");
    return process;
  }

  [[nodiscard]] Response response(const Json& json, std::size_t inputs, Role role) const {
    Response response{.offset = json.at("offset"),
                      .scale = json.at("scale"),
                      .logarithmic = json.value("logarithmic", false),
                      .shares = json.at("shares"),
                      .calibration = json.at("calibration"),
                      .noise = json.at("noise")};
    if (json.contains("least")) response.least = json.at("least").get<double>();
    if (json.contains("errors")) {
      response.errors = read_error_map(json.at("errors"), *this, inputs);
      response.usual_variance = json.at("usual_variance");
      const auto& gap_error = json.at("unseen");
      response.gap_error = {gap_error.at("gap"), gap_error.at("sd"), gap_error.at("power"),
                            gap_error.at("most")};
    }
    if (json.contains("scatter"))
      response.scatter = read_error_map(json.at("scatter"), *this, inputs);
    if (json.contains("cheap")) {
      require(role == Role::output && !json.at("members").empty(), "fidelity levels");
      response.cheap =
          std::make_shared<Response>(this->response(json.at("cheap"), inputs++, Role::cheap));
      response.cheap_gain = json.at("cheap_gain");
    }
    auto& members = response.members;
    for (const auto& member : json.at("members")) members.push_back(process(member, inputs));
    if (json.contains("detail")) response.detail = local(json.at("detail"), inputs);
    const bool has_spread = members.empty() || response.detail || !members[0].whitener.empty();
    require(members.size() == response.shares.size() && members.size() <= most_members &&
                response.scale > 0 && !(response.logarithmic && members.empty()) &&
                (has_spread || role == Role::mean_only),
            "members");
    return response;
  }

  [[nodiscard]] DataSupport support(const Json& json, std::size_t size) const {
    DataSupport support{rows(json.at("facets"), size + 1),
                        rows(json.at("decorrelation"), size * size),
                        NeighbourTree(rows(json.at("rows"), size), size), json.at("reach")};
    require(support.decorrelation.empty() == (support.rows.size() == 0), "domain's rows");
    return support;
  }

  [[nodiscard]] FailureRegion failures(const Json& json, std::size_t size) const {
    FailureRegion failures{NeighbourTree(rows(json.at("runs"), size), size),
                           array(json.at("radii"))};
    require(failures.radii.size() == failures.runs.size(), "failed runs");
    if (json.contains("rate")) failures.rate = response(json.at("rate"), size, Role::mean_only);
    return failures;
  }
};

}  // namespace

Extents Surrogate::extents() const {
  Extents extents{.axes = box.dimensions()};
  for (const auto& response : responses) extents.include(response.extents());
  if (failures.rate) extents.include(failures.rate->extents());
  return extents;
}

Surrogate from_artifact(const Artifact& artifact) try {
  return SurrogateReader(artifact).surrogate();
} catch (const Json::exception& error) {
  reject_incomplete(artifact, error);
}

}  // namespace fieldcast
