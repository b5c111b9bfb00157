#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>

#include "campaign/field_file.hpp"
#include "core/descriptor.hpp"
#include "core/error.hpp"
#include "core/lease.hpp"
#include "core/model.hpp"

namespace fieldcast::campaign {

using ResultsByKey = std::unordered_map<std::string, Result>;

/// What a run folder's journal holds. Fields stay on disk until they are asked for.
struct Recorded {
  std::filesystem::path folder;
  ResultsByKey results;
  /// By result key, for the runs that kept their fields.
  std::unordered_map<std::string, std::vector<FieldEntry>> field_entries;

  /// Nothing if the run's fields were not kept, or are damaged.
  [[nodiscard]] std::optional<std::vector<Field>> fields(const std::string& key) const;
  /// The values of one of a run's fields, for a reader that passes over them many times. The
  /// checksum is left to the campaign, which tests it before it reuses a run. Throws WorkError if
  /// they cannot be read.
  [[nodiscard]] std::vector<double> values(const std::string& key, std::size_t field) const;
};

/// Reads a folder's journal, without writing or taking its lease. Empty if there is none.
[[nodiscard]] Recorded read_journal(const std::filesystem::path& folder, const Notify& notify);

/// The results in a run folder. Its file is only ever appended to: a header with the format's
/// version, then a line for each result, each line a checksum and a JSON object. The values of
/// fields go into a second file, to which those lines point.
class Journal {
 public:
  /// Takes the folder's lease and reads what is there. Cuts off a line torn by a crash, and tells
  /// `notify` of damage elsewhere; the results on such lines are forgotten.
  Journal(const std::filesystem::path& folder, const Notify& notify);
  ~Journal();

  [[nodiscard]] const std::filesystem::path& folder() const { return recorded_.folder; }
  [[nodiscard]] const Recorded& recorded() const { return recorded_; }
  [[nodiscard]] std::size_t size() const { return recorded_.results.size(); }
  /// The latest result under `key`, without its fields, or null.
  [[nodiscard]] const Result* find(const std::string& key) const;

  /// The result survives the death of this process once this returns, and a power cut after sync().
  /// It is also filed under `second_key`, unless that is empty.
  void append(const std::string& key, const Request& request, Result result,
              const std::string& second_key = "");
  void sync();
  /// Throws WorkError if another run has taken the folder over.
  void check_lease() const { lease_.check(); }

 private:
  Lease lease_;
  std::filesystem::path file_;
  Descriptor descriptor_;
  Recorded recorded_;
  std::optional<FieldWriter> fields_;
};

}  // namespace fieldcast::campaign
