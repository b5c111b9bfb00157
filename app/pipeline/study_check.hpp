#pragma once

#include <filesystem>
#include <string>

namespace fieldcast::app {

/// Throws InputError for whatever can be seen to be wrong without starting a model.
void check_study(const std::string& command, const std::filesystem::path& study);

}  // namespace fieldcast::app
