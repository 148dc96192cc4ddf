// Looks among a kernel's template arguments for the code that it runs.
#include "Launchers.h"

#include "regtrim/Source/Lambdas.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// The classes that a type or an instantiation is made from.
struct ClassesInArguments {
  DenseSet<const Decl *> Found;

  void add(ArrayRef<TemplateArgument> Arguments) {
    for (const TemplateArgument &Each : Arguments)
      if (Each.getKind() == TemplateArgument::Pack)
        add(Each.getPackAsArray());
      else if (Each.getKind() == TemplateArgument::Type)
        add(Each.getAsType());
  }

  void add(QualType Type) {
    const CXXRecordDecl *Class = Type.getNonReferenceType()
                                     ->getPointeeOrArrayElementType()
                                     ->getAsCXXRecordDecl();
    if (!Class || !Found.insert(Class->getCanonicalDecl()).second)
      return;
    addArgumentsOf(Class);
    if (Class->hasDefinition())
      for (const CXXBaseSpecifier &Base : Class->bases())
        add(Base.getType());
  }

  /// Those of the templates that \p Scope is, or is in.
  void addArgumentsOf(const DeclContext *Scope) {
    for (; Scope; Scope = Scope->getParent()) {
      if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(Scope))
        add(Class->getTemplateArgs().asArray());
      if (const auto *Function = dyn_cast<FunctionDecl>(Scope);
          Function && Function->getTemplateSpecializationArgs())
        add(Function->getTemplateSpecializationArgs()->asArray());
    }
  }

  bool hasClassOf(const FunctionDecl &Method) const {
    return Found.contains(cast<Decl>(Method.getParent())->getCanonicalDecl());
  }
};

bool isInSystemHeader(const FunctionDecl &Function) {
  return Function.getASTContext().getSourceManager().isInSystemHeader(
      Function.getLocation());
}

/// Parts of a framework may be among the user's files.
bool isInFramework(const FunctionDecl &Function) {
  StringRef Outermost;
  for (const DeclContext *Scope = &Function; Scope; Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope))
      Outermost = Space->getName();
  return isInSystemHeader(Function) ||
         is_contained({"Kokkos", "RAJA", "amrex", "thrust", "cub"}, Outermost);
}

} // namespace

const FunctionDecl *bodyLaunchedBy(ReachedFunctions Runs,
                                   const UnitText &Unit) {
  const FunctionDecl &Kernel = *Runs.front();
  auto SizeOf = [&](const FunctionDecl *Each) {
    return tokensIn(*Each->getBody(), Unit);
  };
  // Enough to work out the indices of a loop in three dimensions.
  constexpr size_t LargestLauncher = 150;
  auto OnlyForwards = [&](const FunctionDecl &Each) {
    return isInFramework(Each) || SizeOf(&Each) <= LargestLauncher;
  };
  if (!Kernel.isTemplateInstantiation() || !OnlyForwards(Kernel))
    return nullptr;

  ClassesInArguments Given;
  Given.addArgumentsOf(&Kernel);
  const auto Callables = to_vector(make_filter_range(Runs, [&](auto *Each) {
    return Each->getOverloadedOperator() == OO_Call &&
           Given.hasClassOf(*Each) && !isInSystemHeader(*Each);
  }));
  const FunctionDecl *Body = nullptr;
  for (const FunctionDecl *Each : Callables) {
    ClassesInArguments Wrapped;
    Wrapped.addArgumentsOf(Each->getParent());
    const bool IsWrapper =
        OnlyForwards(*Each) && any_of(Callables, [&](auto *Other) {
          return Other != Each && Wrapped.hasClassOf(*Other);
        });
    if (!IsWrapper && (!Body || SizeOf(Each) > SizeOf(Body)))
      Body = Each;
  }
  if (!Body || isLambdaCallOperator(Body) || isInFramework(Kernel))
    return Body;
  auto FileOf = [&](const FunctionDecl &Each) {
    return Unit.textOf(Each.getBody()->getBeginLoc()).first;
  };
  // A kernel that is written beside its function object, or takes a small one,
  // is tuned as a whole, so that it can be capped.
  return !OnlyForwards(*Body) && FileOf(*Body) != FileOf(Kernel) ? Body
                                                                 : nullptr;
}

} // namespace regtrim
