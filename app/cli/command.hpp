#pragma once

#include <nlohmann/json.hpp>

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

namespace fieldcast::cli {

enum class Exit { done = 0, failed = 1, bad_input = 2, refused = 3 };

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

 protected:
  [[nodiscard]] std::vector<Option> with_store_and_json(std::vector<Option> options) {
    options.insert(options.end(), {store_option(store_), json_option(json_)});
    return options;
  }

  /// Prints the result in the form that --json selects.
  void print_either(const Json& json, const std::string& text) const {
    json_ ? print_json(json) : fmt::print("{}", text);
  }

  std::filesystem::path store_;
  bool json_ = false;
};

}  // namespace fieldcast::cli
