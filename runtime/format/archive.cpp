#include <zip.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <memory>

#include "core/error.hpp"
#include "core/files.hpp"
#include "runtime/format/entries.hpp"

namespace fieldcast {
namespace {

constexpr std::uintmax_t mebibyte = 1 << 20;
constexpr std::uintmax_t most_manifest_bytes = 32 * mebibyte;
constexpr std::uintmax_t most_unpacked_bytes = 8192 * mebibyte;
/// Guards against zip bombs. Real artifacts never compress nearly this much.
constexpr std::uintmax_t most_compression = 100;

using OwnedZip = std::unique_ptr<zip_t, decltype(&zip_discard)>;

class ArchiveReader {
 public:
  explicit ArchiveReader(const std::filesystem::path& file) : file_(file.string()) {
    if (!is_regular_file(file) || !std::ifstream(file))
      throw InputError({file_}, "cannot be read. Check the path and its permissions.");
    zip_.reset(zip_open(file.c_str(), ZIP_RDONLY, nullptr));
    if (!zip_ || manifest_index() < 0)
      throw InputError({file_},
                       "is not a fieldcast artifact, or is cut short. Check the path, or copy "
                       "the file again.");
    check_sizes(std::clamp(file_size(file) * most_compression, 64 * mebibyte, most_unpacked_bytes));
  }

  [[nodiscard]] Manifest manifest() {
    if (stat(manifest_index()).size > most_manifest_bytes)
      reject_oversized("its manifest", most_manifest_bytes);
    return parse_manifest(entry(manifest_index()), file_);
  }

  void add_arrays(Artifact& artifact) {
    for (zip_int64_t i = 0; i < entries(); ++i)
      if (const std::string name = stat(i).name; is_array_entry(name))
        add_array_entry(artifact, name, entry(i));
  }

 private:
  [[nodiscard]] zip_int64_t entries() const { return zip_get_num_entries(zip_.get(), 0); }
  [[nodiscard]] zip_int64_t manifest_index() const {
    return zip_name_locate(zip_.get(), manifest_entry.data(), 0);
  }

  [[nodiscard]] zip_stat_t stat(zip_int64_t index) const {
    zip_stat_t status;
    if (zip_stat_index(zip_.get(), index, 0, &status) != 0)
      reject_damaged(file_, "its list of entries cannot be read");
    return status;
  }

  /// Uses the sizes that the entries declare, so that nothing is allocated first.
  void check_sizes(std::uintmax_t limit) const {
    auto left = limit;
    for (zip_int64_t i = 0; i < entries(); ++i) {
      if (stat(i).size > left) reject_oversized("it", limit);
      left -= stat(i).size;
    }
  }

  [[noreturn]] void reject_oversized(std::string_view part, std::uintmax_t limit) const {
    throw InputError({file_},
                     "is damaged or oversized: {} unpacks to more than {} MiB. Copy the artifact "
                     "again, or build a smaller one.",
                     part, limit / mebibyte);
  }

  std::string_view entry(zip_int64_t index) {
    const auto status = stat(index);
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(
        zip_fopen_index(zip_.get(), index, 0), zip_fclose);
    if (!stream) reject_damaged(file_, fmt::format("{} cannot be opened", status.name));
    buffer_.resize(status.size);
    // libzip tests the checksum only on a read past the end.
    char beyond = 0;
    if (zip_fread(stream.get(), buffer_.data(), status.size) != std::ssize(buffer_) ||
        zip_fread(stream.get(), &beyond, 1) != 0)
      reject_damaged(file_, fmt::format("{} fails its checksum", status.name));
    return buffer_;
  }

  std::string file_;
  OwnedZip zip_{nullptr, zip_discard};
  std::string buffer_;
};

}  // namespace

std::string pack_zip(const std::vector<ZipEntry>& entries, bool compressed) {
  const auto check = [](bool ok) {
    if (!ok) throw WorkError("The archive cannot be packed. Check the free memory.");
  };
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> memory(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  check(memory != nullptr);
  OwnedZip zip(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr), zip_discard);
  check(zip != nullptr);
  zip_source_keep(memory.get());

  std::tm fixed_date{.tm_hour = 12, .tm_mday = 1, .tm_year = 100, .tm_isdst = -1};
  const auto method = compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE;
  for (const auto& [name, bytes] : entries) {
    auto* source = zip_source_buffer(zip.get(), bytes.data(), bytes.size(), 0);
    const auto index = zip_file_add(zip.get(), name.c_str(), source, 0);
    check(index >= 0 &&
          zip_set_file_compression(zip.get(), index, method, compressed ? 1 : 0) == 0 &&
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

std::string encode_artifact(const Artifact& artifact) {
  // Fitted numbers hardly compress, and stored ones load several times faster.
  return pack_zip(artifact_entries(artifact), false);
}

void save_artifact(const Artifact& artifact, const std::filesystem::path& file) {
  write_file(file, encode_artifact(artifact));
}

Artifact load_artifact(const std::filesystem::path& file) {
  ArchiveReader reader(file);
  Artifact artifact{.manifest = reader.manifest(), .file = file.string()};
  reader.add_arrays(artifact);
  return artifact;
}

Manifest load_manifest(const std::filesystem::path& file) { return ArchiveReader(file).manifest(); }

}  // namespace fieldcast
