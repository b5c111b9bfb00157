#pragma once

#include "core/section.hpp"
#include "core/source_files.hpp"
#include "plugin/plugin.hpp"

namespace fieldcast::plugin {

/// A plug-in's view of [model.settings]. It adds the files that it names to `sources`.
class StudySettings final : public Settings {
 public:
  /// Opening the table makes reject_unknown_keys() look into it, even if the plug-in never does.
  StudySettings(const Section& model, SourceFiles& sources) : model_(model), sources_(sources) {
    if (const auto table = model.find("settings")) table_ = table->section();
  }

  bool has(const std::string& key) override { return table_ && table_->find(key); }
  double number(const std::string& key) override { return at(key).number(); }
  std::vector<double> numbers(const std::string& key) override {
    const auto items = at(key).list();
    std::vector<double> values;
    values.reserve(items.size());
    for (const auto& item : items) values.push_back(item.number());
    return values;
  }
  int integer(const std::string& key, int least, int most) override {
    return static_cast<int>(at(key).integer(least, most));
  }
  bool flag(const std::string& key) override { return at(key).flag(); }
  std::string text(const std::string& key) override { return at(key).text(); }
  std::string file(const std::string& key) override {
    sources_.watch(at(key).text(), at(key).file());
    return absolute(at(key).file()).string();
  }

  [[nodiscard]] std::string canonical() const { return table_ ? table_->canonical() : ""; }

 private:
  [[nodiscard]] Setting at(const std::string& key) const {
    if (!table_)
      throw InputError(model_.place(), "the plug-in needs '{}'. Add it under [model.settings].",
                       key);
    return table_->at(key);
  }

  Section model_;
  SourceFiles& sources_;
  std::optional<Section> table_;
};

}  // namespace fieldcast::plugin
