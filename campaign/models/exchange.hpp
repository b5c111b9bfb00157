#pragma once

#include <string>
#include <vector>

#include "core/model.hpp"
#include "core/study.hpp"

namespace fieldcast::campaign {

/// The two files through which a command gets its inputs and gives its outputs: ours in JSON, or
/// Dakota's parameters and results files.
class ExchangeFiles {
 public:
  explicit ExchangeFiles(const Study& study);

  [[nodiscard]] bool is_dakota() const { return format_ != "json"; }
  [[nodiscard]] const std::string& inputs_file() const { return inputs_file_; }
  [[nodiscard]] const std::string& outputs_file() const { return outputs_file_; }
  [[nodiscard]] const std::vector<Output>& outputs() const { return outputs_; }

  [[nodiscard]] std::string inputs_text(const Request& request) const;
  /// Throws WorkError unless `text` has a number for each output.
  [[nodiscard]] std::vector<double> outputs_from(const std::string& text) const;

 private:
  [[nodiscard]] std::string dakota_parameters(const Request& request) const;
  [[nodiscard]] std::vector<double> dakota_results(std::string text) const;
  /// For each output, the position of its value in a results file.
  [[nodiscard]] std::vector<std::size_t> places_by_label(
      const std::vector<std::string>& labels) const;

  std::string format_ = "json";
  std::string inputs_file_ = "inputs.json";
  std::string outputs_file_ = "outputs.json";
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
};

}  // namespace fieldcast::campaign
