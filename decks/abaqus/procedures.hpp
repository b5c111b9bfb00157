#pragma once

#include "decks/abaqus/history.hpp"

namespace fieldcast::decks::abaqus {

/// Sets a case's kind, modes, band and times from its procedure. Returns the time that it takes.
double read_procedure(Model& model, const Card& card, Case& result);

/// Refuses what a heat step lacks or cannot use, and reads the constants of its radiation.
void check_heat_step(Model& model, const Card& procedure, const Case& result);

/// Sets a case's damping from a *MODAL DAMPING, which must be alike for the lowest `modes`.
void read_modal_damping(Model& model, const Card& card, int modes, int step, Case& result);

/// Sets the damping of a case that uses no modes from that of the materials.
void read_material_damping(Model& model, int step, Case& result);

}  // namespace fieldcast::decks::abaqus
