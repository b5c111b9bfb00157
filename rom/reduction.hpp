#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/model.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::rom {

/// A run that the campaign has made for a reduction. Its fields stay on disk.
struct TrainingRun {
  Result result;
  std::function<std::vector<double>(std::size_t field)> values;
};

struct BuildContext {
  std::vector<Request> design;    ///< The points of the study's `[design]`; none without one.
  std::vector<TrainingRun> runs;  ///< One for each of Reduction::training_requests().
  /// Reports progress. Only rank 0's messages are shown.
  Notify notify = [](const std::string&) {};
};

/// A reduced model and the full-model runs that it was built from. It is valid only on rank 0.
struct ReductionResult {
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

  /// Everything but the study's text that determines the artifact: digests of the input files and
  /// the mesh, and the revisions of the solver and the reduction.
  [[nodiscard]] virtual Json provenance() const = 0;

  /// Measures of the problem's size for a dry run, such as "unknowns".
  [[nodiscard]] virtual Json outline() const = 0;

  [[nodiscard]] virtual bool needs_design() const { return false; }

  /// The model whose runs the reduction learns from, if they are independent and a campaign can
  /// make them. Its provenance is all that determines them. The reduction must outlive it.
  [[nodiscard]] virtual std::unique_ptr<Model> training_model() { return nullptr; }
  /// Throws InputError if the design does not suit the reduction.
  [[nodiscard]] virtual std::vector<Request> training_requests(
      std::span<const Request> /*design*/) {
    return {};
  }

  [[nodiscard]] virtual ReductionResult build(const BuildContext& context) = 0;
};

/// The `full` model's provenance, with the reduction's own. Raise `revision` whenever the same
/// study would give another artifact.
[[nodiscard]] Json reduced_provenance(Json full, std::string_view type, int revision);

/// `reason` is kept only if the model has not passed.
[[nodiscard]] QualityRecord quality_record(bool passed, double tolerance,
                                           const std::string& reason);

/// Adds a note if more modes were requested than the mesh has.
void note_missing_modes(int requested, int available, Manifest& manifest);

}  // namespace fieldcast::rom
