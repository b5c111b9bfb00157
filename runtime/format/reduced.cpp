#include "runtime/format/reduced.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace fieldcast {

Artifact new_artifact(std::string_view kind, std::span<const Input> inputs,
                      std::span<const Output> outputs) {
  auto artifact = new_artifact(kind);
  auto& manifest = artifact.manifest;
  for (const auto* list : {"inputs", "outputs", "notes"}) manifest[list] = Json::array();
  for (const auto& input : inputs)
    manifest["inputs"].push_back({{"name", input.name},
                                  {"unit", input.unit},
                                  {"range", {input.low, input.high}},
                                  {"nominal", input.nominal},
                                  {"scale", input.logarithmic ? "log" : "linear"}});
  for (const auto& output : outputs)
    manifest["outputs"].push_back({{"name", output.name}, {"unit", output.unit}});
  return artifact;
}

void add_grid(Artifact& artifact, const Grid& grid) {
  const auto add = [&](const std::string& name, const auto& values) {
    artifact.arrays["grid/" + name] = {{values.size()}, {values.begin(), values.end()}};
  };
  artifact.arrays["grid/points"] = {{grid.points.size() / 3, 3}, grid.points};
  add("connectivity", grid.connectivity);
  add("ends", grid.ends);
  add("types", grid.types);
}

ArtifactReader::ArtifactReader(const Artifact& artifact, std::string_view kind)
    : artifact_(artifact) {
  if (const std::string held = artifact.manifest.value("kind", ""); held != kind)
    throw InputError({artifact.file},
                     "holds a model of the kind '{}', and this needs a '{}' one. Name another "
                     "artifact.",
                     held, kind);
}

void ArtifactReader::require(bool condition, std::string_view parts) const {
  if (!condition) reject_damaged(artifact_.file, fmt::format("its {} do not fit", parts));
}

std::size_t ArtifactReader::count(const Json& value, double most) const {
  const double number = value;
  require(number >= 0 && number <= most, "sizes");
  return static_cast<std::size_t>(number);
}

std::vector<Input> ArtifactReader::inputs() const {
  std::vector<Input> inputs;
  for (const auto& entry : artifact_.manifest.at("inputs")) {
    const auto& range = entry.at("range");
    const auto& input =
        inputs.emplace_back(Input{entry.at("name"), range.at(0), range.at(1), entry.at("nominal"),
                                  entry.at("unit"), entry.at("scale") == "log"});
    require(input.low <= input.high && (!input.logarithmic || input.low > 0), "ranges");
  }
  return inputs;
}

std::vector<Output> ArtifactReader::outputs() const {
  std::vector<Output> outputs;
  for (const auto& entry : artifact_.manifest.at("outputs"))
    outputs.push_back({entry.at("name"), entry.at("unit")});
  return outputs;
}

const std::vector<double>& ArtifactReader::array(const std::string& name) const {
  const auto found = artifact_.arrays.find(name);
  if (found == artifact_.arrays.end())
    reject_damaged(artifact_.file, fmt::format("the array {} is missing", name));
  const auto& values = found->second.values;
  require(std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); }),
          "numbers in " + name);
  return values;
}

const std::vector<double>& ArtifactReader::array(const std::string& name, std::size_t size) const {
  const auto& values = array(name);
  require(values.size() == size, "numbers in " + name);
  return values;
}

Grid ArtifactReader::grid() const {
  const auto read = [&](const std::string& name, auto& indices, std::size_t limit) {
    const auto& values = array("grid/" + name);
    const auto fits = [&](double value) {
      return value >= 0 && value < static_cast<double>(limit);
    };
    require(std::all_of(values.begin(), values.end(), fits), "cells");
    indices.assign(values.begin(), values.end());
  };
  Grid grid{array("grid/points")};
  read("connectivity", grid.connectivity, grid.points.size() / 3);
  read("ends", grid.ends, grid.connectivity.size() + 1);
  read("types", grid.types, 256);
  require(grid.points.size() % 3 == 0 && grid.ends.size() == grid.types.size(), "cells");
  return grid;
}

std::string input_fault(std::span<const Input> inputs, const Verdict& verdict) {
  const auto& input = inputs[verdict.index];
  if (verdict.cause == Cause::not_a_number)
    return fmt::format("input {} is not a number", input.name);
  return fmt::format("input {} is {:.9g}, outside its range of {:.9g} to {:.9g}", input.name,
                     verdict.value, input.low, input.high);
}

}  // namespace fieldcast
