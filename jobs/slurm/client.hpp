#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace fieldcast::jobs::slurm {

/// The outcome of a SLURM command.
struct CommandReply {
  /// After `silent`, the controller may or may not have done what was asked.
  enum class Kind { ok, silent, refused };
  Kind kind = Kind::ok;
  std::string output;
  std::string complaint;  ///< On one line.

  [[nodiscard]] bool ok() const { return kind == Kind::ok; }
};

/// The SLURM controller that a command is sent to.
struct Controller {
  std::string conf;      ///< As $SLURM_CONF; empty for the default.
  std::string clusters;  ///< As --clusters takes them; empty for the one that `conf` describes.
};

/// Runs a SLURM command, in an environment without the variables of any enclosing job and without
/// the user's defaults for SLURM's options.
[[nodiscard]] CommandReply ask(const Controller& controller, std::vector<std::string> command);

/// $SLURM_CONF.
[[nodiscard]] std::string current_conf();

/// The cluster's name; empty if the controller does not say.
[[nodiscard]] std::string cluster_name(const std::string& conf);

/// The parts of `text` between separators.
[[nodiscard]] std::vector<std::string> split(const std::string& text, char separator);

struct QueueEntry {
  std::string id;
  std::string name;
  std::string state;
  std::string reason;
  std::string start;  ///< The start time that SLURM predicts.
};

/// The user's jobs that the controller remembers.
struct QueueListing {
  double asked = 0;
  std::string complaint;  ///< Set if squeue failed, in which case `jobs` is unknown.
  std::vector<QueueEntry> jobs;
};

/// Runs squeue. Its output is cached in `folder` for `seconds` and shared between processes, but
/// output requested before `since` is not reused.
[[nodiscard]] QueueListing read_queue(const Controller& controller,
                                      const std::filesystem::path& folder, double seconds,
                                      double since);

/// A job's last state in SLURM's accounting database or job completion log. Empty if the site has
/// neither, and nothing if the database does not respond.
[[nodiscard]] std::optional<std::string> recorded_state(const Controller& controller,
                                                        const QueueEntry& job);

}  // namespace fieldcast::jobs::slurm
