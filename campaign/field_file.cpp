#include "campaign/field_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <bit>
#include <cstring>
#include <fstream>
#include <utility>

#include "campaign/sealed.hpp"
#include "core/bytes.hpp"
#include "core/error.hpp"

namespace fieldcast::campaign {
static_assert(std::endian::native == std::endian::little);

void fail_to_record(const std::filesystem::path& file) {
  throw WorkError(
      "{}: cannot be written: {}. What is recorded is safe, and the same command resumes.",
      file.string(), std::strerror(errno));
}

FieldWriter::FieldWriter(std::filesystem::path file, std::uint64_t size)
    : file_(std::move(file)),
      descriptor_(open(file_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)),
      size_(size) {
  if (descriptor_.get() < 0 || ftruncate(descriptor_.get(), static_cast<off_t>(size)) != 0)
    fail_to_record(file_);
}

std::vector<FieldEntry> FieldWriter::append(std::span<const Field> fields) {
  std::vector<FieldEntry> entries;
  for (const auto& field : fields) {
    const auto bytes = bytes_of(field.values);
    const auto sum = checksum(bytes);
    if (!offsets_.contains(sum)) {
      if (!descriptor_.write(bytes)) fail_to_record(file_);
      offsets_[sum] = std::exchange(size_, size_ + bytes.size());
    }
    entries.push_back({field.name, field.components, offsets_[sum], field.values.size(), sum});
  }
  return entries;
}

void FieldWriter::sync() const {
  if (fdatasync(descriptor_.get()) != 0) fail_to_record(file_);
}

std::optional<std::vector<Field>> read_fields(const std::filesystem::path& file,
                                              std::span<const FieldEntry> entries, bool verify) {
  std::ifstream stream(file, std::ios::binary);
  std::vector<Field> fields;
  for (const auto& entry : entries) {
    auto& values =
        fields.emplace_back(Field{entry.name, entry.components, std::vector<double>(entry.count)})
            .values;
    stream.seekg(static_cast<std::streamoff>(entry.offset));
    stream.read(reinterpret_cast<char*>(values.data()), std::ssize(bytes_of(values)));
    if (!stream || (verify && checksum(bytes_of(values)) != entry.checksum)) return std::nullopt;
  }
  return fields;
}

}  // namespace fieldcast::campaign
