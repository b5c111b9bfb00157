#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/expression.hpp"

namespace fieldcast::campaign {

/// Another solver's input file, with placeholders such as {{E}}, {{2 * r}} or {{E:12.5e}}. All else
/// is copied byte for byte.
class InputTemplate {
 public:
  /// Throws InputError, naming the line, for a placeholder that is no formula of the `variables`.
  InputTemplate(const std::filesystem::path& file, std::span<const Input> variables);

  [[nodiscard]] std::string fill(std::span<const double> values) const;

 private:
  struct Placeholder {
    std::string before;
    Expression value;
    std::string format;
  };
  std::vector<Placeholder> placeholders_;
  std::string end_;
};

}  // namespace fieldcast::campaign
