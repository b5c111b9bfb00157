#include "twin/definition/sources.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/table.hpp"
#include "runtime/artifact.hpp"
#include "runtime/store.hpp"

namespace fieldcast::twin {

Sources::Sources(std::string model_text, std::filesystem::path model_file,
                 std::filesystem::path store)
    : text(std::move(model_text)),
      file(std::move(model_file)),
      store_(std::move(store)),
      digests_(fieldcast::digest(text)) {}

const Sources::Table& Sources::table(const Setting& name) {
  if (const auto found = tables_.find(name.text()); found != tables_.end()) return found->second;
  TableReader reader(name.file());
  Table table;
  for (const auto& column : reader.columns()) table.columns.push_back({column});
  for (; reader.next(); ++table.rows)
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      auto& values = table.columns[i].values;
      if (!values.empty() || (table.rows == 0 && reader.try_number(i)))
        values.push_back(reader.number(i));
    }
  if (table.rows == 0) throw InputError(name.place(), "'{}' has no rows. Add some.", name.text());
  depend_on(name.file());
  return tables_[name.text()] = std::move(table);
}

const Stepper& Sources::artifact(const Setting& reference) {
  const auto name = reference.text();
  if (const auto found = artifacts_.find(name); found != artifacts_.end()) return *found->second;
  auto path = name.ends_with(".fcast") ? reference.file() : std::filesystem::path();
  try {
    if (path.empty()) path = resolve_artifact(name, store_);
  } catch (const InputError& error) {
    throw InputError(reference.place(), "{}", error.what());
  }
  depend_on(path);
  return *artifacts_.emplace(name, make_stepper(load_artifact(path))).first->second;
}

std::shared_ptr<const EventLog> Sources::log(const Setting& name) {
  if (log_) return log_;
  depend_on(name.file());
  return log_ = std::make_shared<const EventLog>(read_event_log(name.file()));
}

void Sources::depend_on(const std::filesystem::path& other) {
  if (std::ranges::count(others_, other) > 0) return;
  others_.push_back(other);
  digests_ += fieldcast::digest(read_file(other));
}

std::string Sources::digest() const { return fieldcast::digest(digests_); }

}  // namespace fieldcast::twin
