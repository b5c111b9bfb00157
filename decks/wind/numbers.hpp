#pragma once

#include <optional>

#include "decks/sources.hpp"

namespace fieldcast::decks::wind {

enum class Sign { any, non_negative, positive };

/// A Fortran or YAML number. Its magnitude is limited, so that no product of sizes overflows.
[[nodiscard]] std::optional<double> parse_number(std::string_view word);

/// The number in `word`, a view of the sources. Throws InputError, which calls it `name`.
[[nodiscard]] Token read_number(const Sources& sources, std::string_view word,
                                std::string_view name, Sign sign = Sign::any);
[[nodiscard]] int read_whole(const Sources& sources, std::string_view word, std::string_view name,
                             int lowest = 0, int highest = 1'000'000'000);

[[nodiscard]] std::string lower_case(std::string_view word);

}  // namespace fieldcast::decks::wind
