#include "fem/kernels/diffusion.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fem/kernels/stage.hpp"

namespace fieldcast::kernels {
namespace {

/// Starts Kokkos at its first use, unless the program has, and then stops it at exit.
struct KokkosUse {
  KokkosUse() {
    if (!Kokkos::is_initialized()) static const Kokkos::ScopeGuard guard{Settings{}};
  }
#if KOKKOS_VERSION < 30700
  using Settings = Kokkos::InitArguments;
#else
  using Settings = Kokkos::InitializationSettings;
#endif
};

template <typename T>
Kokkos::View<T*> on_device(std::span<const T> values) {
  Kokkos::View<T*> view("constant", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

/// An array on the device with its image on the host. On a CPU the two are the same memory.
struct Mirrored {
  explicit Mirrored(std::size_t size = 0)
      : device("values", size), host(Kokkos::create_mirror_view(device)) {}
  void upload() const { Kokkos::deep_copy(device, host); }
  void download() const { Kokkos::deep_copy(host, device); }

  Kokkos::View<double*> device;
  decltype(Kokkos::create_mirror_view(device)) host;
};

/// The coefficients of Meyer, Balsara and Aslam's second-order Runge-Kutta-Legendre method.
class Legendre {
 public:
  explicit Legendre(const Step& step)
      : length_(step.length), stages_(step.stages), w_(4.0 / (stages_ * (stages_ + 1.0) - 2)) {}

  /// When stage `j` stands, as a fraction of the step.
  [[nodiscard]] double time(int j) const {
    return j == 0 ? 0 : j == 1 ? w_ / 3 : j >= stages_ ? 1 : (j * (j + 1.0) - 2) * w_ / 4;
  }

  /// The first stage stands in for the rate at the start, which saves an array. A lane that has
  /// had all its stages copies the last while the others go on.
  void set_stage(int j, int lane, StageWeights& of) const {
    of.time[lane] = time(j - 1);
    of.last[lane] = 1;
    if (j == 1) of.rate[lane] = time(1) * length_;
    if (j == 1 || j > stages_) return;
    of.last[lane] = (2 * j - 1.0) / j * b(j) / b(j - 1);
    of.older[lane] = -(j - 1.0) / j * b(j) / b(j - 2);
    of.rate[lane] = of.last[lane] * w_ * length_;
    of.first[lane] = -3 * (1 - b(j - 1)) * of.last[lane];
    of.start[lane] = 1 - of.last[lane] - of.older[lane] - of.first[lane];
  }

  /// How far the step is from satisfying the trapezoidal rule.
  void set_defect(int lane, StageWeights& of) const {
    of.time[lane] = 1;
    of.last[lane] = -2 * defect_weight;
    of.rate[lane] = defect_weight * length_;
    of.first[lane] = defect_weight / time(1);
    of.start[lane] = -of.last[lane] - of.first[lane];
  }

 private:
  static double b(int j) { return j < 2 ? 1.0 / 3 : 0.5 - 1 / (j * (j + 1.0)); }

  double length_;
  int stages_;
  double w_;
};

}  // namespace

int stages_for(double stiffness) {
  const double stages = std::ceil((std::sqrt(9 + 8 * stiffness) - 1) / 2);
  return static_cast<int>(std::clamp(stages, 2.0, 1e6));
}

class Diffusion::Device : KokkosUse {
 public:
  Device(const Grid& grid, int points)
      : points_(points),
        rows_(static_cast<int>(grid.volumes.size())),
        share_(grid.share),
        held_nodes_(on_device(grid.held)),
        held_(3 * grid.held.size() * points),
        tables_(2 * table_size * points) {
    const auto matrix = pack_rows(grid, points);
    wide_ = on_device<Pack>(matrix.wide);
    narrow_ = on_device<Pack>(matrix.narrow);
    offsets_ = on_device<int>(matrix.offsets);
    weights_ = on_device<double>(matrix.weights);
    for (auto& array : stages_) array = Kokkos::View<double*>("stage", rows_ * points);
    for (auto& array : potentials_) array = Mirrored(grid.node_count * points + lane_count);
    if (!in_place())
      for (auto& array : exchanged_) array = Mirrored(rows_ * points + lane_count);
  }

  void advance(std::span<const Step> steps) {
    std::vector<Legendre> methods;
    for (int lane = 0; lane < lane_count; ++lane) methods.emplace_back(step_of(steps, lane));
    const int stages = std::ranges::max(steps, {}, &Step::stages).stages;
    upload_tables_and_held(steps);
    Stage stage{.offsets = offsets_.data(), .weights = weights_.data()};
    stage.last = stage.older = stage.first = stage.start = take(steps, &Step::enthalpy, 0);
    stage.first_load = take(steps, &Step::first_load, 1);
    stage.last_load = take(steps, &Step::last_load, 2);
    stage.potential_at = lookup(steps, 0);

    over_packs(Conversion{stage.start, potentials_[0].device.data(), stage.potential_at});
    for (int j = 1; j <= stages; ++j) {
      stage.of = {};
      for (int lane = 0; lane < lane_count; ++lane) methods[lane].set_stage(j, lane, stage.of);
      stage.next = j == stages ? place_for(steps, &Step::next_enthalpy, 3)
                               : stages_[j == 1 ? 2 : j % 2].data();
      apply(stage);
      if (j == 1) stage.first = stage.next;
      stage.older = std::exchange(stage.last, stage.next);
    }
    stage.of = {};
    for (int lane = 0; lane < lane_count; ++lane) methods[lane].set_defect(lane, stage.of);
    stage.older = stage.last;
    stage.next = place_for(steps, &Step::defect, 4);
    apply(stage);
    over_packs(
        Conversion{stage.last, place_for(steps, &Step::next_temperature, 5), lookup(steps, 1)});
    Kokkos::fence();
    give(steps, &Step::next_enthalpy, 3);
    give(steps, &Step::defect, 4);
    give(steps, &Step::next_temperature, 5);
  }

 private:
  static constexpr int table_size = EnthalpyTable::pieces + 1;

  /// Lanes without a point of their own repeat the first.
  static const Step& step_of(std::span<const Step> steps, int lane) {
    return steps[lane < std::ssize(steps) ? lane : 0];
  }

  /// Whether the kernels can work on the caller's arrays.
  [[nodiscard]] bool in_place() const { return on_host && points_ == 1; }

  const double* take(std::span<const Step> steps, const double* Step::*array, int slot) const {
    if (in_place()) return steps[0].*array;
    std::array<const double*, lane_count> sources{};
    for (int lane = 0; lane < points_; ++lane) sources[lane] = step_of(steps, lane).*array;
    double* values = exchanged_[slot].host.data();
    for (int row = 0; row < rows_; ++row)
      for (int lane = 0; lane < points_; ++lane) *values++ = sources[lane][row];
    exchanged_[slot].upload();
    return exchanged_[slot].device.data();
  }

  double* place_for(std::span<const Step> steps, double* Step::*array, int slot) const {
    return in_place() ? steps[0].*array : exchanged_[slot].device.data();
  }

  void give(std::span<const Step> steps, double* Step::*array, int slot) const {
    if (in_place()) return;
    exchanged_[slot].download();
    const double* values = exchanged_[slot].host.data();
    for (int row = 0; row < rows_; ++row, values += points_)
      for (int lane = 0; lane < std::ssize(steps); ++lane) (steps[lane].*array)[row] = values[lane];
  }

  void upload_tables_and_held(std::span<const Step> steps) const {
    for (int lane = 0; lane < points_; ++lane) {
      const Step& step = step_of(steps, lane);
      std::ranges::copy(step.table->potential, &tables_.host(lane * table_size));
      std::ranges::copy(step.table->temperature, &tables_.host((points_ + lane) * table_size));
      for (std::size_t k = 0; k < step.held.size(); ++k)
        std::ranges::copy(step.held[k], &held_.host(3 * (k * points_ + lane)));
    }
    tables_.upload();
    held_.upload();
  }

  [[nodiscard]] Lookup lookup(std::span<const Step> steps, int column) const {
    Lookup result{tables_.device.data()};
    for (int lane = 0; lane < lane_count; ++lane) {
      result.start[lane] = (column * points_ + lane % points_) * table_size;
      result.low[lane] = step_of(steps, lane).table->low;
      result.inverse_step[lane] = 1 / step_of(steps, lane).table->step;
    }
    return result;
  }

  void apply(Stage& stage) {
    const auto& potential = potentials_[0];
    Kokkos::parallel_for("hold", held_nodes_.size() * points_,
                         Hold{held_nodes_.data(), held_.device.data(), potential.device.data(),
                              points_, stage.of.time});
    if (share_) {
      potential.download();
      share_(potential.host.data());
      potential.upload();
    }
    stage.potential = potential.device.data();
    stage.next_potential = potentials_[1].device.data();
    over_packs(stage);
    std::swap(potentials_[0], potentials_[1]);
  }

  template <typename Work>
  void over_packs(const Work& work) const {
    using Wide = OverPacks<lane_count, Work>;
    Kokkos::parallel_for("wide", wide_.size() * Wide::threads, Wide{wide_.data(), work});
    Kokkos::parallel_for("narrow", narrow_.size(), OverPacks<1, Work>{narrow_.data(), work});
  }

  int points_;
  int rows_;
  std::function<void(double*)> share_;
  Kokkos::View<int*> held_nodes_;
  Mirrored held_;
  Mirrored tables_;
  Kokkos::View<Pack*> wide_;
  Kokkos::View<Pack*> narrow_;
  Kokkos::View<int*> offsets_;
  Kokkos::View<double*> weights_;
  std::array<Kokkos::View<double*>, 3> stages_;  ///< Even stages, odd stages, and the first.
  std::array<Mirrored, 2> potentials_;           ///< Of the last stage and of the next.
  std::array<Mirrored, 6> exchanged_;            ///< The arrays of the Steps, node by node.
};

Diffusion::Diffusion(const Grid& grid, bool together)
    : device_(std::make_unique<Device>(grid, together ? lane_count : 1)) {}

Diffusion::~Diffusion() = default;

void Diffusion::advance(std::span<const Step> steps) { device_->advance(steps); }

}  // namespace fieldcast::kernels
