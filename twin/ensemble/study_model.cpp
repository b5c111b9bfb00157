#include "twin/ensemble/study_model.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/expression.hpp"
#include "twin/catalogue.hpp"
#include "twin/definition/reading.hpp"
#include "twin/ensemble/ensemble.hpp"
#include "twin/ensemble/members.hpp"

namespace fieldcast::twin {
namespace {

class StudyModel final : public Model {
 public:
  StudyModel(const Study& study, const Section& section)
      : simulator_(open_model(section.at("file").file().string())),
        options_(ensemble_options(*simulator_, Json::object())) {
    const auto& model = simulator_->description();
    if (const auto count = section.find("replications"))
      options_.replications = count->integer(1, EnsembleOptions::limit);
    if (const auto horizon = section.find("horizon"))
      horizon_.emplace(*horizon, study.inputs, "", non_negative);

    for (const auto& [name, setting] : entries_under(section, "parameters")) {
      index_named(model.inputs, name, setting.place());
      settings_.emplace_back(name, Expression(setting, study.inputs));
    }
    for (std::size_t i = 0; i < study.inputs.size(); ++i) {
      const auto& name = study.inputs[i].name;
      const bool is_used =
          (horizon_ && horizon_->uses_input(i)) ||
          std::ranges::any_of(settings_, [i](auto& s) { return s.second.uses_input(i); });
      if (is_used && std::ranges::count(model.inputs, name, &Input::name) == 0) continue;
      index_named(model.inputs, name, study.root.at("inputs").section().at(name).place());
      direct_.emplace_back(name, i);
    }
    for (const auto& [name, setting] : entries_under(study.root, "outputs")) {
      static_cast<void>(setting.section());
      outputs_.push_back(
          model.outputs[chosen_.emplace_back(index_named(model.outputs, name, setting.place()))]);
    }
    if (outputs_.empty()) {
      outputs_ = model.outputs;
      for (std::size_t k = 0; k < outputs_.size(); ++k) chosen_.push_back(k);
    }
  }

  [[nodiscard]] std::vector<Output> outputs() const override { return outputs_; }

  [[nodiscard]] Json provenance() const override {
    return {
        {"solver", "twin"}, {"revision", revision}, {"model", simulator_->description().digest}};
  }

  [[nodiscard]] Result solve(const Request& request) override {
    Scenario scenario{.seed = request.seed};
    for (const auto& [name, input] : direct_)
      scenario.inputs.push_back({name, Origin::assumed, {}, {request.inputs[input]}});
    for (const auto& [name, value] : settings_)
      scenario.inputs.push_back({name, Origin::assumed, {}, {value(request.inputs)}});
    if (horizon_) scenario.horizon = (*horizon_)(request.inputs);

    Result result;
    if (request.fidelity.time != 0) {
      Timetable(simulator_->description(), scenario).start(*simulator_);
      auto& solver = scenario.solver = simulator_->solver();
      result.time_step = solver.step = std::ldexp(solver.step, -request.fidelity.time);
      solver.relative_tolerance *= std::pow(0.1, request.fidelity.time);
    }
    if (!members_) members_.emplace(*simulator_, scenario, options_);
    auto& members = *members_;
    members.restart(scenario);
    members.wants_findings = false;
    members.grow(options_.replications, 1);
    const auto quality = members.quality();
    if (quality.status == Status::refused) throw WorkError("refused: {}", quality.reason);
    if (quality.status == Status::uncertain) result.notes.push_back("uncertain: " + quality.reason);
    if (members.cut_short() > 0)
      result.notes.push_back(fmt::format("{} replications reached the horizon before their own end",
                                         members.cut_short()));
    for (std::size_t k = 0; k < chosen_.size(); ++k) {
      const auto [mean, width] = members.sample(chosen_[k]).mean();
      if (!std::isfinite(mean)) throw WorkError("'{}' is {}.", outputs_[k].name, mean);
      result.outputs.push_back(mean);
      if (std::isfinite(width)) result.figures[outputs_[k].name + "_half_width"] = width;
    }
    return result;
  }

 private:
  /// Raise it when a seed comes to give other results.
  static constexpr int revision = 1;

  std::unique_ptr<Simulator> simulator_;
  EnsembleOptions options_;
  std::optional<EnsembleMembers> members_;
  std::optional<Expression> horizon_;
  std::vector<std::pair<std::string, std::size_t>> direct_;
  std::vector<std::pair<std::string, Expression>> settings_;
  std::vector<std::size_t> chosen_;
  std::vector<Output> outputs_;
};

}  // namespace

std::unique_ptr<Model> make_study_model(const Study& study) {
  return std::make_unique<StudyModel>(study, study.root.at("model").section());
}

}  // namespace fieldcast::twin
