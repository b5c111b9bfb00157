#include "fem/mesh/size_field.hpp"

#include <algorithm>
#include <bit>

namespace fieldcast::fem {
namespace {

constexpr double gradation = 0.7;
constexpr int leaf_sources = 8;

}  // namespace

SizeField::SizeField(std::vector<Source> sources)
    : sources_(std::move(sources)), bounds_(2 * std::bit_ceil(sources_.size() / leaf_sources + 1)) {
  build(1, 0, static_cast<int>(sources_.size()));
}

void SizeField::build(int node, int first, int last) {
  auto& [box, size] = bounds_[node];
  size = std::numeric_limits<double>::infinity();
  for (int i = first; i < last; ++i) {
    const auto& source = sources_[i];
    box.extend(source.centre - Point::Constant(source.radius));
    box.extend(source.centre + Point::Constant(source.radius));
    size = std::min(size, source.size);
  }
  if (last - first <= leaf_sources) return;
  int axis = 0;
  box.sizes().maxCoeff(&axis);
  const int middle = first + (last - first) / 2;
  std::nth_element(
      sources_.begin() + first, sources_.begin() + middle, sources_.begin() + last,
      [&](const Source& a, const Source& b) { return a.centre[axis] < b.centre[axis]; });
  build(2 * node, first, middle);
  build(2 * node + 1, middle, last);
}

void SizeField::search(int node, int first, int last, const Point& point, double& least) const {
  if (last - first <= leaf_sources) {
    for (int i = first; i < last; ++i) {
      const auto& [centre, size, radius] = sources_[i];
      least = std::min(least, size + gradation * std::max(0.0, (point - centre).norm() - radius));
    }
    return;
  }
  const int middle = first + (last - first) / 2;
  const auto best = [&](int child) {
    return bounds_[child].size + gradation * bounds_[child].box.exteriorDistance(point);
  };
  const double left = best(2 * node);
  const double right = best(2 * node + 1);
  if (left <= right && left < least) search(2 * node, first, middle, point, least);
  if (right < least) search(2 * node + 1, middle, last, point, least);
  if (left > right && left < least) search(2 * node, first, middle, point, least);
}

double SizeField::operator()(const Point& point) const {
  double least = std::numeric_limits<double>::infinity();
  search(1, 0, static_cast<int>(sources_.size()), point, least);
  return least;
}

}  // namespace fieldcast::fem
