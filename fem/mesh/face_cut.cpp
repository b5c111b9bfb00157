#include "fem/mesh/face_cut.hpp"

#include <Eigen/LU>
#include <map>
#include <optional>
#include <utility>

namespace fieldcast::fem {
namespace {

using UnitPoint = Eigen::Vector2d;
using UnitTriangle = std::array<UnitPoint, 3>;

/// A gap counts as linear on a triangle if its deviation is below this fraction of its range there.
constexpr double least_bend = 3e-3;
constexpr int most_halvings = 16;
constexpr std::size_t most_open_triangles = 1500;

double area_of_unit(const UnitTriangle& corners) {
  const UnitPoint u = corners[1] - corners[0];
  const UnitPoint v = corners[2] - corners[0];
  return std::abs(u.x() * v.y() - u.y() * v.x()) / 2;
}

/// A face's shape functions as sums of monomials, which are far quicker than Element::at().
class Monomials {
 public:
  [[nodiscard]] static const Monomials& of(const Element& element) {
    static std::map<const Element*, Monomials> made;
    return made.try_emplace(&element, element).first->second;
  }

  explicit Monomials(const Element& element) {
    for (const auto& node : element.nodes)
      powers_.emplace_back(std::lround(node.x() * element.order),
                           std::lround(node.y() * element.order));
    if (element.variant == Variant::serendipity) powers_[3] = {1, 1};
    Eigen::MatrixXd at_nodes(element.size(), element.size());
    for (int a = 0; a < element.size(); ++a)
      at_nodes.col(a) = terms(element.nodes[a].head<2>()).col(0);
    coefficients_ = at_nodes.inverse();
  }

  /// For each node, its shape function's value and two slopes.
  using Table = Eigen::Matrix<double, Eigen::Dynamic, 3, 0, 9>;
  [[nodiscard]] Table at(const UnitPoint& unit) const {
    return coefficients_.lazyProduct(terms(unit));
  }

 private:
  [[nodiscard]] Table terms(const UnitPoint& unit) const {
    const std::array x{1.0, unit.x(), unit.x() * unit.x()};
    const std::array y{1.0, unit.y(), unit.y() * unit.y()};
    Table table(std::ssize(powers_), 3);
    for (int k = 0; const auto& [i, j] : powers_)
      table.row(k++) << x[i] * y[j], i * x[std::max(i - 1, 0)] * y[j],
          j * x[i] * y[std::max(j - 1, 0)];
    return table;
  }

  std::vector<std::pair<int, int>> powers_;
  Eigen::MatrixXd coefficients_;
};

/// Quarters a face's triangles until each gap is linear on them, and then clips them.
class FaceCutter {
 public:
  FaceCutter(const Cell& face, std::span<const Point> points, const FaceCondition& condition,
             const Eigen::ArrayXXd& corners)
      : face_(face), points_(points), condition_(condition), shapes_(Monomials::of(face.element)) {
    const auto corner = [&](int a) {
      return Vertex{face.element.nodes[a].head<2>(), corners.col(a)};
    };
    std::vector<Triangle> open{{corner(0), corner(1), corner(2)}};
    if (face.element.corner_count == 4) open.push_back({corner(1), corner(3), corner(2)});
    for (int depth = 0; !open.empty(); ++depth) {
      const bool last = depth == most_halvings || open.size() > most_open_triangles;
      for (const auto& triangle : std::exchange(open, {}))
        examine(triangle, depth == 0, last, open);
    }
  }

  /// The selected fraction of the unit face.
  [[nodiscard]] double share() const {
    double area = 0;
    for (const auto& triangle : kept_) area += area_of_unit(triangle);
    return face_.element.corner_count == 3 ? 2 * area : area;
  }

  /// A rule whose points all lie in the selected part, since a formula may be undefined outside it.
  [[nodiscard]] std::vector<Element::QuadraturePoint> rule(Sampling sampling) const {
    const int count = (kept_.size() > 64 ? 2 : 3) * (sampling == Sampling::fine ? 3 : 1);
    static std::map<int, std::vector<Element::QuadraturePoint>> rules;
    auto& gauss = rules[count];
    if (gauss.empty()) gauss = Element::of(Shape::triangle, 1).fine_quadrature(count);
    std::vector<Element::QuadraturePoint> rule;
    rule.reserve(kept_.size() * gauss.size());
    for (const auto& corners : kept_)
      for (const auto& [weight, linear] : gauss) {
        const auto& mix = linear.values;
        const auto table =
            shapes_.at(mix[0] * corners[0] + mix[1] * corners[1] + mix[2] * corners[2]);
        ShapeValues shapes{table.col(0), decltype(shapes.gradients)::Zero(3, table.rows())};
        shapes.gradients.topRows<2>() = table.rightCols<2>().transpose();
        rule.push_back({2 * area_of_unit(corners) * weight, std::move(shapes)});
      }
    return rule;
  }

 private:
  struct Vertex {
    UnitPoint unit;
    Gaps gaps;
  };
  using Triangle = std::array<Vertex, 3>;
  using Polygon = std::vector<Vertex>;

