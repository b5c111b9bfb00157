#pragma once

#include <memory>

#include "app/pipeline/evidence.hpp"
#include "app/pipeline/pipeline.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::app {

/// An artifact that has yet to be audited. Its manifest has the provenance, and may have the
/// builder's own verdict on its quality.
struct Draft {
  Artifact artifact;
  Evidence evidence;
};

/// What run_study() needs of a kind of artifact. It holds the run folder for as long as it lives.
class Builder {
 public:
  virtual ~Builder() = default;

  /// Everything besides the study's digest that determines the artifact.
  [[nodiscard]] virtual std::string identity() const = 0;
  [[nodiscard]] virtual Draft build() = 0;

  /// Writes the report or receipt of a published artifact to the run folder.
  virtual void record(Artifact published) = 0;
  /// Whether record() has already been called for this version.
  [[nodiscard]] virtual bool has_recorded(const std::string& key, int version) const = 0;
};

/// Runs the campaign. The plan and the options must outlive the builder.
[[nodiscard]] std::unique_ptr<Builder> surrogate_builder(Plan& plan, const RunOptions& options);

/// Has the workers check the study. The plan and the options must outlive the builder.
[[nodiscard]] std::unique_ptr<Builder> reduction_builder(const Plan& plan,
                                                         const RunOptions& options);

}  // namespace fieldcast::app
