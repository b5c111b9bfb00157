#include "fem/heat/narrow_loads.hpp"

#include "fem/mesh/cell_values.hpp"
#include "fem/mesh/locator.hpp"

namespace fieldcast::fem::heat {
namespace {

/// Seeks the narrow peaks of one law, at one time, over some faces or cells.
class PeakSearch {
 public:
  PeakSearch(const Law& law, std::span<const double> inputs, Locals locals, const Cells& patches,
             std::span<const Point> points)
      : law_(law),
        inputs_(inputs),
        locals_(locals),
        patches_(patches),
        points_(points),
        sizes_(points.size(), -1),
        neighbours_(points.size()),
        sampled_(points.size()) {
    for (const int node : patches.all_nodes())
      if (sizes_[node] < 0) {
        sizes_[node] = size_at(points[node]);
        box_.extend(points[node]);
      }
    for (int p = 0; p < patches.size(); ++p) survey(patches[p]);
  }

  /// Smooth peaks are found by hill climbing from the largest nodal value. Discontinuous ones are
  /// sought at the coordinates that appear as numbers in the formula.
  [[nodiscard]] std::vector<NarrowLoads::Peak> peaks(int term) const {
    std::vector<NarrowLoads::Peak> found;
    const auto add = [&](const Cell& patch, int node, const Point& top) {
      if (size_at(top) > 2 * sampled_[node]) found.push_back({term, node, power_of(patch, top)});
    };
    double highest = 0;
    for (int p = 0; p < patches_.size(); ++p) {
      const Cell patch = patches_[p];
      const int node = std::ranges::max(patch.nodes, {}, [&](int n) { return sizes_[n]; });
      highest = std::max(highest, sizes_[node]);
      if (!is_rough(patch) || sizes_[node] < 0.99 * neighbours_[node]) continue;
      const Point top = climb(patch, points_[node]);
      highest = std::max(highest, size_at(top));
      add(patch, node, top);
    }
    const Point hint = best_hint();
    if (size_at(hint) <= 2 * highest) return found;
    for (int p = 0; p < patches_.size(); ++p) {
      const auto box = box_around(patches_[p]);
      const Point nearest = hint.cwiseMax(box.min()).cwiseMin(box.max());
      if (size_at(nearest) > 2 * highest) add(patches_[p], patches_[p].nodes[0], nearest);
    }
    return found;
  }

 private:
  /// Returns zero where the law is undefined, as it may be outside the body.
  [[nodiscard]] double value_at(const Point& point) const {
    try {
      return law_(inputs_, {point.x(), point.y(), point.z(), locals_.t, locals_.T});
    } catch (const InputError&) {
      return 0;
    }
  }
  [[nodiscard]] double size_at(const Point& point) const { return std::abs(value_at(point)); }

  [[nodiscard]] Range sizes_on(const Cell& patch) const {
    Range range;
    for (const int node : patch.nodes) range.extend(sizes_[node]);
    return range;
  }
  [[nodiscard]] bool is_rough(const Cell& patch) const {
    const Range range = sizes_on(patch);
    return range.low < 0.1 * range.high;
  }
  [[nodiscard]] Eigen::AlignedBox3d box_around(const Cell& patch) const {
    Eigen::AlignedBox3d box;
    for (const int node : patch.nodes) box.extend(points_[node]);
    return box;
  }

  void survey(const Cell& patch) {
    const double highest = sizes_on(patch).high;
    double sampled = highest;
    if (is_rough(patch)) {
      sampled = 0;
      for (const auto& rule : patch.element.quadrature)
        sampled = std::max(sampled, size_at(interpolate(patch, rule.shapes.values, points_)));
    }
    for (const int node : patch.nodes) {
      neighbours_[node] = std::max(neighbours_[node], highest);
      sampled_[node] = std::max(sampled_[node], sampled);
    }
  }

