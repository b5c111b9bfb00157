#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/inputs.hpp"

namespace fieldcast::updating {

/// A measured value of one of a model's outputs.
struct Reading {
  std::size_t experiment = 0;
  std::size_t output = 0;
  double value = 0;
  double sd = 0;  ///< NaN if it is not stated.
};

struct Readings {
  std::string file;
  /// For each distinct experiment, the inputs that were set for it, by their place in the study.
  std::vector<std::map<std::size_t, double>> experiments;
  std::vector<Reading> readings;
  std::vector<std::string> notes;
};

/// Whether `file` is a table of measured outputs, rather than of modes. A column `frequency` means
/// modes wherever the model `has_modes`.
[[nodiscard]] bool holds_readings(const std::filesystem::path& file,
                                  std::span<const Output> outputs, bool has_modes);

/// Reads a table with a column for each measured output, and perhaps its NAME_sd; or with the
/// columns `output`, `value` and perhaps `sd`. A column named after an input sets that input.
[[nodiscard]] Readings read_readings(const std::filesystem::path& file,
                                     std::span<const Input> inputs,
                                     std::span<const Output> outputs);

}  // namespace fieldcast::updating
