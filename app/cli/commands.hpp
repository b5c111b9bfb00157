#pragma once

#include <memory>
#include <vector>

#include "app/cli/command.hpp"

namespace fieldcast::cli {

using CommandMaker = std::unique_ptr<Command>();

// Each is defined in its own file under commands/.
CommandMaker make_run;
CommandMaker make_mesh;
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

/// In the order that --help lists them.
inline const std::vector<CommandMaker*> commands{
    // Field work
    make_run,
    make_mesh,
    make_solve,
    make_converge,
    make_design,
    make_update,
    make_dataset,
    // Jobs
    make_submit,
    make_status,
    make_collect,
    make_cancel,
    make_jobs,
    make_logs,
    make_schedule,
    make_prune,
    make_serve,
    make_execute,
    // Artifacts
    make_fit,
    make_predict,
    make_field,
    make_inspect,
    make_sensitivity,
    make_propagate,
    make_export,
    make_pin,
    // Twins
    make_simulate,
    make_reproduce,
    make_check,
    make_trace,
    make_size,
    // Modal models and fatigue
    make_response,
    make_sense,
    make_place,
    make_classify,
    make_lifetime,
    // Set-up
    make_doctor,
    make_completion,
};

}  // namespace fieldcast::cli
