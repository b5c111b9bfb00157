#include "core/breakpoints.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include "core/expression.hpp"
#include "core/formula_tree.hpp"
#include "core/study.hpp"

namespace fieldcast {
namespace {

// Lengths are shares of an input's range, and heights are shares of what a formula varies by.
constexpr double hair = 1e-6;
constexpr double least_curvature = 60;  ///< Three times that of one period of a sine.
constexpr double least_turn = 2e-3;
constexpr std::size_t most_breakpoints = 64;

/// Adds the calls, denominators, conditions and arguments in `text`, each after its own parts.
/// Alone, a part shows what the rest of its formula may hide, and has fewer inputs.
void add_formula_parts(const std::string& text, std::vector<std::string>& parts) try {
  using Op = FormulaOperation;
  const FormulaTree tree(text, {});
  const auto is_function = [](const FormulaTree::Node& node) { return node.operation >= Op::abs; };
  for (const auto& node : tree.nodes()) {
    const bool separates = is_function(node) || node.operation == Op::choice ||
                           node.operation == Op::both || node.operation == Op::either;
    for (std::size_t i = 0; i < node.arguments.size(); ++i) {
      const auto& argument = tree.argument(node, i);
      if (argument.arguments.empty()) continue;
      if (separates) parts.push_back(tree.text(argument));
      if (node.operation == Op::divide && i == 1) parts.push_back("1/" + tree.text(argument));
    }
    if (node.is_bracketed || is_function(node)) parts.push_back(tree.text(node));
  }
  parts.push_back(tree.text(tree.root()));
} catch (const InputError&) {
  return;  // The text is not a formula.
}

double share_of_range(const Input& input, double value) {
  return input.logarithmic ? std::log(value / input.low) / std::log(input.high / input.low)
                           : (value - input.low) / (input.high - input.low);
}

/// A formula along one input, with the others held. Its sizes are in the formula's own unit.
class FormulaLine {
 public:
  FormulaLine(const Expression& formula, Input input, std::size_t index, std::vector<double> point)
      : formula_(formula), input_(std::move(input)), index_(index), point_(std::move(point)) {
    input_.integer = false;
  }

  /// `numbers` are tried as they stand, since a feature may be narrower than a cell.
  std::vector<Breakpoint> scan(const std::set<double>& numbers, std::size_t cells) {
    const double cell = 1 / static_cast<double>(cells);
    std::vector<double> heights, bends(cells + 1);
    for (std::size_t i = 0; i <= cells; ++i) heights.push_back(at(cell * i));
    std::vector<std::pair<double, double>> written;
    for (const double number : numbers)
      if (number > input_.low && number < input_.high)
        at(written.emplace_back(share_of_range(input_, number), number).first);
    const double span = highest - lowest;
    if (!(span > 1e-7 * std::max(std::abs(highest), std::abs(lowest)))) return {};

    for (const auto& [share, number] : written)
      if (turn(share, hair) > 0.01 * hair * span && turn(share, hair / 4) > turn(share, hair) / 8)
        add_sharp(share, number, span);
    for (std::size_t i = 1; i < cells; ++i)
      bends[i] = std::abs(heights[i - 1] - 2 * heights[i] + heights[i + 1]);
    for (std::size_t i = 2; i + 2 <= cells; ++i) {
      if (!(bends[i] > least_curvature * cell * cell * span && bends[i] > bends[i - 1] &&
            bends[i] >= bends[i + 1]))
        continue;
      const double share = sharpest_near(cell * i, cell);
      if (turn(share, cell / 64) > turn(share, cell) / 512)
        add_sharp(share, input_.at(share), span);
      else
        add(input_.at(cell * i), Breakpoint::Kind::bend, size_at(cell * i));
    }
    return std::move(found_);
  }

  double lowest = INFINITY;
  double highest = -INFINITY;

