#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/descriptor.hpp"
#include "core/field.hpp"

namespace fieldcast::campaign {

/// Where the values of a field stand in a file of fields.
struct FieldEntry {
  std::string name;
  int components = 1;
  std::uint64_t offset = 0;  ///< In bytes.
  std::uint64_t count = 0;
  std::string checksum;
};

/// Appends fields to a file that holds nothing but their values, as doubles. Values that it has
/// written already, such as the nodes of a mesh that does not move, are stored once.
class FieldWriter {
 public:
  /// Truncates the file to `size` bytes.
  FieldWriter(std::filesystem::path file, std::uint64_t size);

  /// Throws WorkError if the disk is full.
  [[nodiscard]] std::vector<FieldEntry> append(std::span<const Field> fields);
  void sync() const;

 private:
  std::filesystem::path file_;
  Descriptor descriptor_;
  std::uint64_t size_;
  std::unordered_map<std::string, std::uint64_t> offsets_;  ///< By checksum.
};

/// Reads the fields. Returns nothing if the file is missing or truncated, or if `verify` is set and
/// it is corrupt.
[[nodiscard]] std::optional<std::vector<Field>> read_fields(const std::filesystem::path& file,
                                                            std::span<const FieldEntry> entries,
                                                            bool verify = true);

/// Throws the WorkError for a file of a run folder that could not be written, as errno says.
[[noreturn]] void fail_to_record(const std::filesystem::path& file);

}  // namespace fieldcast::campaign
