#pragma once

#include <string>
#include <string_view>

#include "runtime/format/manifest.hpp"

// What every kind of reduced model says of itself.
namespace fieldcast::rom {

/// The `full` model's provenance, with the reduction's own. Raise `revision` whenever the same
/// study would give another artifact.
[[nodiscard]] Json reduced_provenance(Json full, std::string_view type, int revision);

/// `reason` is kept only if the model has not passed.
[[nodiscard]] QualityRecord quality_record(bool passed, double tolerance,
                                           const std::string& reason);

/// Adds a note if more modes were `asked` for than are `there`.
void note_missing_modes(int asked, int there, Manifest& manifest);

}  // namespace fieldcast::rom
