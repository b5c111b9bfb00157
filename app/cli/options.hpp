#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "core/inputs.hpp"
#include "core/names.hpp"

// The options that several commands share.
namespace fieldcast::cli {

[[nodiscard]] Option json_option(bool& json);
[[nodiscard]] Option assignment_option(std::string name, std::vector<std::string>& assignments,
                                       std::string help);
[[nodiscard]] Option set_option(std::vector<std::string>& assignments);
[[nodiscard]] Option store_option(std::filesystem::path& store);
[[nodiscard]] Option study_argument(std::filesystem::path& study);

/// The text that `option NAME=TEXT` gave each of `names`, if any. Throws InputError for an unknown
/// or repeated name.
[[nodiscard]] std::vector<std::optional<std::string>> assigned_texts(
    std::span<const std::string> assignments, std::span<const std::string> names,
    const std::string& option = "--set");

/// Like assigned_texts, but each must be a number. "nan" and "inf" are passed on.
[[nodiscard]] std::vector<std::optional<double>> assigned_values(
    std::span<const std::string> assignments, std::span<const std::string> names,
    const std::string& option = "--set");

/// Applies one `--range NAME=LOW:HIGH`, and returns the input that it has changed.
Input declare_range(const std::string& text, std::vector<Input>& inputs);

/// The inputs' nominal values, as changed by `--set`. Warns of a value outside its range.
[[nodiscard]] std::vector<double> input_values(std::span<const Input> inputs,
                                               std::span<const std::string> assignments);

}  // namespace fieldcast::cli
