#include "core/lease.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <random>
#include <sstream>

#include "core/error.hpp"
#include "core/files.hpp"

namespace fieldcast {
namespace {

namespace fs = std::filesystem;

std::string first_line(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

/// Identifies the process-ID namespace: it is equal for two processes that can compare process IDs.
std::string process_space() {
  std::error_code ignored;
  return first_line("/proc/sys/kernel/random/boot_id") + "/" +
         fs::read_symlink("/proc/self/ns/pid", ignored).string();
}

/// When a process started, which tells it from a later one with its id. Empty if it is dead.
std::string start_time(pid_t process) {
  const auto line = first_line(fmt::format("/proc/{}/stat", process));
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string field;
  if (!(fields >> field) || field == "Z" || field == "X") return "";
  for (int number = 4; number <= 22; ++number) fields >> field;  // As numbered in proc(5).
  return field;
}

std::string own_claim() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{} {} {} {}\n", getpid(), start_time(getpid()), process_space(), host.data());
}

/// Who stands behind a claim; empty if nobody does. `now` is by the file server's clock.
std::string living_holder(const fs::path& claim, fs::file_time_type now) {
  pid_t process = 0;
  std::string started;
  std::string space;
  std::string host;
  std::ifstream(claim) >> process >> started >> space >> host;
  if (space == process_space())
    return start_time(process) == started ? fmt::format("process {}", process) : "";
  std::error_code gone;
  const auto renewed = fs::last_write_time(claim, gone);
  if (gone || now - renewed > std::chrono::seconds(Lease::term_seconds)) return "";
  return fmt::format("process {} on {}, whose hold lapses {} s after it dies", process, host,
                     Lease::term_seconds);
}

/// By its whole name, as a dead claim is removed and the folder may be the user's own.
bool is_claim(const fs::path& file) {
  const auto name = file.filename().string();
  return name.starts_with("lease-") && name.size() == 22 &&
         name.find_first_not_of("0123456789abcdef", 6) == std::string::npos;
}

/// The holder of a claim beside `ours`, if there is one. Removes the claims of the dead.
std::string rival_of(const fs::path& ours) {
  for (const auto& entry : fs::directory_iterator(ours.parent_path())) {
    if (entry.path() == ours || !is_claim(entry)) continue;
    if (auto holder = living_holder(entry, fs::last_write_time(ours)); !holder.empty())
      return holder;
    fs::remove(entry);
  }
  return "";
}

}  // namespace

// Each contender files a claim and then looks for others, so two can never both find none.
Lease::Lease(const fs::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (error) throw InputError({folder.string()}, "cannot be made a folder: {}.", error.message());

  std::random_device random;
  claim_ = folder / fmt::format("lease-{:08x}{:08x}", random(), random());
  for (int tries_left = 4;; --tries_left) {
    write_file(claim_, own_claim());
    const auto rival = rival_of(claim_);
    if (rival.empty()) break;
    fs::remove(claim_);
    if (tries_left == 0)
      throw WorkError("{} is in use by another run ({}). Wait for it, or use another folder.",
                      folder.string(), rival);
    std::this_thread::sleep_for(std::chrono::milliseconds(10 + random() % 50));
  }

  renewal_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, stop, std::chrono::seconds(term_seconds / 10),
                           [&] { return stop.stop_requested(); }))
      utimensat(AT_FDCWD, claim_.c_str(), nullptr, 0);
  });
}

Lease::~Lease() { unlink(claim_.c_str()); }

std::string Lease::holder(const fs::path& folder) {
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(folder, none)) {
    if (!is_claim(entry)) continue;
    if (auto name = living_holder(entry, fs::file_time_type::clock::now()); !name.empty())
      return name;
  }
  return "";
}

void Lease::check() const {
  if (!exists(claim_))
    throw WorkError("{} was removed, or another run has taken it over.",
                    claim_.parent_path().string());
}

}  // namespace fieldcast
