#include "decks/abaqus/model.hpp"
#include "decks/readers.hpp"

namespace fieldcast::decks {
namespace abaqus {
namespace {

void run_stages(Model& model) {
  classify_cards(model);
  find_scopes(model);
  for (auto& scope : model.scopes) {
    read_mesh(model, scope);
    read_sets(model, scope);
    read_surfaces(model, scope);
    read_frames(model, scope);
  }
  publish_sets(model);
  read_initial_conditions(model);
  find_materials(model);
  read_constraints(model);
  read_equations(model);
  read_properties(model);
  read_steps(model);
  refuse_the_unread(model);
}

void read_inp(std::string_view text, Deck& deck) {
  Model model{deck, read_cards(text, deck.sources)};
  model.work_left = 2'000'000;
  for (const auto& file : deck.sources.files()) model.work_left += 100 * file.text.size();
  try {
    run_stages(model);
  } catch (const InputError&) {
    // What seems to be missing may be the work of a refused keyword, such as *NGEN.
    deck.sources.require_supported_mesh();
    throw;
  }
  deck.lumped_mass = model.is_abaqus && std::ranges::none_of(model.items, [](const Item& item) {
                       return item.type->family == Family::beam && item.type->nodes == 3;
                     });
}

}  // namespace
}  // namespace abaqus

const Format abaqus_format{abaqus::starts_with_a_card, abaqus::read_inp};

}  // namespace fieldcast::decks
