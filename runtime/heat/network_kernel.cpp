#include "runtime/heat/network_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/heat/network_product.hpp"
#include "runtime/parallel/batches.hpp"

namespace fieldcast {
namespace {

using FloatBatch = SmallProduct::Batch;
using FourFloats = float __attribute__((vector_size(16), may_alias));
using FourInts = int __attribute__((vector_size(16)));

/// The share of the stable range that a step uses. The rest keeps the fastest modes damped.
constexpr double stable_share = 0.92;

FloatBatch lanes_at(const float* values) { return FloatBatch::load_aligned(values); }
FourFloats& four_at(float* values) { return *reinterpret_cast<FourFloats*>(values); }

float greatest_lane(const FloatBatch& batch) {
  alignas(64) float values[FloatBatch::size];
  batch.store_aligned(values);
  return *std::max_element(values, values + FloatBatch::size);
}

/// Splits a coordinate in a piecewise-linear table into the piece and the fraction along it.
std::pair<std::size_t, double> piece_at(double place, std::size_t pieces) {
  const double within = std::min(std::max(0.0, place), static_cast<double>(pieces));
  const int piece = std::min(static_cast<int>(within), static_cast<int>(pieces) - 1);
  return {piece, within - piece};
}

}  // namespace

NetworkKernel::NetworkKernel(const HeatNetwork& network)
    : aggregates_(network.aggregates),
      planes_(network.planes),
      materials_(network.materials),
      width_((aggregates_ + FloatBatch::size - 1) / FloatBatch::size * FloatBatch::size),
      conduction_(materials_ * width_ * width_),
      decay_(materials_ * width_),
      inverse_capacities_(width_),
      surface_weights_(network.lines.size() * width_),
      tables_(4 * materials_ * network.table_count * network.pieces),
      lowest_(width_),
      highest_(width_),
      table_starts_(width_),
      axial_(2 * planes_),
      loads_(network.load_terms * planes_ * width_),
      potentials_(materials_ * planes_ * width_),
      diffusivities_(potentials_.size()) {
  for (auto* values : {&base_, &gained_, &temperatures_, &warming_, &cooling_, &resting_rate_,
                       &rate_, &change_, &older_change_, &conducted_})
    values->resize(planes_ * width_);
  for (const auto& line : network.lines)
    shares_.resize(shares_.size() + line.shares.size() / aggregates_ * width_);
  for (std::size_t j = 0; j < aggregates_; ++j)
    table_starts_[j] = static_cast<int>(network.table_of[j] * network.pieces);
}

void NetworkKernel::refresh_body(const HeatNetwork& network) {
  for (std::size_t j = 0; j < aggregates_; ++j) {
    inverse_capacities_[j] = 1 / network.capacities[j];
    lowest_[j] = std::max(0.0, network.enthalpy_at(j, network.limits[2 * j]));
    highest_[j] = std::min(network.span(), network.enthalpy_at(j, network.limits[2 * j + 1]));
  }
  for (const auto aggregate : network.constrained) inverse_capacities_[aggregate] = 0;
  float* entry = tables_.data();
  for (std::size_t m = 0; m < materials_; ++m) {
    for (std::size_t j = 0; j < aggregates_; ++j)
      decay_[m * width_ + j] = network.decay[m * aggregates_ + j] * inverse_capacities_[j];
    for (std::size_t k = 0; k < aggregates_; ++k)
      for (std::size_t j = 0; j < aggregates_; ++j)
        conduction_[(m * width_ + k) * width_ + j] =
            network.conduction[(m * aggregates_ + k) * aggregates_ + j] * inverse_capacities_[j];
    for (std::size_t table = 0; table < network.table_count; ++table)
      for (std::size_t piece = 0; piece < network.pieces; ++piece)
        for (const auto column : {std::size_t{0}, 1 + m}) {
          const double value = network.table_row(table, piece)[column];
          *entry++ = value;
          *entry++ = network.table_row(table, piece + 1)[column] - value;
        }
  }
  for (std::size_t p = 0; p + 1 < planes_; ++p) {
    const double coupling = network.axial[0] / (network.places[p + 1] - network.places[p]);
    axial_[2 * p + 1] = coupling / network.lengths[p];
    axial_[2 * p + 2] = coupling / network.lengths[p + 1];
  }
  float* share = shares_.data();
  for (std::size_t l = 0; l < network.lines.size(); ++l) {
    const auto& line = network.lines[l];
    std::copy_n(&line.surface_weights[0], aggregates_, &surface_weights_[l * width_]);
    for (std::size_t row = 0; row < line.shares.size(); row += aggregates_, share += width_)
      for (std::size_t j = 0; j < aggregates_; ++j)
        share[j] = line.shares[row + j] * inverse_capacities_[j];
  }
}

void NetworkKernel::refresh(const HeatNetwork& network, HeatNetwork::Changes changes) {
  if (changes.body) refresh_body(network);
  if (!changes.body && !changes.loads) return;
  for (std::size_t row = 0; row < network.load_terms * planes_; ++row) {
    const double per_length = 1 / network.lengths[row % planes_];
    for (std::size_t j = 0; j < aggregates_; ++j)
      loads_[row * width_ + j] =
          network.loads[row * aggregates_ + j] * inverse_capacities_[j] * per_length;
  }
}

void NetworkKernel::begin(const double* enthalpies) {
  for (std::size_t p = 0; p < planes_; ++p)
    std::copy_n(enthalpies + p * aggregates_, aggregates_, &base_[p * width_]);
  std::fill(gained_.begin(), gained_.end(), 0.0F);
}

void NetworkKernel::end(double* enthalpies) const {
  for (std::size_t p = 0; p < planes_; ++p)
    for (std::size_t j = 0; j < aggregates_; ++j)
      enthalpies[p * aggregates_ + j] += gained_[p * width_ + j];
}

/// An entry of a table is four numbers, so four loads and a transposition serve four aggregates.
/// That is faster than gather instructions.
void NetworkKernel::look_up(const HeatNetwork& network) {
  const auto scale = static_cast<float>(network.pieces / network.span());
  const FourFloats last = FourFloats{} + static_cast<float>(network.pieces - 1);
  for (std::size_t m = 0; m < materials_; ++m) {
    const auto* table =
        reinterpret_cast<const FourFloats*>(tables_.data()) + m * tables_.size() / 4 / materials_;
    // Subtracting one aggregate's potential from all avoids cancellation in the product.
    const float datum = table[table_starts_[0] +
                              piece_at((base_[0] + gained_[0]) * scale, network.pieces).first][2];
    for (std::size_t p = 0; p < planes_; ++p) {
      const auto from = p * width_, to = (p * materials_ + m) * width_;
      float *base = &base_[from], *gained = &gained_[from], *temperature = &temperatures_[from];
      float *warming = &warming_[from], *potential = &potentials_[to];
      float* diffusivity = &diffusivities_[to];
      const int* starts = table_starts_.data();
      for (std::size_t j = 0, width = width_; j < width; j += 4) {
        const FourFloats place = (four_at(base + j) + four_at(gained + j)) * scale;
        const FourFloats above = place > 0 ? place : FourFloats{};
        const auto piece = __builtin_convertvector(above < last ? above : last, FourInts);
        const FourFloats along = place - __builtin_convertvector(piece, FourFloats);
        FourInts index;
        std::memcpy(&index, starts + j, sizeof index);
        index += piece;
        const auto a = table[index[0]], b = table[index[1]];
        const auto c = table[index[2]], d = table[index[3]];
        const auto ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
        const auto cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
        const auto ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
        const auto cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
        const auto rise = __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7);
        const auto gain = __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7);
        four_at(temperature + j) =
            __builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5) + along * rise;
        four_at(potential + j) =
            __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5) - datum + along * gain;
        four_at(warming + j) = rise * scale;
        four_at(diffusivity + j) = gain * scale;
      }
    }
  }
}

