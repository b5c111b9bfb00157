#pragma once

#include <fmt/format.h>

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace fieldcast::campaign {

/// A message to or from a rank of the farm. It travels as one line on the standard streams of rank
/// 0, which every MPI launcher forwards. A mark tells it from whatever else is printed there.
struct Envelope {
  static constexpr int every_rank = -1;
  static constexpr std::string_view mark = "@fieldcast ";

  int rank = 0;
  std::string message;  ///< Must be one line, and not empty.

  [[nodiscard]] std::string line() const { return fmt::format("{}{} {}\n", mark, rank, message); }

  [[nodiscard]] static std::optional<Envelope> from(const std::string& line) {
    const auto start = line.find(mark);
    if (start == std::string::npos) return std::nullopt;
    Envelope envelope;
    const char* end = line.data() + line.size();
    const char* rest = std::from_chars(&line[start + mark.size()], end, envelope.rank).ptr;
    if (rest == end) return std::nullopt;
    envelope.message.assign(rest + 1, end);
    return envelope;
  }
};

}  // namespace fieldcast::campaign
