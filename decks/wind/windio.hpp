#pragma once

#include "decks/deck.hpp"
#include "decks/wind/column.hpp"
#include "decks/wind/yaml.hpp"

namespace fieldcast::decks::wind {

/// The profile of a map's `grid` and its list `key`. `value_of` may make parameters of the numbers,
/// which it gets with their places, counted from 1.
[[nodiscard]] Profile read_profile(
    const Sources& sources, const Yaml& map, std::string_view key, Sign sign,
    const std::function<Value(const Token&, std::size_t)>& value_of = {});

/// A component's `reference_axis`.
class ReferenceAxis {
 public:
  ReferenceAxis(const Sources& sources, const Yaml& axis);

  [[nodiscard]] Triple at(double fraction) const;
  [[nodiscard]] std::vector<double> stations() const;
  /// The fraction at which it first rises through this height, or else 0.
  [[nodiscard]] double fraction_at(double height) const;

 private:
  std::vector<Profile> coordinates_;
};

/// Adds the yaw system, drivetrain, hub and blades as rigid bodies on the node at the `top` of the
/// tower. Unless the `turbine` states the masses of the last three, it adds only a note.
void add_windio_rotor(const Yaml& turbine, int top, Deck& deck);

}  // namespace fieldcast::decks::wind
