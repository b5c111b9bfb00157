#pragma once

#include <functional>

#include "campaign/experiment.hpp"

namespace fieldcast::campaign {

inline constexpr const char* dataset_file = "runs";

/// Notes in a run folder which of its journal's runs make up the campaign that has just finished.
void describe_dataset(const std::filesystem::path& folder, const Design& design,
                      std::span<const Input> inputs, std::span<const Output> outputs,
                      const Findings& found, const Json& provenance);

/// The training data of a folder's last finished campaign: the high-fidelity runs in design order,
/// and then the low-fidelity runs.
struct Dataset {
  struct Row {
    std::size_t point = 0;        ///< From 1, at each level.
    std::size_t replication = 0;  ///< From 1.
    Request request;
    std::string key;
  };

  /// Throws InputError if the folder holds no finished campaign, or has lost some of its runs.
  Dataset(const std::filesystem::path& folder, const Notify& notify);

  [[nodiscard]] const Result& result(const Row& row) const { return recorded.results.at(row.key); }
  /// The index entries of a run's fields. Empty if it kept none.
  [[nodiscard]] std::span<const FieldEntry> field_entries(const Row& row) const;
  /// Reads a run's fields from disk. Throws WorkError if they are damaged.
  [[nodiscard]] std::vector<Field> fields(const Row& row) const;

  /// These hand CSV to `write` piece by piece: a row for each run, or for each node of each run.
  using Write = std::function<void(const std::string&)>;
  void write_runs(const Write& write) const;
  void write_fields(const Write& write) const;

  std::vector<Input> inputs;  ///< Only the names and units are set.
  std::vector<Output> outputs;
  std::string provenance;  ///< As JSON.
  std::vector<Row> rows;
  Recorded recorded;
};

/// The largest size of a field over all runs. Sizes differ if some runs were remeshed.
struct FieldShape {
  std::string name;
  std::size_t components = 1;
  std::size_t nodes = 0;
};
[[nodiscard]] std::vector<FieldShape> field_shapes(const Dataset& dataset);

/// Replaces `file` atomically: `fill` writes a temporary file, which is then renamed.
void replace_by_draft(const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path& draft)>& fill);

}  // namespace fieldcast::campaign
