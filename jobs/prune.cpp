#include "jobs/prune.hpp"

#include <chrono>
#include <set>

#include "core/lease.hpp"
#include "jobs/record.hpp"
#include "runtime/artifact.hpp"
#include "runtime/pins.hpp"
#include "runtime/store.hpp"

namespace fieldcast::jobs {
namespace {

namespace fs = std::filesystem;

double days_since_written(const fs::path& path) {
  const auto age = fs::file_time_type::clock::now() - last_write_time(path);
  return std::chrono::duration<double>(age).count() / 86400;
}

std::uintmax_t bytes_in(const fs::path& path) {
  if (is_regular_file(path)) return file_size(path);
  std::uintmax_t bytes = 0;
  std::error_code none;
  for (const auto& entry : fs::recursive_directory_iterator(path, none))
    if (is_regular_file(entry.symlink_status())) bytes += entry.file_size();
  return bytes;
}

std::vector<fs::path> entries_in(const fs::path& folder) {
  std::error_code none;
  std::set<fs::path> sorted(fs::directory_iterator(folder, none), fs::directory_iterator());
  return {sorted.begin(), sorted.end()};
}

class Pruner {
 public:
  Pruner(const Jobs& jobs, const PruneOptions& options) : store_(jobs.store()), options_(options) {}

  Pruned run() {
    prune_jobs();
    if (options_.keep) prune_versions(*options_.keep);
    return pruned_;
  }

 private:
  void discard(const fs::path& path) {
    pruned_.bytes += bytes_in(path);
    if (!options_.dry_run) remove_all(path);
  }

  void prune_jobs() {
    std::vector<Job> old;
    std::set<fs::path> folders_in_use;
    for (const auto& folder : entries_in(store_.folder() / "jobs")) {
      const auto name = folder.filename().string();
      // What a killed submitter left.
      if (name.starts_with(".draft-") && is_own_file(folder) && days_since_written(folder) > 1)
        discard(folder);
      if (name.starts_with('.')) continue;
      try {
        const Job job(folder);
        const auto outcome = job.outcome();
        if (outcome && job.is_own() &&
            now() - static_cast<double>(outcome->finished) >= options_.days * 86400) {
          old.push_back(job);
          continue;
        }
        if (!job.run_folder().empty()) folders_in_use.insert(weakly_canonical(job.run_folder()));
        if (outcome) needed_.insert(store_.folder() / outcome->artifact);
      } catch (const std::runtime_error&) {
        continue;  // What cannot be read is left alone.
      }
    }
    for (const auto& job : old) {
      const auto run = job.record.owns_folder ? job.run_folder() : fs::path();
      if (!Lease::holder(job.runner()).empty() ||
          (!run.empty() &&
           (folders_in_use.contains(weakly_canonical(run)) || !Lease::holder(run).empty()))) {
        needed_.insert(store_.folder() / job.outcome().value().artifact);
        continue;
      }
      if (!run.empty() && job.record.work.folder.is_absolute()) discard(run);
      // A job that lost its outcome before its record would be started again.
      const auto bin = job.folder().parent_path() / (".draft-pruned-" + job.id());
      if (!options_.dry_run) {
        remove_all(bin);
        rename(job.folder(), bin);
      }
      discard(options_.dry_run ? job.folder() : bin);
      pruned_.jobs.push_back(job.id());
    }
  }

  /// Keeps whatever `json` names, in an object with a "name" and a "version".
  void keep_those_named(const Json& json) {
    if (!json.is_structured()) return;
    if (json.contains("name") && json["name"].is_string() && json.contains("version"))
      keep(store_.folder() / "artifacts" / json["name"].get<std::string>() /
           (json["version"].dump() + ".fcast"));
    for (const auto& part : json) keep_those_named(part);
  }

  void keep(const fs::path& file) {
    if (!kept_.insert(file).second) return;
    try {
      keep_those_named(load_manifest(file).json());
    } catch (const InputError&) {
      return;  // A damaged one names none.
    }
  }

  void prune_versions(int newest) {
    std::vector<std::pair<std::string, fs::path>> candidates;
    for (const auto& folder : entries_in(store_.folder() / "artifacts")) {
      const auto name = folder.filename().string();
      if (name.starts_with('.')) continue;
      const auto versions = store_.versions(name);
      const auto current = store_.current(name);
      // A pin hides the version that its release will make current again.
      const bool is_pinned = pinned_version(store_, name).has_value();
      for (std::size_t i = 0; i < versions.size(); ++i) {
        const auto reference = fmt::format("{}@{}", name, versions[i]);
        const auto file = folder / fmt::format("{}.fcast", versions[i]);
        if (is_pinned || i + newest >= versions.size() || versions[i] == current ||
            needed_.contains(file) || days_since_written(file) < options_.days)
          keep(file);
        else
          candidates.emplace_back(reference, file);
      }
    }
    for (const auto& [reference, file] : candidates) {
      if (kept_.contains(file)) continue;
      discard(file);
      pruned_.versions.push_back(reference);
    }
  }

  Store store_;
  const PruneOptions& options_;
  Pruned pruned_;
  std::set<fs::path> needed_;  ///< By the jobs that stay.
  std::set<fs::path> kept_;
};

}  // namespace

Pruned prune(const Jobs& jobs, const PruneOptions& options) {
  if (!(options.days >= 0))
    throw InputError({.key = "--older-than"}, "is {}. Give days, from 0 up.", options.days);
  // Without the newest version, its number would be given again.
  if (options.keep && *options.keep < 1)
    throw InputError({.key = "--keep"}, "is {}. Keep at least 1.", *options.keep);
  return Pruner(jobs, options).run();
}

}  // namespace fieldcast::jobs
