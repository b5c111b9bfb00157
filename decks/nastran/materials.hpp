#pragma once

#include "decks/nastran/reader.hpp"

namespace fieldcast::decks::nastran {

/// Reads each material when a property first uses it.
class Materials {
 public:
  enum class Use { line, shell, solid };
  struct Found {
    int index = 0;  ///< Among Deck::materials.
    bool isotropic = true;
    bool rigid_in_shear = false;  ///< Whether its transverse shear moduli are stand-ins.
    Value shear_modulus;          ///< Of an isotropic one, as Nastran takes it.
    /// That over the one which follows from E and ν. A MAT1 need not make them agree.
    Value shear_ratio = 1;
    double reference_temperature = 0;
  };

  explicit Materials(Reader& reader);

  /// The material that a field names. One that is refused yields a stand-in. A laminate has a
  /// `reference_temperature` of its own.
  Found find(const Card& user, int field, Use use,
             std::optional<double> reference_temperature = {});

 private:
  struct Read {
    Found found;
    bool only_for_lines = false;
    std::optional<Found> for_shells;
  };
  Read read(const Card& card);
  Material isotropic(const Card& card, Read& result);
  Material lamina(const Card& card, Read& result);
  Material orthotropic(const Card& card);
  int add(Material material);
  Found stand_in();

  Reader& reader_;
  std::map<Id, Bulk::Entry> cards_;
  std::map<Id, Read> read_;
  int stand_in_ = -1;
};

}  // namespace fieldcast::decks::nastran
