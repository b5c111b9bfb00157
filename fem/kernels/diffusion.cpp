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

/// A step of s stages multiplies a decaying mode by  1 - b + b P(1 + w z),  with Legendre's
/// polynomial P of degree s, as in Meyer, Balsara and Aslam's method. Here every stage has the same
/// b and w, so that the stages follow Legendre's own recurrence.
class Legendre {
 public:
  explicit Legendre(const Step& step)
      : length_(step.length),
        stages_(step.stages),
        b_(0.5 - 1 / (stages_ * (stages_ + 1.0))),
        w_(4 / (stages_ * (stages_ + 1.0) - 2)) {}

  /// A lane that has had all its stages copies the last while the others go on.
  void set_stage(int j, int lane, StageWeights& of) const {
    const bool idle = j > stages_;
    of.time[lane] = idle ? 1 : b_ * w_ * j * (j - 1) / 2;
    of.last[lane] = idle ? 1 : (2 * j - 1.0) / j;
    of.older[lane] = 1 - of.last[lane];
    of.rate[lane] = idle ? 0 : (j == 1 ? b_ : of.last[lane]) * w_ * length_;
  }

  void set_opening(int lane, Opening& opening) const {
    opening.to_half[lane] = 0.5 / (b_ * w_);
    opening.withdrawal[lane] = (1 - b_) / (b_ * w_ * length_);
  }

  /// How far the step is from satisfying the trapezoidal rule.
  void set_defect(int lane, StageWeights& of) const {
    of.time[lane] = 1;
    of.last[lane] = -2 * defect_weight;
    of.older[lane] = 2 * defect_weight;
    of.rate[lane] = defect_weight * length_;
  }

 private:
  double length_;
  int stages_;
  double b_;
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
    const auto matrix = pack_rows(grid, points, pack_size);
    packs_ = on_device<Pack>(matrix.packs);
    offsets_ = on_device<int>(matrix.offsets);
    weights_ = on_device<double>(matrix.weights);
    for (auto* array : {&even_, &odd_, &load_, &load_change_, &half_step_, &slope_})
      *array = Kokkos::View<double*>("work", rows_ * points);
    for (auto& array : potentials_) array = Mirrored(grid.node_count * points + lane_count);
    if (!in_place())
      for (auto& array : exchanged_) array = Mirrored(rows_ * points + lane_count);
  }

  void advance(std::span<const Step> steps) {
    std::vector<Legendre> methods;
    methods.reserve(lane_count);
    for (int lane = 0; lane < lane_count; ++lane) methods.emplace_back(step_of(steps, lane));
    const int stages = std::ranges::max(steps, {}, &Step::stages).stages;
    upload_tables_and_held(steps);
    const double* start = take(steps, &Step::enthalpy, 0);
    const double* first_load = take(steps, &Step::first_load, 1);
    const double* last_load = take(steps, &Step::last_load, 2);
    Stage stage{.offsets = offsets_.data(),
                .weights = weights_.data(),
                .last = start,
                .older = start,
                .load = first_load,
                .load_change = first_load};  // The first stage gives it no weight.
    stage.slope = slope_.data();

    launch(
        Sweep<Nothing>{{}, lookup(steps, Column::potential, start, potentials_[0].device.data())});
    for (int j = 1; j <= stages; ++j) {
      for (int lane = 0; lane < lane_count; ++lane) methods[lane].set_stage(j, lane, stage.of);
      stage.next = j == stages ? place_for(steps, &Step::next_enthalpy, 3)
                               : (j % 2 == 0 ? even_ : odd_).data();
      complete_potential(stage);
      double* potential = potentials_[1].device.data();
      const bool exact = j % stages_per_lookup == 0 || j == stages;
      stage.next_potential = exact ? nullptr : potential;
      launch(Sweep<Stage>{
          stage, exact ? lookup(steps, Column::potential, stage.next, potential) : Lookup{}});
      std::swap(potentials_[0], potentials_[1]);
      stage.older = std::exchange(stage.last, stage.next);
      if (j > 1) continue;
      Opening opening{start,        stage.last,          first_load,       last_load,
                      load_.data(), load_change_.data(), half_step_.data()};
      for (int lane = 0; lane < lane_count; ++lane) methods[lane].set_opening(lane, opening);
      launch(Sweep<Opening>{opening});
      stage.load = opening.load;
      stage.load_change = opening.load_change;
    }
    for (int lane = 0; lane < lane_count; ++lane) methods[lane].set_defect(lane, stage.of);
    stage.older = half_step_.data();
    stage.load = first_load;
    stage.next = place_for(steps, &Step::defect, 4);
    complete_potential(stage);
    launch(Sweep<Stage>{stage, lookup(steps, Column::temperature, stage.last,
                                      place_for(steps, &Step::next_temperature, 5))});
    Kokkos::fence();
    give(steps, &Step::next_enthalpy, 3);
    give(steps, &Step::defect, 4);
    give(steps, &Step::next_temperature, 5);
  }

 private:
  enum class Column { potential, temperature };
  /// Looking up costs as much as half a stage. The straight line that serves in between errs by the
  /// square of a part of the step, which keeps the method's order.
  static constexpr int stages_per_lookup = 4;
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

  [[nodiscard]] Lookup lookup(std::span<const Step> steps, Column column, const double* from,
                              double* to) const {
    Lookup result{from, to, column == Column::potential ? slope_.data() : nullptr,
                  tables_.device.data()};
    for (int lane = 0; lane < lane_count; ++lane) {
      result.start[lane] = (static_cast<int>(column) * points_ + lane % points_) * table_size;
      result.low[lane] = step_of(steps, lane).table->low;
      result.inverse_step[lane] = 1 / step_of(steps, lane).table->step;
    }
    return result;
  }

  /// Fills in the held nodes and the copies, and points the stage at the result.
  void complete_potential(Stage& stage) const {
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
  }

  template <typename Work>
  void launch(Sweep<Work> sweep) const {
    sweep.packs = packs_.data();
    sweep.count = static_cast<int>(packs_.size());
    Kokkos::parallel_for("sweep", sweep.threads(), sweep);
  }

  int points_;
  int rows_;
  std::function<void(double*)> share_;
  Kokkos::View<int*> held_nodes_;
  Mirrored held_;
  Mirrored tables_;
  Kokkos::View<Pack*> packs_;
  Kokkos::View<int*> offsets_;
  Kokkos::View<double*> weights_;
  Kokkos::View<double*> even_, odd_;  ///< Stages.
  Kokkos::View<double*> load_, load_change_, half_step_, slope_;
  std::array<Mirrored, 2> potentials_;  ///< Of the last stage and of the next.
  std::array<Mirrored, 6> exchanged_;   ///< The arrays of the Steps, node by node.
};

Diffusion::Diffusion(const Grid& grid, bool together)
    : device_(std::make_unique<Device>(grid, together ? lane_count : 1)) {}

Diffusion::~Diffusion() = default;

void Diffusion::advance(std::span<const Step> steps) { device_->advance(steps); }

}  // namespace fieldcast::kernels
