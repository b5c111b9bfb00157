#include "rom/manifest.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace fieldcast::rom {

Json reduced_provenance(Json full, std::string_view type, int revision) {
  full["reduction"] = {{"type", type}, {"revision", revision}};
  return full;
}

Json quality_record(bool passed, double tolerance, const std::string& reason) {
  Json quality{{"passed", passed}, {"tolerance", tolerance}};
  if (!passed) quality["reason"] = reason;
  return quality;
}

Json estimated_accuracy(double max_relative_error) {
  return {{"kind", "estimate"}, {"max_relative_error", max_relative_error}};
}

void note_missing_modes(int asked, int there, Json& manifest) {
  if (asked > there)
    manifest["notes"].push_back(
        fmt::format("{} modes were asked for, but the mesh has only {}.", asked, there));
}

}  // namespace fieldcast::rom
