#include "campaign/dataset.hpp"

#include <unistd.h>

#include <cstring>
#include <fstream>

#include "app/cli/command.hpp"
#include "app/pipeline/worker_launch.hpp"
#include "core/table.hpp"

namespace fieldcast::cli {
namespace {

class ExportDataset final : public Command {
 public:
  Usage usage() override {
    return {"dataset",
            "Export a campaign's training data, with its fields, as CSV or HDF5",
            {{"FOLDER", &folder_, "The run folder", true},
             {"--to", &to_, "A .csv or .h5 file (default: CSV on standard output)"},
             {"--fields", &fields_, "For CSV: a row for each node of each run, with its fields"}}};
  }

  Exit run() override {
    const auto kind = to_.extension().string();
    if (same_but_for_case(kind, ".h5") || same_but_for_case(kind, ".hdf5")) return write_hdf5();
    if (!to_.empty() && !same_but_for_case(kind, ".csv"))
      throw InputError({.key = "--to"}, "'{}' is of no known kind. End it in .csv or .h5.",
                       to_.string());

    const campaign::Dataset data(folder_, note);
    if (fields_ && campaign::field_shapes(data).empty())
      throw InputError(
          {folder_.string()},
          "holds no fields. Add [campaign] keep_fields = true, and run the study again.");
    const auto write = fields_ ? &campaign::Dataset::write_fields : &campaign::Dataset::write_runs;
    if (to_.empty()) {
      (data.*write)([](const std::string& text) { fmt::print("{}", text); });
      return Exit::done;
    }
    campaign::replace_by_draft(to_, [&](const std::filesystem::path& draft) {
      std::ofstream file(draft);
      (data.*write)([&](const std::string& text) { file << text; });
      if (!file.flush())
        throw WorkError("{}: cannot be written: {}.", to_.string(), std::strerror(errno));
    });
    return Exit::done;
  }

 private:
  [[nodiscard]] Exit write_hdf5() const {
    Child writer({.command = {app::companion_program("fieldcast-hdf5"), folder_, to_},
                  .environment = current_environment(),
                  .errors = STDERR_FILENO});
    const auto ending = writer.wait(INFINITY).value_or(ExitStatus{.status = 1});
    if (ending.signal != 0) throw WorkError("fieldcast-hdf5 {}.", ending.describe());
    return ending.ok() ? Exit::done : ending.status == 2 ? Exit::bad_input : Exit::failed;
  }

  std::filesystem::path folder_;
  std::filesystem::path to_;
  bool fields_ = false;
};

}  // namespace

std::unique_ptr<Command> make_dataset() { return std::make_unique<ExportDataset>(); }

}  // namespace fieldcast::cli
