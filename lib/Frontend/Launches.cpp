#include "regtrim/Frontend/Launches.h"

#include "regtrim/Analysis/FunctionView.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// Evaluates launch arguments, through local variables that never change.
struct SizeEvaluator {
  const ParsedUnit &Parsed;
  const FunctionView *Host; ///< Null if its variables cannot be trusted.

  bool isConfigurable(SourceLocation Loc) const {
    const SourceManager &SM = Parsed.Context.getSourceManager();
    if (Loc.isFileID())
      return false;
    if (SM.isMacroArgExpansion(Loc))
      return isConfigurable(SM.getImmediateSpellingLoc(Loc));
    return Parsed.Text.isConfigurable(Lexer::getImmediateMacroName(
               Loc, SM, Parsed.Context.getLangOpts())) ||
           isConfigurable(SM.getImmediateExpansionRange(Loc).getBegin());
  }

  /// Whether the text of \p Node has an #if, or a name that one redeclares.
  bool textMayDiffer(const Stmt &Node) const {
    const SourceManager &SM = Parsed.Context.getSourceManager();
    if (Node.getBeginLoc().isInvalid())
      return false;
    const CharSourceRange Range = SM.getExpansionRange(Node.getSourceRange());
    const UnitText::File *File =
        Parsed.Text.fileOf(SM.getFileID(Range.getBegin()));
    return File &&
           any_of(File->Source.tokens({SM.getFileOffset(Range.getBegin()),
                                       SM.getFileOffset(Range.getEnd()) + 1}),
                  [&](const RawToken &Token) {
                    return Token.isDirective() ||
                           Parsed.Text.mayDiffer(Token.Text);
                  });
  }

  /// Whether every build instantiates \p Template with the same numbers.
  bool hasOnlyLiteralArguments(const Decl &Template) const {
    const auto *Named = dyn_cast<NamedDecl>(&Template);
    if (!Named || !Named->getIdentifier() ||
        Parsed.Text.occursInInactiveCode(Named->getName()))
      return false;
    for (const UnitText::File &File : make_second_range(Parsed.Text.files())) {
      const ArrayRef<RawToken> Tokens = File.Source.tokens();
      for (const auto [Index, Token] : enumerate(Tokens)) {
        if (is_contained(map_range(Token.Parts, std::mem_fn(&RawToken::Text)),
                         Named->getName()))
          return false;
        if (Token.Text != Named->getName())
          continue;
        const ArrayRef<RawToken> Rest = Tokens.drop_front(Index + 1);
        const bool IsDeclaration = Index && Tokens[Index - 1].isWord();
        if (Rest.empty() || Rest.front().Text != "<"
                ? !IsDeclaration
                : any_of(
                      Rest.take_until([](const RawToken &Each) {
                        return Each.Text == ">";
                      }),
                      [&](const RawToken &Each) {
                        return Each.isWord() &&
                               !Parsed.Context.Idents.get(Each.Text).isKeyword(
                                   Parsed.Context.getLangOpts());
                      }))
          return false;
      }
    }
    return true;
  }

