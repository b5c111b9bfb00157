#include "campaign/models/formula_model.hpp"

#include <nlohmann/json.hpp>

#include "core/expression.hpp"
#include "core/random.hpp"

namespace fieldcast::campaign {
namespace {

class FormulaModel final : public Model {
 public:
  explicit FormulaModel(const Study& study) {
    for (const auto& [name, setting] : study.root.at("outputs").section().entries()) {
      const auto section = setting.section();
      const auto unit = section.find("unit");
      const auto noise = section.find("noise");
      outputs_.push_back({name, unit ? unit->text() : ""});
      formulas_.emplace_back(section.at("formula"), study.inputs);
      noises_.push_back(noise ? Expression(*noise, study.inputs, "", non_negative) : Expression());
    }
  }

  [[nodiscard]] std::vector<Output> outputs() const override { return outputs_; }
  [[nodiscard]] Json provenance() const override {
    return {{"solver", "formula"}, {"revision", 1}};
  }

  Result solve(const Request& request) override {
    if (!request.paraview.empty() || request.fidelity != Fidelity{})
      throw InputError({}, "a formula has no mesh to refine and no fields to write.");
    RandomStream random(request.seed, "formula");
    Result result;
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      result.outputs.push_back(formulas_[i](request.inputs) +
                               noises_[i](request.inputs) * random.normal());
    return result;
  }

 private:
  std::vector<Output> outputs_;
  std::vector<Expression> formulas_;
  std::vector<Expression> noises_;
};

}  // namespace

std::unique_ptr<Model> make_formula_model(const Study& study) {
  return std::make_unique<FormulaModel>(study);
}

}  // namespace fieldcast::campaign
