#include "fatigue/load_history.hpp"

#include <bit>
#include <numbers>

#include "core/table.hpp"
#include "fatigue/openfast_output.hpp"
#include "fem/mesh/vector_expression.hpp"

namespace fieldcast::fatigue {
namespace {

/// The time in which the padding returns to the first value, in seconds.
constexpr double ramp = 20;

/// The channels of the moments about x and y. A lone channel stands as the one about y.
std::array<std::string, 2> moment_channels(const Setting& setting) {
  if (!setting.is_list()) return {"", setting.text()};
  const auto names = setting.list(2);
  return {names[0].text(), names[1].text()};
}

/// OpenFAST ends the name of a load with a letter for its axes. Those of the platform, the tower
/// and the ground do not turn with the nacelle.
bool is_in_fixed_axes(std::string_view channel) {
  const auto ends_in = [&](std::string_view end) {
    return same_but_for_case(
        channel.substr(channel.size() - std::min<std::size_t>(2, channel.size())), end);
  };
  return channel.empty() ||
         std::ranges::any_of(std::array{"xp", "yp", "zp", "xt", "yt", "zt", "xi", "yi", "zi", "zn"},
                             ends_in);
}

/// Throws InputError if the file shows that the axes of one of the `loads` were yawed.
void refuse_yawed_axes(std::span<const std::string> loads, std::span<const std::string> header,
                       const std::filesystem::path& file) {
  const auto turning = std::ranges::find_if_not(loads, is_in_fixed_axes);
  if (turning == loads.end()) return;
  for (const auto& name : header) {
    const auto is_named = [&](const char* yaw) { return same_but_for_case(name, yaw); };
    if (std::ranges::none_of(std::array{"NacYaw", "NacYawP", "YawPos", "YawPzn", "YawPzp"},
                             is_named))
      continue;
    const auto series = read_openfast_output(file, {&name, 1});
    if (const double most = series.channels[0].values.abs().maxCoeff(); most > 1)
      throw InputError({file.string(), 0, name},
                       "reaches {:.3g} degrees, so {} turns with the nacelle, and is not in the "
                       "model's axes. Name the loads in fixed axes, such as YawBrFxp.",
                       most, *turning);
  }
}

}  // namespace

LoadHistory::LoadHistory(const Section& section, std::span<const FatigueMeasure> measures,
                         const std::optional<Setting>& elevation)
    : place_(section.place()), elevation_(elevation ? elevation->text() : "") {
  read_hub(section);
  std::vector<std::string> names;
  std::vector<Measure> kinds;
  const auto want = [&](const std::string& name, const Measure& kind) {
    if (name.empty()) return;
    names.push_back(name);
    kinds.push_back(kind);
  };
  for (int i = 0; i < 6; ++i) want(loads_[i], i < 3 ? measures::force : measures::moment);
  want(elevation_, measures::length);
  if (elevation && elevation_.empty())
    throw InputError(elevation->place(), "is empty. Name a channel, such as \"Wave1Elev\".");
  for (const auto& measure : measures) {
    if (!measure.channels()) continue;
    const auto [x, y] = moment_channels(*measure.channels());
    if (x.empty() && y.empty())
      throw InputError(measure.channels()->place(),
                       "is empty. Name a channel, such as \"TwrBsMyt\".");
    if (same_but_for_case(x, y))
      throw InputError(measure.channels()->place(),
                       "names one channel twice. Name the moments about x and y, or only one.");
    want(x, measures::moment);
    want(y, measures::moment);
  }
  if (names.empty())
    throw InputError(place_,
                     "is not used. Give it a force or a moment, or give an output its channels.");

  const auto setting = section.at("file");
  const auto file = setting.file();
  sources_.watch(setting.text(), file);
  const auto series = read_openfast_output(file, names);
  refuse_yawed_axes(loads_, series.header, file);
  sources_.require_unchanged();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto& [unit, values] = series.channels[i];
    const Place place{file.string(), 0, names[i]};
    if (same_but_for_case(unit, "invalid"))
      throw InputError(place,
                       "is marked invalid, as OpenFAST did not compute it. Name another "
                       "channel, or correct the OutList.");
    const auto to_si = conversion_to_si(unit, kinds[i]);
    if (!to_si)
      throw InputError(place, "is in '{}', but the study takes it for {}. Name another channel.",
                       unit, kinds[i].name);
    channels_[names[i]] = to_si->factor * values;
  }
  channels_[""] = Eigen::ArrayXd::Zero(series.samples);
  step_ = series.step;
  read_window(section, series.first, series.samples);
}

void LoadHistory::read_hub(const Section& section) {
  const std::array lists{section.find("force"), section.find("moment")};
  if (!lists[0] && !lists[1]) return;
  for (int i = 0; i < 6; ++i)
    if (const auto& list = lists[i / 3]) loads_[i] = list->list(3)[i % 3].text();
  hub_.emplace(Hub{{section, {}},
                   fem::VectorExpression(measured(section.at("at"), measures::length), {})({}),
                   6});
}

