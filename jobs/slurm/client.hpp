#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace fieldcast::jobs::slurm {

/// What one of SLURM's commands said.
struct Answer {
  /// After `silent`, the controller may or may not have done what was asked.
  enum class Kind { ok, silent, refused };
  Kind kind = Kind::ok;
  std::string output;
  std::string complaint;  ///< On one line.

  [[nodiscard]] bool ok() const { return kind == Kind::ok; }
};

/// Whom a command asks.
struct Controller {
  std::string conf;      ///< As $SLURM_CONF; empty for the default.
  std::string clusters;  ///< As --clusters takes them; empty for the one that `conf` describes.
};

/// Runs a command. It sees nothing of any job that this process runs in, nor the user's defaults
/// for SLURM's options.
[[nodiscard]] Answer ask(const Controller& controller, std::vector<std::string> command);

/// $SLURM_CONF.
[[nodiscard]] std::string current_conf();

/// The cluster's name; empty if the controller does not say.
[[nodiscard]] std::string cluster_name(const std::string& conf);

/// The parts of `text` between separators.
[[nodiscard]] std::vector<std::string> split(const std::string& text, char separator);

struct Listed {
  std::string id;
  std::string name;
  std::string state;
  std::string reason;
  std::string start;  ///< As SLURM expects it.
};

/// The user's jobs that the controller remembers.
struct Queue {
  double asked = 0;
  std::string complaint;  ///< If it is not empty, nothing is known.
  std::vector<Listed> jobs;
};

/// One answer serves all jobs and processes for `seconds`, through a file in `folder`, unless it
/// was asked for before `since`.
[[nodiscard]] Queue read_queue(const Controller& controller, const std::filesystem::path& folder,
                               double seconds, double since);

/// The last state of a job in the accounts or the log of completions; empty if there is neither.
/// Nothing if the accounts are not answering.
[[nodiscard]] std::optional<std::string> recorded_state(const Controller& controller,
                                                        const Listed& job);

}  // namespace fieldcast::jobs::slurm
