
#include "app/cli/commands.hpp"

namespace fieldcast::cli {
namespace {

/// Where the function offers nothing, the shell offers files.
constexpr auto completion_script = R"(_fieldcast() {{
  local words= word=${{COMP_WORDS[COMP_CWORD]}}
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _fieldcast fieldcast
)";

class Completion final : public Command {
 public:
  Usage usage() override { return {"completion", "Print the bash completion script"}; }

  Exit run() override {
    std::string names;
    std::string cases;
    for (const auto& group : command_groups)
      for (const auto make : group.commands) {
        const auto other = make()->usage();
        std::string options;
        for (const auto& option : other.options)
          if (option.name.starts_with('-')) options += option.name + " ";
        names += other.name + " ";
        cases += fmt::format("    {}) words='{}--help' ;;\n", other.name, options);
      }
    fmt::print(completion_script, names, cases);
    return Exit::done;
  }
};

}  // namespace

std::unique_ptr<Command> make_completion() { return std::make_unique<Completion>(); }

}  // namespace fieldcast::cli
