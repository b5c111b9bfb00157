#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>

#include "core/descriptor.hpp"
#include "core/error.hpp"
#include "core/lease.hpp"
#include "core/model.hpp"

namespace fieldcast::campaign {

using ResultsByKey = std::unordered_map<std::string, Result>;

/// What a run folder's journal holds, if it has one. Changes nothing, and so needs no lease.
[[nodiscard]] ResultsByKey read_journal(const std::filesystem::path& folder, const Notify& notify);

/// The results in a run folder. Its file is only ever appended to: a header with the format's
/// version, then a line for each result, each line a checksum and a JSON object.
class Journal {
 public:
  /// Takes the folder's lease and reads what is there. Cuts off a line torn by a crash, and tells
  /// `notify` of damage elsewhere; the results on such lines are forgotten.
  Journal(const std::filesystem::path& folder, const Notify& notify);

  [[nodiscard]] std::filesystem::path folder() const { return file_.parent_path(); }
  [[nodiscard]] std::size_t size() const { return results_.size(); }
  /// The latest result under `key`, or null.
  [[nodiscard]] const Result* find(const std::string& key) const;

  /// The result survives the death of this process once this returns, and a power cut after sync().
  void append(const std::string& key, const Request& request, const Result& result);
  void sync();

 private:
  [[noreturn]] void fail() const;

  Lease lease_;
  std::filesystem::path file_;
  Descriptor descriptor_;
  ResultsByKey results_;
};

}  // namespace fieldcast::campaign
