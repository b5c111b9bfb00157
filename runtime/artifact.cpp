#include "runtime/artifact.hpp"

#include <zip.h>

#include <ctime>
#include <deque>
#include <fstream>
#include <memory>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/version.hpp"
#include "runtime/npy.hpp"

namespace fieldcast {
namespace {

constexpr const char* manifest_entry = "manifest.json";
constexpr std::string_view array_suffix = ".npy";
/// Deflate cannot shrink data further than this, so an entry that claims more is damaged.
constexpr std::uintmax_t most_compression = 1032;

using OwnedZip = std::unique_ptr<zip_t, decltype(&zip_discard)>;

class ArchiveReader {
 public:
  explicit ArchiveReader(const std::filesystem::path& file) : file_(file.string()) {
    if (!is_regular_file(file) || !std::ifstream(file))
      throw InputError({file_}, "cannot be read. Check the path and its permissions.");
    zip_.reset(zip_open(file.c_str(), ZIP_RDONLY, nullptr));
    if (!zip_ || zip_name_locate(zip_.get(), manifest_entry, 0) < 0)
      throw InputError({file_},
                       "is not a fieldcast artifact, or is cut short. Check the path, or copy "
                       "the file again.");
    largest_ = file_size(file) * most_compression;
  }

  [[nodiscard]] Json manifest() {
    auto manifest = Json::parse(entry(manifest_entry), nullptr, false);
    if (!manifest.is_object() || manifest["format"] != "fieldcast" ||
        !manifest["format_version"].is_number_integer() || !manifest["kind"].is_string())
      reject_damaged(file_, "its manifest cannot be read");
    if (manifest["format_version"] > artifact_format)
      throw InputError({file_},
                       "has format {}, but this release reads up to {}. Upgrade fieldcast.",
                       manifest["format_version"].dump(), artifact_format);
    return manifest;
  }

  [[nodiscard]] std::map<std::string, Array> arrays() {
    std::map<std::string, Array> arrays;
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); ++i) {
      const char* stored = zip_get_name(zip_.get(), i, 0);
      const std::string name = stored != nullptr ? stored : "";
      if (!name.ends_with(array_suffix)) continue;
      auto array = decode_npy(entry(name));
      if (!array) reject_damaged(file_, name + " is not an array of doubles");
      arrays[name.substr(0, name.size() - array_suffix.size())] = std::move(*array);
    }
    return arrays;
  }

 private:
  std::string_view entry(const std::string& name) {
    zip_stat_t status;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(
        zip_fopen(zip_.get(), name.c_str(), 0), zip_fclose);
    if (!stream || zip_stat(zip_.get(), name.c_str(), 0, &status) != 0 || status.size > largest_)
      reject_damaged(file_, name + " cannot be opened");
    buffer_.resize(status.size);
    // libzip tests the checksum only on a read past the end.
    char beyond = 0;
    if (zip_fread(stream.get(), buffer_.data(), status.size) != std::ssize(buffer_) ||
        zip_fread(stream.get(), &beyond, 1) != 0)
      reject_damaged(file_, name + " fails its checksum");
    return buffer_;
  }

  std::string file_;
  OwnedZip zip_{nullptr, zip_discard};
  std::uintmax_t largest_ = 0;
  std::string buffer_;
};

std::string zip_bytes(const std::deque<std::pair<std::string, std::string>>& entries) {
  const auto check = [](bool ok) {
    if (!ok) throw WorkError("The artifact cannot be packed. Check the free memory.");
  };
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> memory(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  check(memory != nullptr);
  OwnedZip zip(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr), zip_discard);
  check(zip != nullptr);
  zip_source_keep(memory.get());

  std::tm fixed_date{.tm_hour = 12, .tm_mday = 1, .tm_year = 100, .tm_isdst = -1};
  for (const auto& [name, bytes] : entries) {
    auto* source = zip_source_buffer(zip.get(), bytes.data(), bytes.size(), 0);
    const auto index = zip_file_add(zip.get(), name.c_str(), source, 0);
    // Fitted numbers hardly compress, and stored ones load several times faster.
    check(index >= 0 && zip_set_file_compression(zip.get(), index, ZIP_CM_STORE, 0) == 0 &&
          zip_file_set_mtime(zip.get(), index, std::mktime(&fixed_date), 0) == 0);
  }
  check(zip_close(zip.get()) == 0);
  static_cast<void>(zip.release());

  zip_stat_t status;
  check(zip_source_stat(memory.get(), &status) == 0 && zip_source_open(memory.get()) == 0);
  std::string bytes(status.size, '\0');
  check(zip_source_read(memory.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  zip_source_close(memory.get());
  return bytes;
}

}  // namespace

Json& Artifact::output(std::string_view name) {
  for (auto& entry : manifest.at("outputs"))
    if (entry.at("name") == name) return entry;
  throw InputError({file}, "has no output '{}'.", name);
}

Artifact new_artifact(std::string_view kind) {
  return {.manifest = {{"format", "fieldcast"},
                       {"format_version", artifact_format},
                       {"kind", kind},
                       {"written_by", version()}}};
}

std::string encode_artifact(const Artifact& artifact) {
  std::deque<std::pair<std::string, std::string>> entries;
  entries.emplace_back(manifest_entry,
                       artifact.manifest.dump(2, ' ', false, Json::error_handler_t::replace));
  for (const auto& [name, array] : artifact.arrays)
    entries.emplace_back(name + std::string(array_suffix), encode_npy(array));
  return zip_bytes(entries);
}

void save_artifact(const Artifact& artifact, const std::filesystem::path& file) {
  write_file(file, encode_artifact(artifact));
}

Artifact load_artifact(const std::filesystem::path& file) {
  ArchiveReader reader(file);
  Artifact artifact{.manifest = reader.manifest(), .file = file.string()};
  artifact.arrays = reader.arrays();
  return artifact;
}

Json load_manifest(const std::filesystem::path& file) { return ArchiveReader(file).manifest(); }

void reject_damaged(const std::string& file, std::string_view cause) {
  throw InputError({file}, "is damaged: {}. Copy the artifact again, or rebuild it.", cause);
}

}  // namespace fieldcast
