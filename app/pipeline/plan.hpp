#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "campaign/convergence/convergence.hpp"
#include "campaign/designs/design.hpp"
#include "campaign/dispatcher.hpp"
#include "core/study.hpp"
#include "surrogate/field_fit.hpp"
#include "surrogate/quality_gate.hpp"

namespace fieldcast::app {

/// The `[campaign]` section of a study, and its model's timeout.
struct CampaignSettings {
  campaign::FailurePolicy failures{.retries = 1};
  bool keep_fields = false;
};

/// A study file, with every section read and checked but for `[model]` and `[outputs]`, which are
/// the worker's to read.
struct Plan {
  explicit Plan(const std::filesystem::path& study_file);
  /// As if the file held `study_text`.
  Plan(std::filesystem::path study_file, std::string study_text);

  /// Throws InputError unless the study has what a campaign needs.
  void check_for_campaign() const;
  /// Throws InputError if there is none.
  [[nodiscard]] const campaign::Design& required_design() const;
  [[nodiscard]] bool is_command() const;

  /// These change the study as if its file said so, but for the nominal values, which stay if they
  /// can. They throw InputError.
  void set_range(const std::string& input, double low, double high);
  void set_points(std::int64_t points);

  std::filesystem::path file;
  std::string text;
  Study study;
  std::optional<campaign::Design> design;
  std::optional<campaign::ConvergenceOptions> convergence;
  FitOptions fit;
  QualityGate gate;
  std::optional<FieldOptions> fields;  ///< If the surrogate is to give fields as well.
  CampaignSettings campaign;
  std::string changes;   ///< What set_range() and set_points() have done.
  bool reduced = false;  ///< Whether the study builds a reduced model, not a surrogate.
  /// The version of the field model that the nominal values are from. Zero is the study as written.
  struct {
    std::string name;
    int version = 0;
  } field_model;
};

/// Checks a job's study as far as is possible without starting a model. Throws InputError.
void check_study(const std::string& command, const std::filesystem::path& study);

}  // namespace fieldcast::app