  /// Whether another build may give a constant expression another value.
  bool variesByBuild(const Stmt &Node, unsigned Depth = 0) const {
    constexpr unsigned DeepestCall = 8;
    if (const auto *Parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(&Node))
      return !hasOnlyLiteralArguments(*Parameter->getAssociatedDecl());
    if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
      const FunctionDecl *Callee = Call->getDirectCallee();
      if (!Callee || !Callee->hasBody() || Depth > DeepestCall ||
          textMayDiffer(*Callee->getBody()) ||
          variesByBuild(*Callee->getBody(), Depth + 1))
        return true;
    }
    if (isa<IntegerLiteral, DeclRefExpr>(Node) &&
        isConfigurable(Node.getBeginLoc()))
      return true;
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node)) {
      const Expr *Value = nullptr;
      if (const auto *Variable = dyn_cast<VarDecl>(Ref->getDecl()))
        Value = Variable->getAnyInitializer();
      if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(Ref->getDecl()))
        Value = Enumerator->getInitExpr();
      return Value && (isRedeclaredElsewhere(*Ref->getDecl()) ||
                       textMayDiffer(*Value) || variesByBuild(*Value, Depth));
    }
    return any_of(Node.children(), [&](const Stmt *Child) {
      return Child && variesByBuild(*Child, Depth);
    });
  }

  bool isRedeclaredElsewhere(const ValueDecl &Constant) const {
    return Parsed.Text.isDeclaredInInactiveCode(Constant.getName());
  }

  const Expr *fixedValueOf(const Expr &Node) const {
    const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
    const auto *Variable = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
    if (!Variable || isa<ParmVarDecl>(Variable))
      return nullptr;
    const Local *Own = Host ? Host->Variables.find(Variable) : nullptr;
    const bool Fixed =
        Variable->getType().isConstQualified()
            ? !isRedeclaredElsewhere(*Variable)
            : Own && Own->isTracked() && !Own->isWrittenIn(Host->Text.body());
    return Fixed ? Variable->getAnyInitializer() : nullptr;
  }

  std::optional<int64_t> integer(const Expr &Value) const {
    if (const auto Constant = Value.getIntegerConstantExpr(Parsed.Context))
      return textMayDiffer(Value) || variesByBuild(Value)
                 ? std::nullopt
                 : Constant->tryExtValue();
    const Expr *Node = Value.IgnoreParenImpCasts();
    if (!Node->getType()->isIntegerType() ||
        Parsed.Context.getIntWidth(Node->getType()) < 32)
      return std::nullopt;
    if (const Expr *Initial = fixedValueOf(*Node))
      return integer(*Initial);
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    const auto Left = Binary ? small(*Binary->getLHS()) : std::nullopt;
    const auto Right = Left ? small(*Binary->getRHS()) : std::nullopt;
    if (!Left || !Right)
      return std::nullopt;
    switch (Binary->getOpcode()) {
    case BO_Add:
      return int64_t{*Left} + *Right;
    case BO_Mul:
      return int64_t{*Left} * *Right;
    case BO_Div:
      return *Right ? std::optional(*Left / *Right) : std::nullopt;
    default:
      return std::nullopt;
    }
  }

  /// A value that every integer type here holds exactly.
  std::optional<int> small(const Expr &Value) const {
    const auto Number = integer(Value);
    if (!Number || !isUInt<20>(*Number))
      return std::nullopt;
    return static_cast<int>(*Number);
  }

  std::optional<int> threads(const Expr &Block) const {
    const Expr *Node = Block.IgnoreImplicit()->IgnoreParens();
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Node))
      return threads(*Cast->getSubExpr());
    if (const Expr *Initial = fixedValueOf(*Node))
      return threads(*Initial);
    const auto *Construct = dyn_cast<CXXConstructExpr>(Node);
    if (!Construct ||
        (Construct->getNumArgs() > 1 && textMayDiffer(*Construct)))
      return std::nullopt;
    if (Construct->getConstructor()->isCopyOrMoveConstructor())
      return threads(*Construct->getArg(0));
    int64_t Product = 1;
    for (const Expr *Extent : Construct->arguments()) {
      const auto Length = small(*Extent);
      Product *= Length.value_or(0);
      if (!Product || Product > 1024)
        return std::nullopt;
    }
    return static_cast<int>(Product);
  }
};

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
    if (onlyInspects(Call->getDirectCallee()))
      for (const Expr *Argument : Call->arguments())
        Callees.insert(Argument->IgnoreParenCasts());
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
    if (!Kernel || (Inside && Inside->isDependentContext()))
      return true;
    const SizeEvaluator Sizes = {Parsed, viewOfHost()};
    const CallExpr &Shape = *Call->getConfig();
    Launch Found = {nameOfKernel(*Kernel).Signature,
                    locate(Call->getBeginLoc(), Parsed.Context),
                    {},
                    {}};
    if (Shape.getNumArgs() > 2 && !Shape.isInstantiationDependent() &&
        !Call->containsErrors()) {
      Found.Threads = Sizes.threads(*Shape.getArg(1));
      Found.DynamicShared = Sizes.small(*Shape.getArg(2));
    }
    Result.Launches.push_back(std::move(Found));
    return true;
  }

  /// Finds mentions of kernels in code that this parse does not show.
  void findUnexplained() {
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