template <typename Visit>
void NetworkKernel::conduct(const Visit& visit) {
  const auto width = width_, planes = planes_, row = materials_ * width;
  const float *potentials = potentials_.data(), *conducted = conducted_.data();
  SmallProduct{potentials, conduction_.data(),        conducted_.data(),
               planes,     row - width + aggregates_, row,
               width}();
  for (std::size_t p = 0; p < planes; ++p) {
    const float* here = potentials + p * row;
    const float *behind = p > 0 ? here - row : here, *ahead = p + 1 < planes ? here + row : here;
    const FloatBatch backward(axial_[2 * p]), forward(axial_[2 * p + 1]);
    for (std::size_t j = 0; j < width; j += FloatBatch::size) {
      const auto own = lanes_at(here + j);
      visit(p * width + j,
            fma(backward, lanes_at(behind + j) - own,
                fms(forward, lanes_at(ahead + j) - own, lanes_at(conducted + p * width + j))));
    }
  }
}

double NetworkKernel::linearise(const HeatNetwork& network) {
  look_up(network);
  const auto size = base_.size(), terms = network.load_terms;
  const FloatBatch scale(static_cast<float>(2 / network.span()));
  const FloatBatch origin(static_cast<float>(network.load_variable(0)));
  conduct([=, loads = loads_.data(), temperatures = temperatures_.data(), warming = warming_.data(),
           cooling = cooling_.data(),
           rates = resting_rate_.data()](std::size_t at, const FloatBatch& rate) {
    const auto variable = fma(lanes_at(temperatures + at), scale, origin);
    FloatBatch load = lanes_at(loads + (terms - 1) * size + at), slope(0.0F);
    for (auto term = terms - 1; term-- > 0;) {
      slope = fma(slope, variable, load);
      load = fma(load, variable, lanes_at(loads + term * size + at));
    }
    (rate + load).store_aligned(rates + at);
    (-slope * scale * lanes_at(warming + at)).store_aligned(cooling + at);
  });

  FloatBatch fastest(0.0F);
  for (std::size_t p = 0; p < planes_; ++p) {
    const FloatBatch axial(2 * (axial_[2 * p] + axial_[2 * p + 1]));
    for (std::size_t j = 0; j < width_; j += FloatBatch::size) {
      auto decay = lanes_at(&cooling_[p * width_ + j]);
      for (std::size_t m = 0; m < materials_; ++m)
        decay = fma(lanes_at(&decay_[m * width_ + j]) + axial,
                    lanes_at(&diffusivities_[(p * materials_ + m) * width_ + j]), decay);
      fastest = max(fastest, decay);
    }
  }
  stiffness_ = greatest_lane(fastest) / stable_share;
  return most_stages * (most_stages + 1) / stiffness_;
}

