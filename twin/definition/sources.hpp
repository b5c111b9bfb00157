#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/section.hpp"
#include "runtime/stepper.hpp"
#include "twin/events/log.hpp"
#include "twin/links/link.hpp"

namespace fieldcast::twin {

/// A cache of a model's text and of every file that it reads. The first model fills it and its
/// copies read from it, so they stay identical even if the files change.
class Sources {
 public:
  struct Column {
    std::string name;
    std::vector<double> values;  ///< Empty for a column of text.
  };
  struct Table {
    std::vector<Column> columns;
    std::size_t rows = 0;
  };

  Sources(std::string model_text, std::filesystem::path model_file,
          std::filesystem::path store = {});

  void declare_links(const Section& root);
  [[nodiscard]] const Links& links() const { return *links_; }
  /// `name` is a file beside the model, or link:NAME. Its dates become the model's times.
  [[nodiscard]] const Table& table(const Setting& name, double seconds_per_unit);
  /// `reference` is a `.fcast` file beside the model, or NAME or NAME@VERSION in the store.
  [[nodiscard]] const Stepper& artifact(const Setting& reference);
  /// The event log that a plant replays.
  [[nodiscard]] std::shared_ptr<const EventLog> log(const Setting& name);
  /// Includes the file in the digest.
  void depend_on(const std::filesystem::path& other);
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return others_; }
  [[nodiscard]] std::string digest() const;

  const std::string text;
  const std::filesystem::path file;

 private:
  std::filesystem::path store_;
  std::optional<Links> links_;
  std::map<std::string, Table> tables_;
  std::map<std::string, std::unique_ptr<Stepper>> artifacts_;
  std::shared_ptr<const EventLog> log_;
  std::vector<std::filesystem::path> others_;
  std::string digests_;
};

}  // namespace fieldcast::twin
