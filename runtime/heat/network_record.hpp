#pragma once

#include "runtime/artifact.hpp"
#include "runtime/heat/network_outputs.hpp"

namespace fieldcast {

/// The key "model" in the manifest of a stepping model. HeatNetwork explains the sizes.
struct NetworkRecord {
  struct Line {
    std::size_t rows = 0, levels = 0;
    double stride = 0;
  };
  struct Gauge {
    NetworkGauge::Kind kind{};
    double sd = 0;
    bool loads = false, lines = false;  ///< Whether it has weights for loads, and for coil lines.
    ErrorIndicators::Weights spread{};
  };

  std::size_t aggregates = 0, planes = 0, materials = 0, tables = 0, pieces = 0, load_terms = 0;
  std::array<double, 2> temperatures{};  ///< The range that the tables cover.
  std::array<double, 2> tried{};         ///< The range in which the error was measured.
  double step_change = 0;                ///< The enthalpy change that a step aims at, in kelvin.
  double duration = 0;                   ///< The length of the training runs. Zero in format 1.
  Json variables;                        ///< Variables::record(), or null in format 1.
  bool nodes_move = false;
  std::vector<Line> lines;
  std::vector<Gauge> outputs;
  ErrorIndicators::Weights spread{};  ///< The weights for the field's variance.
};

/// Throws InputError if the artifact is damaged.
[[nodiscard]] NetworkRecord read_network_record(const Artifact& artifact);
void write_network_record(NetworkRecord record, Artifact& artifact);

}  // namespace fieldcast