void NetworkKernel::induce(const HeatNetwork& network, const double* powers) {
  rate_ = resting_rate_;
  const float *shares = shares_.data(), *surface_weights = surface_weights_.data();
  const auto width = width_;
  const double per_kelvin = network.pieces / network.span();
  for (const auto& line : network.lines) {
    const auto levels = line.shares.size() / aggregates_;
    for (std::size_t p = 0; p < planes_; ++p, ++powers) {
      if (*powers == 0) continue;
      FloatBatch surface(0.0F);
      for (std::size_t j = 0; j < width; j += FloatBatch::size)
        surface = fma(lanes_at(surface_weights + j), lanes_at(temperatures(p) + j), surface);
      const auto [row, along] =
          piece_at((sum_of_lanes(surface) - network.low) * per_kelvin, network.pieces);
      const auto [level, deeper] =
          piece_at(line.depth[row] + along * (line.depth[row + 1] - line.depth[row]), levels - 1);
      const FloatBatch deep(static_cast<float>(*powers * deeper));
      const auto shallow = static_cast<float>(*powers) - deep;
      const float* share = shares + level * width;
      float* rate = &rate_[p * width];
      for (std::size_t j = 0; j < width; j += FloatBatch::size)
        fma(shallow, lanes_at(share + j),
            fma(deep, lanes_at(share + width + j), lanes_at(rate + j)))
            .store_aligned(rate + j);
    }
    shares += levels * width;
    surface_weights += width;
  }
}

NetworkKernel::Change NetworkKernel::attempt(const HeatNetwork& network, double seconds,
                                             const double* powers) {
  induce(network, powers);
  int stages = 1;
  while (stages < most_stages && stages * (stages + 1) < seconds * stiffness_) ++stages;
  const auto reach = static_cast<float>(2 * seconds / (stages * (stages + 1)));
  const auto size = base_.size();
  for (std::size_t i = 0; i < size; ++i) change_[i] = reach * rate_[i];
  std::fill(older_change_.begin(), older_change_.end(), 0.0F);

  for (int stage = 2; stage <= stages; ++stage) {
    const float *last = change_.data(), *diffusivity = diffusivities_.data();
    float* potential = potentials_.data();
    const auto run = materials_ == 1 ? size : width_;
    for (std::size_t from = 0; from < size; from += run)
      for (std::size_t m = 0; m < materials_; ++m, potential += run, diffusivity += run)
        for (std::size_t i = 0; i < run; i += FloatBatch::size)
          (lanes_at(diffusivity + i) * lanes_at(last + from + i)).store_aligned(potential + i);
    const FloatBatch momentum(1 - 1.0F / stage), push((2 - 1.0F / stage) * reach);
    conduct([=, older = older_change_.data(), rates = rate_.data(), cooling = cooling_.data()](
                std::size_t at, const FloatBatch& conducted) {
      const auto change = lanes_at(last + at);
      const auto rate = fnma(lanes_at(cooling + at), change, lanes_at(rates + at) + conducted);
      fma(push, rate, fma(momentum, change - lanes_at(older + at), change))
          .store_aligned(older + at);
    });
    std::swap(change_, older_change_);
  }

  FloatBatch squares(0.0F), largest(0.0F);
  for (std::size_t i = 0; i < size; i += FloatBatch::size) {
    const auto change = lanes_at(&change_[i]);
    squares = fma(change, change, squares);
    largest = max(largest, abs(change));
  }
  return {std::sqrt(sum_of_lanes(squares) / static_cast<double>(network.size())),
          greatest_lane(largest), stages};
}

bool NetworkKernel::accept() {
  FloatBatch excess(0.0F);
  for (std::size_t at = 0; at < base_.size();)
    for (std::size_t j = 0; j < width_; j += FloatBatch::size, at += FloatBatch::size) {
      const auto gained = lanes_at(&gained_[at]) + lanes_at(&change_[at]);
      gained.store_aligned(&gained_[at]);
      const auto enthalpy = lanes_at(&base_[at]) + gained;
      excess =
          max(excess, max(lanes_at(&lowest_[j]) - enthalpy, enthalpy - lanes_at(&highest_[j])));
    }
  return !any(excess > FloatBatch(0.0F));
}

}  // namespace fieldcast
