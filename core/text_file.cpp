#include "core/text_file.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/input_file.hpp"

namespace fieldcast {

std::string read_text(const std::filesystem::path& path) {
  constexpr std::size_t most_bytes = 256 << 20;
  InputFile file(path);
  const auto size = file.size();
  std::string text;
  while (!file.ended()) {
    const auto block = file.read_block();
    if (block.find('\0') != std::string_view::npos)
      throw InputError({path.string()}, "is binary or UTF-16. Save it as plain text, in UTF-8.");
    text += block;
    if (std::max(text.size(), size) > most_bytes)
      throw InputError({path.string()}, "is larger than {} MiB. Check that it is the right file.",
                       most_bytes >> 20);
  }
  return text;
}

}  // namespace fieldcast