  [[nodiscard]] Point position(const UnitPoint& unit) const {
    return interpolate(face_, shapes_.at(unit).col(0), points_);
  }

  void examine(const Triangle& triangle, bool first, bool last, std::vector<Triangle>& open) {
    Triangle middles;
    Gaps low = triangle[0].gaps;
    Gaps high = low;
    Gaps bend = Gaps::Zero(low.size());
    for (int a = 0; a < 3; ++a) {
      const Vertex& from = triangle[a];
      const Vertex& to = triangle[(a + 1) % 3];
      auto& [unit, gaps] = middles[a];
      unit = (from.unit + to.unit) / 2;
      gaps = condition_.gaps(position(unit));
      low = low.min(gaps).min(to.gaps);
      high = high.max(gaps).max(to.gaps);
      bend = bend.max((gaps - (from.gaps + to.gaps) / 2).abs());
    }
    std::vector<int> crossing;
    bool curved = false;
    for (int k = 0; k < low.size(); ++k)
      if (low[k] < 2 * bend[k] && high[k] > -2 * bend[k]) {
        crossing.push_back(k);
        curved = curved || bend[k] > least_bend * (high[k] - low[k]);
      }

    const auto outcome = first ? std::nullopt : common_outcome(middles, (low + high) / 2, crossing);
    if (outcome) {
      if (*outcome) keep({triangle[0].unit, triangle[1].unit, triangle[2].unit});
    } else if (first || (curved && !last)) {
      for (int a = 0; a < 3; ++a) open.push_back({triangle[a], middles[a], middles[(a + 2) % 3]});
      open.push_back(std::move(middles));
    } else {
      clip({triangle.begin(), triangle.end()}, crossing);
    }
  }

  /// Whether the condition holds, if that is the same on all sides of the borders that cross.
  [[nodiscard]] std::optional<bool> common_outcome(const Triangle& around, Gaps gaps,
                                                   std::span<const int> crossing) const {
    if (crossing.size() > 4) return std::nullopt;
    const Point centre = position((around[0].unit + around[1].unit + around[2].unit) / 3);
    std::optional<bool> outcome;
    for (unsigned sides = 0; sides < 1U << crossing.size(); ++sides) {
      for (std::size_t i = 0; i < crossing.size(); ++i)
        gaps[crossing[i]] = (sides >> i & 1U) != 0 ? 1 : -1;
      const bool holds = condition_.holds(centre, gaps);
      if (outcome && *outcome != holds) return std::nullopt;
      outcome = holds;
    }
    return outcome;
  }

  /// Splits a convex polygon along each of the `borders` in turn.
  void clip(const Polygon& polygon, std::span<const int> borders) {
    if (polygon.size() < 3) return;
    if (borders.empty()) return keep_if_it_holds(polygon);
    const int k = borders[0];
    std::array<Polygon, 2> sides;
    for (std::size_t a = 0; a < polygon.size(); ++a) {
      const Vertex& from = polygon[a];
      const Vertex& to = polygon[(a + 1) % polygon.size()];
      sides[from.gaps[k] > 0 ? 1 : 0].push_back(from);
      if ((from.gaps[k] > 0) == (to.gaps[k] > 0)) continue;
      const double along = from.gaps[k] / (from.gaps[k] - to.gaps[k]);
      for (auto& side : sides)
        side.push_back(
            {from.unit + along * (to.unit - from.unit), from.gaps + along * (to.gaps - from.gaps)});
    }
    for (const auto& side : sides) clip(side, borders.subspan(1));
  }

  void keep_if_it_holds(const Polygon& polygon) {
    Vertex sum{UnitPoint::Zero(), Gaps::Zero(polygon[0].gaps.size())};
    for (const auto& [unit, gaps] : polygon) {
      sum.unit += unit;
      sum.gaps += gaps;
    }
    if (!condition_.holds(position(sum.unit / static_cast<double>(polygon.size())), sum.gaps))
      return;
    for (std::size_t a = 2; a < polygon.size(); ++a)
      keep({polygon[0].unit, polygon[a - 1].unit, polygon[a].unit});
  }

  void keep(const UnitTriangle& triangle) {
    if (area_of_unit(triangle) > 1e-15) kept_.push_back(triangle);
  }

  const Cell& face_;
  std::span<const Point> points_;
  const FaceCondition& condition_;
  const Monomials& shapes_;
  std::vector<UnitTriangle> kept_;
};

}  // namespace

void add_part_of_face(const Cell& face, std::span<const Point> points,
                      const FaceCondition& condition, const Eigen::ArrayXXd& corners,
                      Sampling sampling, Cells& parts) {
  constexpr double rounding = 1e-9;
  const FaceCutter cutter(face, points, condition, corners);
  const double share = cutter.share();
  if (share > 1 - rounding)
    parts.add(face);
  else if (share > rounding)
    parts.add({*face.element.part(share, cutter.rule(sampling)), face.nodes});
}

}  // namespace fieldcast::fem
