#pragma once

#include <memory>
#include <vector>

#include "app/cli/command.hpp"

namespace fieldcast::cli {

using CommandMaker = std::unique_ptr<Command>();

// Each is defined in its own file under commands/.
CommandMaker make_run;
CommandMaker make_mesh;
CommandMaker make_import;
CommandMaker make_solve;
CommandMaker make_converge;
CommandMaker make_design;
CommandMaker make_update;
CommandMaker make_dataset;
CommandMaker make_sensitivity;
CommandMaker make_propagate;
CommandMaker make_fit;
CommandMaker make_predict;
CommandMaker make_field;
CommandMaker make_inspect;
CommandMaker make_export;
CommandMaker make_tower_modes;
CommandMaker make_superelement;
CommandMaker make_pin;
CommandMaker make_simulate;
CommandMaker make_reproduce;
CommandMaker make_check;
CommandMaker make_trace;
CommandMaker make_size;
CommandMaker make_submit;
CommandMaker make_status;
CommandMaker make_collect;
CommandMaker make_cancel;
CommandMaker make_jobs;
CommandMaker make_logs;
CommandMaker make_schedule;
CommandMaker make_prune;
CommandMaker make_serve;
CommandMaker make_execute;
CommandMaker make_response;
CommandMaker make_sense;
CommandMaker make_place;
CommandMaker make_classify;
CommandMaker make_lifetime;
CommandMaker make_doctor;
CommandMaker make_completion;

struct CommandGroup {
  std::string title;
  std::vector<CommandMaker*> commands;
};

/// The commands by task, in the order that --help and docs/commands.md list them.
inline const std::vector<CommandGroup> command_groups{
    {"Study and solve", {make_mesh, make_import, make_solve, make_converge}},
    {"Build and publish",
     {make_design, make_run, make_fit, make_dataset, make_export, make_tower_modes,
      make_superelement, make_pin}},
    {"Use an artifact",
     {make_inspect, make_predict, make_field, make_sensitivity, make_propagate, make_response,
      make_lifetime}},
    {"Update from measurements", {make_update, make_sense, make_place, make_classify}},
    {"Run a twin", {make_simulate, make_reproduce, make_check, make_trace, make_size}},
    {"Jobs and schedules",
     {make_submit, make_status, make_logs, make_collect, make_cancel, make_jobs, make_schedule,
      make_execute}},
    {"Serve and administer", {make_serve, make_prune, make_doctor, make_completion}},
};

}  // namespace fieldcast::cli
