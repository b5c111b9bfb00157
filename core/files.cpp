#include "core/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <memory>
#include <random>

#include "core/error.hpp"

namespace fieldcast {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& path) {
  throw WorkError("{}: cannot be written: {}. Check the folder, its permissions and free space.",
                  path.string(), std::strerror(errno));
}

/// A synced, hidden file beside `target`, removed when this goes out of scope.
class Draft {
 public:
  Draft(const std::filesystem::path& target, std::string_view bytes)
      : path_(target.parent_path() /
              fmt::format(".draft-{:x}-{:x}", getpid(), std::random_device()())) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path(), "wbx"), std::fclose);
    if (!file) fail_to_write(target);
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0) {
      unlink(path());
      fail_to_write(target);
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path()); }

  [[nodiscard]] const char* path() const { return path_.c_str(); }

 private:
  std::filesystem::path path_;
};

}  // namespace

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  const Draft draft(path, bytes);
  if (std::rename(draft.path(), path.c_str()) != 0) fail_to_write(path);
  sync_folder_of(path);
}

bool write_new_file(const std::filesystem::path& path, std::string_view bytes) {
  const Draft draft(path, bytes);
  // On NFS a repeated link() can report failure after succeeding; the link count tells (open(2)).
  if (link(draft.path(), path.c_str()) != 0) {
    const bool exists = errno == EEXIST;
    struct stat status {};
    if (stat(draft.path(), &status) != 0 || status.st_nlink != 2) {
      if (exists) return false;
      fail_to_write(path);
    }
  }
  sync_folder_of(path);
  return true;
}

void sync_folder_of(const std::filesystem::path& path) {
  const int folder = open(absolute(path).parent_path().c_str(), O_RDONLY | O_DIRECTORY);
  if (folder < 0) return;
  fsync(folder);  // Some file systems cannot sync a folder, and need not.
  close(folder);
}

}  // namespace fieldcast
