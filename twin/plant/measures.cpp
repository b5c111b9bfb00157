#include <bit>
#include <cmath>
#include <utility>

#include "twin/plant/library.hpp"

namespace fieldcast::twin {
namespace {

/// Gives 128 bins for each doubling of the time in system.
constexpr int dropped_bits = 45;

}  // namespace

PartSink::PartSink(Floor& floor, const std::string& full_name, const Place& where)
    : Object(floor, full_name, where) {
  add_statistic("entered", [this] { return entered_; });
  add_statistic("throughput", [this] { return floor_.per_time(static_cast<double>(entered_)); });
  add_statistic("mean_age", [this] { return total_age_ / static_cast<double>(entered_); });
  add_statistic("last_time", [this] { return entered_ > 0 ? last_time_ : NAN; });
  floor.scope.define(name + ".percentile", place,
                     Symbol{nullptr, [this](auto percent) { return percentile(percent[0]); }, 1});
}

void PartSink::read(const Section& section) {
  Object::read(section);
  if (const auto keeps = section.find("percentiles")) keeps_histogram_ = keeps->flag();
}

void PartSink::clear() {
  Object::clear();
  room_ = 1;
  is_outlet_ = true;
}

void PartSink::reset_statistics() {
  Object::reset_statistics();
  total_age_ = last_time_ = 0;
  histogram_.clear();
}

void PartSink::visit(StateSerializer& snapshot) {
  Object::visit(snapshot);
  snapshot.number("total_age", total_age_);
  snapshot.number("last_time", last_time_);
  auto saved = histogram_.begin();
  snapshot.list("histogram", histogram_.size(), [&](StateSerializer& inner, std::size_t /*index*/) {
    std::pair<std::uint64_t, std::uint64_t> bin;
    if (!snapshot.is_loading()) bin = *saved++;
    inner.whole("bin", bin.first);
    inner.whole("count", bin.second);
    if (snapshot.is_loading()) histogram_.insert(bin);
  });
}

void PartSink::arrive(Part& part, Object& /*from*/) {
  last_time_ = floor_.now();
  const double age = last_time_ - part.born;
  total_age_ += age;
  if (keeps_histogram_) ++histogram_[std::bit_cast<std::uint64_t>(age) >> dropped_bits];
  pass_out(part);
  floor_.scrap(part);
}

double PartSink::percentile(double percent) const {
  if (!keeps_histogram_)
    throw InputError(place, R"(is asked for a percentile. Give it "percentiles": true.)");
  double left = percent / 100 * static_cast<double>(entered_);
  for (const auto& [bin, count] : histogram_) {
    if (left <= static_cast<double>(count))
      return std::lerp(std::bit_cast<double>(bin << dropped_bits),
                       std::bit_cast<double>((bin + 1) << dropped_bits),
                       left / static_cast<double>(count));
    left -= static_cast<double>(count);
  }
  return NAN;
}

FormulaMonitor::FormulaMonitor(Floor& floor, const std::string& full_name, const Place& where)
    : Object(floor, full_name, where) {
  add_statistic("value", [this] { return value_; });
  add_statistic("mean",
                [this] { return floor_.per_time(integral_ + value_ * (floor_.now() - since_)); });
  add_statistic("min", [this] { return std::min(lowest_, value_); });
  add_statistic("max", [this] { return std::max(highest_, value_); });
}

void FormulaMonitor::read(const Section& section) { formula_ = formula(section.at("value")); }

void FormulaMonitor::reset_statistics() {
  since_ = floor_.now();
  integral_ = 0;
  lowest_ = never;
  highest_ = -never;
}

void FormulaMonitor::visit(StateSerializer& snapshot) {
  snapshot.number("value", value_, true);
  snapshot.number("since", since_);
  snapshot.number("integral", integral_, true);
  snapshot.number("lowest", lowest_, true);
  snapshot.number("highest", highest_, true);
}

void FormulaMonitor::sample() {
  floor_.current = nullptr;
  const double value = formula_();
  if (value == value_) return;
  if (floor_.now() > since_) {  // A value that lasted no time is no extreme.
    integral_ += value_ * (floor_.now() - std::exchange(since_, floor_.now()));
    lowest_ = std::min(lowest_, value_);
    highest_ = std::max(highest_, value_);
  }
  value_ = value;
}

}  // namespace fieldcast::twin
