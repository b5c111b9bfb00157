#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fieldcast::report {

/// An axis label: "name, unit".
[[nodiscard]] inline std::string titled(const std::string& name, const std::string& unit) {
  return unit.empty() ? name : name + ", " + unit;
}

struct Axis {
  std::string label;  ///< Without one, the axis has no ticks either.
  double low = 0;
  double high = 1;
  bool logarithmic = false;

  /// An axis that holds the finite ones of `values`, with a little room.
  [[nodiscard]] static Axis around(std::string label, std::span<const double> values,
                                   bool logarithmic = false);
  /// From 0 at `low` to 1 at `high`.
  [[nodiscard]] double fraction(double value) const;
};

/// A plot as inline SVG. A `style` is a class of the page's style sheet. Labels and tips may be any
/// text. Marks are given in the axes' units, and kept inside the frame.
class Chart {
 public:
  Chart(Axis x, Axis y, double width, double height);

  void dot(double x, double y, std::string_view style, const std::string& tip = "");
  void line(std::span<const double> xs, std::span<const double> ys, std::string_view style);
  void vertical_line(double x, double low, double high, std::string_view style);
  /// A horizontal band across the whole plot.
  void band(double low, double high, std::string_view style);
  void level(double y, std::string_view style);

  [[nodiscard]] std::string svg() const;

 private:
  [[nodiscard]] double across(double x) const;
  [[nodiscard]] double down(double y) const;

  Axis x_;
  Axis y_;
  double width_;
  double height_;
  double left_;  ///< The frame's edges.
  double right_;
  double top_;
  double bottom_;
  std::string marks_;
};

}  // namespace fieldcast::report
