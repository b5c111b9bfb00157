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

  /// All that decides the artifact, beside the study's digest.
  [[nodiscard]] virtual std::string identity() const = 0;
  [[nodiscard]] virtual Draft build() = 0;

  /// Leaves an account of a published artifact in the run folder.
  virtual void record(Artifact published) = 0;
  /// Whether the run folder holds the account of this version already.
  [[nodiscard]] virtual bool has_recorded(const std::string& key, int version) const = 0;
};

/// Runs the campaign. The plan and the options must outlive the builder.
[[nodiscard]] std::unique_ptr<Builder> surrogate_builder(Plan& plan, const RunOptions& options);

/// Has the workers check the study. The plan and the options must outlive the builder.
[[nodiscard]] std::unique_ptr<Builder> reduction_builder(const Plan& plan,
                                                         const RunOptions& options);

}  // namespace fieldcast::app
