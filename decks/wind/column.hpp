#pragma once

#include <array>

#include "decks/sources.hpp"

namespace fieldcast::decks::wind {

inline constexpr int most_stations = 2000;

/// A property that is linear between stations, which lie at fractions of a tower's or a blade's
/// length.
class Profile {
 public:
  /// There is one of the `values` for each station. Throws InputError, placed at `where`, unless
  /// the `stations` rise from 0 to 1. A lone one stands for the whole length.
  Profile(const Sources& sources, std::string_view where, std::vector<double> stations,
          std::vector<Value> values);

  [[nodiscard]] const std::vector<double>& stations() const { return stations_; }
  /// At a step, the value is that on the `side` of this other fraction.
  [[nodiscard]] Value at(double fraction, double side) const;
  [[nodiscard]] double at(double fraction) const { return at(fraction, fraction).number(); }

 private:
  std::vector<double> stations_;
  std::vector<Value> values_;
};

/// A cell of a tower or a pile, in fractions of its length.
struct Course {
  std::array<double, 2> ends;  ///< Where its sizes are read. No station lies between them.
  double top;                  ///< Of its upper node. Its lower one is the top of the one before.

  [[nodiscard]] Value of(const Profile& profile, int end) const {
    return profile.at(ends[end], (ends[0] + ends[1]) / 2);
  }
};

/// Cells from 0 to 1, with nodes at these `stations`. Files write a step as two stations a
/// millimetre apart, and these share one node, so that no cell is a sliver.
[[nodiscard]] std::vector<Course> courses_between(std::vector<double> stations);

}  // namespace fieldcast::decks::wind
