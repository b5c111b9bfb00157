#pragma once

#include <filesystem>
#include <string>

#include "app/pipeline/plan.hpp"
#include "runtime/artifact.hpp"

// A version of a field model is an artifact of the kind "model": the values that an update found
// for some of a study's inputs, with its measurements, its posterior and its parent.
namespace fieldcast::app {

/// Throws InputError unless `file` holds a sound version of a field model.
[[nodiscard]] Artifact load_field_model(const std::filesystem::path& file);

/// Moves the study's nominal values to those of a version. `reference` is an artifact, "none", or
/// empty for the current version of the study's own model, if it has one. A value that has left its
/// input's range is an error if `exactly`, and is otherwise brought back to it.
void adopt_field_model(Plan& plan, const std::filesystem::path& store, const std::string& reference,
                       const Notify& notify, bool exactly = true);

/// Adopts a version for a campaign, which also honours `update.hold`.
void adopt_for_campaign(Plan& plan, const std::filesystem::path& store,
                        const std::string& reference, const Notify& notify);

/// The posterior's samples as CSV, with a column for each parameter.
[[nodiscard]] std::string samples_table(const Artifact& model);

/// The manifests of a version's ancestors that the store still has, and its own, oldest first.
[[nodiscard]] std::vector<Manifest> lineage_of(const Artifact& model,
                                               const std::filesystem::path& store);

}  // namespace fieldcast::app
