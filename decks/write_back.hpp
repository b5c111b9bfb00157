#pragma once

#include "core/inputs.hpp"
#include "decks/deck.hpp"

namespace fieldcast::decks {

/// Copies a deck's files into a `folder`, with new `values` for some parameters, and no other
/// change. Returns the copy of the main file.
std::filesystem::path write_back(const Deck& deck, const std::map<int, double>& values,
                                 const std::filesystem::path& folder);

/// The same for the deck of a study's `model`, with its bindings at some `values` of the inputs.
std::filesystem::path write_back(const fieldcast::Section& model, std::span<const Input> inputs,
                                 std::span<const double> values,
                                 const std::filesystem::path& folder);

/// The most digits of a real number that fit in a field, in a form that Nastran reads.
[[nodiscard]] std::string real_in_field(double number, std::size_t width);

}  // namespace fieldcast::decks
