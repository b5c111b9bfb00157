#include "fem/solid/heat_field.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/digest.hpp"
#include "fem/heat/problem_factory.hpp"
#include "fem/heat/simulation.hpp"
#include "fem/mesh/interpolant.hpp"

namespace fieldcast::fem {

struct HeatFrame {
  double time;
  std::vector<double> values;

  [[nodiscard]] auto array() const {
    return Eigen::ArrayXd::Map(values.data(), std::ssize(values));
  }
};

namespace {

/// Keeps the steps of a run that are wanted, and those that linear interpolation would miss by over
/// `tolerance` times the differences of temperature in the body.
class FrameKeeper {
 public:
  FrameKeeper(std::span<const double> wanted, double tolerance)
      : wanted_(wanted), tolerance_(tolerance) {}

  void offer(HeatFrame frame) {
    constexpr std::size_t most_skipped = 16;
    const bool traced = std::isfinite(tolerance_);
    const double spread = frame.array().maxCoeff() - frame.array().minCoeff();
    seen_.extend(frame.array().minCoeff());
    seen_.extend(frame.array().maxCoeff());
    if (is_missed_by(frame, tolerance_ * std::max(spread, seen_.span() / 20)))
      keep(std::move(skipped_.back()));
    const auto is_now = [&](double time) {
      return std::abs(time - frame.time) <= 1e-11 * wanted_.back();
    };
    if ((traced && kept.empty()) || std::ranges::any_of(wanted_, is_now))
      return keep(std::move(frame));
    if (!traced) return;
    if (skipped_.size() == most_skipped)
      for (std::size_t i = 0; i < skipped_.size(); ++i)
        skipped_.erase(skipped_.begin() + static_cast<long>(i));
    skipped_.push_back(std::move(frame));
  }

  std::vector<HeatFrame> kept;

 private:
  [[nodiscard]] bool is_missed_by(const HeatFrame& next, double allowed) const {
    return std::ranges::any_of(skipped_, [&](const HeatFrame& frame) {
      const double share = (frame.time - kept.back().time) / (next.time - kept.back().time);
      return ((1 - share) * kept.back().array() + share * next.array() - frame.array())
                 .abs()
                 .maxCoeff() > allowed;
    });
  }

  void keep(HeatFrame frame) {
    kept.push_back(std::move(frame));
    skipped_.clear();
  }

