#include "core/sharing.hpp"

#include "core/error.hpp"
#include "core/files.hpp"

namespace fieldcast {

void make_store_folder(const std::filesystem::path& folder) {
  std::error_code error;
  if (is_directory(folder, error)) return;
  if (folder.has_relative_path()) make_store_folder(absolute(folder).parent_path());
  if (create_directory(folder, error)) {
    share_with_group(folder);
    sync_folder_of(folder);
  }
  if (error)
    throw WorkError("{}: cannot be created: {}. Choose another store.", folder.string(),
                    error.message());
}

void share_with_group(const std::filesystem::path& path) {
  using std::filesystem::perms;
  constexpr auto of_a_group = perms::set_gid | perms::group_write;
  std::error_code unsupported;
  if ((status(path.parent_path(), unsupported).permissions() & of_a_group) == of_a_group)
    permissions(path, is_directory(path) ? perms::group_all : perms::group_read,
                std::filesystem::perm_options::add, unsupported);
}

}  // namespace fieldcast
