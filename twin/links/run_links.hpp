#pragma once

#include <nlohmann/json.hpp>

#include "twin/links/uses.hpp"

namespace fieldcast::twin {

/// The links that one run uses: the model's own, and those of the request's "data".
class RunLinks final : public Sink {
 public:
  /// Reads the state and the series that `request` takes from links.
  RunLinks(const Simulator& model, const Json& request, const Services& services);

  /// The request with the linked state and series inlined, so that it can be rerun without those
  /// links.
  [[nodiscard]] const Json& request() const { return resolved_.is_null() ? given_ : resolved_; }
  /// The link that the readings come from, or null.
  [[nodiscard]] const Link* readings() const { return readings_; }
  [[nodiscard]] bool writes() const { return !outlets_.empty(); }

  /// Connects the links that take the records. Gives the sink for those and the caller's own, or
  /// null if there is none.
  [[nodiscard]] Sink* open_sinks();
  void write(const Record& record) override;
  void flush() override;

  /// Adds the links that were used, and their declarations, to a provenance record.
  void report(Json& provenance) const;

 private:
  const Link& use(const Json& name, const char* key);
  void resolve_series(Json& owner);
  void reject_overwriting() const;

  const Description& model_;
  const Json& given_;
  const Services& services_;
  Json resolved_;
  Json data_;
  Links links_;
  Json used_ = Json::object();
  const Link* readings_ = nullptr;
  std::vector<const Link*> outlets_;
  std::vector<std::filesystem::path> files_read_;
  std::vector<std::unique_ptr<Sink>> opened_;
  std::vector<Sink*> sinks_;
};

}  // namespace fieldcast::twin
