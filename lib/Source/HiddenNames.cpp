// With -DSHARED_COUNT, the increment here is to the outer variable:
//
//   int count = n;
//   {
//   #ifndef SHARED_COUNT
//     int count = 0;
//   #endif
//     ++count;
//   }
#include "HiddenNames.h"

#include "regtrim/Source/FunctionText.h"
#include "regtrim/Source/Lambdas.h"
#include "regtrim/Source/NameLookup.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

using Branch = UnitText::Branch;

struct DeclarationFinder : ConstDynamicRecursiveASTVisitor {
  StringMap<std::set<SourceLocation>> ByName;

  bool VisitNamedDecl(const NamedDecl *Named) override {
    if (Named->getIdentifier() && isa<ValueDecl, UsingDecl>(Named))
      ByName[Named->getName()].insert(Named->getLocation());
    return true;
  }
};

/// The directives of its #if, up to its own.
auto conditionOf(const Branch &Part) {
  return map_range(make_filter_range(Part.Tests,
                                     [&Part](const RawToken *Each) {
                                       return Each->Begin < Part.Begin;
                                     }),
                   [](const RawToken *Each) { return Each->Text; });
}

class HiddenNames {
public:
  HiddenNames(const UnitText::File &File, Span Body, const UnitText &Unit)
      : File(File), Body(Body), Unit(Unit) {}

  /// Whether some build has \p Name in the body, and not the declaration at
  /// \p Declared.
  bool isUsedWithout(StringRef Name, unsigned Declared) const {
    for (const Branch &Part : File.Branches) {
      if (!Part.contains(Declared) || Part.contains(Body) ||
          isInEveryBranch(Name, Part))
        continue;
      for (const RawToken &Token :
           File.Source.tokens({std::max(Part.End, Body.Begin), Body.End}))
        if (leadsTo(Token, Name) && !File.isInactive(Token.Begin) &&
            !isUnderSameTest(Token, Part))
          return true;
    }
    return false;
  }

private:
  bool leadsTo(const RawToken &Token, StringRef Name) const {
    return Token.Text == Name || (Token.isWord() && Unit.isMacro(Token.Text) &&
                                  Unit.expansionsOf(Token.Text).contains(Name));
  }

  /// The name is then in inactive text, and the analyses leave it alone.
  bool isInEveryBranch(StringRef Name, const Branch &Part) const {
    return Part.hasElse() && all_of(File.Branches, [&](const Branch &Each) {
             return Each.Tests != Part.Tests ||
                    any_of(File.Source.tokens(Each), [&](const RawToken &One) {
                      return One.Text == Name;
                    });
           });
  }

  bool isUnderSameTest(const RawToken &Token, const Branch &Part) const {
    return any_of(File.Branches, [&](const Branch &Each) {
      return Each.contains(Token.Begin) &&
             equal(conditionOf(Each), conditionOf(Part));
    });
  }

  const UnitText::File &File;
  const Span Body;
  const UnitText &Unit;
};

} // namespace

Legality checkHiddenNames(const FunctionDecl &Function, const UnitText &Unit) {
  const FunctionDecl *Outermost = &writtenAs(Function);
  while (const FunctionDecl *Around = functionAround(*Outermost))
    Outermost = &writtenAs(*Around);
  const Decl *Whole = Outermost->getDescribedFunctionTemplate();
  Whole = Whole ? Whole : Outermost;
  const auto [File, Body] = Unit.textOf(Function.getBody()->getSourceRange());
  if (const auto [Home, All] = Unit.textOf(Whole->getSourceRange());
      Home == File && !hasDirective(File->Source.tokens(All)))
    return legal();

  DeclarationFinder Declared;
  Declared.TraverseDecl(Whole);
  const NameLookup &Others = Unit.lookup(Function.getASTContext());
  const HiddenNames Names(*File, Body, Unit);
  for (const auto &[Name, Places] : Declared.ByName) {
    if (Places.size() == 1 && !Others.isDeclaredSomewhere(Name) &&
        !Unit.isDeclaredInInactiveCode(Name))
      continue;
    for (const SourceLocation Place : Places)
      if (const auto [Home, Where] = Unit.textOf(Place);
          Home == File && Names.isUsedWithout(Name, Where.Begin))
        return refused("only some builds declare its '" + Name +
                       "', and the others have another of that name");
  }
  return legal();
}

} // namespace regtrim
