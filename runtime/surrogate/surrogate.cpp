#include "runtime/surrogate/surrogate.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast {
namespace {

constexpr std::size_t most_neighbours = 1024;

/// The reverse of the writer. It trusts nothing that evaluation will use as a size or an index.
class ModelReader {
 public:
  explicit ModelReader(const Artifact& artifact) : artifact_(artifact) {}

  [[nodiscard]] Surrogate surrogate() const {
    const auto& manifest = artifact_.manifest;
    const auto& model = manifest.at("model");
    Surrogate surrogate{.box = box(manifest.at("inputs"), model.value("features", Json::array()))};
    const auto size = surrogate.box.dimensions();
    surrogate.support = support(model.at("support"), size);
    surrogate.failures = failures(model.at("failures"), size);
    for (const auto& text : model.value("constraints", Json::array()))
      surrogate.constraints.emplace_back(text.get<std::string>(), surrogate.box.inputs(),
                                         Place{artifact_.file});
    for (const auto& output : manifest.at("outputs")) {
      auto& added = surrogate.responses.emplace_back(
          response(model.at("responses").at(surrogate.outputs.size()), size, Role::output));
      added.spread_limit = output.at("spread_limit");
      if (added.logarithmic) added.relative_spread_limit = output.at("relative_spread_limit");
      surrogate.outputs.push_back({output.at("name"), output.at("unit")});
    }
    require(size > 0 && !surrogate.outputs.empty(), "inputs and outputs");
    return surrogate;
  }

 private:
  enum class Role { output, cheap, mean_only };

  void require(bool condition, std::string_view part) const {
    if (!condition) reject_damaged(artifact_.file, fmt::format("its {} do not fit", part));
  }

  /// The array that `json[key]` names, which must hold whole rows of `width` finite numbers.
  const std::vector<double>& array(const Json& json, const char* key, std::size_t width) const {
    const auto found = artifact_.arrays.find(json.at(key));
    if (found == artifact_.arrays.end())
      reject_damaged(artifact_.file, fmt::format("the array {} is missing", json.at(key).dump()));
    const auto& values = found->second.values;
    require(
        (values.empty() || (width > 0 && values.size() % width == 0)) &&
            std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); }),
        key);
    return values;
  }

  [[nodiscard]] Box box(const Json& json, const Json& formulas) const {
    std::vector<Input> inputs;
    for (const auto& entry : json) {
      const auto& range = entry.at("range");
      const auto& input = inputs.emplace_back(
          Input{entry.at("name"), range.at(0), range.at(1), entry.at("nominal"), entry.at("unit"),
                entry.at("scale") == "log", entry.value("integer", false)});
      require(input.low <= input.high && (!input.logarithmic || input.low > 0), "ranges");
    }
    std::vector<Input> features;
    for (const auto& entry : formulas) {
      const auto& range = entry.at("range");
      const auto& feature = features.emplace_back(Input{.name = entry.at("formula"),
                                                        .low = range.at(0),
                                                        .high = range.at(1),
                                                        .logarithmic = entry.at("scale") == "log"});
      require(feature.low < feature.high && (!feature.logarithmic || feature.low > 0) &&
                  inputs.size() <= Box::most_inputs,
              "features");
    }
    return Box(std::move(inputs), std::move(features), {artifact_.file});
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
    process.input.axes = array(json, "axes", inputs);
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

  [[nodiscard]] Process process(const Json& json, std::size_t inputs) const {
    auto process = covariance<Process>(json, inputs);
    process.output = {warp(json.at("output_unwarp")), json.at("output_noise")};

    const auto axes = process.kernel.axes;
    const auto& weights = array(json, "weights", 1);
    const auto& centres = array(json, "centres", axes);
    require(centres.size() == axes * weights.size(), "centres");
    process.weights.assign(weights.begin(), weights.end());
    process.weights.resize(padded(weights.size()));
    process.centres = Rows(axes, weights.size());
    for (std::size_t i = 0; i < centres.size(); ++i)
      process.centres[i % axes][i / axes] = centres[i];

    const auto& products = array(json, "trend", 2);
    for (std::size_t i = 0; i < products.size(); i += 2) {
      const double term = products[i], input = products[i + 1];
      require(term >= 0 && term < process.trend.size() && input >= 0 && input < inputs, "trends");
      process.trend.products.push_back(
          {static_cast<std::size_t>(term), static_cast<std::size_t>(input)});
    }
    process.coefficients = array(json, "coefficients", 1);
    require(process.coefficients.size() == process.trend.size(), "coefficients");

    if (json.contains("whitener")) {
      const auto& packed = array(json, "whitener", 1);
      const auto size = process.extents().features;
      require(packed.size() == size * (size + 1) / 2, "whiteners");
      process.whitener = Whitener(packed, weights.size(), process.trend.size());
    }
    return process;
  }

  [[nodiscard]] LocalProcess local(const Json& json, std::size_t inputs) const {
    auto process = covariance<LocalProcess>(json, inputs);
    process.rows = NeighbourTree(array(json, "rows", process.kernel.axes), process.kernel.axes);
    process.values = array(json, "values", 1);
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
      response.errors = read_error_map(json.at("errors"), artifact_, inputs);
      response.usual_variance = json.at("usual_variance");
      const auto& unseen = json.at("unseen");
      response.unseen = {unseen.at("gap"), unseen.at("sd"), unseen.at("power"), unseen.at("most")};
    }
    if (json.contains("scatter"))
      response.scatter = read_error_map(json.at("scatter"), artifact_, inputs);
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

  [[nodiscard]] Support support(const Json& json, std::size_t size) const {
    Support support{array(json, "facets", size + 1), array(json, "decorrelation", size * size),
                    NeighbourTree(array(json, "rows", size), size), json.at("reach")};
    require(support.decorrelation.empty() == (support.rows.size() == 0), "domain's rows");
    return support;
  }

  [[nodiscard]] Failures failures(const Json& json, std::size_t size) const {
    Failures failures{NeighbourTree(array(json, "runs", size), size), array(json, "radii", 1)};
    require(failures.radii.size() == failures.runs.size(), "failed runs");
    if (json.contains("rate")) failures.rate = response(json.at("rate"), size, Role::mean_only);
    return failures;
  }

  const Artifact& artifact_;
};

}  // namespace

Extents Surrogate::extents() const {
  Extents extents{.axes = box.dimensions()};
  for (const auto& response : responses) extents.include(response.extents());
  if (failures.rate) extents.include(failures.rate->extents());
  return extents;
}

Surrogate from_artifact(const Artifact& artifact) {
  try {
    if (const std::string kind = artifact.manifest.at("kind"); kind != "surrogate")
      throw InputError({artifact.file},
                       "holds a model of the kind '{}', not a surrogate. Name another artifact.",
                       kind);
    return ModelReader(artifact).surrogate();
  } catch (const Json::exception& error) {
    reject_damaged(artifact.file, fmt::format("its manifest is incomplete ({})", error.what()));
  }
}

}  // namespace fieldcast
