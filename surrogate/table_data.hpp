#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "surrogate/fit.hpp"

namespace fieldcast {

/// The roles of a table's columns. Names match in any letter case.
struct TableColumns {
  std::vector<std::string> outputs;
  std::vector<std::string> inputs;   ///< If empty, every other column.
  std::vector<std::string> ignored;  ///< Columns that are not to be taken as inputs.
  /// The columns with the outputs' standard errors: one for each output, or none.
  std::vector<std::string> noise;
};

/// Reads the runs in a table, and in a table of low-fidelity runs if one is named. Each input's
/// range is that of its values, widened by the gap that sampling leaves at each end.
[[nodiscard]] TrainingData read_training_data(const std::filesystem::path& table,
                                              const std::filesystem::path& low_fidelity_table,
                                              const TableColumns& columns, const Notify& note);

}  // namespace fieldcast
