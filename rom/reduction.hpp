#pragma once

#include <filesystem>
#include <vector>

#include "core/error.hpp"
#include "core/model.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::rom {

/// What a reduction is given to work with.
struct BuildContext {
  std::vector<Request> design;   ///< The points of the study's `[design]`; none without one.
  std::filesystem::path folder;  ///< The run folder, held by this run alone. It outlasts the run.
  Notify notify = [](const std::string&) {
  };  ///< Progress. Any rank may call it; the first is heard.
};

/// A reduced model, and the runs of the full model that went into it. Only the first rank's counts.
struct Reduced {
  /// Its manifest should have inputs and outputs, and may have a summary, notes and provenance. If
  /// its quality has not passed, it gets a version, but does not become the current one.
  Artifact artifact;
  std::vector<Request> requests;
  std::vector<Result> results;  ///< One for each request, with the values of `outputs`.
  std::vector<Output> outputs;
};

/// Turns a study into an artifact, as its `[reduced]` table says. All calls are collective on the
/// communicator that it was made with.
///
/// A constructor reads `[reduced]`, `[model]` and `[outputs]`, and throws InputError for whatever
/// is wrong with them, so that nothing is solved for a bad study.
class Reduction {
 public:
  virtual ~Reduction() = default;

  /// All that decides the artifact beside the study's text: the digests of the files read and of
  /// the mesh, the solver's revision, and the reduction's own.
  [[nodiscard]] virtual Json provenance() const = 0;

  /// Named figures that tell the size of the work without doing it, such as "unknowns".
  [[nodiscard]] virtual Json outline() const = 0;

  [[nodiscard]] virtual bool needs_design() const { return false; }

  [[nodiscard]] virtual Reduced build(const BuildContext& context) = 0;
};

}  // namespace fieldcast::rom