 private:
  /// NaN where the formula has no value.
  double at(double share) {
    point_[index_] = input_.at(share);
    try {
      const double height = formula_(point_);
      lowest = std::min(lowest, height);
      highest = std::max(highest, height);
      return height;
    } catch (const InputError&) {
      return NAN;
    }
  }

  /// A second difference. It falls as the square of `reach` only where the formula is smooth.
  double turn(double share, double reach) {
    reach = std::min({reach, share, 1 - share});
    return std::abs(at(share - reach) - 2 * at(share) + at(share + reach));
  }

  double size_at(double share) {
    double size = 0;
    for (int halvings = 4; halvings < 20; ++halvings)
      size = std::max(size, turn(share, std::ldexp(1.0, -halvings)));
    return size;
  }

  double sharpest_near(double share, double reach) {
    while (reach > hair / 100) {
      reach /= 2;
      const double middle = share;
      double sharpest = -1;
      for (int step = -2; step <= 2; ++step)
        if (const double here = turn(middle + step * reach, reach); here > sharpest) {
          sharpest = here;
          share = middle + step * reach;
        }
    }
    return share;
  }

  void add_sharp(double share, double value, double span) {
    const double rise = std::abs(at(share + hair) - at(share - hair));
    if (rise > least_turn * span &&
        std::abs(at(share + hair / 8) - at(share - hair / 8)) > rise / 2)
      for (const double side : {-hair, hair})
        add(input_.at(share + side), Breakpoint::Kind::jump, rise);
    else
      add(value, Breakpoint::Kind::kink, size_at(share));
  }

  void add(double value, Breakpoint::Kind kind, double size) {
    found_.push_back({index_, value, kind, size, point_});
    found_.back().point[index_] = value;
  }

  const Expression& formula_;
  Input input_;
  std::size_t index_;
  std::vector<double> point_;
  std::vector<Breakpoint> found_;
};

void sort_by_size(std::vector<Breakpoint>& breakpoints) {
  std::ranges::stable_sort(breakpoints, std::greater(), &Breakpoint::size);
}

/// Points between the breakpoints that are `known` in each input, if several of the `used` have
/// any.
std::vector<std::vector<double>> points_between(std::span<const std::vector<Breakpoint>> known,
                                                std::span<const Input> inputs,
                                                std::span<const std::size_t> used,
                                                const std::vector<double>& nominal) {
  constexpr std::size_t most_points = 128;
  std::vector points(1, nominal);
  int divided = 0;
  for (const auto i : used) {
    std::set<double> ends{0, 1};
    for (const auto& breakpoint : known[i])
      if (breakpoint.kind == Breakpoint::Kind::jump)
        ends.insert(share_of_range(inputs[i], breakpoint.value));
    if (ends.size() == 2) continue;
    ++divided;
    const auto before = std::exchange(points, {});
    for (auto end = std::next(ends.begin()); end != ends.end(); ++end)
      if (const double start = *std::prev(end); *end - start > 10 * hair)
        for (const auto& point : before)
          points.emplace_back(point)[i] = inputs[i].at((start + *end) / 2);
    if (points.size() > most_points) break;
  }
  if (divided < 2) points.clear();
  points.resize(std::min(points.size(), most_points));
  return points;
}

/// Scans along each input: through the nominal point, along two edges of the box, and through the
/// largest that those have shown, which finds the top of a peak in several inputs. Or, given the
/// breakpoints of its `parts`, between those, which finds a window that several inputs open.
std::vector<Breakpoint> scan_formula(const std::string& text, std::span<const Input> inputs,
                                     std::span<const std::vector<Breakpoint>> parts = {}) {
  std::optional<Expression> formula;
  try {
    formula.emplace(text, inputs, Place());
  } catch (const InputError&) {
    return {};
  }
  std::vector<std::size_t> used;
  std::vector bases(4, std::vector<double>(inputs.size(), NAN));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!formula->uses_input(i)) continue;
    if (inputs[i].low < inputs[i].high) used.push_back(i);
    bases[0][i] = bases[3][i] = inputs[i].nominal;
    bases[1][i] = inputs[i].high;
    bases[2][i] = inputs[i].low;
  }
  if (used.size() < 2) bases.resize(1);
  if (!parts.empty()) bases = points_between(parts, inputs, used, bases[0]);

