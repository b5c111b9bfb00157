#include "fem/heat/curve.hpp"

#include <cmath>

#include "core/error.hpp"

namespace fieldcast::fem::heat {
namespace {

using OfTemperature = std::function<double(double)>;

/// How far from `origin` towards `limit` the property is defined.
double reach(const OfTemperature& property, double origin, double limit) {
  constexpr int samples = 1 << 15;
  double reached = origin;
  try {
    for (int i = 1; i <= samples; ++i) {
      const double temperature = std::lerp(origin, limit, static_cast<double>(i) / samples);
      property(temperature);
      reached = temperature;
    }
  } catch (const InputError&) {
    // The material's range ends here, and a run that goes further fails.
  }
  return reached;
}

/// Samples the property at equal steps, fine enough for linear interpolation.
std::vector<double> sample_band(const OfTemperature& property, double low, double high) {
  constexpr int least_pieces = 4;
  constexpr int most_pieces = 1024;
  std::vector<double> values{property(low), property(high)};
  for (int pieces = 2;; pieces *= 2) {
    std::vector<double> finer{values[0]};
    bool straight = true;
    for (std::size_t i = 1; i < values.size(); ++i) {
      const double middle = property(std::lerp(low, high, (2.0 * i - 1) / pieces));
      straight &= std::abs(middle - (values[i - 1] + values[i]) / 2) < 1e-6 * middle;
      finer.insert(finer.end(), {middle, values[i]});
    }
    if (pieces > most_pieces || (straight && pieces > least_pieces)) return values;
    values = std::move(finer);
  }
}

}  // namespace

Curve::Curve(double constant, double origin) : pieces_{{origin, constant, 0, 0}} {}

Curve::Curve(const OfTemperature& property, double origin, Range limits) {
  const double at_origin = property(origin);
  range_ = {reach(property, origin, limits.low), reach(property, origin, limits.high)};
  const int bands = static_cast<int>(std::min(std::ceil(range_.span()), 8192.0));
  bands_per_kelvin_ = bands / range_.span();
  Piece end{range_.low, at_origin, 0, 0};
  for (int band = 0; band < bands; ++band) {
    first_piece_.push_back(static_cast<int>(pieces_.size()));
    const double low = end.start;
    const double high = std::lerp(range_.low, range_.high, (band + 1.0) / bands);
    const auto values = sample_band(property, low, high);
    const double width = (high - low) / static_cast<double>(values.size() - 1);
    for (std::size_t i = 0; i + 1 < values.size(); ++i) {
      pieces_.push_back(
          {low + i * width, values[i], (values[i + 1] - values[i]) / width, end.integral});
      end.integral += width * (values[i] + values[i + 1]) / 2;
    }
    end.start = high;
    end.value = values.back();
  }
  first_piece_.push_back(static_cast<int>(pieces_.size()));
  pieces_.push_back(end);
  const double offset = (*this)(origin).integral;
  for (auto& piece : pieces_) piece.integral -= offset;
}

Curve::Sample Curve::operator()(double temperature) const {
  const Piece* piece = &pieces_.back();
  double slope = 0;
  if (temperature <= range_.low) {
    piece = &pieces_.front();
  } else if (!constant() && temperature < range_.high) {
    const double place = (temperature - range_.low) * bands_per_kelvin_;
    const auto band = std::min(static_cast<std::size_t>(place), first_piece_.size() - 2);
    const int count = first_piece_[band + 1] - first_piece_[band];
    piece = &pieces_[first_piece_[band] + static_cast<int>((place - band) * count)];
    slope = piece->slope;
  }
  const double along = temperature - piece->start;
  return {piece->value + slope * along,
          piece->integral + along * (piece->value + slope * along / 2)};
}

double Curve::inverse(double integral) const {
  const auto above = std::ranges::upper_bound(pieces_, integral, {}, &Piece::integral);
  const bool below_all = above == pieces_.begin();
  const Piece& piece = below_all ? pieces_.front() : *(above - 1);
  const double rest = integral - piece.integral;
  const double end_squared = piece.value * piece.value + (below_all ? 0 : 2 * piece.slope * rest);
  return piece.start + 2 * rest / (piece.value + std::sqrt(std::max(end_squared, 0.0)));
}

}  // namespace fieldcast::fem::heat
