#include <cholmod.h>

#include "fem/algebra/multifrontal.hpp"
#include "fem/algebra/petsc_inverse.hpp"

namespace fieldcast::fem {
namespace {

/// CHOLMOD's symbolic analysis of a pattern. It postorders `order`, so that supernodes are
/// contiguous.
class SymbolicFactor {
 public:
  SymbolicFactor(const Graph& pattern, std::span<const int> order, int kind) {
    cholmod_l_start(&common_);
    common_.print = 0;
    common_.nmethods = 1;
    common_.method[0].ordering = CHOLMOD_GIVEN;
    common_.supernodal = kind;
    // CHOLMOD's limits for merging supernodes count scalar columns, and ours are blocks of three.
    for (auto& columns : common_.nrelax) columns /= 3;
    std::vector<Long> starts(pattern.starts.begin(), pattern.starts.end());
    std::vector<Long> rows(pattern.items.begin(), pattern.items.end());
    std::vector<Long> given(order.begin(), order.end());
    cholmod_sparse matrix{.nrow = order.size(),
                          .ncol = order.size(),
                          .nzmax = rows.size(),
                          .p = starts.data(),
                          .i = rows.data(),
                          .stype = -1,
                          .itype = CHOLMOD_LONG,
                          .xtype = CHOLMOD_PATTERN,
                          .dtype = CHOLMOD_DOUBLE,
                          .sorted = 0,
                          .packed = 1};
    factor_ = cholmod_l_analyze_p(&matrix, given.data(), nullptr, 0, &common_);
    if (factor_ != nullptr) return;
    cholmod_l_finish(&common_);
    throw WorkError(
        "CHOLMOD could not order the unknowns. Free some memory, or use a coarser mesh.");
  }
  SymbolicFactor(const SymbolicFactor&) = delete;
  SymbolicFactor& operator=(const SymbolicFactor&) = delete;
  ~SymbolicFactor() {
    cholmod_l_free_factor(&factor_, &common_);
    cholmod_l_finish(&common_);
  }

  [[nodiscard]] FactorCost cost() const { return {common_.lnz, common_.fl}; }

  [[nodiscard]] SupernodeTree tree() const {
    const auto list = [](const void* array, std::size_t size) {
      const auto* first = static_cast<const Long*>(array);
      return std::vector<int>(first, first + size);
    };
    auto starts = list(factor_->pi, factor_->nsuper + 1);
    auto rows = list(factor_->s, starts.back());
    return {list(factor_->Perm, factor_->n),
            list(factor_->super, factor_->nsuper + 1),
            {std::move(starts), std::move(rows)}};
  }

 private:
  using Long = SuiteSparse_long;

  cholmod_common common_{};
  cholmod_factor* factor_ = nullptr;
};

/// CHOLMOD refuses an empty matrix, which is what supports on every corner of a mesh leave.
class EmptyInverse : public Inverse {
 public:
  void apply(const Vectors& loads, Vectors& result) override { result = loads; }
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

std::unique_ptr<Inverse> cholesky(const ConstrainedMatrix& matrix, std::span<const int> order,
                                  Storage storage) {
  if (order.empty()) return std::make_unique<EmptyInverse>();
  auto tree = SymbolicFactor(matrix.rows.pattern, order, CHOLMOD_SUPERNODAL).tree();
  return multifrontal_cholesky(matrix, std::move(tree), storage);
}

FactorCost factor_cost(const Graph& pattern, std::span<const int> order) {
  if (order.empty()) return {};
  return SymbolicFactor(pattern, order, CHOLMOD_SIMPLICIAL).cost();
}

}  // namespace fieldcast::fem
