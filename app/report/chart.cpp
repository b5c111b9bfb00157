#include "app/report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <kainjow/mustache.hpp>

namespace fieldcast::report {
namespace {

using kainjow::mustache::html_escape;

struct Ticks {
  std::vector<std::pair<double, std::string>> marks;
  std::string factor;  ///< A power of ten that the marks leave out, to follow the axis's label.
};

Ticks even_ticks(const Axis& axis, double most) {
  const double rough = (axis.high - axis.low) / most;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * decade;
  for (const double multiple : {5, 2, 1})
    if (multiple * decade >= rough) step = multiple * decade;

  const double largest = std::max(std::abs(axis.low), std::abs(axis.high));
  const int power = largest >= 1e4 || largest < 1e-2
                        ? 3 * static_cast<int>(std::floor(std::log10(largest) / 3))
                        : 0;
  const double factor = std::pow(10, power);
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step / factor) - 1e-9)));
  Ticks ticks{.factor = power == 0
                            ? ""
                            : fmt::format(R"( ×10<tspan dy="-4" font-size="8">{}</tspan>)", power)};
  for (auto i = std::llround(std::ceil(axis.low / step));
       static_cast<double>(i) * step <= axis.high; ++i) {
    const double value = static_cast<double>(i) * step;
    ticks.marks.emplace_back(value, fmt::format("{:.{}f}", value / factor, decimals));
  }
  return ticks;
}

Ticks ticks_of(const Axis& axis, double most) {
  if (axis.label.empty()) return {};
  if (!axis.logarithmic || axis.high < 5 * axis.low) return even_ticks(axis, most);
  const double decades = std::log10(axis.high / axis.low);
  const auto stride = static_cast<int>(std::ceil(decades / most));
  Ticks ticks;
  for (auto power = static_cast<int>(std::floor(std::log10(axis.low)));
       std::pow(10, power) <= axis.high; power += stride)
    for (const int digit : {1, 2, 5})
      if (const double value = digit * std::pow(10, power);
          value >= axis.low && value <= axis.high && (digit == 1 || decades < 2))
        ticks.marks.emplace_back(value, std::abs(power) < 4 ? fmt::format("{:g}", value)
                                                            : fmt::format("{}e{}", digit, power));
  return ticks;
}

}  // namespace

Axis Axis::around(std::string label, std::span<const double> values, bool logarithmic) {
  double low = INFINITY;
  double high = -INFINITY;
  for (const double value : values) {
    const double scaled = logarithmic ? std::log(value) : value;
    if (!std::isfinite(scaled)) continue;
    low = std::min(low, scaled);
    high = std::max(high, scaled);
  }
  if (low > high) low = high = 0;
  const double room =
      std::max({0.05 * (high - low), 1e-6 * std::abs(high), high == 0 && low == 0 ? 1.0 : 0.0});
  if (logarithmic) return {std::move(label), std::exp(low - room), std::exp(high + room), true};
  return {std::move(label), low - room, high + room};
}

double Axis::fraction(double value) const {
  const double share =
      logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  return std::isnan(share) ? 0 : std::clamp(share, 0.0, 1.0);
}

Chart::Chart(Axis x, Axis y, double width, double height)
    : x_(std::move(x)),
      y_(std::move(y)),
      width_(width),
      height_(height),
      left_(y_.label.empty() ? 2 : 64),
      right_(width - (x_.label.empty() ? 2 : 12)),
      top_(y_.label.empty() ? 2 : 6),
      bottom_(height - (x_.label.empty() ? 2 : 38)) {}

double Chart::across(double x) const { return std::lerp(left_, right_, x_.fraction(x)); }
double Chart::down(double y) const { return std::lerp(bottom_, top_, y_.fraction(y)); }

void Chart::dot(double x, double y, std::string_view style, const std::string& tip) {
  marks_ += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{}">{}</circle>)", style,
                        across(x), down(y), x_.label.empty() ? 1.8 : 2.8,
                        tip.empty() ? "" : "<title>" + html_escape(tip) + "</title>");
}

void Chart::line(std::span<const double> xs, std::span<const double> ys, std::string_view style) {
  marks_ += fmt::format(R"(<polyline class="{}" points=")", style);
  for (std::size_t i = 0; i < xs.size(); ++i)
    marks_ += fmt::format("{:.1f},{:.1f} ", across(xs[i]), down(ys[i]));
  marks_ += R"("/>)";
}

void Chart::vertical_line(double x, double low, double high, std::string_view style) {
  line(std::array{x, x}, std::array{low, high}, style);
}

void Chart::band(double low, double high, std::string_view style) {
  marks_ += fmt::format(R"(<rect class="{}" x="{}" y="{:.1f}" width="{}" height="{:.1f}"/>)", style,
                        left_, down(high), right_ - left_, down(low) - down(high));
}

void Chart::level(double y, std::string_view style) {
  line(std::array{x_.low, x_.high}, std::array{y, y}, style);
}

std::string Chart::svg() const {
  auto text = fmt::format(R"(<svg role="img" viewBox="0 0 {} {}">)", width_, height_);
  auto x_ticks = ticks_of(x_, (right_ - left_) / 32);
  if (!x_ticks.marks.empty()) {
    const auto label_width = static_cast<double>(7 * x_ticks.marks.back().second.size() + 12);
    x_ticks = ticks_of(x_, std::max(3.0, (right_ - left_) / std::max(32.0, label_width)));
  }
  const auto y_ticks = ticks_of(y_, (bottom_ - top_) / 26);
  for (const auto& [value, label] : x_ticks.marks)
    text += fmt::format(
        R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}">{4}</text>)",
        across(value), top_, bottom_, bottom_ + 14, label);
  for (const auto& [value, label] : y_ticks.marks)
    text += fmt::format(
        R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text class="end" x="{3}" y="{1:.1f}" dy="4">{4}</text>)",
        left_, down(value), right_, left_ - 5, label);
  if (!x_.label.empty())
    text += fmt::format(R"(<text class="label" x="{}" y="{}">{}{}</text>)", (left_ + right_) / 2,
                        height_ - 6, html_escape(x_.label), x_ticks.factor);
  if (!y_.label.empty())
    text += fmt::format(
        R"svg(<text class="label" transform="translate(13 {}) rotate(-90)">{}{}</text>)svg",
        (top_ + bottom_) / 2, html_escape(y_.label), y_ticks.factor);
  return text + fmt::format(R"(<rect class="frame" x="{}" y="{}" width="{}" height="{}"/>{}</svg>)",
                            left_, top_, right_ - left_, bottom_ - top_, marks_);
}

}  // namespace fieldcast::report
