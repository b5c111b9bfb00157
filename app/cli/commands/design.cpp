#include "app/cli/command.hpp"
#include "app/cli/options.hpp"
#include "app/pipeline/plan.hpp"

namespace fieldcast::cli {
namespace {

class PrintDesign final : public Command {
 public:
  Usage usage() override {
    return {"design",
            "Print the points that a study's campaign runs, as CSV",
            {study_argument(study_)}};
  }

  Exit run() override {
    const app::Plan plan(study_);
    const auto& inputs = plan.study.inputs;
    auto design = plan.required_design();
    design.replications = 0;
    fmt::print("{}", campaign::design_table(inputs, campaign::design_requests(design, inputs)));
    return Exit::done;
  }

 private:
  std::filesystem::path study_;
};

}  // namespace

std::unique_ptr<Command> make_design() { return std::make_unique<PrintDesign>(); }

}  // namespace fieldcast::cli