  std::span<const double> wanted_;
  double tolerance_;
  heat::Range seen_;
  std::vector<HeatFrame> skipped_;
};

}  // namespace

struct HeatField::Solution {
  std::vector<double> inputs;  ///< The structure's.
  Fidelity fidelity;
  std::vector<double> times;
  bool traced;
  std::shared_ptr<const Mesh> mesh;
  std::shared_ptr<Interpolant> field;
  std::vector<HeatFrame> frames;
};

HeatField::HeatField(const Setting& file, const Study& study)
    : place_(file.place()),
      study_(file.file()),
      scale_(study_.units.per_si(measures::length) / study.units.per_si(measures::length)) {
  const auto model = study_.root.at("model").section();
  if (const auto type = model.at("type").text(); type != "heat")
    throw InputError(place_, "is a study of type '{}'. Name one of type \"heat\".", type);
  static_cast<void>(model.find("timeout"));
  for (auto& input : study_.inputs) {
    const auto source = std::ranges::find(study.inputs, input.name, &Input::name);
    if (source == study.inputs.end()) {
      sources_.push_back(-1);
      notes_.push_back(fmt::format(
          "The heat study's input {0} stays at {1:g}. To vary it, add [inputs.{0}] here too.",
          input.name, input.nominal));
      continue;
    }
    if (source->unit != input.unit ||
        (input.unit.empty() && study.units.name() != study_.units.name()))
      throw InputError(place_,
                       "shares the input {} with this study. Give it the same `unit` in both.",
                       input.name);
    sources_.push_back(static_cast<int>(source - study.inputs.begin()));
    input = *source;
  }
  factory_ = std::make_unique<heat::ProblemFactory>(study_, MPI_COMM_SELF);
}

HeatField::~HeatField() = default;

std::vector<double> HeatField::own_inputs(std::span<const double> inputs) const {
  auto own = nominal_values(study_.inputs);
  for (std::size_t i = 0; i < own.size(); ++i)
    if (sources_[i] >= 0) own[i] = inputs[sources_[i]];
  return own;
}

bool HeatField::uses_input(std::size_t index) const {
  return std::ranges::count(sources_, static_cast<int>(index)) > 0;
}

double HeatField::duration(std::span<const double> inputs) const {
  const auto& duration = factory_->description.duration;
  return duration ? (*duration)(own_inputs(inputs)) : 0;
}

void HeatField::set_fidelity(Fidelity fidelity) {
  fidelity_ = {fidelity.mesh + refinements_, fidelity.time};
}

bool HeatField::can_refine() const {
  // The error of the next level is measured on the one after it, which is 11 times this one.
  constexpr int most_nodes = 25'000;
  const auto& geometry = factory_->geometry;
  return geometry.chooses_mesh() &&
         geometry.reference(refinements_).mesh->node_count() <= most_nodes;
}

std::vector<double> HeatField::solve(std::span<const double> inputs, std::vector<double> times,
                                     bool traced) const {
  times.push_back(duration(inputs));
  const auto known = std::ranges::find_if(solutions_, [&](const auto& each) {
    return std::ranges::equal(each->inputs, inputs) && each->fidelity == fidelity_ &&
           each->times == times && each->traced == traced;
  });
  if (known != solutions_.end()) {
    std::iter_swap(known, solutions_.begin());
  } else {
    const Request request{own_inputs(inputs), fidelity_};
    const auto meshed = factory_->geometry.at(request.inputs, fidelity_.mesh);
    heat::Simulation run(factory_->pose(request.inputs, meshed), {}, request,
                         factory_->temperature);
    FrameKeeper keeper(times, traced ? std::ldexp(2e-3, -2 * fidelity_.time) : HUGE_VAL);
    run.watch(times, [&](double time, std::vector<double> values) {
      keeper.offer({time, std::move(values)});
    });
    static_cast<void>(run.complete({}));

    const auto alike = std::ranges::find_if(
        solutions_, [&](const auto& each) { return each->mesh == meshed.mesh; });
    auto field =
        alike != solutions_.end() ? (*alike)->field : std::make_shared<Interpolant>(*meshed.mesh);
    solutions_.push_front(std::make_unique<Solution>(Solution{{inputs.begin(), inputs.end()},
                                                              fidelity_,
                                                              times,
                                                              traced,
                                                              meshed.mesh,
                                                              std::move(field),
                                                              std::move(keeper.kept)}));
    // A solve, and the finer one that gives its error.
    if (solutions_.size() > 2) solutions_.pop_back();
  }
  select(times.back());
  return this->times();
}

std::vector<double> HeatField::times() const {
  std::vector<double> all;
  all.reserve(solutions_[0]->frames.size());
  for (const auto& frame : solutions_[0]->frames) all.push_back(frame.time);
  return all;
}

void HeatField::select(double time) const {
  const auto distance = [&](const HeatFrame& frame) { return std::abs(frame.time - time); };
  solutions_[0]->field->set(std::ranges::min_element(solutions_[0]->frames, {}, distance)->values);
}

HeatField::Solution& HeatField::current(std::span<const double> inputs) const {
  if (solutions_.empty() || solutions_[0]->fidelity != fidelity_ ||
      !std::ranges::equal(solutions_[0]->inputs, inputs))
    solve(inputs);
  return *solutions_[0];
}

double HeatField::operator()(std::span<const double> inputs, const Locals& place) const {
  return (*current(inputs).field)(scale_ * Point(place.x, place.y, place.z));
}

void HeatField::require_within(std::span<const double> inputs, const Point& point,
                               double reach) const {
  const auto& locator = current(inputs).field->locator();
  const auto location = locator.nearest(scale_ * point);
  if (const double gap = location.beyond.norm() / scale_;
      gap > reach && !locator.is_within(location))
    throw InputError(
        place_,
        "has no temperature at {}, which is {:.3g} outside its body. Give both studies "
        "the same shape, place and `parameters`.",
        to_text(point), gap);
}

Json HeatField::provenance() const {
  auto all = factory_->provenance();
  all.update({{"study_digest", digest(study_.root.canonical())}, {"refinements", refinements_}});
  return all;
}

}  // namespace fieldcast::fem
