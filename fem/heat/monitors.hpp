#pragma once

#include "fem/heat/description.hpp"
#include "fem/mesh/vector_expression.hpp"

namespace fieldcast::fem::heat {

/// One of the `[outputs]` of a heat study.
struct Monitor {
  enum class Quantity {
    temperature,
    max_temperature,
    min_temperature,
    mean_temperature,
    heat_flow,
    energy,
    supplied_energy,
    stored_energy,
    travel
  };
  /// How the values up to `time` are reduced to one.
  enum class History { last, max, min, mean };

  [[nodiscard]] bool reads_temperature() const { return quantity <= Quantity::mean_temperature; }
  [[nodiscard]] bool reads_energy() const {
    return quantity >= Quantity::energy && quantity <= Quantity::stored_energy;
  }
  /// 1 for a maximum over space, -1 for a minimum, and otherwise 0.
  [[nodiscard]] int search_sign() const {
    return quantity == Quantity::max_temperature   ? 1
           : quantity == Quantity::min_temperature ? -1
                                                   : 0;
  }
  /// 1 for a maximum over time, -1 for a minimum, and otherwise 0.
  [[nodiscard]] int extreme_sign() const {
    return history == History::max ? 1 : history == History::min ? -1 : 0;
  }

  Output output;
  Quantity quantity = Quantity::temperature;
  History history = History::last;
  std::optional<Expression> time;
  std::optional<VectorExpression> at;
  std::optional<VectorExpression> minus;
  std::optional<Region> region;
  std::optional<Selection> surface;
  std::vector<int> terms;  ///< Indices into Description::terms.
};

[[nodiscard]] std::vector<Monitor> read_monitors(const Study& study,
                                                 const Description& description);

}  // namespace fieldcast::fem::heat
