# shellcheck shell=bash
# Installed for bash-completion. The program itself says which commands and options it has.
eval "$(fieldcast completion)"
