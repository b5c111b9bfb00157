#include "runtime/parametric/parametric.hpp"

#include <algorithm>

#include "runtime/format/artifact_reader.hpp"

namespace fieldcast {
namespace {

using Analysis = ParametricModel::Analysis;
constexpr std::array<std::string_view, 3> analysis_names{"modal", "static", "dynamic"};
constexpr double largest_basis = 2000;

/// Format 1 has one term, which is interpolated over every input that does not scale a load.
Json single_term_record(const ArtifactReader& reader, Json record, const ParametricModel& model) {
  record["axes"] = Json::array();
  for (std::size_t i = 0; i < model.inputs.size(); ++i)
    if (std::count(model.load_inputs.begin(), model.load_inputs.end(), i) == 0)
      record["axes"].push_back(i);
  const auto width = model.layout.rigid_mass(0);
  record["factors"] = {"1"};
  record["condensed"] = true;
  record["terms"].push_back({{"factor", 0},
                             {"first", 0},
                             {"width", width},
                             {"polynomials", reader.array("coefficients").size() / width}});
  return record;
}

void read_terms(const ArtifactReader& reader, const Json& record, ParametricModel& model) {
  model.condensed = record.at("condensed");
  Interpolant blank{.nodes = reader.array("nodes")};
  for (const auto& input : record.at("axes")) {
    model.axes.push_back(reader.count(input, std::ssize(model.inputs) - 1));
    auto& axis = blank.axes.emplace_back(model.inputs[model.axes.back()]);
    axis.logarithmic = record.at("logarithmic").at(blank.axes.size() - 1);
    reader.require(axis.low < axis.high && (!axis.logarithmic || axis.low > 0), "ranges");
  }
  for (const auto& text : record.at("factors"))
    model.factors.emplace_back(text.get<std::string>(), model.inputs);

  std::span coefficients(reader.array("coefficients"));
  std::span degrees(reader.array("degrees"));
  for (const auto& entry : record.at("terms")) {
    auto& [factor, first, entries] = model.terms.emplace_back(
        ProjectionTerm{reader.count(entry.at("factor"), std::ssize(model.factors) - 1),
                       reader.count(entry.at("first"), model.layout.width()), blank});
    entries.width = reader.count(entry.at("width"), model.layout.width() - first);
    const auto polynomials = reader.count(entry.at("polynomials"), coefficients.size());
    const auto numbers = polynomials * entries.width;
    const auto orders = polynomials * blank.axes.size();
    reader.require(numbers > 0 && numbers <= coefficients.size() && orders <= degrees.size(),
                   "polynomials");
    entries.coefficients.assign(coefficients.data(), coefficients.data() + numbers);
    int highest = 0;
    for (const double degree : degrees.first(orders)) {
      reader.require(degree >= 0 && degree < static_cast<double>(blank.nodes.size()), "degrees");
      highest = std::max(highest, entries.degrees.emplace_back(static_cast<int>(degree)));
    }
    entries.nodes.resize(highest + 1);
    coefficients = coefficients.subspan(numbers);
    degrees = degrees.subspan(orders);
  }
  reader.require(!model.terms.empty() && coefficients.empty() && degrees.empty(), "polynomials");
}

void write_terms(const ParametricModel& model, Artifact& artifact) {
  auto& record = artifact.manifest.document["projection"];
  record.update(
      {{"axes", model.axes}, {"condensed", model.condensed}, {"logarithmic", Json::array()}});
  for (const auto& factor : model.factors) record["factors"].push_back(factor.text());
  for (const auto& axis : model.terms.at(0).entries.axes)
    record["logarithmic"].push_back(axis.logarithmic);
  std::vector<double> nodes;
  std::vector<double> degrees;
  std::vector<double> coefficients;
  for (const auto& [factor, first, entries] : model.terms) {
    record["terms"].push_back({{"factor", factor},
                               {"first", first},
                               {"width", entries.width},
                               {"polynomials", entries.terms()}});
    if (entries.nodes.size() > nodes.size()) nodes = entries.nodes;
    degrees.insert(degrees.end(), entries.degrees.begin(), entries.degrees.end());
    coefficients.insert(coefficients.end(), entries.coefficients.begin(),
                        entries.coefficients.end());
  }
  artifact.add_array("nodes", nodes);
  artifact.add_array("degrees", degrees);
  artifact.add_array("coefficients", coefficients);
}

constexpr std::size_t residual_load_entries = 5;

void read_residual(const ArtifactReader& reader, const Json& moduli, ParametricModel& model) {
  auto& form = model.residual;
  const auto index = [&](double value, std::size_t size) {
    return reader.count(value, static_cast<double>(size) - 1);
  };
  for (const auto& modulus : moduli)
    form.moduli.push_back(
        {index(modulus.at("factor"), model.factors.size()), modulus.at("nominal")});
  form.coordinates = reader.array("residual/coordinates");
  const auto& table = reader.array("residual/loads");
  const bool modal = model.analysis == Analysis::modal;
  std::size_t coordinates = 0;
  for (std::size_t i = 0; i + residual_load_entries <= table.size(); i += residual_load_entries) {
    const auto group = index(table[i], ResidualForm::first_row + model.layout.rows);
    const auto amplitudes = group == ResidualForm::stiffness ? model.layout.size
                            : modal                          ? model.leading
                                                             : 1;
    form.loads.push_back(
        {group, index(table[i + 1], model.factors.size()), index(table[i + 2], amplitudes),
         index(table[i + 3], form.coordinates.size() + 1), std::abs(table[i + 4])});
    coordinates += form.loads.back().height;
  }
  reader.require(coordinates == form.coordinates.size() && !form.moduli.empty(), "residuals");
}

void write_residual(const ResidualForm& form, Artifact& artifact) {
  for (const auto& [factor, nominal] : form.moduli)
    artifact.manifest.document["projection"]["moduli"].push_back(
        {{"factor", factor}, {"nominal", nominal}});
  std::vector<double> table;
  for (const auto& load : form.loads) {
    for (const auto entry : {load.group, load.factor, load.amplitude, load.height})
      table.push_back(static_cast<double>(entry));
    table.push_back(load.rest);
  }
  artifact.arrays["residual/loads"] = {{form.loads.size(), residual_load_entries}, table};
  artifact.add_array("residual/coordinates", form.coordinates);
}

}  // namespace

std::size_t ParametricModel::factor_for(const std::string& text) {
  for (std::size_t i = 0; i < factors.size(); ++i)
    if (factors[i].text() == text) return i;
  factors.emplace_back(text, inputs);
  return factors.size() - 1;
}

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
  artifact.manifest.document["projection"] = {
      {"analysis", analysis_names.at(static_cast<std::size_t>(model.analysis))},
      {"vectors", size},
      {"leading", model.leading},
      {"rows", rows},
      {"rigid", rigid},
      {"kept", model.kept},
      {"load_inputs", model.load_inputs},
      {"tolerance", model.tolerance}};
  write_terms(model, artifact);
  if (!model.residual.empty()) write_residual(model.residual, artifact);
  if (model.analysis == Analysis::dynamic)
    artifact.manifest.domain.band = std::array{0.0, model.band};
  for (std::size_t i = 0; i < model.readings.size(); ++i) {
    const auto& reading = model.readings[i];
    auto& entry = artifact.manifest.document["outputs"][i];
    entry.update({{"vector", reading.mode + 1},
                  {"first_row", reading.first_row},
                  {"rows", reading.rows},
                  {"derivative", reading.derivative},
                  {"unseen_error", reading.unseen_error}});
    if (!reading.direct.empty()) entry["direct"] = reading.direct;
    artifact.manifest.outputs[i].least_size = reading.least_size;
    artifact.manifest.outputs[i].spread_limit = reading.spread_limit;
  }
  artifact.add_array("reference_eigenvalues", model.reference_eigenvalues);
  artifact.add_array("initial_state", model.initial_state);
  return artifact;
}

