#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace fieldcast::decks {

/// A node and its degree of freedom, or else the number of a row and `plain_row`.
using Dof = std::array<std::int64_t, 2>;
inline constexpr std::int64_t plain_row = -1;

/// A symmetric matrix that another program has written.
struct ExportedMatrix {
  struct Entry {
    Dof row, column;
    double value = 0;
  };

  std::vector<Entry> entries;  ///< Those of the lower triangle, each once.
  std::int64_t size = 0;       ///< The number of rows, if the file states it.
  double rounding = 0;         ///< The relative error that the file's digits leave in an entry.
  std::string digest;          ///< Of the files that were read.
};

/// Reads Matrix Market's coordinate format, Abaqus's .mtx, CalculiX's .sti and .mas with their
/// .dof, or Nastran's DMIG cards, among which `name` chooses. Throws InputError.
[[nodiscard]] ExportedMatrix read_matrix(const std::filesystem::path& path,
                                         const std::string& name = "");

}  // namespace fieldcast::decks
