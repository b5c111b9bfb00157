#include <cholmod.h>

#include "fem/algebra/inverse.hpp"

namespace fieldcast::fem {
namespace {

using Long = SuiteSparse_long;

/// The analysis and then the factor of one matrix.
class Cholmod {
 public:
  Cholmod() {
    cholmod_l_start(&common);
    common.print = 0;
    common.nmethods = 1;
    common.method[0].ordering = CHOLMOD_GIVEN;
    common.quick_return_if_not_posdef = 1;
  }
  Cholmod(const Cholmod&) = delete;
  Cholmod& operator=(const Cholmod&) = delete;
  ~Cholmod() {
    cholmod_l_free_factor(&factor, &common);
    cholmod_l_finish(&common);
  }

  /// Takes one triangle of a symmetric matrix, by columns. Without `values`, only analyses it.
  void factorise(std::vector<Long>& starts, std::vector<Long>& rows, double* values,
                 std::vector<Long>& order) {
    cholmod_sparse matrix{.nrow = order.size(),
                          .ncol = order.size(),
                          .nzmax = rows.size(),
                          .p = starts.data(),
                          .i = rows.data(),
                          .x = values,
                          .stype = 1,
                          .itype = CHOLMOD_LONG,
                          .xtype = values != nullptr ? CHOLMOD_REAL : CHOLMOD_PATTERN,
                          .dtype = CHOLMOD_DOUBLE,
                          .sorted = 1,
                          .packed = 1};
    common.supernodal = values != nullptr ? CHOLMOD_SUPERNODAL : CHOLMOD_SIMPLICIAL;
    factor = cholmod_l_analyze_p(&matrix, order.data(), nullptr, 0, &common);
    if (factor != nullptr && values != nullptr) cholmod_l_factorize(&matrix, factor, &common);
    if (common.status == CHOLMOD_NOT_POSDEF) throw NotPositiveDefinite();
    if (common.status < CHOLMOD_OK)
      throw WorkError(
          "the direct solver ran out of memory. Use a coarser mesh, more memory, or "
          "solver.method = \"multigrid\".");
  }

  cholmod_common common{};
  cholmod_factor* factor = nullptr;
};

class Cholesky : public Inverse {
 public:
  Cholesky(const Grounded& matrix, std::span<const int> order) {
    std::vector<Long> starts{0};
    std::vector<Long> rows;
    std::vector<double> values;
    rows.reserve(9 * (matrix.rows.blocks.size() + order.size()) / 2);
    values.reserve(rows.capacity());
    for (int column = 0; column < 3 * matrix.rows.rows(); ++column) {
      matrix.for_each(column / 3, [&](int node, const Block& block) {
        for (int i = 0; i < 3 && 3 * node + i <= column; ++i) {
          rows.push_back(3 * node + i);
          values.push_back(block(column % 3, i));
        }
      });
      starts.push_back(std::ssize(rows));
    }
    std::vector<Long> components;
    for (const int node : order)
      components.insert(components.end(), {3 * node, 3 * node + 1, 3 * node + 2});
    cholmod_.factorise(starts, rows, values.data(), components);
  }

  void apply(const Vectors& loads, Vectors& result) override {
    const auto* order = static_cast<const Long*>(cholmod_.factor->Perm);
    work_.resize(loads.rows(), loads.cols());
    result.resize(loads.rows(), loads.cols());
    for (Eigen::Index row = 0; row < loads.rows(); ++row) work_.row(row) = loads.row(order[row]);
    for_each_run(loads.cols(), [&](auto width, int column) { substitute<width>(column); });
    for (Eigen::Index row = 0; row < loads.rows(); ++row) result.row(order[row]) = work_.row(row);
  }

 private:
  /// Columns of the factor that share their pattern, stored as one dense column-major panel.
  struct Supernode {
    Long columns;
    std::span<const Long> rows;
    const double* values;
  };

  [[nodiscard]] Supernode supernode(std::size_t s) const {
    const auto& factor = *cholmod_.factor;
    const auto at = [](void* array, std::size_t i) { return static_cast<const Long*>(array)[i]; };
    const auto* rows = static_cast<const Long*>(factor.s);
    return {at(factor.super, s + 1) - at(factor.super, s),
            {rows + at(factor.pi, s), rows + at(factor.pi, s + 1)},
            static_cast<const double*>(factor.x) + at(factor.px, s)};
  }

