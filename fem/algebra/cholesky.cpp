#include <cholmod.h>
#include <omp.h>

#include "fem/algebra/inverse.hpp"
#include "fem/algebra/petsc_inverse.hpp"
#include "fem/algebra/supernode.hpp"

namespace fieldcast::fem {
namespace {

using Long = SuiteSparse_long;

/// A symmetric matrix by columns, of which CHOLMOD reads the lower triangle.
struct Columns {
  std::vector<Long> starts{0};
  std::vector<Long> rows;
  std::vector<double> values;  ///< Empty for a pattern.
};

/// The analysis or the factor of one matrix.
class Cholmod {
 public:
  /// Symbolic analysis, which postorders `order` so that supernodes are contiguous.
  Cholmod(const Graph& pattern, std::span<const int> order) : Cholmod() {
    Columns columns{{pattern.starts.begin(), pattern.starts.end()},
                    {pattern.items.begin(), pattern.items.end()}};
    std::vector<Long> given(order.begin(), order.end());
    auto matrix = view(columns);
    common.method[0].ordering = CHOLMOD_GIVEN;
    common.supernodal = CHOLMOD_SIMPLICIAL;
    factor = cholmod_l_analyze_p(&matrix, given.data(), nullptr, 0, &common);
    check_status();
  }

  /// Factorises a matrix that is already permuted, which saves two copies of it.
  explicit Cholmod(Columns columns) : Cholmod() {
    auto matrix = view(columns);
    common.method[0].ordering = CHOLMOD_NATURAL;
    common.postorder = 0;
    common.supernodal = CHOLMOD_SUPERNODAL;
    factor = cholmod_l_analyze(&matrix, &common);
    check_status();
    // CHOLMOD would start four threads on this rank's one core.
    const int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
    // An OpenMP build of OpenBLAS would hang, waiting for the threads that were just disabled.
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    cholmod_l_factorize(&matrix, factor, &common);
    omp_set_num_threads(threads);
    omp_set_max_active_levels(levels);
    check_status();
  }

  Cholmod(const Cholmod&) = delete;
  Cholmod& operator=(const Cholmod&) = delete;
  ~Cholmod() {
    cholmod_l_free_factor(&factor, &common);
    cholmod_l_finish(&common);
  }

  [[nodiscard]] std::vector<int> order() const {
    const auto* first = static_cast<const Long*>(factor->Perm);
    return {first, first + factor->n};
  }

  cholmod_common common{};
  cholmod_factor* factor = nullptr;

 private:
  Cholmod() {
    cholmod_l_start(&common);
    common.print = 0;
    common.nmethods = 1;
    common.quick_return_if_not_posdef = 1;
  }

  static cholmod_sparse view(Columns& columns) {
    const std::size_t size = columns.starts.size() - 1;
    return {.nrow = size,
            .ncol = size,
            .nzmax = columns.rows.size(),
            .p = columns.starts.data(),
            .i = columns.rows.data(),
            .x = columns.values.data(),
            .stype = -1,
            .itype = CHOLMOD_LONG,
            .xtype = columns.values.empty() ? CHOLMOD_PATTERN : CHOLMOD_REAL,
            .dtype = CHOLMOD_DOUBLE,
            .sorted = 0,
            .packed = 1};
  }

  void check_status() const {
    if (common.status == CHOLMOD_NOT_POSDEF) throw NotPositiveDefinite();
    if (common.status < CHOLMOD_OK)
      throw WorkError(
          "the direct solver ran out of memory. Use a coarser mesh, more memory, or "
          "solver.method = \"multigrid\".");
  }
};

Columns lower_triangle(const ConstrainedMatrix& matrix, std::span<const int> order) {
  std::vector<int> turn(order.size());
  for (int i = 0; i < std::ssize(order); ++i) turn[order[i]] = i;
  Columns result;
  result.rows.reserve(9 * (matrix.rows.blocks.size() + order.size()) / 2);
  result.values.reserve(result.rows.capacity());
  for (int column = 0; column < 3 * std::ssize(order); ++column) {
    matrix.for_each(order[column / 3], [&](int node, const Block& block) {
      for (int row = std::max(3 * turn[node], column); row < 3 * turn[node] + 3; ++row) {
        result.rows.push_back(row);
        result.values.push_back(block(column % 3, row % 3));
      }
    });
    result.starts.push_back(std::ssize(result.rows));
  }
  return result;
}

/// CHOLMOD refuses an empty matrix, which is what supports on every corner of a mesh leave.
class EmptyInverse : public Inverse {
 public:
  void apply(const Vectors& loads, Vectors& result) override { result = loads; }
};

class Cholesky : public Inverse {
 public:
  Cholesky(const ConstrainedMatrix& matrix, std::span<const int> order)
      : order_(Cholmod(matrix.rows.pattern, order).order()),
        cholmod_(lower_triangle(matrix, order_)) {}