  /// Hill climbing. It moves only towards corners, and so stays inside the patch.
  [[nodiscard]] Point climb(const Cell& patch, Point top) const {
    double height = size_at(top);
    for (int halvings = 2, tries = 0; halvings < 12 && tries < 60; ++tries) {
      const double before = height;
      for (const int corner : patch.corners()) {
        const Point next = top + std::ldexp(1, -halvings) * (points_[corner] - top);
        if (const double size = size_at(next); size > height) {
          top = next;
          height = size;
        }
      }
      if (height < 1.01 * before) ++halvings;
    }
    return top;
  }

  [[nodiscard]] std::vector<double> hints_along(int axis) const {
    constexpr std::size_t most = 20;
    const double low = box_.min()[axis];
    const double high = box_.max()[axis];
    if (!law_.uses_any(std::string(1, "xyz"[axis]))) return {low};
    auto numbers = law_.numbers();
    if (law_.uses_inputs()) numbers.insert(numbers.end(), inputs_.begin(), inputs_.end());
    numbers.push_back(0);
    std::vector hints{low, high};
    for (const double number : numbers)
      for (const double hint : {number, -number})
        if (hint > low && hint < high && hints.size() < most &&
            std::ranges::count(hints, hint) == 0)
          hints.push_back(hint);
    std::ranges::sort(hints);
    for (std::size_t i = hints.size() - 1; i > 0; --i)
      hints.push_back((hints[i - 1] + hints[i]) / 2);
    return hints;
  }

  [[nodiscard]] Point best_hint() const {
    const std::array hints{hints_along(0), hints_along(1), hints_along(2)};
    Point best = box_.min();
    double height = 0;
    for (const double x : hints[0])
      for (const double y : hints[1])
        for (const double z : hints[2])
          if (const double size = size_at({x, y, z}); size > height) {
            best = {x, y, z};
            height = size;
          }
    return best;
  }

  /// The share of the way from `top` to `end` over which the law keeps half its height.
  [[nodiscard]] double half_height_share(const Point& top, const Point& end) const {
    const double half = size_at(top) / 2;
    double share = 1;
    while (share > 1e-7 && size_at(top + share * (end - top)) < half) share /= 1.5;
    return share;
  }

  /// Estimates a peak's power as its height times its widths at half height.
  [[nodiscard]] double power_of(const Cell& patch, const Point& top) const {
    const auto box = box_around(patch);
    int shortest = 0;
    box.sizes().minCoeff(&shortest);
    CellValues values;
    values.map(patch, points_);
    double power = value_at(top) * values.weights().sum();
    for (int axis = 0; axis < 3; ++axis) {
      if (patch.element.dimension < 3 && axis == shortest) continue;
      double width = 0;
      for (const double limit : {box.min()[axis], box.max()[axis]}) {
        Point end = top;
        end[axis] = limit;
        width += std::abs(limit - top[axis]) * half_height_share(top, end);
      }
      power *= width / box.sizes()[axis];
    }
    return power;
  }

  const Law& law_;
  std::span<const double> inputs_;
  Locals locals_;
  const Cells& patches_;
  std::span<const Point> points_;
  Eigen::AlignedBox3d box_;
  std::vector<double> sizes_;       ///< The law's magnitude at each node.
  std::vector<double> neighbours_;  ///< The largest magnitude in the patches around each node.
  std::vector<double> sampled_;     ///< The largest magnitude at those patches' quadrature points.
};

}  // namespace

NarrowLoads::NarrowLoads(const Problem& problem, double temperature)
    : problem_(problem), temperature_(temperature) {
  const auto& terms = problem.description.terms;
  for (int term = 0; term < std::ssize(terms); ++term)
    if (auto supply = terms[term]->nonuniform_supply(*problem.body->mesh, problem.inputs))
      supplies_.push_back({term, supply->law, std::move(supply->cells)});
}

std::vector<NarrowLoads::Peak> NarrowLoads::at(double time) {
  std::vector<Peak> all;
  for (auto& [term, law, patches, peaks] : supplies_) {
    if (!peaks || law->uses_any("t"))
      peaks = PeakSearch(*law, problem_.inputs, {.t = time, .T = temperature_}, patches,
                         problem_.body->mesh->points)
                  .peaks(term);
    all.insert(all.end(), peaks->begin(), peaks->end());
  }
  return all;
}

}  // namespace fieldcast::fem::heat
