#include "fem/kernels/diffusion.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

#include "fem/kernels/resident.hpp"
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

/// The ghost nodes if `copies` is set, and otherwise the owned nodes that are coupled to a ghost.
std::vector<int> border_nodes(const Grid& grid, bool copies) {
  const int rows = static_cast<int>(grid.volumes.size());
  std::vector<int> nodes;
  for (int node = copies ? rows : 0; node < (copies ? grid.node_count : rows); ++node)
    if (copies || std::any_of(grid.columns.begin() + grid.starts[node],
                              grid.columns.begin() + grid.starts[node + 1],
                              [&](int column) { return column >= rows; }))
      nodes.push_back(node);
  return nodes;
}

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

  /// A lane that has finished its stages repeats its result while the others continue.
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
        share_(grid.share),
        border_(border_nodes(grid, false), 1),
        copies_(border_nodes(grid, true), 1),
        shared_(share_ ? grid.node_count : 0),
        held_nodes_(on_device(grid.held)),
        held_(3 * grid.held.size() * points),
        tables_(2 * table_size * points) {
    const auto matrix = pack_rows(grid, points, pack_size);
    packs_ = on_device<Pack>(matrix.packs);
    offsets_ = on_device<int>(matrix.offsets);
    weights_ = on_device<double>(matrix.weights);
    for (auto* array : {&even_, &odd_, &load_, &load_change_, &half_step_, &slope_})
      *array = Kokkos::View<double*>("work", grid.volumes.size() * points);
    for (auto& array : potentials_)
      array = Kokkos::View<double*>("potential", grid.node_count * points + lane_count);
    // On a CPU, a single design point is advanced in the caller's arrays.
    if (!on_host || points > 1) resident_.emplace(grid, points);
  }

  void advance(std::span<const Step> given) {
    const auto own = lanes_of(given);
    // Idle lanes repeat an active lane's work, and their results are discarded.
    auto steps = own;
    const Step* any = *std::ranges::find_if(own, [](const Step* step) { return step != nullptr; });
    std::ranges::replace(steps, nullptr, any);

    std::vector<Legendre> methods;
    methods.reserve(lane_count);
    int stages = 0;
    for (const Step* step : steps) {
      methods.emplace_back(*step);
      stages = std::max(stages, step->stages);
    }
    upload_tables_and_held(steps);
    const auto [start, first_load, last_load, next_enthalpy, next_temperature, defect] =
        resident_ ? resident_->take(own)
                  : StepArrays{any->enthalpy,      any->first_load,       any->last_load,
                               any->next_enthalpy, any->next_temperature, any->defect};
    Stage stage{.offsets = offsets_.data(),
                .weights = weights_.data(),
                .last = start,
                .older = start,
                .load = first_load,
                .load_change = first_load};  // The first stage gives it no weight.
    stage.slope = slope_.data();

    launch(Sweep<Nothing>{{}, lookup(steps, Column::potential, start, potentials_[0].data())});
    for (int j = 1; j <= stages; ++j) {
      for (int lane = 0; lane < lane_count; ++lane) methods[lane].set_stage(j, lane, stage.of);
      stage.next = j == stages ? next_enthalpy : (j % 2 == 0 ? even_ : odd_).data();
      complete_potential(stage);
      double* potential = potentials_[1].data();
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
    stage.next = defect;
    complete_potential(stage);
    launch(Sweep<Stage>{stage, lookup(steps, Column::temperature, stage.last, next_temperature)});
    Kokkos::fence();
    if (resident_) resident_->give(own);
  }

 private:
  enum class Column { potential, temperature };
  /// A table lookup costs half a stage, so the potential is linearised between lookups. That error
  /// is of second order, like the method's.
  static constexpr int stages_per_lookup = 4;
  static constexpr int table_size = EnthalpyTable::pieces + 1;
  /// Identifies a table and its range, to detect when it must be uploaded again.
  using TableMark = std::tuple<const EnthalpyTable*, double, double>;

  [[nodiscard]] LaneSteps lanes_of(std::span<const Step> steps) const {
    LaneSteps lanes{};
    for (std::size_t i = 0; i < steps.size(); ++i)
      if (steps[i].table != nullptr) lanes.at(points_ == 1 ? 0 : i) = &steps[i];
    return lanes;
  }

  void upload_tables_and_held(const LaneSteps& steps) {
    bool is_new = false;
    for (int lane = 0; lane < points_; ++lane) {
      const auto& table = *steps[lane]->table;
      for (std::size_t k = 0; k < steps[lane]->held.size(); ++k)
        std::ranges::copy(steps[lane]->held[k], &held_.host(3 * (k * points_ + lane)));
      const TableMark mark{&table, table.low, table.step};
      if (std::exchange(uploaded_[lane], mark) == mark) continue;
      is_new = true;
      std::ranges::copy(table.potential, &tables_.host(lane * table_size));
      std::ranges::copy(table.temperature, &tables_.host((points_ + lane) * table_size));
    }
    if (is_new) tables_.upload();
    held_.upload();
  }

  [[nodiscard]] Lookup lookup(const LaneSteps& steps, Column column, const double* from,
                              double* to) const {
    Lookup result{from, to, column == Column::potential ? slope_.data() : nullptr,
                  tables_.device.data()};
    for (int lane = 0; lane < lane_count; ++lane) {
      result.start[lane] = (static_cast<int>(column) * points_ + lane % points_) * table_size;
      result.low[lane] = steps[lane]->table->low;
      result.inverse_step[lane] = 1 / steps[lane]->table->step;
    }
    return result;
  }

  /// Sets the potential at the Dirichlet and ghost nodes, and gives it to the stage.
  void complete_potential(Stage& stage) {
    double* potential = potentials_[0].data();
    Kokkos::parallel_for(
        "hold", held_nodes_.size() * points_,
        Hold{held_nodes_.data(), held_.device.data(), potential, points_, stage.of.time});
    if (share_) {
      border_.download(potential, {shared_.data()});
      share_(shared_.data());
      copies_.upload({shared_.data()}, potential);
    }
    stage.potential = potential;
  }

  template <typename Work>
  void launch(Sweep<Work> sweep) const {
    sweep.packs = packs_.data();
    sweep.count = static_cast<int>(packs_.size());
    Kokkos::parallel_for("sweep", sweep.threads(), sweep);
  }

  int points_;
  std::function<void(double*)> share_;
  Transfer border_, copies_;
  /// The potential on the host, valid only at the border and ghost nodes.
  std::vector<double> shared_;
  Kokkos::View<int*> held_nodes_;
  Mirrored held_;
  Mirrored tables_;
  std::array<TableMark, lane_count> uploaded_{};
  Kokkos::View<Pack*> packs_;
  Kokkos::View<int*> offsets_;
  Kokkos::View<double*> weights_;
  Kokkos::View<double*> even_, odd_;  ///< The enthalpies of alternate stages.
  Kokkos::View<double*> load_, load_change_, half_step_, slope_;
  std::array<Kokkos::View<double*>, 2> potentials_;  ///< For the last stage and the next.
  std::optional<ResidentArrays> resident_;
};

Diffusion::Diffusion(const Grid& grid, bool together)
    : device_(std::make_unique<Device>(grid, together ? lane_count : 1)) {}

Diffusion::~Diffusion() = default;

void Diffusion::advance(std::span<const Step> steps) { device_->advance(steps); }

}  // namespace fieldcast::kernels
