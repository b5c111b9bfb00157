#pragma once

#include "fem/checkpoint.hpp"
#include "plugin/plugin.hpp"

namespace fieldcast::plugin {

/// Keeps each rank's own part of a plug-in's state, all in one checkpoint file. The numbering of a
/// distributed vector depends on the number of ranks, so only the same number resumes it.
class RankCheckpoint final : public Checkpoint {
 public:
  /// Loads the file, if there is one. The arguments are those of fem::Checkpoint.
  RankCheckpoint(const fem::Communicator& ranks, const Request& request, std::string_view model,
                 double interval);

  [[nodiscard]] const std::optional<SavedState>& saved() const override { return saved_; }
  [[nodiscard]] bool due() const override { return file_.due(); }
  void save(const SavedState& state) override;

  [[nodiscard]] const fem::Checkpoint& file() const { return file_; }

 private:
  fem::Communicator ranks_;
  fem::Checkpoint file_;
  std::optional<SavedState> saved_;
};

}  // namespace fieldcast::plugin
