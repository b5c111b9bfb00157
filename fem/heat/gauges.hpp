#pragma once

#include "fem/heat/description.hpp"
#include "fem/mesh/vector_expression.hpp"

namespace fieldcast::fem::heat {

/// One of the `[outputs]` of a heat study.
struct Gauge {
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
  /// What to keep of the values up to `time`.
  enum class History { last, max, min, mean };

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

[[nodiscard]] std::vector<Gauge> read_gauges(const Study& study, const Description& description);

}  // namespace fieldcast::fem::heat
