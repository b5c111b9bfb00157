#include "fem/algebra/multifrontal.hpp"

#include <petscsys.h>

#include <petscblaslapack.h>

#include "fem/algebra/supernode.hpp"

namespace fieldcast::fem {
namespace {

using Eigen::Index;

/// Factorises the leading `width` columns of a column-major panel, by halves, so that nearly all
/// the work is in matrix products.
void factorise_panel(double* panel, PetscBLASInt height, PetscBLASInt width, PetscBLASInt stride) {
  constexpr double one = 1, minus_one = -1;
  if (width <= 24) {
    const PetscBLASInt below = height - width;
    PetscBLASInt failed = 0;
    LAPACKpotrf_("L", &width, panel, &stride, &failed);
    if (failed != 0) throw NotPositiveDefinite();
    BLAStrsm_("R", "L", "T", "N", &below, &width, &one, panel, &stride, panel + width, &stride);
    return;
  }
  const PetscBLASInt left = width / 2, right = width - left, below = height - width;
  double* rest = panel + (Index{stride} + 1) * left;
  factorise_panel(panel, height, left, stride);
  BLASsyrk_("L", "N", &right, &left, &minus_one, panel + left, &stride, &one, rest, &stride);
  BLASgemm_("N", "T", &below, &right, &left, &minus_one, panel + width, &stride, panel + left,
            &stride, &one, rest + right, &stride);
  factorise_panel(rest, height - left, right, stride);
}

template <typename Stored>
class Multifrontal : public Inverse {
 public:
  Multifrontal(const ConstrainedMatrix& matrix, SupernodeTree tree) : tree_(std::move(tree)) {
    for (int s = 0; s < tree_.size(); ++s)
      for (Index first = 0; first < width(s); first += strip)
        offsets_.push_back(offsets_.back() +
                           (height(s) - first) * std::min(strip, width(s) - first));
    values_.resize(offsets_.back());
    factorise(matrix);
  }

  void apply(const Vectors& loads, Vectors& result) override {
    result = loads;
    for_each_run(loads.cols(), [&](auto run, int column) { substitute<run>(result, column); });
  }

 private:
  /// A panel is stored in strips of this many columns, each from its own diagonal down.
  static constexpr Index strip = 24;

  /// The Schur complement that a supernode leaves for its parent, as a lower triangle.
  struct Update {
    int supernode;
    Index offset;
  };

  [[nodiscard]] Index height(int s) const { return 3 * std::ssize(tree_.rows[s]); }
  [[nodiscard]] Index width(int s) const { return 3 * tree_.columns(s); }
  [[nodiscard]] Index below(int s) const { return height(s) - width(s); }
  [[nodiscard]] std::span<const int> rows_below(int s) const {
    return tree_.rows[s].subspan(tree_.columns(s));
  }

  void factorise(const ConstrainedMatrix& matrix) {
    // A supernode's update and its children's lie on different stacks, so none is ever moved.
    std::vector<int> parents(tree_.size(), -1), sides(tree_.size());
    for (int s = tree_.size(); s-- > 0;) {
      if (below(s) == 0) continue;
      parents[s] = static_cast<int>(std::ranges::upper_bound(tree_.starts, rows_below(s)[0]) -
                                    tree_.starts.begin() - 1);
      sides[s] = 1 - sides[parents[s]];
    }
    std::vector<std::vector<Update>> children(tree_.size());
    std::vector<Index> own(tree_.size());
    std::array<Index, 2> tops{}, peaks{};
    for (int s = 0; s < tree_.size(); ++s) {
      own[s] = std::exchange(tops[sides[s]], tops[sides[s]] + below(s) * below(s));
      peaks[sides[s]] = std::max(peaks[sides[s]], tops[sides[s]]);
      if (!children[s].empty()) tops[1 - sides[s]] = children[s][0].offset;
      if (parents[s] >= 0) children[parents[s]].push_back({s, own[s]});
    }

    std::array stacks{Eigen::VectorXd(peaks[0]), Eigen::VectorXd(peaks[1])};
    std::vector<int> turns(tree_.order.size()), places(turns.size());
    for (int turn = 0; turn < std::ssize(turns); ++turn) turns[tree_.order[turn]] = turn;
    Eigen::VectorXd front;
    auto offset = offsets_.begin();
    for (int s = 0; s < tree_.size(); ++s) {
      if (front.size() < height(s) * width(s)) front.resize(height(s) * width(s));
      Eigen::Map<Eigen::MatrixXd> panel(front.data(), height(s), width(s));
      panel.setZero();
      for (int place = 0; const int turn : tree_.rows[s]) places[turn] = place++;
      for (int turn = tree_.starts[s]; turn < tree_.starts[s + 1]; ++turn)
        matrix.for_each(tree_.order[turn], [&](int other, const Block& block) {
          if (turns[other] >= turn)
            panel.block<3, 3>(3 * places[turns[other]], 3 * places[turn]) = block.transpose();
        });
      const double* earlier = stacks[1 - sides[s]].data();
      for (const auto& child : children[s])
        extend_add(child, earlier, places, {0, width(s)}, panel.data(), height(s));

      const auto rows = static_cast<PetscBLASInt>(height(s));
      const auto columns = static_cast<PetscBLASInt>(width(s));
      factorise_panel(panel.data(), rows, columns, rows);
      for (Index first = 0; first < columns; first += strip) {
        const auto part = panel.block(first, first, rows - first, std::min(strip, columns - first));
        Eigen::MatrixX<Stored>::Map(&values_[*offset++], part.rows(), part.cols()) =
            part.template cast<Stored>();
      }
      const PetscBLASInt rest = rows - columns;
      if (rest == 0) continue;
      constexpr double zero = 0, minus_one = -1;
      double* update = stacks[sides[s]].data() + own[s];
      BLASsyrk_("L", "N", &rest, &columns, &minus_one, panel.data() + columns, &rows, &zero, update,
                &rest);
      for (const auto& child : children[s])
        extend_add(child, earlier, places, {columns, rows}, update, rest);
    }
  }

