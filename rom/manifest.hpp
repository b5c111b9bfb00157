#pragma once

#include <string>
#include <string_view>

#include "core/json.hpp"

// What every kind of reduced model says of itself.
namespace fieldcast::rom {

/// The `full` model's provenance, with the reduction's own. Raise `revision` whenever the same
/// study would give another artifact.
[[nodiscard]] Json reduced_provenance(Json full, std::string_view type, int revision);

/// The manifest's "quality". `reason` is kept only if it has not passed.
[[nodiscard]] Json quality_record(bool passed, double tolerance, const std::string& reason);

/// An output's "accuracy".
[[nodiscard]] Json estimated_accuracy(double max_relative_error);

/// Adds a note if more modes were `asked` for than are `there`.
void note_missing_modes(int asked, int there, Json& manifest);

}  // namespace fieldcast::rom
