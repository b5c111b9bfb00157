#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "core/json.hpp"

namespace fieldcast::cli {

/// The options that make up a request for twin::run().
class RequestOptions {
 public:
  [[nodiscard]] std::vector<Option> options();
  /// With only the keys that were given.
  [[nodiscard]] Json request() const;
  [[nodiscard]] std::vector<std::filesystem::path> files_read() const;

 private:
  [[nodiscard]] Json inputs() const;
  [[nodiscard]] Json what_ifs() const;

  std::string model_;
  std::string mode_;
  std::string asset_;
  std::string seed_;
  std::string start_;
  std::string method_;
  std::string overrun_;
  std::vector<std::string> assignments_;
  std::vector<std::string> what_ifs_;
  std::vector<std::string> widths_;
  std::filesystem::path measured_;
  std::filesystem::path forecast_;
  std::filesystem::path assumed_;
  std::filesystem::path state_;
  std::filesystem::path archive_;
  std::filesystem::path stream_;
  std::filesystem::path data_;
  std::filesystem::path store_;
  std::optional<double> horizon_;
  std::optional<double> step_;
  std::optional<double> relative_tolerance_;
  std::optional<double> absolute_tolerance_;
  std::optional<double> every_;
  std::optional<double> ahead_;
  std::optional<double> pace_;
};

}  // namespace fieldcast::cli
