#pragma once

#include <functional>

#include "campaign/experiment.hpp"

namespace fieldcast::campaign {

inline constexpr const char* dataset_file = "runs";

/// Notes in a run folder which of its journal's runs make up the campaign that has just finished.
void describe_dataset(const std::filesystem::path& folder, const Design& design,
                      std::span<const Input> inputs, std::span<const Output> outputs,
                      const Findings& found, const Json& provenance);

/// The training data of a folder's last finished campaign: every run, in design order, and then the
/// cheap ones.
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
  /// What fields a run has, if any.
  [[nodiscard]] std::span<const FieldEntry> field_entries(const Row& row) const;
  /// Reads them from disk. Throws WorkError if they are damaged.
  [[nodiscard]] std::vector<Field> fields(const Row& row) const;

  /// These hand CSV to `write` piece by piece: a row for each run, or for each node of each run.
  using Write = std::function<void(const std::string&)>;
  void write_runs(const Write& write) const;
  void write_fields(const Write& write) const;

  std::vector<Input> inputs;  ///< With names and units alone.
  std::vector<Output> outputs;
  std::string provenance;  ///< As JSON.
  std::vector<Row> rows;
  Recorded recorded;
};

/// The largest size that a field has in any run, which differs if some were meshed afresh.
struct FieldShape {
  std::string name;
  std::size_t components = 1;
  std::size_t nodes = 0;
};
[[nodiscard]] std::vector<FieldShape> field_shapes(const Dataset& dataset);

/// Has `fill` write a file beside `file`, and moves that into place once it is whole.
void replace_by_draft(const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path& draft)>& fill);

}  // namespace fieldcast::campaign