  std::set<double> numbers;
  for (const double number : formula->numbers()) numbers.insert({number, -number});
  std::vector<Breakpoint> found;
  std::vector<double> largest(inputs.size());
  double lowest = INFINITY, highest = -INFINITY;
  for (const auto& base : bases)
    for (const auto i : used) {
      FormulaLine line(*formula, inputs[i], i, base);
      for (auto& breakpoint : line.scan(numbers, used.size() > 8 || !parts.empty() ? 256 : 2048)) {
        if (parts.empty() && bases.size() > 1 && breakpoint.size > largest[i])
          bases.back()[i] = breakpoint.value;
        largest[i] = std::max(largest[i], breakpoint.size);
        found.push_back(std::move(breakpoint));
      }
      lowest = std::min(lowest, line.lowest);
      highest = std::max(highest, line.highest);
    }
  for (auto& breakpoint : found) breakpoint.size /= highest - lowest;
  std::erase_if(found, [](const Breakpoint& each) { return !(each.size > least_turn); });
  sort_by_size(found);
  return found;
}

}  // namespace

std::vector<Breakpoint> find_breakpoints(std::span<const std::string> formulas,
                                         std::span<const Input> inputs) {
  std::vector<std::string> parts;
  for (const auto& formula : formulas) add_formula_parts(formula, parts);

  std::set<std::string> scanned;
  std::vector<std::vector<Breakpoint>> by_input(inputs.size());
  for (const auto& part : parts) {
    const auto is_named = [&](const Input& input) {
      return part.find(input.name) != std::string::npos && part != input.name;
    };
    if (std::ranges::none_of(inputs, is_named) || !scanned.insert(part).second) continue;
    const auto plain = scan_formula(part, inputs);
    // A step that only shows for some values of the other inputs is to be looked for there.
    for (const auto& found : scan_formula(part, inputs, by_input)) {
      const auto is_same = [&](const Breakpoint& other) {
        const auto& input = inputs[found.input];
        return other.input == found.input &&
               std::abs(share_of_range(input, found.value) - share_of_range(input, other.value)) <
                   hair / 2;
      };
      const auto twin = std::ranges::find_if(by_input[found.input], is_same);
      if (twin != by_input[found.input].end() && std::ranges::none_of(plain, is_same))
        twin->point = found.point;
    }
    for (auto found : plain) {
      const auto& input = inputs[found.input];
      if (input.integer) found.point[found.input] = found.value = std::round(found.value);
      const auto twin = std::ranges::find_if(by_input[found.input], [&](const Breakpoint& other) {
        const bool smooth = found.kind == Breakpoint::Kind::bend && other.kind == found.kind;
        return std::abs(share_of_range(input, found.value) - share_of_range(input, other.value)) <
               (smooth ? 1e-3 : hair / 2);
      });
      if (twin == by_input[found.input].end())
        by_input[found.input].push_back(std::move(found));
      else
        twin->size = std::max(twin->size, found.size);
    }
  }

  std::vector<Breakpoint> all;
  for (auto& own : by_input) {
    sort_by_size(own);
    own.resize(std::min(own.size(), most_breakpoints));
    all.insert(all.end(), own.begin(), own.end());
  }
  sort_by_size(all);
  return all;
}

std::vector<Breakpoint> find_breakpoints(const Study& study) {
  std::vector<std::string> formulas;
  for (const auto* table : {"model", "outputs"})
    if (const auto found = study.root.untracked().find(table))
      std::ranges::move(formulas_in(*found), std::back_inserter(formulas));
  return find_breakpoints(formulas, study.inputs);
}

}  // namespace fieldcast
