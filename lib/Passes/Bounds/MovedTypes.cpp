// Looks each name up in the scopes around both places.
#include "MovedTypes.h"

#include "regtrim/Source/FunctionText.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

using Declarations = SmallVector<const NamedDecl *>;

const TemplateParameterList *parametersOf(const DeclContext &Scope) {
  const auto *Class = dyn_cast<CXXRecordDecl>(&Scope);
  const CXXRecordDecl *Pattern =
      Class ? Class->getTemplateInstantiationPattern() : nullptr;
  return Pattern ? Pattern->getDescribedTemplateParams() : nullptr;
}

/// Adds what \p Scope itself, its bases and its using-directives call \p Name.
void lookUp(IdentifierInfo &Name, const DeclContext &Scope,
            Declarations &Into) {
  copy_if(Scope.lookup(&Name), std::back_inserter(Into),
          std::not_fn(&Decl::isImplicit));
  for (const UsingDirectiveDecl *Each : Scope.using_directives())
    append_range(Into, Each->getNominatedNamespace()->lookup(&Name));
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Scope))
    for (const CXXBaseSpecifier &Each : Class->bases())
      if (const CXXRecordDecl *Base = Each.getType()->getAsCXXRecordDecl())
        lookUp(Name, *Base, Into);
}

struct LocalFinder : ConstDynamicRecursiveASTVisitor {
  Declarations Found;
  bool VisitNamedDecl(const NamedDecl *Named) override {
    Found.push_back(Named);
    return true;
  }
};

class MovedText {
public:
  MovedText(const PolicyCall &Launch, const Decl &Home)
      : Home(Home), Outermost(&Launch.Around), Use(Launch.Call.getBeginLoc()) {
    while (const DeclContext *Outer = Outermost->getParentFunctionOrMethod())
      Outermost = cast<FunctionDecl>(Outer);
    // The visitor also meets the parameters that a member's definition repeats
    // for its class template.
    Locals.TraverseDecl(&writtenAs(*Outermost));
    if (const auto *Own = writtenAs(*Outermost).getDescribedTemplateParams())
      append_range(Locals.Found, *Own);
  }

  bool keepsMeaningOf(IdentifierInfo &Name) const {
    const bool IsLocal = Outermost->Encloses(Home.getDeclContext());
    const NamedDecl *Parameter = nullptr;
    for (const DeclContext *Start :
         {Home.getDeclContext(), Outermost->getDeclContext()})
      for (const DeclContext *Scope = Start; Scope; Scope = Scope->getParent())
        for (const NamedDecl *Each : declaredIn(*Scope, Name)) {
          if (!Scope->Encloses(Home.getDeclContext()) ||
              !Scope->Encloses(Outermost) ||
              (!IsLocal && isBetween(*Each->getCanonicalDecl())))
            return false;
          if (Each->isTemplateParameter())
            Parameter = Each;
        }
    return none_of(Locals.Found, [&](const NamedDecl *Each) {
      const auto *Directive = dyn_cast<UsingDirectiveDecl>(Each);
      const bool Declares =
          Directive ? !Directive->getNominatedNamespace()->lookup(&Name).empty()
                    : Each->getIdentifier() == &Name;
      return Declares &&
             !haveOnePosition<TemplateTypeParmDecl>(Each, Parameter) &&
             !haveOnePosition<NonTypeTemplateParmDecl>(Each, Parameter) &&
             (IsLocal ? isBetween(*Each) : isBefore(Each->getLocation(), Use));
    });
  }

private:
  static Declarations declaredIn(const DeclContext &Scope,
                                 IdentifierInfo &Name) {
    Declarations Found;
    if (Scope.isFunctionOrMethod() || Scope.isTransparentContext())
      return Found;
    lookUp(Name, Scope, Found);
    if (const TemplateParameterList *Parameters = parametersOf(Scope))
      copy_if(*Parameters, std::back_inserter(Found),
              [&](auto *Each) { return Each->getIdentifier() == &Name; });
    return Found;
  }

  template <typename Kind>
  static bool haveOnePosition(const NamedDecl *One, const NamedDecl *Other) {
    const auto *A = dyn_cast<Kind>(One), *B = dyn_cast_or_null<Kind>(Other);
    return A && B && A->getDepth() == B->getDepth() &&
           A->getIndex() == B->getIndex();
  }

  bool isBefore(SourceLocation One, SourceLocation Other) const {
    const SourceManager &SM = Home.getASTContext().getSourceManager();
    return One.isValid() && SM.isBeforeInTranslationUnit(One, Other);
  }

  bool isBetween(const Decl &Named) const {
    return isBefore(Named.getLocation(), Use) &&
           isBefore(Home.getLocation(), Named.getLocation());
  }

  const Decl &Home;
  const FunctionDecl *Outermost;
  const SourceLocation Use;
  LocalFinder Locals;
};

} // namespace

bool readsTheSameAt(const PolicyCall &Launch, StringRef Text, const Decl &Home,
                    const UnitText &Unit) {
  NameSet Names;
  for (const StringRef Word : wordsIn(Text))
    if (!Text.take_front(Word.data() - Text.data()).rtrim().ends_with("::"))
      Unit.addExpansions(Word, Names);
  // Their arguments take their places.
  if (const TemplateParameterList *Own = Home.getDescribedTemplateParams())
    for (const NamedDecl *Each : *Own)
      Names.erase(Each->getName());
  const MovedText Moved(Launch, Home);
  return all_of(Names.keys(), [&](StringRef Name) {
    return Unit.macroAt(Name, Home.getLocation()) ==
               Unit.macroAt(Name, Launch.Call.getBeginLoc()) &&
           Moved.keepsMeaningOf(Home.getASTContext().Idents.get(Name));
  });
}

} // namespace regtrim
