#pragma once

#include <filesystem>

// A store is a group's if its folder has the set-group-id bit and the group may write to it. What a
// member then adds is open to the others, whatever that member's umask.
namespace fieldcast {

/// Makes a folder of the store, with its parents. Throws WorkError if it cannot.
void make_store_folder(const std::filesystem::path& folder);

/// Lets the group read a file, or write to a folder, if it lies in a group's folder.
void share_with_group(const std::filesystem::path& path);

}  // namespace fieldcast
