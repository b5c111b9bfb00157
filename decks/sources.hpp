#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <vector>

#include "core/error.hpp"
#include "decks/value.hpp"

namespace fieldcast::decks {

/// A number as it stands in a file.
struct Token {
  std::string_view text;  ///< A view of one of the Sources' files.
  double number = 0;
  bool fixed_width = false;  ///< Whether `text` is a whole field, whose width must be kept.
  /// That field's columns, if known. `text` is shorter where a tab or the line's end cuts it off,
  /// and may then be replaced by this many characters.
  int columns = 0;
};

/// A number that a study may bind to an input.
struct Parameter {
  std::string name;  ///< In the deck's own terms, such as "PSHELL 12 T".
  double nominal = 0;
  /// The numbers in the files that are proportional to it. If `nominal` is zero, they equal it.
  std::vector<Token> tokens;
};

/// The files of a deck, the numbers in them that can vary, and what they hold that is refused.
class Sources {
 public:
  static constexpr int deepest_include = 20;
  static constexpr std::size_t most_files = 2000;
  static constexpr std::uintmax_t most_bytes = std::uintmax_t{4} << 30;

  struct File {
    std::filesystem::path path;
    std::string text;
  };

  Sources() = default;
  Sources(Sources&&) = default;
  Sources& operator=(Sources&&) = default;

  /// The text of the main file, without a byte-order mark. Views of it stay valid.
  std::string_view open(const std::filesystem::path& path);
  /// The same for a file whose `name` stands in another, at the view `where`. It is sought beside
  /// that file and beside the main one. Throws InputError beyond the limits above.
  std::string_view include(std::string_view name, std::string_view where);
  [[nodiscard]] const std::deque<File>& files() const { return files_; }
  /// The index of the file that `where` is a view of, or else 0.
  [[nodiscard]] std::size_t file_of(std::string_view where) const;
  /// The file and line of a view. It counts lines, so it serves only messages.
  [[nodiscard]] Place place(std::string_view where) const;

  /// A parameter with these `tokens`. One of the same name and value is extended, and one with
  /// another value is told apart by a number.
  Value parameter(const std::string& name, double nominal, std::vector<Token> tokens);
  Value parameter(const std::string& name, const Token& token) {
    return parameter(name, token.number, {token});
  }
  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }

  /// Records something unsupported that could change the answer, such as "CGAP" or "*STEP, NLGEOM".
  /// It matters to one case, counted from 0, or else to all.
  void refuse(const std::string& what, std::string_view where, int only_case = -1);
  /// The same for something that changes the mesh, and so matters to a bare mesh too.
  void refuse_in_mesh(const std::string& what, std::string_view where) {
    refuse(what, where, in_mesh);
  }
  /// Throws one InputError that lists all that matters to these cases.
  void require_supported(std::span<const int> cases) const;
  void require_supported_mesh() const;
  /// For the end of another message. Empty if there is nothing.
  [[nodiscard]] std::string unsupported_so_far() const;

 private:
  static constexpr int in_mesh = -2;
  struct Refusal {
    std::string_view first;
    int count = 0;
  };
  void require_none(const std::function<bool(int)>& matters) const;

  std::deque<File> files_;
  std::vector<int> depths_;
  std::uintmax_t bytes_ = 0;
  std::vector<Parameter> parameters_;
  std::map<std::string, int> parameter_numbers_;
  std::map<std::pair<int, std::string>, Refusal> refusals_;
};

}  // namespace fieldcast::decks
