// The tokens and the lines of one file, as they are written.
#pragma once

#include "regtrim/Core/Candidate.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Basic/TokenKinds.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace regtrim {

/// The bytes [Begin, End) of a file.
struct Span {
  unsigned Begin = 0;
  unsigned End = 0;
  auto operator<=>(const Span &) const = default;
  bool contains(unsigned Offset) const {
    return Begin <= Offset && Offset < End;
  }
  bool contains(Span Inner) const {
    return Begin <= Inner.Begin && Inner.End <= End;
  }
  bool overlaps(Span Other) const {
    return Begin < Other.End && Other.Begin < End;
  }
};

enum class Directive : char {
  None,
  If,   ///< #if, #ifdef, #ifndef
  Else, ///< #else and the #elif forms
  Endif,
  Define, ///< #define, #undef
  Include,
  Unroll, ///< A pragma that belongs to the next loop.
  Other,
};

/// What the branches of an #if do to the nesting of braces.
enum class BranchBraces : char {
  Balanced,
  Alike, ///< In every build, it closes as many blocks and opens as many.
  Unlike,
};

/// A token as it is spelled in the file. A whole directive is one token.
struct RawToken : Span {
  llvm::StringRef Text;
  clang::tok::TokenKind Kind = clang::tok::unknown;
  Directive Is = Directive::None;
  BranchBraces Branches = BranchBraces::Balanced; ///< Of an #if.
  /// It is 1 for `{` and -1 for `}`, but 0 in a directive and for a brace that
  /// another branch of an #if stands for.
  short Braces = 0;
  std::vector<RawToken> Parts; ///< Of a directive, after the `#`.

  bool isWord() const { return Kind == clang::tok::raw_identifier; }
  bool isDirective() const { return Is != Directive::None; }
  /// It is 1 for an #if, -1 for an #endif, and otherwise 0.
  int ifNesting() const {
    return (Is == Directive::If) - (Is == Directive::Endif);
  }
};

/// The tokens and the layout of one file, inactive branches included.
class SourceText {
public:
  /// \p Text must be null-terminated, and outlive this.
  SourceText(std::string Path, llvm::StringRef Text,
             const clang::LangOptions &Language);

  const std::string &path() const { return Path; }
  llvm::StringRef text() const { return Text; }
  llvm::StringRef text(Span Part) const {
    return Text.slice(Part.Begin, Part.End);
  }
  llvm::ArrayRef<RawToken> tokens() const { return Tokens; }
  /// The tokens that begin inside \p Part.
  llvm::ArrayRef<RawToken> tokens(Span Part) const;
  /// The first token that ends after \p Offset; an empty one past the last.
  const RawToken &tokenAt(unsigned Offset) const;
  /// The last token that ends at or before \p Offset; empty before the first.
  const RawToken &tokenBefore(unsigned Offset) const;

  Location locate(unsigned Offset) const;
  unsigned lineStart(unsigned Offset) const;
  /// The start of the next line.
  unsigned nextLine(unsigned Offset) const;
  llvm::StringRef indentAt(unsigned Offset) const;
  bool startsLine(unsigned Offset) const;
  bool endsLine(unsigned Offset) const;
  /// The end of the comments that follow \p Offset on its line, or \p Offset.
  unsigned pastTrailingComment(unsigned Offset) const;
  /// Whether a comment lies between the tokens of \p Part.
  bool hasComment(Span Part) const;
  /// The line ending in use at \p Offset.
  llvm::StringRef newlineAt(unsigned Offset) const;

private:
  std::string Path;
  llvm::StringRef Text;
  std::vector<RawToken> Tokens;
  std::vector<unsigned> LineBreaks;
  RawToken Nothing;
};

bool hasDirective(llvm::ArrayRef<RawToken> Tokens);

/// \p Tokens on one line without comments, spaced as they were.
std::string spell(llvm::ArrayRef<RawToken> Tokens);

/// The call that starts with the first of \p Tokens, or just that token.
llvm::ArrayRef<RawToken> leadingCall(llvm::ArrayRef<RawToken> Tokens);

/// The identifiers and keywords in a fragment of code.
std::vector<llvm::StringRef> wordsIn(llvm::StringRef Code);

} // namespace regtrim
