#include "app/cli/command.hpp"
#include "app/pipeline/reduce.hpp"
#include "campaign/designs/audit_points.hpp"

namespace fieldcast::cli {
namespace {

class PrintDesign final : public Command {
 public:
  Usage usage() override {
    return {"design", "Print a study's design of experiments as CSV", {study_argument(study_)}};
  }

  Exit run() override {
    const app::Plan plan(study_);
    const auto& inputs = plan.study.inputs;
    auto design = plan.required_design();
    design.replications = 0;
    if (plan.reduced) design.count -= app::points_for_audit(design);
    auto points = campaign::design_points(design, inputs);
    if (design.is_spread() && !plan.reduced)
      static_cast<void>(campaign::set_aside_for_audit({inputs, design.constraints},
                                                      find_breakpoints(plan.study), points));
    fmt::print("{}", campaign::design_table(inputs, campaign::point_requests(design, points)));
    return Exit::done;
  }

 private:
  std::filesystem::path study_;
};

}  // namespace

std::unique_ptr<Command> make_design() { return std::make_unique<PrintDesign>(); }

}  // namespace fieldcast::cli
