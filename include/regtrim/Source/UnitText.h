// What the text of one translation unit says about its other builds: the
// inactive branches, the headers that those include, and every definition of
// each macro.
#pragma once

#include "regtrim/Source/SourceText.h"
#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <set>

namespace clang {
class ASTContext;
class MacroInfo;
class Preprocessor;
} // namespace clang

namespace regtrim {

class NameLookup;
using NameSet = llvm::StringSet<>;

/// Holds what the AST leaves out. Only the user's files are read.
class UnitText {
public:
  /// One branch of an #if that is no include guard.
  struct Branch : Span {
    /// The #if and the #elifs of its group.
    std::vector<const RawToken *> Tests;
    /// Every build then compiles some branch of its group.
    bool hasElse() const { return Tests.back()->Parts.size() == 1; }
  };
  struct File {
    SourceText Source;
    std::vector<Span> Inactive; ///< In order.
    std::vector<Branch> Branches = {};
    /// Only other builds include it.
    bool IsSkipped = false;
    /// The offsets of Clang's errors, near which the AST may lack some code.
    std::vector<unsigned> Errors = {};
    bool isInactive(unsigned Offset) const;
  };
  /// Gives the real path of the user's header that a file includes by a name
  /// such as `"grid.h"` or `<grid.h>`. Empty if it is a library's, or missing.
  using HeaderFinder = llvm::function_ref<std::string(
      llvm::StringRef Name, llvm::StringRef Includer)>;

  UnitText(const clang::Preprocessor &PP,
           const std::set<std::string> &UserFiles,
           llvm::ArrayRef<clang::FileID> Entered,
           llvm::ArrayRef<clang::SourceRange> Skipped, HeaderFinder Find);

  void noteError(clang::SourceLocation Where);
  bool hasErrorIn(clang::SourceRange Range) const;

  /// Null for a file that is not the user's.
  const File *fileOf(clang::FileID Id) const;
  /// The file in which \p Range starts, once it is widened to whole macro
  /// calls,
  /// and the span from the start of its first token to the start of its last.
  std::pair<const File *, Span> textOf(clang::SourceRange Range) const;
  const std::map<clang::FileID, File> &files() const { return Files; }

  /// Adds \p Word and whatever it may expand to, under any definition.
  void addExpansions(llvm::StringRef Word, NameSet &Names) const;
  NameSet expansionsOf(llvm::StringRef Word) const;
  /// The same for all the words of \p Code.
  NameSet expansionsIn(llvm::StringRef Code) const;

  /// Adds the tokens that another build may put for \p Word, as a macro or as
  /// the name of a type.
  void addOtherMeanings(llvm::StringRef Word, NameSet &Names) const;

  bool isMacro(llvm::StringRef Name) const;
  bool isObjectLikeMacro(llvm::StringRef Name) const;
  /// An inactive branch gives the macro another definition.
  bool variesByBuild(llvm::StringRef Name) const;
  /// Its definitions do not all open, or close, as many braces.
  bool variesInNesting(llvm::StringRef Name) const;
  /// The macro varies by build, or the command line sets it or could.
  bool isConfigurable(llvm::StringRef Name) const;
  bool isAnyConfigurable(const NameSet &Names) const;
  /// The user's files define it in two ways, be the branches active or not.
  bool isRedefined(llvm::StringRef Name) const;
  /// One definition of the macro is in force at both places.
  bool isSameMacroAt(llvm::StringRef Name, clang::SourceLocation First,
                     clang::SourceLocation Second) const;
  /// The macro that is in force at \p Loc, or null.
  const clang::MacroInfo *macroAt(llvm::StringRef Name,
                                  clang::SourceLocation Loc) const;
  /// Where the user's files define the macro, be the branches active or not.
  std::vector<clang::SourceLocation> placesOfMacro(llvm::StringRef Name) const;
  /// Every build that compiles \p Use gives the macro the same definition, or
  /// leaves it to the same library.
  bool isFixedMacro(llvm::StringRef Name, clang::SourceLocation Use) const;
  /// Every build that compiles \p Use compiles \p Definition, which is in the
  /// user's files.
  bool isCompiledWith(clang::SourceLocation Definition,
                      clang::SourceLocation Use) const;
  /// The branches around \p Loc, and around the #includes that lead to it.
  std::vector<const Branch *> branchesAround(clang::SourceLocation Loc) const;
  /// Whether the test of one of those has \p Text in it.
  bool isUnderTestOf(llvm::StringRef Text, clang::SourceLocation Loc) const;
  /// Some definition of the macro is more than a plain expression or type.
  bool mayActAsStatement(llvm::StringRef Name) const;
  /// Some definition of the macro applies `#` or `##`.
  bool usesSpelling(llvm::StringRef Name) const;
  /// How the tokens start that it pastes together; empty for an argument.
  std::vector<llvm::StringRef> pastedPrefixes(llvm::StringRef Name) const;