ParametricModel read_parametric_model(const Artifact& artifact) try {
  const ArtifactReader reader(artifact, "parametric");
  const auto& manifest = artifact.manifest;
  const auto& record = manifest.document.at("projection");
  const auto* named = std::find(analysis_names.begin(), analysis_names.end(),
                                record.at("analysis").get<std::string>());
  reader.require(named != analysis_names.end(), "analyses");
  ParametricModel model{.analysis = static_cast<Analysis>(named - analysis_names.begin()),
                        .inputs = manifest.inputs,
                        .outputs = reader.outputs(),
                        .reference_eigenvalues = reader.array("reference_eigenvalues"),
                        .tolerance = record.at("tolerance")};
  const bool modal = model.analysis == Analysis::modal;
  const bool dynamic = model.analysis == Analysis::dynamic;
  for (const auto& input : record.at("load_inputs"))
    model.load_inputs.push_back(reader.count(input, std::ssize(model.inputs) - 1));
  reader.require(std::adjacent_find(model.load_inputs.begin(), model.load_inputs.end(),
                                    std::greater_equal<>()) == model.load_inputs.end(),
                 "loads");
  model.layout = {reader.count(record.at("vectors"), largest_basis),
                  modal ? 0 : model.load_inputs.size() + 1,
                  reader.count(record.at("rows"), 6 * model.outputs.size()),
                  reader.count(record.at("rigid"), 6)};
  model.leading = reader.count(record.at("leading"), model.layout.size);
  model.kept = reader.count(record.at("kept"), model.leading);
  model.initial_state = reader.array("initial_state", dynamic ? 2 * model.leading : 0);
  reader.require(model.leading > 0 && model.reference_eigenvalues.size() <= model.leading &&
                     (dynamic || model.load_inputs.empty()),
                 "sizes");
  if (dynamic) model.band = reader.band();

  for (std::size_t i = 0; i < manifest.outputs.size(); ++i) {
    const auto& output = manifest.document.at("outputs").at(i);
    const auto first_row = reader.count(output.at("first_row"), model.layout.rows);
    const auto& reading = model.readings.emplace_back(ParametricOutput{
        static_cast<int>(
            reader.count(output.at("vector"), modal ? model.reference_eigenvalues.size() : 0)) -
            1,
        first_row, reader.count(output.at("rows"), modal ? 0 : model.layout.rows - first_row),
        static_cast<int>(reader.count(output.at("derivative"), 2)),
        reader.stated(manifest.outputs[i].least_size, "least_size"), output.at("unseen_error"),
        reader.stated(manifest.outputs[i].spread_limit, "spread_limit"),
        output.value("direct", std::vector<double>())});
    reader.require(reading.direct.empty() ||
                       reading.direct.size() == reading.rows * (model.load_inputs.size() + 1),
                   "gauges");
    reader.require(!dynamic || reading.rows > 0, "gauges");
  }
  model.modes_veer = record.contains("terms");
  read_terms(reader, record.contains("terms") ? record : single_term_record(reader, record, model),
             model);
  if (record.contains("moduli")) read_residual(reader, record.at("moduli"), model);
  return model;
} catch (const Json::exception& error) {
  reject_incomplete(artifact, error);
}

}  // namespace fieldcast
