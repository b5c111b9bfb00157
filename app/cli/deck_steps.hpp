#pragma once

#include <filesystem>
#include <optional>

#include "core/json.hpp"

namespace fieldcast::cli {

struct DeckOptions {
  std::optional<int> only_case;  ///< Counted from 1.
  std::filesystem::path nodes;   ///< For the displacements of the static cases.
  std::filesystem::path paraview;
  int ranks = 1;
  bool estimate_errors = true;
};

/// Solves a deck's own steps or subcases, and returns what `solve --json` prints.
[[nodiscard]] Json solve_deck(const std::filesystem::path& file, const DeckOptions& options);

void print_deck_result(const Json& result);

}  // namespace fieldcast::cli
