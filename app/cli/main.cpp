#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "app/cli/commands.hpp"
#include "app/pipeline/stop.hpp"
#include "core/error.hpp"
#include "core/version.hpp"

namespace fieldcast::cli {
namespace {

void declare(CLI::App& parser, const Option& option) {
  std::visit(
      [&]<typename T>(T* target) {
        if constexpr (std::is_same_v<T, bool>)
          parser.add_flag(option.name, *target, option.help);
        else
          parser.add_option(option.name, *target, option.help)
              ->required(option.required)
              ->allow_extra_args(std::is_same_v<T, std::vector<std::string>> && !option.one_each);
      },
      option.target);
}

/// Gives each value of `--set a=1 b=2` its own option, so that the parser leaves an argument that
/// follows them alone. They come last first, as CLI11 takes them.
std::vector<std::string> arguments_of(int argc, char** argv) {
  std::vector<std::string> arguments;
  bool follows_value = false;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    std::error_code unreadable;
    const bool is_further = follows_value && word.find('=') != std::string::npos &&
                            word[0] != '-' && !std::filesystem::exists(word, unreadable);
    if (is_further) arguments.emplace_back("--set");
    follows_value =
        word.starts_with("--set=") || (!arguments.empty() && arguments.back() == "--set");
    arguments.push_back(word);
  }
  std::reverse(arguments.begin(), arguments.end());
  return arguments;
}

Exit run_program(int argc, char** argv) {
  CLI::App program("Fast, guarded surrogates of finite-element models.", "fieldcast");
  program.set_version_flag("--version", std::string(version()));
  program.require_subcommand(0, 1);

  std::vector<std::pair<const CLI::App*, std::unique_ptr<Command>>> parsers;
  for (const auto& group : command_groups)
    for (const auto make : group.commands) {
      auto command = make();
      const auto usage = command->usage();
      auto* parser = program.add_subcommand(usage.name, usage.summary)->group(group.title);
      for (const auto& option : usage.options) declare(*parser, option);
      parsers.emplace_back(parser, std::move(command));
    }
  try {
    program.parse(arguments_of(argc, argv));
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? Exit::done : Exit::bad_input;
  }
  for (const auto& [parser, command] : parsers)
    if (parser->parsed()) return command->run();
  std::fputs(program.help().c_str(), stderr);
  return Exit::bad_input;
}

int fail(const std::exception& error, Exit status) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return static_cast<int>(status);
}

}  // namespace
}  // namespace fieldcast::cli

int main(int argc, char** argv) {
  using namespace fieldcast;
  try {
    const auto status = cli::run_program(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw WorkError("the result could not be written: {}.", std::strerror(errno));
    return static_cast<int>(status);
  } catch (const app::Stopped& stop) {
    std::fprintf(stderr, "%s\n", stop.what());
    return app::stopped_status;
  } catch (const InputError& error) {
    return cli::fail(error, cli::Exit::bad_input);
  } catch (const std::exception& error) {
    return cli::fail(error, cli::Exit::failed);
  }
}
