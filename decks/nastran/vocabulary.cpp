#include "decks/nastran/loads.hpp"

// Which cards and PARAMs can be passed over. Whatever is not named here is refused.
namespace fieldcast::decks::nastran {
namespace {

/// Other files read these, and refuse what they cannot use of them.
constexpr std::string_view cards_that_are_read =
    "GRID GRDSET SPOINT CORD1R CORD1C CORD1S CORD2R CORD2C CORD2S CTETRA CPENTA CHEXA CQUAD4 "
    "CQUADR "
    "CTRIA3 CTRIAR CQUAD8 CTRIA6 CBAR CBEAM BAROR BEAMOR CROD CONROD CTUBE CELAS1 CELAS2 CELAS3 "
    "CELAS4 CDAMP1 CDAMP2 CDAMP3 CDAMP4 CMASS1 CMASS2 CMASS3 CMASS4 PELAS PDAMP PMASS CVISC PVISC "
    "CBUSH PBUSH CONM2 RBE2 RBAR RBAR1 RROD RBE3 MPC MPCADD SPC SPC1 SPCADD LOAD TEMPD EIGRL EIGR "
    "EIGB SET1 PARAM MDLPRM DLOAD RLOAD1 RLOAD2 TLOAD1 TLOAD2 TSTEP FREQ FREQ1 FREQ2 FREQ3 FREQ4 "
    "FREQ5 MAT1 MAT2 MAT8 MAT9 MAT11";

/// These act only in other solutions, or through a card or a command that is itself refused.
constexpr std::string_view idle_cards =
    "PLOTEL PLOTEL3 PLOTEL4 PLOTEL6 PLOTEL8 SEQGP DEBUG USET USET1 DEFUSET SET2 SET3 GROUP ECHOON "
    "ECHOOFF CBARAO MONPNT1 MONPNT2 MONPNT3 MONDSP1 DTI DMI DMIG DMIJ DMIK DMIJI TF EPOINT TIC "
    "DELAY "
    "DPHASE LSEQ SUPORT1 DEFORM NSM NSM1 NSML NSML1 NSMADD EIGC EIGP RANDPS RANDT1 NLPARM NLPCI "
    "NLSTEP TSTEPNL NXSTRAT ITER MAT3 MAT4 MAT5 MAT10 MAT12 MATT4 MATT5 MATS1 MATORT MATHE MATHP "
    "MATFT "
    "CREEP DESVAR DLINK DDVAL DCONSTR DCONADD DRESP1 DRESP2 DRESP3 DEQATN DTABLE DOPTPRM DSCREEN "
    "AERO AEROS AEFACT AELIST AELINK AEPARM AESTAT AESURF AESURFS AECOMP FLFACT FLUTTER GUST TRIM "
    "DIVERG MKAERO1 MKAERO2 PGAP PBUSH1D PWELD PFAST PHBDY PCONV CONV RADM RADBC CHBDYE CHBDYG "
    "CHBDYP "
    "QBDY1 QBDY2 QBDY3 QVOL QHBDY TEMPBC BSURF BSURFS BCTSET BGSET BCRPARA BCTPARA BCTPARM BGPARM";

constexpr std::string_view idle_parameters =
    "AUTOSPC AUTOSPCR AUTOMSET K6ROT SNORM SNORMPRT BAILOUT MAXRATIO EPZERO EPPRT TINY POST "
    "POSTEXT NOFISR "
    "GRDPNT GPWG LAMA OGEOM OMACHPR OIBULK OUGCORD OGPS OMID OUNIT2 OPPHIPA OPGEOM OPHIG OSWPPT "
    "OEF "
    "OES OUG OQG OEE PRGPST UNITSYS AUNITS NOCOMPS SRCOMPS LSTRN CURV CURVPLOT NOELOF NOELOP NOGPF "
    "NEWSEQ OLDSEQ USETPRT USETSEL IRES GPECT EST PLTMSG PDRMSG PATVER DDRMM SPARSEDR CHECKOUT "
    "DBCDIAG DBCCONV DBALL DBDICT NASPRT DESPCH DESPCH1 LGDISP LANGLE SIGMA TABS RESVEC RESVINER "
    "LMODES LFREQ HFREQ MODACC VREF Q MACH SPCGEN ASCOUP PROUT MECHFIX COMPMATT XFLAG "
    // MYSTRAN's own
    "SOLLIB SPARSTOR SPARSE_F RCONDK EQCHECK LANCMETH ARP_TOL MXITERI MXITERL SORT_MAX GRIDSEQ "
    "SUPWARN SUPINFO QUAD4TYP QUADAXIS POSTOP2 FILES MEFMLOC MEFMCORD ELFORCEN IORQ2T";

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  for (const auto start : starts)
    if (name.starts_with(start)) return true;
  return false;
}

std::optional<Concern> concern_of(std::string_view name) {
  // Condensation is exact only in statics.
  if (is_among(name, "ASET ASET1 OMIT OMIT1 QSET QSET1 BSET BSET1 CSET CSET1"))
    return Concern::eigenvalues;
  if (is_among(name, "MATT1 MATT2 MATT8 MATT9 MATT11")) return Concern::material_temperature;
  if (is_among(name, "PBUSHT PELAST PDAMPT")) return Concern::harmonic;
  if (name == "SUPORT") return Concern::statics;
  if (name == "CONM1") return Concern::mass;
  return {};
}

void read_setting(Reader& reader, const Card& card) {
  const auto name = card.word(1);
  if (name == "WTMASS") {
    reader.deck.mass_factor = card.positive(2);
  } else if (name == "COUPMASS") {
    reader.deck.lumped_mass = card.word(2) == "NO" || (card.word(2) != "YES" && card.real(2) <= 0);
  } else if (is_among(name, "G W3 W4 ALPHA1 ALPHA2")) {
    reader.settings[name] = card.real(2);
    if (name != "G" && card.real(3) != 0) reader.refuse_for(Concern::harmonic, card, name);
  } else if (name == "INREL") {
    if (card.real(2) != 0) reader.refuse_for(Concern::statics, card, name);
  } else if (is_among(name, "KDAMP SHLDAMP ENFMOTN")) {
    reader.refuse_for(Concern::dynamics, card, name);
  } else if (name == "ART_MASS") {
    if (!card.word(2).starts_with('N')) reader.refuse_for(Concern::mass, card, name);
  } else if (!is_among(name, idle_parameters) && !name.starts_with("PRT")) {
    reader.refuse(card, name.substr(0, 20));
  }
}

}  // namespace