  void apply(const Vectors& loads, Vectors& result) override {
    result = loads;
    for_each_run(loads.cols(), [&](auto width, int column) { substitute<width>(result, column); });
  }

 private:
  template <int width>
  [[gnu::flatten]] void substitute(Vectors& x, int column) const {
    const auto& factor = *cholmod_.factor;
    const auto at = [](const void* array, std::size_t i) {
      return static_cast<const Long*>(array)[i];
    };
    Eigen::Matrix<double, width, Eigen::Dynamic> packed;
    const auto visit = [&](std::size_t s, bool forward) {
      const Supernode node{at(factor.pi, s + 1) - at(factor.pi, s),
                           at(factor.super, s + 1) - at(factor.super, s),
                           static_cast<const double*>(factor.x) + at(factor.px, s)};
      const auto entry = [&](Long i) {
        const Long row = at(factor.s, at(factor.pi, s) + i);
        return x.row(3 * order_[row / 3] + row % 3).template segment<width>(column);
      };
      if (packed.cols() < node.height) packed.resize(width, node.height);
      for (Long i = 0; i < node.height; ++i) packed.col(i) = entry(i);
      forward ? node.forward<width>(packed.data()) : node.backward<width>(packed.data());
      for (Long i = 0; i < (forward ? node.height : node.columns); ++i) entry(i) = packed.col(i);
    };
    for (std::size_t s = 0; s < factor.nsuper; ++s) visit(s, true);
    for (std::size_t s = factor.nsuper; s-- > 0;) visit(s, false);
  }

  std::vector<int> order_;
  Cholmod cholmod_;
};

class ReplicatedCholesky : public Inverse {
 public:
  explicit ReplicatedCholesky(const ConstrainedMatrix& matrix) : partition_(matrix.partition) {
    const BlockMatrix whole = gather(matrix.rows, partition_);
    whole_ = cholesky({whole, Partition(MPI_COMM_SELF, whole.rows()), matrix.pins},
                      nested_dissection(whole.pattern));
  }

  void apply(const Vectors& loads, Vectors& result) override {
    whole_->apply(partition_.gather(loads), result);
    result = partition_.share_of(result);
  }

 private:
  Partition partition_;
  std::unique_ptr<Inverse> whole_;
};

}  // namespace

std::vector<int> choose_pins(Eigen::MatrixXd motions, const Partition& partition) {
  std::vector<int> pins(motions.cols());
  for (int& pin : pins) {
    int row = 0;
    const double largest = motions.rows() > 0 ? motions.rowwise().squaredNorm().maxCoeff(&row) : -1;
    const int candidate = 3 * partition.first() + row;
    const bool is_best = largest == partition.max(largest);
    pin = -static_cast<int>(partition.max(is_best ? -candidate : -3 * partition.count()));

    Eigen::VectorXd stopped = Eigen::VectorXd::Zero(motions.cols());
    if (is_best && pin == candidate) stopped = motions.row(row).normalized();
    stopped = partition.sum(stopped);
    motions -= (motions * stopped) * stopped.transpose();
  }
  return pins;
}

std::unique_ptr<Inverse> coarse_cholesky(const ConstrainedMatrix& matrix) {
  if (!matrix.partition.alone() && matrix.partition.count() > most_replicated_blocks)
    return petsc_cholesky(matrix);
  return std::make_unique<ReplicatedCholesky>(matrix);
}

std::unique_ptr<Inverse> cholesky(const ConstrainedMatrix& matrix, std::span<const int> order) {
  if (order.empty()) return std::make_unique<EmptyInverse>();
  return std::make_unique<Cholesky>(matrix, order);
}

FactorCost factor_cost(const Graph& pattern, std::span<const int> order) {
  if (order.empty()) return {};
  const Cholmod analysis(pattern, order);
  return {analysis.common.lnz, analysis.common.fl};
}

}  // namespace fieldcast::fem
