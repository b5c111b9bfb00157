#include "decks/matrix_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/digest.hpp"
#include "decks/nastran/card.hpp"

namespace fieldcast::decks {
namespace {

/// Calls `visit(line)` for each line that is neither blank nor a comment.
void for_each_matrix_line(std::string_view text, const auto& visit) {
  while (!text.empty()) {
    const auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const auto bare = trimmed(line);
    if (!bare.empty() && bare.find_first_of("%$#") != 0 && !bare.starts_with("**")) visit(line);
  }
}

int significant_digits(std::string_view number) {
  const auto first = std::min(number.find_first_not_of("+-0."), number.size());
  number = number.substr(first, number.find_first_not_of("0123456789.", first) - first);
  number = number.substr(0, number.find_last_not_of("0.") + 1);
  return static_cast<int>(std::ssize(number) - std::ranges::count(number, '.'));
}

class MatrixReader {
 public:
  explicit MatrixReader(const std::filesystem::path& path)
      : path_(path), text_(sources_.open(path)) {}

  ExportedMatrix read(const std::string& name) && {
    bool has_cards = false;
    for_each_matrix_line(text_.substr(0, 1 << 24), [&](std::string_view line) {
      has_cards = has_cards || std::isalpha(static_cast<unsigned char>(line[0])) != 0;
    });
    if (has_cards)
      read_dmig(capitals(name));
    else if (name.empty())
      read_columns();
    else
      throw InputError({path_.string()}, "holds one matrix, which has no name. Leave `name` out.");
    if (matrix_.entries.empty())
      throw InputError({path_.string()}, "holds no entry of a matrix. Export it again.");
    fold();
    // Numbers that are all this short were typed, and are exact.
    matrix_.rounding = std::max(digits_ < 4 ? 0 : 1.5 * std::pow(10, -digits_), 1e-15);
    for (const auto& file : sources_.files())
      matrix_.digest = digest(matrix_.digest + digest(file.text));
    return std::move(matrix_);
  }

 private:
  void add(Dof row, Dof column, std::string_view value) {
    const auto number = nastran::to_real(value);
    if (!number)
      throw InputError(sources_.place(value), "'{}' is not a real number. Correct it.", value);
    digits_ = std::max(digits_, significant_digits(value));
    matrix_.entries.push_back({row, column, *number});
  }

  [[nodiscard]] std::int64_t whole(std::string_view field, std::int64_t least) const {
    auto number = nastran::to_integer(field);
    // NumPy writes every column as a real number.
    if (const auto real = number ? std::nullopt : nastran::to_real(field);
        real && std::abs(*real) < 1e15 && *real == std::round(*real))
      number = std::llround(*real);
    if (number && *number >= least) return *number;
    throw InputError(sources_.place(field),
                     "'{}' cannot number a row, a node or a degree of freedom. Correct it.", field);
  }

  /// CalculiX names each row in a file of its own, as "node.dof".
  [[nodiscard]] std::vector<Dof> calculix_rows() {
    std::vector<Dof> rows;
    if (!is_among(capitals(path_.extension().string()), ".STI .MAS")) return rows;
    const auto file = std::filesystem::path(path_).replace_extension(".dof");
    for_each_matrix_line(sources_.open(file), [&](std::string_view line) {
      line = trimmed(line);
      const auto dot = std::min(line.find('.'), line.size() - 1);
      rows.push_back({whole(line.substr(0, dot), 1), whole(line.substr(dot + 1), 0)});
    });
    matrix_.size = std::ssize(rows);
    // The solid nodes into which it expands a shell or a beam all take the name of its node.
    if (std::set(rows.begin(), rows.end()).size() < rows.size()) rows.clear();
    return rows;
  }

  /// Whether it is a Matrix Market file, whose first row is its size.
  bool read_banner() {
    const auto heading = capitals(text_.substr(0, 1 << 16));
    const auto start = heading.find("%MATRIXMARKET");
    if (start == std::string::npos) return false;
    const auto banner =
        trimmed(std::string_view(heading).substr(start, heading.find('\n', start) - start));
    has_both_halves_ = banner.ends_with(" GENERAL");
    if (!is_among("COORDINATE", banner) ||
        !(is_among("REAL", banner) || is_among("INTEGER", banner)) ||
        !(has_both_halves_ || banner.ends_with(" SYMMETRIC")))
      throw InputError(sources_.place(text_),
                       "is not supported. Write a real matrix in the coordinate format, as general "
                       "or symmetric.");
    return true;
  }

