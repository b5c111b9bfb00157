#include "campaign/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "campaign/records.hpp"
#include "campaign/sealed.hpp"
#include "core/files.hpp"

namespace fieldcast::campaign {
namespace {

constexpr const char* journal_file = "journal";
constexpr int journal_version = 1;
constexpr const char* fields_file = "fields";

std::uint64_t end_of_fields(const Recorded& recorded) {
  std::uint64_t end = 0;
  for (const auto& run : recorded.field_entries)
    for (const auto& entry : run.second)
      end = std::max(end, entry.offset + entry.count * sizeof(double));
  return end;
}

void file_again(Recorded& recorded, const std::string& key, const std::string& second_key) {
  if (second_key.empty()) return;
  recorded.results[second_key] = recorded.results.at(key);
  if (recorded.field_entries.contains(key))
    recorded.field_entries[second_key] = recorded.field_entries.at(key);
}

/// Returns the size of the file's whole lines.
std::size_t read_into(Recorded& recorded, const Notify& notify) {
  const auto file = recorded.folder / journal_file;
  const auto bytes = exists(file) ? read_file(file) : "";
  std::size_t start = 0;
  int lines = 0;
  int damaged = 0;
  int first_damaged = 0;
  for (std::size_t end = 0; (end = bytes.find('\n', start)) != std::string::npos; start = end + 1) {
    ++lines;
    const auto record = unsealed(std::string_view(bytes).substr(start, end - start));
    if (record.is_null()) {
      if (damaged++ == 0) first_damaged = lines;
      continue;
    }
    require_version(record, journal_version, file);
    if (record.contains("result")) {
      recorded.results[record.at("key")] = result_from(record.at("result"));
      if (record.contains("fields"))
        recorded.field_entries[record.at("key")] = field_entries_from(record.at("fields"));
      file_again(recorded, record.at("key"), record.value("second_key", ""));
    }
  }
  if (damaged == lines && !bytes.empty())
    throw InputError({file.string()},
                     "is not a fieldcast journal. Remove it, or use another folder.");
  if (damaged > 0)
    notify(Place{file.string(), first_damaged}.locate(fmt::format(
        "damaged ({} of {} lines). Results that stood there are run again.", damaged, lines)));
  return start;
}

}  // namespace

std::optional<std::vector<Field>> Recorded::fields(const std::string& key) const {
  const auto found = field_entries.find(key);
  if (found == field_entries.end()) return std::nullopt;
  return read_fields(folder / fields_file, found->second);
}

std::vector<double> Recorded::values(const std::string& key, std::size_t field) const {
  auto read = read_fields(folder / fields_file, {&field_entries.at(key).at(field), 1}, false);
  if (!read)
    throw WorkError("cannot read {}. The same command makes it again.",
                    (folder / fields_file).string());
  return std::move(read->front().values);
}

Recorded read_journal(const std::filesystem::path& folder, const Notify& notify) {
  Recorded recorded{folder};
  read_into(recorded, notify);
  return recorded;
}

Journal::Journal(const std::filesystem::path& folder, const Notify& notify)
    : lease_(folder), file_(folder / journal_file), recorded_{folder} {
  if (const auto size = read_into(recorded_, notify); size > 0)
    resize_file(file_, size);
  else
    write_file(file_, sealed({{"format", "fieldcast journal"}, {"version", journal_version}}));
  descriptor_ = Descriptor(open(file_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (descriptor_.get() < 0) fail_to_record(file_);
}

Journal::~Journal() {
  try {
    sync();
  } catch (const WorkError&) {
    // The exception that is already propagating is more informative.
  }
}

const Result* Journal::find(const std::string& key) const {
  const auto found = recorded_.results.find(key);
  return found == recorded_.results.end() ? nullptr : &found->second;
}

void Journal::append(const std::string& key, const Request& request, Result result,
                     const std::string& second_key) {
  lease_.check();
  Json record{{"key", key}, {"request", to_record(request)}, {"result", to_record(result)}};
  if (!second_key.empty()) record["second_key"] = second_key;
  if (request.keep_fields && result.ok()) {
    if (!fields_) fields_.emplace(folder() / fields_file, end_of_fields(recorded_));
    record["fields"] = to_record(recorded_.field_entries[key] = fields_->append(result.fields));
  }
  if (!descriptor_.write(sealed(record))) fail_to_record(file_);
  result.fields.clear();
  recorded_.results[key] = std::move(result);
  file_again(recorded_, key, second_key);
}

void Journal::sync() {
  if (fields_) fields_->sync();
  if (fdatasync(descriptor_.get()) != 0) fail_to_record(file_);
}

}  // namespace fieldcast::campaign
