#include "jobs/intake.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstring>
#include <random>

#include "core/descriptor.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/sharing.hpp"
#include "core/study.hpp"
#include "jobs/slurm/client.hpp"
#include "jobs/snapshot.hpp"

namespace fieldcast::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t id_length = 12;

std::string random_id() {
  std::random_device random;
  return id_of(fmt::format("{} {} {}", random(), random(), now()));
}

std::string request_digest(const Submission& work) {
  auto text = fmt::format("{}\n{}\n{}", work.command, work.study.filename().string(),
                          fmt::join(work.arguments, "\n"));
  for (const auto& [key, value] : work.overrides) text += fmt::format("\n{}={}", key, value);
  return digest(text);
}

void copy_files(Submission& work, const fs::path& folder) {
  Snapshot snapshot;
  const auto study = snapshot.add(work.study, work.overrides);
  std::map<std::string*, fs::path> named;
  for (auto& argument : work.arguments)
    if (names_a_file(argument)) named[&argument] = snapshot.add(argument);
  snapshot.write(folder / "files");
  work.study = "files" / snapshot.place_of(study);
  for (const auto& [argument, handle] : named) *argument = "files" / snapshot.place_of(handle);
}

/// Done last and all together, as each sync that has something to write waits for the disk.
void sync_contents(const fs::path& folder) {
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    if (fsync(Descriptor(open(entry.path().c_str(), O_RDONLY | O_CLOEXEC)).get()) != 0 &&
        !entry.is_directory())
      throw WorkError("{}: cannot be written: {}.", entry.path().string(), std::strerror(errno));
}

}  // namespace

std::string id_of(const std::string& key) { return digest(key).substr(0, id_length); }

bool is_id(const std::string& text) {
  return text.size() == id_length &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

DraftFolder::DraftFolder(const fs::path& parent) : path(parent / (".draft-" + random_id())) {
  make_store_folder(parent);
  std::error_code error;
  if (!create_directory(path, error))
    throw WorkError("{}: cannot be written: {}. Choose another store.", parent.string(),
                    error.message());
}

DraftFolder::~DraftFolder() {
  std::error_code ignored;
  remove_all(path, ignored);
}

Job new_job(const Jobs& jobs, const Submission& submission) {
  const auto id = submission.key.empty() ? random_id() : id_of(submission.key);
  JobRecord record{.work = submission,
                   .request_digest = request_digest(submission),
                   .program = jobs.program(),
                   .slurm_conf = slurm::current_conf(),
                   .submitted = now()};
  auto& work = record.work;
  const auto& profile = work.profile;
  if (!work.folder.empty() && work.command != "run")
    throw InputError({.key = "--dir"}, "is for `run` alone. Leave it out.");
  const int most = profile.ranks() / (work.command == "run" ? profile.ranks_per_point : 1);
  if (profile.on_slurm() && std::max(work.workers, 1) > most)
    throw InputError({},
                     "{} worker(s) are wanted, but the allocation holds {}. Raise the profile's "
                     "nodes or ranks_per_node.",
                     std::max(work.workers, 1), most);
  record.owns_folder = work.command == "run" && work.folder.empty();
  if (record.owns_folder)
    work.folder = profile.scratch.empty() ? "run" : profile.scratch / ("fieldcast-" + id);
  else if (!work.folder.empty())
    work.folder = absolute(work.folder);
  return {jobs.store() / "jobs" / id, std::move(record)};
}

void take_snapshot(JobRecord& record, const fs::path& folder, const StudyCheck& check) {
  auto& work = record.work;
  const auto original = work.study;
  copy_files(work, folder);
  const auto study = work.overrides.empty() ? original : folder / work.study;
  try {
    record.name = work.command == "simulate" ? study.stem().string() : Study(study).name;
    if (check) check(study);
  } catch (const InputError& error) {
    // The copy has the same lines, and the user knows only the original.
    std::string message = error.what();
    if (!message.starts_with(study.string())) throw;
    throw InputError({}, "{}", message.replace(0, study.string().size(), original.string()));
  }
}

bool put_on_record(Job& job, const StudyCheck& check) {
  const DraftFolder draft(job.folder().parent_path());
  const auto& work = job.record.work;
  if (!work.study.empty())
    take_snapshot(job.record, draft.path, check);
  else if (!work.arguments.empty())
    job.record.name = work.arguments.back();  // A timer bears its schedule's name.
  sync_contents(draft.path);
  write_record(draft.path, job.record);
  std::error_code error;
  rename(draft.path, job.folder(), error);
  if (error && !exists(job.folder()))
    throw WorkError("{}: cannot be made: {}.", job.folder().string(), error.message());
  sync_folder_of(job.folder());
  return !error;
}

}  // namespace fieldcast::jobs
