#pragma once

#include <filesystem>
#include <string>

namespace fieldcast::cli {

/// The bytes of a co-simulation FMU of the artifact, for FMI `version` 2 or 3.
[[nodiscard]] std::string package_fmu(const std::filesystem::path& artifact_file, int version);

}  // namespace fieldcast::cli