  template <int width>
  void substitute(int column) {
    using Panel = Eigen::Matrix<double, width, Eigen::Dynamic>;
    Panel packed(width, cholmod_.factor->n);
    const auto sweep = [&](std::size_t s, auto step) {
      const Supernode node = supernode(s);
      const Long height = std::ssize(node.rows);
      for (Long i = 0; i < height; ++i)
        packed.col(i) = work_.row(node.rows[i]).template segment<width>(column);
      const Long changed = step(node, packed.data());
      for (Long i = 0; i < changed; ++i)
        work_.row(node.rows[i]).template segment<width>(column) = packed.col(i);
    };
    for (std::size_t s = 0; s < cholmod_.factor->nsuper; ++s) sweep(s, forward<width>);
    for (std::size_t s = cholmod_.factor->nsuper; s-- > 0;) sweep(s, backward<width>);
  }

  // CHOLMOD's own substitution repacks the factor for BLAS on every call. These two stream it once,
  // a few columns at a time. Each returns how many of the supernode's rows it changed.

  template <int width>
  static Long forward(const Supernode& node, double* packed) {
    using Row = Eigen::Array<double, width, 1>;
    const auto x = [&](Long i) { return Eigen::Map<Row>(packed + i * width); };
    const Long height = std::ssize(node.rows);
    const auto eliminate = [&]<int count>(Long j) {
      const double* l = node.values + j * height;
      std::array<Row, count> solved;
      for (int a = 0; a < count; ++a) {
        Row rest = x(j + a);
        for (int b = 0; b < a; ++b) rest -= l[b * height + j + a] * solved[b];
        x(j + a) = solved[a] = rest * (1 / l[a * height + j + a]);
      }
      for (Long i = j + count; i < height; ++i) {
        Row rest = x(i);
#pragma GCC unroll 8
        for (int a = 0; a < count; ++a) rest -= l[a * height + i] * solved[a];
        x(i) = rest;
      }
    };
    Long j = 0;
    for (; j + 6 <= node.columns; j += 6) eliminate.template operator()<6>(j);
    for (; j + 3 <= node.columns; j += 3) eliminate.template operator()<3>(j);
    for (; j < node.columns; ++j) eliminate.template operator()<1>(j);
    return height;
  }

  template <int width>
  static Long backward(const Supernode& node, double* packed) {
    using Row = Eigen::Array<double, width, 1>;
    const auto x = [&](Long i) { return Eigen::Map<Row>(packed + i * width); };
    const Long height = std::ssize(node.rows);
    const auto eliminate = [&]<int count>(Long j) {
      const double* l = node.values + j * height;
      std::array<Row, count> rest;
      for (int a = 0; a < count; ++a) rest[a] = x(j + a);
      for (Long i = j + count; i < height; ++i) {
        const Row known = x(i);
#pragma GCC unroll 8
        for (int a = 0; a < count; ++a) rest[a] -= l[a * height + i] * known;
      }
      for (int a = count; a-- > 0;) {
        for (int b = a + 1; b < count; ++b) rest[a] -= l[a * height + j + b] * rest[b];
        x(j + a) = rest[a] *= 1 / l[a * height + j + a];
      }
    };
    Long j = node.columns;
    for (; j >= 6; j -= 6) eliminate.template operator()<6>(j - 6);
    for (; j >= 3; j -= 3) eliminate.template operator()<3>(j - 3);
    for (; j >= 1; --j) eliminate.template operator()<1>(j - 1);
    return node.columns;
  }

  Cholmod cholmod_;
  Vectors work_;
};

}  // namespace

std::unique_ptr<Inverse> cholesky(const Grounded& matrix, std::span<const int> order) {
  return std::make_unique<Cholesky>(matrix, order);
}

double factor_size(const Graph& pattern, std::span<const int> order) {
  std::vector<Long> starts(pattern.starts.begin(), pattern.starts.end());
  std::vector<Long> rows(pattern.items.begin(), pattern.items.end());
  std::vector<Long> nodes(order.begin(), order.end());
  Cholmod cholmod;
  cholmod.factorise(starts, rows, nullptr, nodes);
  return cholmod.common.lnz;
}

}  // namespace fieldcast::fem
