// How passes write their edits.
#pragma once

#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

/// Collects the changes of one candidate, and makes new text follow the file's
/// indentation and line endings. Texts use "\n". Insertions at one place come
/// out in the order of the calls.
class EditBuilder {
public:
  explicit EditBuilder(const FunctionView &Function);

  void replace(Span Old, const llvm::Twine &Text);
  void insert(unsigned Offset, const llvm::Twine &Text);
  /// Removes the line too, if nothing else is on it.
  void remove(Span Old);

  /// Puts \p Lines directly before a statement, indented as it is.
  void insertBefore(const Item &Statement, llvm::StringRef Lines);
  /// Puts \p Lines before a statement and its comment. If the statement opens a
  /// paragraph, the lines of all such calls form one of their own.
  void insertAbove(const Block &In, size_t Index, llvm::StringRef Lines);
  /// Moves statements, each with its lines to itself, to where insertAbove
  /// would put them.
  void moveAbove(const Block &In, size_t Index, llvm::ArrayRef<Span> Texts);
  /// Puts \p Lines first in the function, whose body is not empty.
  void insertAtTop(llvm::StringRef Lines);
  /// Puts \p Sentence there as a comment, with any \p Code after it.
  void insertAssumption(const llvm::Twine &Sentence, llvm::StringRef Code = "");
  /// Puts \p Lines as a paragraph at the function's fileScopeOffset, which it
  /// must have, indented as the declaration there is.
  void insertAtFileScope(const llvm::Twine &Lines);
  /// Puts \p Lines after a statement and its trailing comment.
  void insertAfter(const Item &Statement, llvm::StringRef Lines);
  /// Wraps items in `Opener{` and `}`, and indents them.
  void enclose(const Item &First, const Item &Last, llvm::StringRef Opener);
  /// Indents the lines that start in \p Lines one level less.
  void unindent(Span Lines);

  /// What becomes of one variable of a declaration.
  struct Redeclaration {
    /// Stands for the type and the name; empty to remove the variable.
    std::string Text;
    bool KeepsInitialiser = true;
  };
  /// The statement is cut into several where needed, in the original order.
  void redeclare(const Local &Variable, Redeclaration Change);

  /// Puts the comment that trails \p Removed before \p To, the first time.
  void moveComment(const Declaration &Removed, const Item &To);

  /// \p Wanted, or that with a number: a name that means nothing else here.
  std::string freshName(const llvm::Twine &Wanted, bool Global = false);
  /// The same for a name at namespace scope.
  std::string freshGlobalName(const llvm::Twine &Wanted) {
    return freshName(Wanted, /*Global=*/true);
  }

  llvm::StringRef indentOf(const Item &Statement) const;
  llvm::StringRef indentStep() const { return Step; }

  struct Result {
    std::vector<Edit> Edits;
    std::vector<KeptText> Kept;
  };
  /// Absent if two changes overlap.
  std::optional<Result> finish() const;

private:
  struct Change : Span {
    std::string Text;
    int IndentBefore = 0, IndentAfter = 0;
    bool RemovesLines = false;
    /// Where the text is from, but for its white space, if it is not new.
    std::vector<Span> MovedFrom = {};
  };
  using Redeclarations = std::map<const Declarator *, Redeclaration>;
  /// \p Indent is for lines that form a paragraph of their own.
  Change &addAbove(const Block &In, size_t Index, llvm::StringRef Lines,
                   llvm::StringRef Indent);
  unsigned endOfLineAfter(const Item &Statement) const;
  void rewrite(const Declaration &Statement, const Redeclarations &Wanted);
  std::string renderBody(llvm::ArrayRef<Change> Inside) const;
  std::vector<KeptText> traceBody(llvm::ArrayRef<Change> Inside,
                                  llvm::StringRef Rendered) const;

  const FunctionView &Function;
  const SourceText &Source;
  llvm::StringRef Step;
  std::vector<Change> Changes;
  std::map<const Declaration *, Redeclarations> Redeclared;
  std::map<unsigned, size_t> ParagraphAt; ///< Indices into Changes.
  std::set<const Declaration *> Uncommented;
  NameSet NewNames;
};

} // namespace regtrim