  void read_columns() {
    const auto names = calculix_rows();
    const bool has_dof_file = matrix_.size > 0;
    std::int64_t highest = 0;
    const auto row_of = [&](std::string_view field) -> Dof {
      const auto row = whole(field, 1);
      highest = std::max(highest, row);
      if (matrix_.size > 0 && row > matrix_.size)
        throw InputError(sources_.place(field),
                         "has the row {}, but its {} gives it {}. Export it again.", row,
                         has_dof_file ? ".dof file" : "heading", matrix_.size);
      return names.empty() ? Dof{row, plain_row} : names[row - 1];
    };
    bool has_size = read_banner();
    std::int64_t stated = -1;
    int columns = 0;
    nastran::Card row(sources_);
    for_each_matrix_line(text_, [&](std::string_view line) {
      row.start("", line);
      row.append_words(trimmed(line));
      if (columns == 0) columns = row.last();
      if (row.last() != columns || (columns != 3 && columns != 5))
        throw InputError(sources_.place(line),
                         "has {} fields. Give every line a row, a column and a value, or else a "
                         "node and a degree of freedom for each of the first two.",
                         row.last());
      if (std::exchange(has_size, false)) {
        matrix_.size = whole(row.text(1), 1);
        stated = whole(row.text(3), 0);
      } else if (columns == 3) {
        add(row_of(row.text(1)), row_of(row.text(2)), row.text(3));
      } else {  // Abaqus gives its internal nodes negative numbers.
        add({whole(row.text(1), INT64_MIN), whole(row.text(2), 1)},
            {whole(row.text(3), INT64_MIN), whole(row.text(4), 1)}, row.text(5));
      }
    });
    if (has_dof_file && highest < matrix_.size)
      throw InputError(
          {path_.string()},
          "ends at the row {}, but its .dof file has {}. Copy both whole, from one run.", highest,
          matrix_.size);
    if (const auto& all = matrix_.entries;
        matrix_.size == 0 && all.size() > 2 && all[0].row == Dof{highest, plain_row} &&
        all[0].column == all[0].row && all[0].value == static_cast<double>(all.size() - 1))
      throw InputError({path_.string()},
                       "starts with what may be its size. Add the heading \"%%MatrixMarket matrix "
                       "coordinate real symmetric\", or move that line down if it is an entry.");
    if (stated >= 0 && stated != std::ssize(matrix_.entries))
      throw InputError({path_.string()}, "states {} entries, but has {}. Copy the whole file.",
                       stated, matrix_.entries.size());
  }

  void read_dmig_card(const nastran::Card& card) {
    if (card.integer(2) == 0) {
      if ((card.integer(3) != 1 && card.integer(3) != 6) || card.integer(4) > 2)
        card.fail("is not real and square. Choose a stiffness or a mass.");
      has_both_halves_ = card.integer(3) == 1;
      return;
    }
    for (int at = 5; at <= card.last(); at += 4)
      if (!card.blank(at) || !card.blank(at + 2))
        add({card.integer(at), card.integer(at + 1, 0)}, {card.integer(2), card.integer(3, 0)},
            card.text(at + 2));
  }

  void read_dmig(const std::string& wanted) {
    std::set<std::string> names;
    nastran::Card card(sources_);
    const auto finish = [&] {
      if (card.name().empty()) return;
      names.insert(card.word(1));
      if (wanted.empty() ? names.size() == 1 : card.word(1) == wanted) read_dmig_card(card);
    };
    bool has_ended = false;
    for_each_matrix_line(text_, [&](std::string_view line) {
      const auto head = nastran::head_of(line);
      has_ended = has_ended || capitals(head) == "ENDDATA";
      if (has_ended) return;
      if (capitals(head).starts_with("INCLUDE"))
        throw InputError(sources_.place(line),
                         "includes another file. Remove the line, and name that file as a term.");
      if (!head.empty() && head[0] != '+' && head[0] != '*') {
        finish();
        card.start(is_among(capitals(head), "DMIG DMIG*") ? "DMIG" : "", line);
      }
      if (!card.name().empty()) card.append(line);
    });
    finish();
    if (names.empty())
      throw InputError({path_.string()},
                       "has text, but no DMIG card. Remove any heading, or start it with %.");
    if (wanted.empty() ? names.size() > 1 : !names.contains(wanted))
      throw InputError({path_.string()}, "holds the matrices {}. Choose one with `name`.",
                       fmt::join(names, ", "));
  }

  /// Adds up repeated entries, and mirrors a file that has only one of each pair.
  void fold() {
    auto& entries = matrix_.entries;
    const auto lower = [](const ExportedMatrix::Entry& entry) {
      return std::pair(std::max(entry.row, entry.column), std::min(entry.row, entry.column));
    };
    std::ranges::sort(entries, {}, lower);
    std::vector<ExportedMatrix::Entry> folded;
    std::vector<double> mirrored;
    std::map<Dof, double> diagonal;
    for (const auto& entry : entries) {
      const auto [row, column] = lower(entry);
      if (folded.empty() || lower(folded.back()) != lower(entry)) {
        folded.push_back({row, column});
        mirrored.push_back(0);
      }
      (entry.row == row ? folded.back().value : mirrored.back()) += entry.value;
      if (row == column) diagonal[row] = folded.back().value;
      has_both_halves_ = has_both_halves_ || (folded.back().value != 0 && mirrored.back() != 0);
    }
    for (std::size_t i = 0; i < folded.size(); ++i) {
      auto& [row, column, value] = folded[i];
      if (row == column) continue;
      if (has_both_halves_ && std::abs(value - mirrored[i]) >
                                  1e-5 * std::sqrt(std::abs(diagonal[row] * diagonal[column])))
        throw InputError({path_.string()},
                         "is not symmetric: it has {} and {} between the rows or nodes {} and {}. "
                         "Export a symmetric matrix.",
                         value, mirrored[i], row[0], column[0]);
      value = (value + mirrored[i]) / (has_both_halves_ ? 2 : 1);
    }
    entries = std::move(folded);
  }

  std::filesystem::path path_;
  Sources sources_;
  std::string_view text_;
  ExportedMatrix matrix_;
  int digits_ = 0;
  bool has_both_halves_ = false;
};

}  // namespace

ExportedMatrix read_matrix(const std::filesystem::path& path, const std::string& name) {
  return MatrixReader(path).read(name);
}

}  // namespace fieldcast::decks
