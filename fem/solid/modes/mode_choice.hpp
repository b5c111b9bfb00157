#pragma once

#include "fem/solid/quantity.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// The `modes` that an analysis lists, and the `mode` of each of its outputs of one kind.
struct ModeChoice {
  ModeChoice(const Section& analysis, std::span<const Quantity> quantities, Quantity::Kind kind)
      : place(analysis.place()) {
    constexpr int limit = 500;
    const auto modes = analysis.find("modes");
    const int most = modes ? static_cast<int>(modes->integer(1, limit)) : limit;
    for (const auto& quantity : quantities) {
      if (quantity.kind != kind) continue;
      const auto mode = quantity.section.at("mode");
      chosen.push_back(static_cast<int>(mode.integer(1, limit)) - 1);
      highest = std::max(highest, chosen.back() + 1);
      if (highest > most)
        throw InputError(mode.place(), "is {}, but only {} modes are computed. Raise model.modes.",
                         highest, most);
    }
    listed = modes ? most : std::max(6, highest);
    if (modes) place = modes->place();
  }

  Place place;
  std::vector<int> chosen;  ///< From zero.
  int highest = 0;          ///< From one.
  int listed = 0;
};

}  // namespace fieldcast::fem
