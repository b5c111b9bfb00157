#include "campaign/sealed.hpp"
#include <nlohmann/json.hpp>
#include "campaign/records.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"

namespace fieldcast::campaign {

namespace {

constexpr std::size_t checksum_size = 16;

}  // namespace

std::string checksum(std::string_view bytes) { return digest(bytes).substr(0, checksum_size); }

std::string sealed(const Json& record) {
  const auto text = one_line(record);
  return fmt::format("{} {}\n", checksum(text), text);
}

Json unsealed(std::string_view line) {
  if (line.size() <= checksum_size) return nullptr;
  const auto text = line.substr(checksum_size + 1);
  return line.starts_with(checksum(text)) ? Json::parse(text) : Json();
}

void require_version(const Json& record, int version, const std::filesystem::path& file) {
  if (record.value("version", 0) > version)
    throw InputError({file.string()}, "is from a later fieldcast. Use that, or another folder.");
}

void write_sealed(const std::filesystem::path& file, const Json& record) {
  write_file(file, sealed(record));
}

Json read_sealed(const std::filesystem::path& file, int version, const Notify& notify) {
  if (!exists(file)) return nullptr;
  const auto text = read_file(file);
  auto record = unsealed(std::string_view(text).substr(0, text.find('\n')));
  if (record.is_null())
    notify(Place{file.string()}.locate("is damaged, and is passed over."));
  else
    require_version(record, version, file);
  return record;
}

}  // namespace fieldcast::campaign
