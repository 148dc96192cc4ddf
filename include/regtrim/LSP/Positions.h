// Bytes of a text as the protocol counts them: lines from 0, and columns in
// UTF-16 code units.
#pragma once

#include "llvm/Support/LSP/Protocol.h"

namespace regtrim {

class LineTable {
public:
  /// \p Text must outlive this.
  explicit LineTable(llvm::StringRef Text);

  int size() const { return static_cast<int>(Starts.size()); }
  llvm::lsp::Position positionOf(size_t Offset) const;
  /// A position past the end of a line, or of the text, is at that end.
  size_t offsetOf(llvm::lsp::Position Where) const;
  /// Without its ending. A line that does not exist is the nearest that does.
  llvm::StringRef line(int Number) const;
  /// \p Part points into the text.
  llvm::lsp::Range rangeOf(llvm::StringRef Part) const;
  /// Of \p Word in the line or, failing that, of the line less its indentation.
  llvm::lsp::Range rangeInLine(int Number, llvm::StringRef Word) const;

private:
  llvm::StringRef Text;
  std::vector<size_t> Starts;
};

/// Follows lines from one version of a text to the next, by what the two have
/// in common at their start and at their end.
class LineShift {
public:
  LineShift(llvm::StringRef Old, llvm::StringRef New);
  /// Lines count from 1.
  unsigned operator()(unsigned Line) const;

private:
  unsigned OldEnd = 0,
           NewEnd = 0; ///< The lines at which the common end starts.
};

/// What turns an editor's copy of \p Old into \p New. Fails if that would
/// damage bytes that are not UTF-8.
llvm::Expected<std::vector<llvm::lsp::TextEdit>>
editsBetween(llvm::StringRef Old, llvm::StringRef New);

} // namespace regtrim
