#include "campaign/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "campaign/records.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"

namespace fieldcast::campaign {
namespace {

constexpr const char* journal_file = "journal";
constexpr int journal_version = 1;
constexpr std::size_t checksum_size = 16;

std::string checksum(std::string_view text) { return digest(text).substr(0, checksum_size); }

std::string sealed(const Json& record) {
  const auto text = one_line(record);
  return fmt::format("{} {}\n", checksum(text), text);
}

/// Null if the line is damaged.
Json unsealed(std::string_view line) {
  if (line.size() <= checksum_size) return nullptr;
  const auto text = line.substr(checksum_size + 1);
  return line.starts_with(checksum(text)) ? Json::parse(text) : Json();
}

/// Returns the size of the file's whole lines.
std::size_t read_into(ResultsByKey& results, const std::filesystem::path& file,
                      const Notify& notify) {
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
    } else if (record.value("version", 0) > journal_version) {
      throw InputError({file.string()}, "is from a later fieldcast. Use that, or another folder.");
    } else if (record.contains("result")) {
      results[record.at("key")] = result_from(record.at("result"));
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

ResultsByKey read_journal(const std::filesystem::path& folder, const Notify& notify) {
  ResultsByKey results;
  read_into(results, folder / journal_file, notify);
  return results;
}

Journal::Journal(const std::filesystem::path& folder, const Notify& notify)
    : lease_(folder), file_(folder / journal_file) {
  if (const auto size = read_into(results_, file_, notify); size > 0)
    resize_file(file_, size);
  else
    write_file(file_, sealed({{"format", "fieldcast journal"}, {"version", journal_version}}));
  descriptor_ = Descriptor(open(file_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (descriptor_.get() < 0) fail();
}

const Result* Journal::find(const std::string& key) const {
  const auto found = results_.find(key);
  return found == results_.end() ? nullptr : &found->second;
}

void Journal::append(const std::string& key, const Request& request, const Result& result) {
  lease_.check();
  if (!descriptor_.write(
          sealed({{"key", key}, {"request", to_record(request)}, {"result", to_record(result)}})))
    fail();
  results_[key] = result;
}

void Journal::sync() {
  if (fdatasync(descriptor_.get()) != 0) fail();
}

void Journal::fail() const {
  throw WorkError("{}: cannot be written: {}. What it holds is safe, and the same command resumes.",
                  file_.string(), std::strerror(errno));
}

}  // namespace fieldcast::campaign
