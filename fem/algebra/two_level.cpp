#include "fem/algebra/multigrid.hpp"

namespace fieldcast::fem {
namespace {

/// A matrix between two levels.
class Transfer {
 public:
  Transfer(const BlockMatrix& whole, const Partition& rows, const Partition& columns)
      : matrix_(whole.slice(rows.first(), rows.last()), columns),
        entries_(in_single_precision(matrix_.rows().blocks)) {}

  void add_product(const Singles& x, Singles& result) const {
    matrix_.stream(entries_, x, [&](int node, int column, auto sum) {
      sum.add(1, sum.load(result, node, column));
      sum.store(result, node, column);
    });
  }

 private:
  Operator matrix_;
  std::vector<SingleBlock> entries_;
};

class TwoLevel : public Inverse {
 public:
  TwoLevel(Smoother smoother, const BlockMatrix& up, const Partition& coarse,
           Inverse& coarse_inverse)
      : smoother_(std::move(smoother)),
        up_(up, smoother_.matrix().partition(), coarse),
        down_(up.transposed(coarse.count()), coarse, smoother_.matrix().partition()),
        coarse_rows_(3 * coarse.owned()),
        coarse_inverse_(coarse_inverse) {}

  void apply(const Vectors& loads, Vectors& result) override {
    loads_ = loads.cast<float>();
    x_.resize(loads.rows(), loads.cols());
    spare_.resize(loads.rows(), loads.cols());
    smoother_.smooth(loads_, x_, spare_, true);

    smoother_.residual(loads_, x_, spare_);
    Singles coarse_loads = Singles::Zero(coarse_rows_, loads.cols());
    down_.add_product(spare_, coarse_loads);
    Vectors correction;
    coarse_inverse_.apply(coarse_loads.cast<double>(), correction);
    up_.add_product(correction.cast<float>(), x_);

    smoother_.smooth(loads_, x_, spare_, false);
    result = x_.cast<double>();
  }

 private:
  Smoother smoother_;
  Transfer up_;
  Transfer down_;
  int coarse_rows_;
  Inverse& coarse_inverse_;
  Singles loads_;
  Singles x_;
  Singles spare_;
};

}  // namespace

std::unique_ptr<Inverse> two_level(Smoother smoother, const BlockMatrix& up,
                                   const Partition& coarse, Inverse& coarse_inverse) {
  return std::make_unique<TwoLevel>(std::move(smoother), up, coarse, coarse_inverse);
}

}  // namespace fieldcast::fem
