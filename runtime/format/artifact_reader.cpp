#include "runtime/format/artifact_reader.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace fieldcast {

ArtifactReader::ArtifactReader(const Artifact& artifact, std::string_view kind)
    : manifest(artifact.manifest), file(artifact.file), arrays_(artifact.arrays) {
  if (manifest.kind != kind)
    throw InputError({file},
                     "holds a model of the kind '{}', and this needs a '{}' one. Name another "
                     "artifact.",
                     manifest.kind, kind);
  require(manifest.document.contains("inputs") && manifest.document.contains("outputs"),
          "inputs and outputs");
}

void ArtifactReader::require(bool condition, std::string_view parts) const {
  if (!condition) reject_damaged(file, fmt::format("its {} do not fit", parts));
}

double ArtifactReader::stated(std::optional<double> figure, std::string_view key) const {
  const double number = figure.value_or(NAN);
  if (std::isnan(number)) reject_damaged(file, fmt::format("its manifest lacks a {}", key));
  return number;
}

const std::vector<double>& ArtifactReader::array(const std::string& name) const {
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) reject_damaged(file, fmt::format("the array {} is missing", name));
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

const std::vector<double>& ArtifactReader::rows(const std::string& name, std::size_t width) const {
  const auto& values = array(name);
  require(values.empty() || (width > 0 && values.size() % width == 0), "numbers in " + name);
  return values;
}

std::vector<std::size_t> ArtifactReader::indices(const std::string& name, std::size_t limit) const {
  const auto& values = array(name);
  const auto fits = [&](double value) { return value >= 0 && value < static_cast<double>(limit); };
  require(std::all_of(values.begin(), values.end(), fits), "indices in " + name);
  return {values.begin(), values.end()};
}

Grid ArtifactReader::grid() const {
  const auto read = [&](const std::string& name, auto& result, std::size_t limit) {
    const auto values = indices("grid/" + name, limit);
    result.assign(values.begin(), values.end());
  };
  Grid grid{rows("grid/points", 3)};
  read("connectivity", grid.connectivity, grid.points.size() / 3);
  read("ends", grid.ends, grid.connectivity.size() + 1);
  read("types", grid.types, 256);
  require(grid.ends.size() == grid.types.size(), "cells");
  return grid;
}

void reject_incomplete(const Artifact& artifact, const Json::exception& error) {
  reject_damaged(artifact.file, fmt::format("its manifest is incomplete ({})", error.what()));
}

}  // namespace fieldcast
