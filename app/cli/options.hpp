#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/error.hpp"
#include "core/inputs.hpp"
#include "core/names.hpp"

// Command-line options: their declaration, parsing and range checks.
namespace fieldcast::cli {

/// An option ("--name") or a positional argument ("NAME"), and the variable that receives it.
/// A bool is a flag; a vector may be given many times.
struct Option {
  std::string name;
  std::variant<bool*, int*, std::optional<int>*, std::optional<double>*, std::string*,
               std::filesystem::path*, std::vector<std::string>*>
      target;
  std::string help;
  bool required = false;
  /// Whether a vector takes one value each time, and so cannot swallow the argument after it.
  bool one_each = false;
};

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

/// These two return an option's value, or throw InputError if it is out of range.
double above_zero(const std::string& option, std::optional<double> value);
int within(const std::string& option, int value, int least, int most);

/// Throws InputError if `file` cannot be written, or is one of the `others` that the command uses.
void check_output_file(const std::string& option, const std::filesystem::path& file,
                       const std::vector<std::filesystem::path>& others);

}  // namespace fieldcast::cli
