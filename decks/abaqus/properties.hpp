#pragma once

#include "decks/abaqus/model.hpp"

namespace fieldcast::decks::abaqus {

/// Gives sections to elements, and lets those that are alike share one.
struct SectionPool {
  /// Gives an item the section that `make` returns, unless one from the same card with the same
  /// `traits` exists. Its releases and extra mass are added here.
  void assign(Model& model, int item, const Card* card, std::vector<double> traits,
              const std::function<Section()>& make);

  std::map<int, std::array<Motions, 2>> releases;  ///< By item.
  std::map<int, std::vector<int>> added;           ///< By item, among `extra_masses`.
  std::vector<Value> extra_masses;
  std::map<std::pair<const Card*, std::vector<double>>, int> known;
};

/// A card that gives some items their properties.
struct Property {
  const Scope& scope;
  const Card& card;
  std::string name;  ///< The start of its parameters' names.
  std::vector<int> items;
};

/// Drops the rounding errors that would keep equal sections apart.
[[nodiscard]] inline Triple rounded(const Triple& a) {
  return {std::round(a[0] * 1e9) / 1e9, std::round(a[1] * 1e9) / 1e9, std::round(a[2] * 1e9) / 1e9};
}

void read_shell_section(Model& model, const Property& property, SectionPool& pool);
void read_beam_section(Model& model, const Property& property, SectionPool& pool);
void read_connector(Model& model, const Property& property);
void read_point_mass(Model& model, const Property& property);

}  // namespace fieldcast::decks::abaqus
