#include "regtrim/Frontend/Launches.h"

#include "HostConstants.h"
#include "LaunchArguments.h"
#include "regtrim/Analysis/LaunchShape.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// These look at a kernel and cannot launch it.
bool onlyInspects(const FunctionDecl *Callee) {
  const StringRef Name =
      Callee && Callee->getIdentifier() ? Callee->getName() : "";
  return Name.starts_with("cudaFunc") || Name.starts_with("cudaOccupancy");
}

struct Surveyor : ConstDynamicRecursiveASTVisitor {
  const ParsedUnit &Parsed;
  const SourceManager &SM;
  LaunchSurvey Result;
  const FunctionDecl *Inside = nullptr;
  std::map<const FunctionDecl *, FunctionView> Views;
  CallGraph Calls;
  DenseSet<const Expr *> Callees;
  DenseSet<SourceLocation> Explained;
  NameSet KernelNames;
  /// The launches that templates hold, and those that an instantiation does.
  std::map<SourceLocation, std::string> InTemplates;
  DenseSet<SourceLocation> Surveyed;

  explicit Surveyor(const ParsedUnit &Parsed)
      : Parsed(Parsed), SM(Parsed.Context.getSourceManager()) {
    ShouldVisitTemplateInstantiations = true;
  }

  void addRoute(StringRef Name, StringRef How, const Location &Where) {
    Result.OtherRoutes.try_emplace(
        Name.str(),
        formatv("{0} at {1}:{2}", How, displayPath(Where.File), Where.Line));
  }

  bool TraverseDecl(const Decl *Node) override {
    if (!Node || SM.isInSystemHeader(Node->getLocation()))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(Node);
    const FunctionDecl *Outer =
        std::exchange(Inside, Function ? Function : Inside);
    ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
    Inside = Outer;
    return true;
  }

  bool VisitNamedDecl(const NamedDecl *Named) override {
    Explained.insert(SM.getSpellingLoc(Named->getLocation()));
    const auto *Function = dyn_cast<FunctionDecl>(Named);
    if (!Function || !isKernel(*Function) || !Function->getIdentifier())
      return true;
    KernelNames.insert(Function->getName());
    if (Function->getTemplateSpecializationKind() >=
        TSK_ExplicitInstantiationDeclaration)
      Explained.insert(SM.getSpellingLoc(Function->getPointOfInstantiation()));
    return true;
  }

  bool VisitMemberExpr(const MemberExpr *Member) override {
    Explained.insert(SM.getSpellingLoc(Member->getMemberLoc()));
    return true;
  }

  bool VisitCallExpr(const CallExpr *Call) override {
    Callees.insert(Call->getCallee()->IgnoreParenImpCasts());
    if (!onlyInspects(Call->getDirectCallee()))
      return true;
    for (const Expr *Argument : Call->arguments()) {
      Callees.insert(Argument->IgnoreParenCasts());
      if (const auto *Ref = dyn_cast<DeclRefExpr>(Argument->IgnoreParenCasts());
          Ref && isa<FunctionDecl>(Ref->getDecl()))
        Result.Inspected.insert(Ref->getDecl()->getNameAsString());
    }
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    Explained.insert(SM.getSpellingLoc(Ref->getLocation()));
    const auto *Function = dyn_cast<FunctionDecl>(Ref->getDecl());
    if (Function && Function->getIdentifier() && !Callees.contains(Ref))
      addRoute(Function->getName(), "its address is taken",
               locate(Ref->getLocation(), Parsed.Context));
    return true;
  }

  const FunctionView *viewOfHost() {
    if (!Inside || !FunctionText::whyNotEditable(*Inside, Parsed.Text).empty())
      return nullptr;
    // A statement that Clang dropped may have changed any variable in it; the
    // view finds the names that are left unexplained.
    return &Views.try_emplace(Inside, *Inside, Parsed.Text, Calls, NameSet())
                .first->second;
  }

  bool VisitCUDAKernelCallExpr(const CUDAKernelCallExpr *Call) override {
    const FunctionDecl *Kernel = Call->getDirectCallee();
    if (!Kernel)
      return true;
    if (Inside && Inside->isDependentContext()) {
      InTemplates[Call->getBeginLoc()] = Kernel->getNameAsString();
      return true;
    }
    Surveyed.insert(Call->getBeginLoc());
    // What is known and edited at a launch rests on its being host code.
    if (Inside && (isKernel(*Inside) || Inside->hasAttr<CUDADeviceAttr>()) &&
        isDeviceLaunch(*Call)) {
      addRoute(Kernel->getNameAsString(), "device code launches it",
               locate(Call->getBeginLoc(), Parsed.Context));
      return true;
    }
    const HostConstants Constants(Parsed, viewOfHost());
    const ArrayRef<const Expr *> Shape = shapeOf(*Call);
    Launch Found = {nameOfKernel(*Kernel).Signature,
                    locate(Call->getBeginLoc(), Parsed.Context),
                    {},
                    {},
                    SM.getFileOffset(SM.getExpansionLoc(Call->getBeginLoc())),
                    argumentsOf(*Call, Constants, Parsed),
                    Kernel->getNameAsString()};
    if (Shape.size() > 2 && !Call->getConfig()->isInstantiationDependent() &&
        !Call->containsErrors()) {
      Found.Threads = Constants.threads(*Shape[1]);
      Found.DynamicShared = Constants.small(*Shape[2]);
    }
    Result.Launches.push_back(std::move(Found));
    return true;
  }

  /// Finds mentions of kernels in code that this parse does not show.
  void findUnexplained() {
    for (const auto &[Loc, Name] : InTemplates)
      if (!Surveyed.contains(Loc))
        addRoute(Name, "code that this build leaves out launches it",
                 locate(Loc, Parsed.Context));
    for (const auto &[Id, File] : Parsed.Text.files())
      for (const RawToken &Outer : File.Source.tokens())
        for (const RawToken &Token :
             Outer.isDirective() ? ArrayRef(Outer.Parts) : ArrayRef(Outer))
          if (KernelNames.contains(Token.Text) &&
              (Outer.Is == Directive::None || Outer.Is == Directive::Define) &&
              (!Explained.contains(SM.getComposedLoc(Id, Token.Begin)) ||
               (Outer.isDirective() &&
                Parsed.Text.occursInInactiveCode(Token.Text))))
            addRoute(Token.Text, "code that this build leaves out names it",
                     File.Source.locate(Token.Begin));
  }
};

} // namespace

LaunchSurvey surveyLaunches(const ParsedUnit &Parsed) {
  Surveyor Visitor(Parsed);
  for (const Decl *Each : Parsed.declarations())
    Visitor.TraverseDecl(Each);
  Visitor.findUnexplained();
  return std::move(Visitor.Result);
}

KernelName nameOfKernel(const FunctionDecl &Kernel) {
  const std::unique_ptr<MangleContext> Mangler(
      Kernel.getASTContext().createMangleContext());
  if (Kernel.isInvalidDecl() || !Mangler->shouldMangleDeclName(&Kernel))
    return demangleKernel(Kernel.getNameAsString());
  std::string Symbol;
  raw_string_ostream Out(Symbol);
  Mangler->mangleName(GlobalDecl(&Kernel, KernelReferenceKind::Kernel), Out);
  return demangleKernel(Symbol);
}

} // namespace regtrim
