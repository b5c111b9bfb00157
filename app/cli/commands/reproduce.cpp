
#include "app/cli/command.hpp"
#include "core/files.hpp"
#include "core/json_text.hpp"
#include "twin/run.hpp"

namespace fieldcast::cli {
namespace {

class Reproduce final : public Command {
 public:
  Usage usage() override {
    return {"reproduce",
            "Repeat a recorded simulation, and check that the results match",
            {{"RECORD", &record_, "What `simulate --provenance` or `simulate --json` wrote", true},
             {"--model", &model_, "The model, if it has moved"},
             {"--threads", &threads_, "Threads (default: one for each core)"},
             json_option(json_)}};
  }

  Exit run() override {
    const auto outcome = twin::reproduce(parse_json(read_file(record_), record_),
                                         {.notify = note, .threads = threads_}, model_);
    const bool matched = outcome["matched"];
    if (json_) {
      print_json(outcome);
    } else {
      fmt::print("{}\n", matched ? "The run matches its record." : "The run does not match:");
      for (const auto& difference : outcome["differences"])
        fmt::print("  {}\n", difference.get<std::string>());
    }
    return matched ? Exit::done : Exit::failed;
  }

 private:
  std::filesystem::path record_;
  std::string model_;
  int threads_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_reproduce() { return std::make_unique<Reproduce>(); }

}  // namespace fieldcast::cli
