#include "runtime/store.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/sharing.hpp"
#include "runtime/artifact.hpp"
#include "runtime/pins.hpp"

namespace fieldcast {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view artifact_suffix = ".fcast";

fs::path default_store() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (auto folder = variable("FIELDCAST_STORE"); !folder.empty()) return folder;
  if (const auto data = variable("XDG_DATA_HOME"); !data.empty()) return data / "fieldcast/store";
  if (const auto home = variable("HOME"); !home.empty())
    return home / ".local/share/fieldcast/store";
  throw InputError({}, "there is no home folder to keep the store in. Set FIELDCAST_STORE.");
}

/// The number in `text`, if nothing but `suffix` follows it; else zero.
int leading_number(std::string_view text, std::string_view suffix = "") {
  int number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  return text.substr(end - text.data()) == suffix ? number : 0;
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  if (is_directory(folder))
    for (const auto& entry : fs::directory_iterator(folder))
      names.push_back(entry.path().filename().string());
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<int> numbered_files(const fs::path& folder, std::string_view suffix) {
  std::vector<int> numbers;
  for (const auto& name : names_in(folder))
    if (const int number = leading_number(name, suffix); number > 0) numbers.push_back(number);
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

/// Each choice of a current version is a new numbered file, so that two writers cannot both make
/// the next one, and the history stays.
struct Choice {
  int number = 0;
  int version = 0;
};

Choice latest_choice(const fs::path& folder) {
  const auto numbers = numbered_files(folder, "");
  if (numbers.empty()) return {};
  return {numbers.back(), leading_number(read_file(folder / std::to_string(numbers.back())), "\n")};
}

bool names_file(const std::string& reference) {
  return reference.ends_with(artifact_suffix) || reference.find('/') != std::string::npos;
}

/// A damaged version has no key, so that its study can be published afresh.
bool holds_key(const fs::path& file, std::string_view key) {
  try {
    return load_manifest(file).key == key && load_artifact(file).manifest.key == key;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Store::Store(const fs::path& folder)
    : folder_(absolute(folder.empty() ? default_store() : folder).lexically_normal()) {}

fs::path Store::folder_of(const std::string& name) const {
  if (name.empty() || name[0] == '.' || name.find_first_of("/@") != std::string::npos)
    throw InputError({}, "'{}' cannot name an artifact. Leave out '/', '@' and a leading '.'.",
                     name);
  return folder_ / "artifacts" / name;
}

fs::path Store::file_of(const std::string& name, int version) const {
  return folder_of(name) / fmt::format("{}{}", version, artifact_suffix);
}

std::vector<int> Store::versions(const std::string& name) const {
  return numbered_files(folder_of(name), artifact_suffix);
}

std::optional<Published> Store::find(const std::string& name, std::string_view key) const {
  auto newest_first = versions(name);
  std::reverse(newest_first.begin(), newest_first.end());
  for (const int version : newest_first)
    if (const auto file = file_of(name, version); holds_key(file, key))
      return Published{version, file};
  return {};
}

void Store::check_writable(const std::string& name) const {
  for (auto folder : {folder_of(name), folder_of(name) / "current"}) {
    for (std::error_code unreadable; !exists(folder, unreadable);) folder = folder.parent_path();
    // Only an attempt tells: access() knows nothing of quotas, or of an NFS server's own rules.
    auto trial = (folder / ".trial-XXXXXX").string();
    const int file = mkstemp(trial.data());
    if (file < 0)
      throw WorkError(
          "{}: cannot be written: {}. Choose another store, with --store or FIELDCAST_STORE.",
          folder.string(), std::strerror(errno));
    close(file);
    unlink(trial.c_str());
  }
}

Published Store::publish(const std::string& name, const std::string& key, Artifact artifact,
                         bool as_current) const {
  make_store_folder(folder_of(name));
  // Listing the versions first means that no other process can publish this key unnoticed.
  const auto before = versions(name);
  int version = before.empty() ? 0 : before.back();
  auto published = find(name, key);
  auto& manifest = artifact.manifest;
  manifest.name = name;
  manifest.key = key;
  while (!published) {
    manifest.version = ++version;
    manifest.published = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
    const auto file = file_of(name, version);
    if (write_new_file(file, encode_artifact(artifact))) {
      std::error_code unsupported;
      permissions(file, fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write,
                  fs::perm_options::remove, unsupported);
      share_with_group(file);
      published = {version, file, true};
    } else if (holds_key(file, key)) {
      published = {version, file};
    }
  }
  if (as_current) choose(name, published->version, published->is_new);
  return *published;
}

std::optional<int> Store::current(const std::string& name) const {
  const int version = latest_choice(folder_of(name) / "current").version;
  if (const auto pinned = pinned_version(*this, name)) return pinned;
  return version > 0 ? std::optional(version) : std::nullopt;
}

void Store::make_current(const std::string& name, int version) const {
  static_cast<void>(resolve(fmt::format("{}@{}", name, version)));
  choose(name, version, false);
}

void Store::choose(const std::string& name, int version, bool unless_newer) const {
  const auto folder = folder_of(name) / "current";
  make_store_folder(folder);
  while (true) {
    const auto latest = latest_choice(folder);
    if (latest.version == version || (unless_newer && latest.version > version)) return;
    const auto file = folder / std::to_string(latest.number + 1);
    if (write_new_file(file, fmt::format("{}\n", version))) return share_with_group(file);
  }
}

fs::path Store::resolve(const std::string& reference) const {
  if (names_file(reference)) return reference;
  const auto at = reference.find('@');
  const auto name = reference.substr(0, at);
  const auto all = versions(name);
  if (all.empty()) {
    if (fs::is_regular_file(reference)) return reference;
    throw InputError({folder_.string()}, "holds no artifact '{}'. {}", name,
                     suggest(name, names_in(folder_ / "artifacts")));
  }
  if (at == std::string::npos) {
    if (const auto version = current(name)) return file_of(name, *version);
    throw InputError({folder_.string()},
                     "'{}' has no current version, as none passed its quality gate. To use one "
                     "all the same, name it: {}@{}.",
                     name, name, all.back());
  }
  const int version = leading_number(reference.substr(at + 1));
  if (!std::binary_search(all.begin(), all.end(), version))
    throw InputError({folder_.string()}, "holds no {}. Choose from versions {}.", reference,
                     fmt::join(all, ", "));
  return file_of(name, version);
}

fs::path resolve_artifact(const std::string& reference, const fs::path& store) {
  return names_file(reference) ? fs::path(reference) : Store(store).resolve(reference);
}

}  // namespace fieldcast
