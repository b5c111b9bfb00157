#pragma once

#include <cmath>

#include "runtime/artifact.hpp"

namespace fieldcast {

/// Gives the reader of any kind of model checked access to its artifact. Each call throws
/// InputError if the part that it reads is damaged.
class ArtifactReader {
 public:
  /// Throws InputError if the artifact is of another kind. It must outlive this.
  ArtifactReader(const Artifact& artifact, std::string_view kind);

  [[nodiscard]] std::vector<Output> outputs() const {
    return {manifest.outputs.begin(), manifest.outputs.end()};
  }
  [[nodiscard]] Grid grid() const;

  /// An array of finite numbers.
  [[nodiscard]] const std::vector<double>& array(const std::string& name) const;
  /// An array of exactly `size` finite numbers.
  [[nodiscard]] const std::vector<double>& array(const std::string& name, std::size_t size) const;
  /// An array of whole rows, each of `width` finite numbers.
  [[nodiscard]] const std::vector<double>& rows(const std::string& name, std::size_t width) const;
  /// An array of indices, each below `limit`.
  [[nodiscard]] std::vector<std::size_t> indices(const std::string& name, std::size_t limit) const;

  /// Converts a stored size or index, which must be from 0 to `most`.
  [[nodiscard]] std::size_t count(double number, auto most) const {
    require(number >= 0 && number <= static_cast<double>(most), "sizes");
    return static_cast<std::size_t>(number);
  }
  /// A figure that is optional in a manifest, but that this kind of model needs.
  [[nodiscard]] double stated(std::optional<double> figure, std::string_view key) const;
  /// The highest frequency at which a dynamic model answers.
  [[nodiscard]] double band() const {
    return stated(manifest.domain.band.value_or(std::array<double, 2>{NAN, NAN})[1], "band");
  }

  /// `parts` is a plural noun for the message, such as "modes".
  void require(bool condition, std::string_view parts) const;

  const Manifest& manifest;
  const std::string& file;

 private:
  const std::map<std::string, Array>& arrays_;
};

/// Throws the InputError for a key of a kind's own that is missing or has the wrong type.
[[noreturn]] void reject_incomplete(const Artifact& artifact, const Json::exception& error);

}  // namespace fieldcast