  bool occursInInactiveCode(llvm::StringRef Name) const {
    return InactiveNames.contains(Name);
  }
  /// The same, or it is in a macro's definition that this build skips.
  bool occursInOtherBuilds(llvm::StringRef Name) const;
  /// An inactive branch has what looks like a declaration of the name.
  bool isDeclaredInInactiveCode(llvm::StringRef Name) const {
    return InactiveDeclarations.contains(Name);
  }
  /// An inactive branch may declare it as a type, and does not only use it.
  bool mayBeOtherTypeInInactiveCode(llvm::StringRef Name) const {
    return InactiveTypeNames.contains(Name) || isDeclaredInInactiveCode(Name);
  }
  /// An inactive branch has a using-directive, or an alias of a namespace.
  bool redirectsNamespacesInInactiveCode() const { return RedirectsNamespaces; }
  /// Another build may make it a reference, or a function or a class that
  /// takes one.
  bool takesReferenceInInactiveCode(llvm::StringRef Name) const {
    return InactiveByReference.contains(Name);
  }
  /// An inactive branch declares a reference of this name.
  bool isReferenceInInactiveCode(llvm::StringRef Name) const {
    return InactiveReferences.contains(Name);
  }
  /// The words that the inactive branches within \p Range may expand to.
  NameSet inactiveNamesIn(clang::SourceRange Range) const {
    return namesIn(Range, /*Inactive=*/true);
  }
  /// The words that the active text of \p Range may expand to, in any build.
  NameSet activeNamesIn(clang::SourceRange Range) const {
    return namesIn(Range, /*Inactive=*/false);
  }
  /// Another build may give a name in \p Code another meaning.
  bool mayDiffer(llvm::StringRef Code) const;
  /// No build redefines one of \p Names, as a macro or otherwise.
  bool areFixedNames(const NameSet &Names, clang::SourceLocation Use) const;
  /// Whether \p Range has an #if, or a name that another build may redefine.
  bool textMayDiffer(clang::SourceRange Range) const;
  /// The same for an #if or a macro alone.
  bool tokensMayDiffer(clang::SourceRange Range) const;
  /// Whether an #if in or beside \p Range, or an empty macro, may add to it.
  bool mayGainTerms(clang::SourceRange Range) const;
  /// Whether the name is anywhere in the unit, in any role.
  bool occurs(llvm::StringRef Name) const;
  /// It is built when it is first needed.
  const NameLookup &lookup(const clang::ASTContext &Context) const;

private:
  struct Definition {
    bool FunctionLike = false;
    bool Inactive = false;
    std::vector<llvm::StringRef> Body; ///< A parameter is an empty string.
    clang::SourceLocation Where;
  };
  NameSet namesIn(clang::SourceRange Range, bool Inactive) const;
  bool mayHoldDirective(clang::SourceRange Range) const;
  bool areFixedMacros(const NameSet &Names, clang::SourceLocation Use) const;
  void readDirectives(clang::FileID Id, File &Each);
  std::vector<std::string> headersNamedBy(const RawToken &Include,
                                          const File &In) const;
  void readSkippedHeaders(HeaderFinder Find);
  void readNames(const File &Each);
  void readDeclarations(llvm::ArrayRef<RawToken> Tokens,
                        llvm::function_ref<bool(size_t)> IsInOtherBuilds);
  void readMacroDeclarations();
  bool isKeyword(llvm::StringRef Word) const;
  void readTypeNames(const File &Each);
  void readAlias(llvm::ArrayRef<RawToken> Start);
  void findVaryingReferences();
  llvm::ArrayRef<Definition> definitionsOf(llvm::StringRef Name) const;

  const clang::Preprocessor &PP;
  std::map<clang::FileID, File> Files;
  llvm::StringMap<std::vector<Definition>> Macros;
  NameSet AllNames;
  /// Macros that a build can define ahead of the user's files, or go without.
  NameSet OptionalMacros;
  NameSet InactiveNames, InactiveDeclarations, InactiveTypeNames,
      InactiveByReference, InactiveReferences;
  bool RedirectsNamespaces = false;
  /// By the name of a type, the rest of its inactive declarations.
  llvm::StringMap<std::vector<llvm::StringRef>> InactiveAliases;
  mutable std::shared_ptr<const NameLookup> Lookup;
};

} // namespace regtrim
