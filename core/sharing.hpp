#pragma once

#include <filesystem>

// A store is shared if its folder has the set-group-ID bit and is group-writable. Files that a
// member adds are then accessible to the group, whatever that member's umask.
namespace fieldcast {

/// Makes a folder of the store, with its parents. Throws WorkError if it cannot.
void make_store_folder(const std::filesystem::path& folder);

/// Lets the group read a file, or write to a folder, if it lies in a group's folder.
void share_with_group(const std::filesystem::path& path);

}  // namespace fieldcast
