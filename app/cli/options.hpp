#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "core/inputs.hpp"

// The options that several commands share.
namespace fieldcast::cli {

[[nodiscard]] Option json_option(bool& json);
[[nodiscard]] Option set_option(std::vector<std::string>& assignments);
[[nodiscard]] Option store_option(std::filesystem::path& store);
[[nodiscard]] Option study_argument(std::filesystem::path& study);

/// The value that `--set NAME=VALUE` gave each of `names`, if any. Throws InputError for an unknown
/// or repeated name, or a value that is no number. "nan" and "inf" are passed on.
[[nodiscard]] std::vector<std::optional<double>> assigned_values(
    std::span<const std::string> assignments, std::span<const std::string> names);

/// The inputs' nominal values, as changed by `--set`. Warns of a value outside its range.
[[nodiscard]] std::vector<double> input_values(std::span<const Input> inputs,
                                               std::span<const std::string> assignments);

/// `--store` if it was given, else $FIELDCAST_STORE, else fieldcast/store in the user's data
/// folder.
[[nodiscard]] std::filesystem::path store_folder(const std::filesystem::path& given);

}  // namespace fieldcast::cli