void read_settings(Reader& reader) {
  reader.deck.lumped_mass = true;
  reader.bulk.each("PARAM", [&](const Card& card) { read_setting(reader, card); });
  const auto& control = reader.control;
  for (const auto& card : control.parameters) read_setting(reader, card);
  for (const auto& card : control.subcase_parameters) {
    read_setting(reader, card);
    if (control.subcases.size() > 1 &&
        is_among(card.word(1), "WTMASS COUPMASS G W3 W4 ALPHA1 ALPHA2"))
      reader.refuse(card, fmt::format("{} within one of several subcases", card.word(1)));
  }
  reader.bulk.each("MDLPRM", [&](const Card& card) {
    for (int field = 1, last = card.last(); field <= last; field += 2)
      if (!card.blank(field) &&
          !is_among(card.word(field), "HDF5 H5INFO H5MDL H5MTX H5NORDOF OFFDEF"))
        reader.refuse(card, card.word(field).substr(0, 20));
  });
}

void refuse_unknown_cards(Reader& reader) {
  for (const auto name : reader.bulk.names()) {
    if (is_among(name, cards_that_are_read) || is_among(name, load_cards) ||
        is_among(name, temperature_cards) || is_among(name, property_cards) ||
        is_among(name, idle_cards) ||
        starts_with_any(name, {"TAB", "DV", "CAERO", "PAERO", "SPLINE"}))
      continue;
    const auto concern = concern_of(name);
    const bool in_mesh = starts_with_any(
        name, {"CQ", "CT", "CP", "CHEX", "CSHEAR", "CBEND", "CBEAM", "CORD", "GRID", "EGRID"});
    reader.incomplete = reader.incomplete || !concern;
    reader.bulk.each(name, [&](const Card& card) {
      if (concern)
        reader.refuse_for(*concern, card);
      else if (in_mesh)
        reader.refuse_in_mesh(card);
      else
        reader.refuse(card);
    });
  }
}

}  // namespace fieldcast::decks::nastran