  /// Adds a child's update to some `columns` of its parent's front. The `target` starts on the
  /// diagonal, at the first of those.
  void extend_add(const Update& child, const double* stack, std::span<const int> places,
                  std::pair<Index, Index> columns, double* target, Index stride) {
    const auto rows = rows_below(child.supernode);
    // Most rows stay neighbours, so they are added in runs.
    runs_.clear();
    for (int i = 0; i < std::ssize(rows); ++i)
      if (i > 0 && places[rows[i]] == places[rows[i - 1]] + 1)
        runs_.back().end += 3;
      else
        runs_.push_back({3 * i, 3 * i + 3, 3 * (places[rows[i]] - i) - columns.first});
    for (auto first = runs_.begin(); first != runs_.end(); ++first)
      for (Index j = std::max(first->begin, -first->shift);
           j < std::min(first->end, columns.second - columns.first - first->shift); ++j) {
        const double* __restrict from = stack + child.offset + j * below(child.supernode);
        double* __restrict to = target + (j + first->shift) * stride;
        for (auto run = first; run != runs_.end(); ++run)
          for (Index i = std::max(run->begin, j), end = run->end, shift = run->shift; i < end; ++i)
            to[i + shift] += from[i];
      }
  }

  template <int run>
  [[gnu::flatten]] void substitute(Vectors& x, int column) const {
    Eigen::Matrix<double, run, Eigen::Dynamic> packed;
    auto offset = offsets_.begin();
    const auto visit = [&](int s, bool forward) {
      const auto rows = tree_.rows[s];
      const auto block = [&](Index i) {
        return x.block<3, run>(3 * tree_.order[rows[i]], column).transpose();
      };
      if (packed.cols() < height(s)) packed.resize(run, height(s));
      for (Index i = 0; i < std::ssize(rows); ++i) packed.template middleCols<3>(3 * i) = block(i);
      for (Index k = 0, count = (width(s) + strip - 1) / strip; k < count; ++k) {
        const Index first = strip * (forward ? k : count - 1 - k);
        const Supernode<Stored> node{height(s) - first, std::min(strip, width(s) - first),
                                     &values_[forward ? *offset++ : *--offset]};
        forward ? node.template forward<run>(&packed(0, first))
                : node.template backward<run>(&packed(0, first));
      }
      for (Index i = 0; i < (forward ? std::ssize(rows) : tree_.columns(s)); ++i)
        block(i) = packed.template middleCols<3>(3 * i);
    };
    for (int s = 0; s < tree_.size(); ++s) visit(s, true);
    for (int s = tree_.size(); s-- > 0;) visit(s, false);
  }

  /// Rows of a child's update, which lie `shift` further down in the target.
  struct Run {
    Index begin, end, shift;
  };

  SupernodeTree tree_;
  std::vector<Index> offsets_{0};  ///< Of each strip.
  Eigen::VectorX<Stored> values_;
  std::vector<Run> runs_;
};

}  // namespace

std::unique_ptr<Inverse> multifrontal_cholesky(const ConstrainedMatrix& matrix, SupernodeTree tree,
                                               Storage storage) try {
  if (storage == Storage::rounded)
    return std::make_unique<Multifrontal<float>>(matrix, std::move(tree));
  return std::make_unique<Multifrontal<double>>(matrix, std::move(tree));
} catch (const std::bad_alloc&) {
  throw WorkError(
      "the direct solver ran out of memory. Use a coarser mesh, more memory, or "
      "solver.method = \"multigrid\".");
}

}  // namespace fieldcast::fem
