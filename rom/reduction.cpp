#include "rom/reduction.hpp"

#include <fmt/format.h>

namespace fieldcast::rom {

Json reduced_provenance(Json full, std::string_view type, int revision) {
  full["reduction"] = {{"type", type}, {"revision", revision}};
  return full;
}

QualityRecord quality_record(bool passed, double tolerance, const std::string& reason) {
  return {.passed = passed, .tolerance = tolerance, .reason = passed ? "" : reason};
}

void note_missing_modes(int requested, int available, Manifest& manifest) {
  if (requested > available)
    manifest.notes.push_back(
        fmt::format("{} modes were asked for, but the mesh has only {}.", requested, available));
}

}  // namespace fieldcast::rom
