#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace fieldcast::cli {

enum class Exit { done = 0, failed = 1, bad_input = 2, refused = 3 };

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

struct Usage {
  std::string name;
  std::string summary;
  std::vector<Option> options;
};

/// One command of the program. An InputError that leaves run() is printed and gives
/// Exit::bad_input, app::Stopped gives its own status, and any other exception gives Exit::failed.
class Command {
 public:
  virtual ~Command() = default;

  /// The options point into this object, and are filled in before run().
  [[nodiscard]] virtual Usage usage() = 0;
  [[nodiscard]] virtual Exit run() = 0;
};

}  // namespace fieldcast::cli