void LoadHistory::read_window(const Section& section, double first_time, Eigen::Index samples) {
  const double last_time = first_time + step_ * static_cast<double>(samples - 1);
  const auto sample_at = [&](const Setting& setting) -> Eigen::Index {
    const double time = measured(setting, measures::time).number();
    if (time < first_time - step_ / 2 || time > last_time + step_ / 2)
      throw InputError(setting.place(),
                       "is {:g} s, but the file runs from {:g} to {:g} s. Give a "
                       "time within it.",
                       time, first_time, last_time);
    return std::clamp<Eigen::Index>(std::lround((time - first_time) / step_), 0, samples - 1);
  };
  const auto start = section.find("start"), end = section.find("end");
  first_ = start ? sample_at(*start) : 0;
  last_ = end ? sample_at(*end) : samples - 1;
  if (last_ <= first_)
    throw InputError(place_, "has no time between its start and its end. Lower start.");
}

double LoadHistory::count(const FatigueMeasure& measure, std::span<const double> inputs) const {
  const auto [x, y] = moment_channels(*measure.channels());
  Eigen::ArrayX2d moments(last_ - first_ + 1, 2);
  moments.col(0) = channels_.at(y).segment(first_, moments.rows());
  moments.col(1) = -channels_.at(x).segment(first_, moments.rows());
  return measure(moments, stretch(), inputs);
}

bool LoadHistory::is_of_yaw_bearing() const {
  return std::ranges::any_of(loads_, [](const std::string& name) {
    return same_but_for_case(name.substr(0, 5), "YawBr");
  });
}

Record LoadHistory::padded_record(double band, int level, double settling_time) const {
  const double least = step_ * static_cast<double>(last_ + 1) + 2 * ramp + settling_time;
  if (least * band > 2e5 || least / step_ > 1 << 25)
    throw InputError(place_,
                     "lasts {:.3g} s with the {:.3g} s in which the structure comes to rest, which "
                     "is too long. Lower its end or model.band, or raise the damping.",
                     least, settling_time);
  return {step_ * std::bit_ceil(static_cast<unsigned>(std::max(4.0, least / step_))), band, level};
}

Eigen::ArrayXXd LoadHistory::counted(const Record& record, const Eigen::ArrayXXd& rows) const {
  const double per_step = step_ * record.samples() / record.duration();
  const auto first = std::lround(per_step * static_cast<double>(first_));
  return rows.middleRows(first, std::lround(per_step * static_cast<double>(last_)) - first + 1);
}

Eigen::ArrayXd LoadHistory::padded(const Record& record, const Eigen::ArrayXd& values) const {
  Eigen::ArrayXd all = Eigen::ArrayXd::Constant(std::lround(record.duration() / step_), values[0]);
  all.head(last_ + 1) = values.head(last_ + 1);
  // A point reflection continues the slope, so cutting off the band leaves the end undisturbed.
  for (Eigen::Index k = 1; k * step_ < ramp; ++k) {
    const double reflected = 2 * values[last_] - values[std::max<Eigen::Index>(0, last_ - k)];
    all[last_ + k] +=
        std::pow(std::cos(std::numbers::pi / 2 * k * step_ / ramp), 2) * (reflected - values[0]);
  }
  return all;
}

HubLoad LoadHistory::load(const Record& record) const {
  HubLoad load{Eigen::MatrixXcd(record.harmonics(), 6)};
  for (int i = 0; i < 6; ++i)
    load.harmonics.col(i) = record.harmonics_of(padded(record, channels_.at(loads_[i])));
  return load;
}

Harmonics LoadHistory::surface(const Record& record) const {
  const auto& values = channels_.at(elevation_);
  return record.harmonics_of(padded(record, values - values.head(last_ + 1).mean()));
}

std::pair<std::string, double> LoadHistory::most_above(double band) const {
  std::pair<std::string, double> most;
  if (band * step_ >= 0.5) return most;
  const Record record = padded_record(band, 0, 0);
  for (const auto& name : loads_) {
    const Eigen::ArrayXd window = channels_.at(name).segment(first_, last_ - first_ + 1);
    if (window.maxCoeff() == window.minCoeff()) continue;
    const Eigen::ArrayXd all = padded(record, channels_.at(name));
    const double lost = (all - all.mean()).square().mean() -
                        record.harmonics_of(all).tail(record.harmonics() - 1).abs2().sum() / 2;
    const double share = lost * record.duration() /
                         (step_ * static_cast<double>(last_) + ramp / 2) /
                         (window - window.mean()).square().mean();
    if (share > most.second) most = {name, std::min(share, 1.0)};
  }
  return most;
}

double LoadHistory::sufficient_band() const {
  const double widest =
      std::min({40.0, 0.5 / step_, std::max(5.0, 5e4 / (step_ * static_cast<double>(last_)))});
  double band = 5;
  while (band < widest && most_above(band).second > 1e-4) band *= 2;
  return std::min(band, widest);
}

}  // namespace fieldcast::fatigue
