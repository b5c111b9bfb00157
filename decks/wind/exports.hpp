#pragma once

#include <filesystem>
#include <string>

#include "core/json.hpp"

/// The files that are written for OpenFAST, from the results of rom/openfast.
namespace fieldcast::decks::wind {

/// The text of an ElastoDyn tower file, with the coefficients of these `modes` in place of its own.
[[nodiscard]] std::string with_tower_modes(const std::filesystem::path& tower_file,
                                           const Json& modes);

/// The file that OpenFAST 5's ExtPtfm takes as its Red_FileName.
[[nodiscard]] std::string superelement_file(const Json& superelement);

}  // namespace fieldcast::decks::wind
