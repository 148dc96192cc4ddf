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

struct NameFinder : ConstDynamicRecursiveASTVisitor {
  /// By name, the places that declare it.
  StringMap<std::set<SourceLocation>> Declared;
  std::vector<std::pair<const NamedDecl *, SourceLocation>> Uses;

  bool VisitNamedDecl(const NamedDecl *Named) override {
    if (Named->getIdentifier() && isa<ValueDecl, UsingDecl>(Named))
      Declared[Named->getName()].insert(Named->getLocation());
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    Uses.emplace_back(Ref->getFoundDecl(), Ref->getLocation());
    return true;
  }
  bool VisitMemberExpr(const MemberExpr *Member) override {
    if (const auto *Owner =
            dyn_cast<RecordDecl>(Member->getMemberDecl()->getDeclContext());
        Owner && Owner->isAnonymousStructOrUnion())
      Uses.emplace_back(Member->getMemberDecl(), Member->getMemberLoc());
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

/// The name is then in inactive text, and the analyses do not trust it.
bool isInEveryBranch(StringRef Name, const Branch &Part,
                     const UnitText::File &File) {
  return all_of(File.Branches, [&](const Branch &Each) {
    return Each.Tests != Part.Tests ||
           is_contained(map_range(File.Source.tokens(Each),
                                  std::mem_fn(&RawToken::Text)),
                        Name);
  });
}

bool isUnderSameTest(unsigned Offset, const Branch &Part,
                     const UnitText::File &File) {
  return any_of(File.Branches, [&](const Branch &Each) {
    return Each.contains(Offset) && equal(conditionOf(Each), conditionOf(Part));
  });
}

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

  NameFinder Names;
  Names.TraverseDecl(Whole);
  for (const auto &[Named, Place] : Names.Uses) {
    const auto Declared = Named->getIdentifier()
                              ? Names.Declared.find(Named->getName())
                              : Names.Declared.end();
    if (Declared == Names.Declared.end() ||
        !Declared->second.contains(Named->getLocation()))
      continue;
    const StringRef Name = Named->getName();
    const auto [Home, Declaration] = Unit.textOf(Named->getLocation());
    const auto [UserFile, Use] = Unit.textOf(Place);
    const bool HasNamesake =
        Declared->second.size() > 1 ||
        Unit.lookup(Function.getASTContext()).isDeclaredSomewhere(Name);
    auto LeavesItOut = [&](const Branch &Part) {
      // The other branches of an #if and its #elifs are no namesakes.
      const bool IsExhaustive =
          Part.hasElse() || (Part.Tests.size() > 1 && !HasNamesake);
      return Part.contains(Declaration.Begin) &&
             !isUnderSameTest(Use.Begin, Part, *File) &&
             !(IsExhaustive && isInEveryBranch(Name, Part, *File));
    };
    if (Home == File && UserFile == File && Body.contains(Use.Begin) &&
        (HasNamesake || Unit.isDeclaredInInactiveCode(Name)) &&
        any_of(File->Branches, LeavesItOut))
      return refused("only some builds declare its '" + Name +
                     "', and the others have another of that name");
  }
  return legal();
}

} // namespace regtrim
