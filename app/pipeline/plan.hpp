#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "campaign/convergence.hpp"
#include "campaign/design.hpp"
#include "core/study.hpp"
#include "surrogate/fit.hpp"
#include "surrogate/quality_gate.hpp"

namespace fieldcast::app {

/// A study file, with every section read and checked but for `[model]` and `[outputs]`, which are
/// the worker's to read.
struct Plan {
  explicit Plan(std::filesystem::path study_file);

  /// Throws InputError unless the study has what a campaign needs.
  void check_for_campaign() const;
  /// Throws InputError if there is none.
  [[nodiscard]] const campaign::Design& required_design() const;

  std::filesystem::path file;
  std::string text;
  Study study;
  std::optional<campaign::Design> design;
  std::optional<campaign::ConvergenceOptions> convergence;
  FitOptions fit;
  QualityGate gate;
  bool reduced =
      false;  ///< Whether it has a `[reduced]` table, which is also the worker's to read.
};

}  // namespace fieldcast::app
