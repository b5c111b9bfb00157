
#include "app/cli/artifact_command.hpp"
#include "app/cli/fmu_package.hpp"
#include "core/files.hpp"
#include "runtime/store.hpp"

namespace fieldcast::cli {
namespace {

class Export final : public ArtifactCommand {
 public:
  Usage usage() override {
    return {"export", "Export an artifact as a self-contained co-simulation FMU",
            around({{"--fmu", &fmu_, "The .fmu file to write", true},
                    {"--fmi", &version_, "The version of FMI: 2 (default) or 3"}})};
  }

  Exit run() override {
    const double version = version_.value_or(2);
    if (version != 2 && version != 3)
      throw InputError({.key = "--fmi"}, "is {}. Choose 2 or 3.", version);
    const auto artifact = resolve_artifact(artifact_, store_);
    check_output_file("--fmu", fmu_, {artifact});
    write_file(fmu_, package_fmu(artifact, static_cast<int>(version)));
    print_either({{"fmu", absolute(fmu_).string()},
                  {"fmi", fmt::format("{:.1f}", version)},
                  {"artifact", absolute(artifact).string()}},
                 fmt::format("Wrote {}\n", fmu_.string()));
    return Exit::done;
  }

 private:
  std::filesystem::path fmu_;
  std::optional<double> version_;
};

}  // namespace

std::unique_ptr<Command> make_export() { return std::make_unique<Export>(); }

}  // namespace fieldcast::cli
