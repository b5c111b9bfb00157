#pragma once

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>

#include "core/error.hpp"

namespace fieldcast {

/// A file or a pipe, read block by block. Throws InputError if it cannot be opened or read.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path)
      : path_(path), stream_(path, std::ios::binary) {
    if (!stream_)
      throw InputError({path.string()}, "cannot be read: {}. Check the path.",
                       std::strerror(errno));
    if (is_directory(path)) throw InputError({path.string()}, "is a folder. Name a file.");
  }

  /// The next block, valid until the next call. Only the last block is short or empty.
  [[nodiscard]] std::string_view read_block() {
    stream_.read(block_.get(), block_bytes);
    if (stream_.bad())
      throw InputError({path_.string()}, "cannot be read to its end. Check the disk.");
    return {block_.get(), static_cast<std::size_t>(stream_.gcount())};
  }
  [[nodiscard]] bool ended() const { return !stream_; }

  /// The size in bytes, or zero for a pipe.
  [[nodiscard]] std::size_t size() const { return is_regular_file(path_) ? file_size(path_) : 0; }

 private:
  static constexpr std::size_t block_bytes = 1 << 16;

  std::filesystem::path path_;
  std::ifstream stream_;
  std::unique_ptr<char[]> block_ = std::make_unique_for_overwrite<char[]>(block_bytes);
};

}  // namespace fieldcast
