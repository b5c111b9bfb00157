#pragma once

#include "core/expression.hpp"
#include "core/section.hpp"
#include "decks/deck.hpp"

/// A study whose `[model]` names a `deck`.
namespace fieldcast::decks {

/// The study with the deck's whole model spelt out, in the keys of any other. A study with no deck
/// is returned as it is.
[[nodiscard]] fieldcast::Section translate(const fieldcast::Section& study);

/// The formula that `[model.bind]` gives each of some parameters.
[[nodiscard]] std::map<int, Expression> read_bindings(const fieldcast::Section& model,
                                                      const Deck& deck,
                                                      std::span<const Input> inputs);

/// The parameters whose names match a pattern, in any letter case. `*` stands for any text.
[[nodiscard]] std::vector<int> parameters_named(const Deck& deck, const std::string& pattern,
                                                const Place& place);

/// The `type` of model that solves a case.
[[nodiscard]] const char* type_of(const Case& step);

/// "12", or "INSTANCE.12" if instances share their numbers, for each node.
[[nodiscard]] std::vector<std::string> node_names(const Deck& deck);

}  // namespace fieldcast::decks
