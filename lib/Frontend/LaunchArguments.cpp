#include "LaunchArguments.h"

#include "regtrim/Analysis/Origins.h"
#include "regtrim/Analysis/Spelling.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// How many definitions are followed; `int n = n;` would never end.
constexpr unsigned DeepestDefinition = 16;

std::optional<int64_t> compute(BinaryOperatorKind Operation, int64_t Left,
                               int64_t Right) {
  switch (Operation) {
  case BO_Add:
    return checkedAdd(Left, Right);
  case BO_Sub:
    return checkedSub(Left, Right);
  case BO_Mul:
    return checkedMul(Left, Right);
  case BO_Div:
    return Right > 0 ? std::optional(Left / Right) : std::nullopt;
  default:
    return std::nullopt;
  }
}

struct ArgumentReader {
  const HostConstants &Constants;
  const UnitText &Unit;
  ASTContext &Context;
  const FunctionDecl *Kernel; ///< Null if the unit does not define it.

  bool holds(QualType Type, int64_t Value) const {
    const unsigned Width = Context.getIntWidth(Type);
    return Type->isSignedIntegerOrEnumerationType()
               ? isIntN(Width, Value)
               : Value >= 0 && isUIntN(Width, Value);
  }

  /// An active `#if` branch may have replaced the usual definition.
  bool usesRedefinedMacro(SourceRange Range) const {
    const NameSet Names = Unit.activeNamesIn(Range);
    return any_of(Names.keys(),
                  [&](StringRef Name) { return Unit.isRedefined(Name); });
  }

  bool hasDirective(SourceRange Range) const {
    const SourceManager &SM = Context.getSourceManager();
    const CharSourceRange Text = SM.getExpansionRange(Range);
    const UnitText::File *File = Unit.fileOf(SM.getFileID(Text.getBegin()));
    return File &&
           any_of(File->Source.tokens({SM.getFileOffset(Text.getBegin()),
                                       SM.getFileOffset(Text.getEnd())}),
                  std::mem_fn(&RawToken::isDirective));
  }

  /// An enumerator without a value follows from those before it.
  bool mayBeRenumbered(const EnumConstantDecl &Wanted, unsigned Depth) const {
    const auto &Enum = cast<EnumDecl>(*Wanted.getDeclContext());
    const Expr *Start = nullptr;
    for (const EnumConstantDecl *Each : Enum.enumerators()) {
      if (Each->getInitExpr())
        Start = Each->getInitExpr();
      if (Each == &Wanted)
        break;
    }
    const SourceRange Before = {Enum.getBeginLoc(), Wanted.getLocation()};
    const NameSet Names = Unit.activeNamesIn(Before);
    return hasDirective(Before) ||
           any_of(Names.keys(),
                  [&](StringRef Name) { return Unit.mayDiffer(Name); }) ||
           (Start && mayVary(*Start, Depth + 1));
  }

  /// Stricter than for a block size, which __launch_bounds__ goes on to check:
  /// only numbers, operators and named constants are trusted.
  bool mayVary(const Expr &Constant, unsigned Depth) const {
    if (Depth > DeepestDefinition || Constants.textMayDiffer(Constant) ||
        Constants.variesByBuild(Constant) ||
        usesRedefinedMacro(Constant.getSourceRange()))
      return true;
    return anyNode(Constant, [&](const Stmt &Node) {
      if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(&Node))
        return !Size->isArgumentType() ||
               !isa<BuiltinType>(Size->getArgumentType().getTypePtr());
      const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
      if (!Ref)
        return !isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr,
                    FloatingLiteral, ParenExpr, CastExpr, UnaryOperator,
                    BinaryOperator, ConditionalOperator, ConstantExpr,
                    InitListExpr, SubstNonTypeTemplateParmExpr>(Node);
      // Another build may choose another specialisation of a class template.
      if (isa<ClassTemplateSpecializationDecl>(
              Ref->getDecl()->getDeclContext()->getRedeclContext()) ||
          isa<VarTemplateSpecializationDecl>(Ref->getDecl()))
        return true;
      if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(Ref->getDecl()))
        return mayBeRenumbered(*Enumerator, Depth);
      const Expr *Initial = Constants.fixedValueOf(*Ref);
      return !Initial || mayVary(*Initial, Depth + 1);
    });
  }

  /// The value, if no conversion or operation on the way wraps it.
  std::optional<int64_t> evaluate(const Expr &Value, bool &Varies,
                                  unsigned Depth) const {
    if (Depth > DeepestDefinition ||
        !Value.getType()->isIntegralOrEnumerationType())
      return std::nullopt;
    const Expr *Node = Value.IgnoreParens();
    std::optional<int64_t> Result;
    Varies |= Constants.textMayDiffer(Value) ||
              usesRedefinedMacro(Value.getSourceRange());
    if (const auto *Cast = dyn_cast<CastExpr>(Node)) {
      Result = evaluate(*Cast->getSubExpr(), Varies, Depth);
    } else if (APValue Constant;
               Node->isCXX11ConstantExpr(Context, &Constant) &&
               Constant.isInt()) {
      Varies |= mayVary(*Node, Depth);
      Result = Constant.getInt().tryExtValue();
    } else if (const Expr *Initial = Constants.fixedValueOf(*Node)) {
      Result = evaluate(*Initial, Varies, Depth + 1);
    } else if (const auto *Binary = dyn_cast<BinaryOperator>(Node)) {
      const auto Left = evaluate(*Binary->getLHS(), Varies, Depth);
      const auto Right = evaluate(*Binary->getRHS(), Varies, Depth);
      if (Left && Right)
        Result = compute(Binary->getOpcode(), *Left, *Right);
    }
    return Result && holds(Value.getType(), *Result) ? Result : std::nullopt;
  }

  /// The macro that \p Value is, if it stands for the same numbers in the
  /// kernel. With one definition, the host and the device agree on it too.
  std::string macroFor(const Expr &Value, bool Varies) const {
    const StringRef Macro = objectMacroOf(Value, Context);
    if (Macro.empty() || anyNode(Value, [](const Stmt &Node) {
          return isa<DeclRefExpr, UnaryExprOrTypeTraitExpr, ExplicitCastExpr>(
              Node);
        }))
      return "";
    // The macro may be the argument of another.
    const RawToken *Written = tokenAt(Value.getBeginLoc());
    if (Varies && (!Written || Written->Text != Macro))
      return "";
    NameSet Names;
    Unit.addExpansions(Macro, Names);
    for (const StringRef Name : Names.keys())
      if (Name.starts_with("__") ||
          (Unit.isMacro(Name) &&
           (Unit.isRedefined(Name) ||
            !Unit.isSameMacroAt(Name, Value.getBeginLoc(),
                                Kernel->getBody()->getBeginLoc()))))
        return "";
    const bool IsOperand =
        !Varies &&
        isa<IntegerLiteral, CXXBoolLiteralExpr, ParenExpr, UnaryOperator>(
            Value);
    return IsOperand ? Macro.str() : ("(" + Macro + ")").str();
  }

  const RawToken *tokenAt(SourceLocation Loc) const {
    const auto [Id, Offset] =
        Context.getSourceManager().getDecomposedExpansionLoc(Loc);
    const UnitText::File *File = Unit.fileOf(Id);
    return File ? &File->Source.tokenAt(Offset) : nullptr;
  }

  /// The full name of a constant that the kernel can see, or empty.
  std::string fullNameOf(const ValueDecl &Constant) const {
    const SourceManager &SM = Context.getSourceManager();
    const DeclContext *Scope = Constant.getDeclContext();
    if (isa<EnumDecl>(Scope))
      Scope = Scope->getParent();
    const auto *Variable = dyn_cast<VarDecl>(&Constant);
    const Expr *Initial = Variable ? Variable->getAnyInitializer() : nullptr;
    if (!Scope->getRedeclContext()->isFileContext() ||
        Constant.isInAnonymousNamespace() || (Variable && !Initial) ||
        !SM.isBeforeInTranslationUnit(
            SM.getExpansionLoc(Initial ? Initial->getEndLoc()
                                       : Constant.getLocation()),
            Kernel->getBody()->getBeginLoc()))
      return "";
    const std::string Name = Constant.getQualifiedNameAsString();
    return mayHide(StringRef(Name).split("::").first) ? "::" + Name : Name;
  }

  /// Whether \p Global may mean something else at the top of the kernel.
  bool mayHide(StringRef Global) const {
    auto IsNamesake = [&](const NamedDecl *Each) {
      return Each->getIdentifier() && Each->getName() == Global;
    };
    const FunctionDecl &Written = writtenAs(*Kernel);
    const TemplateParameterList *Template =
        Written.getDescribedTemplateParams();
    return !Kernel->getDeclContext()->getRedeclContext()->isTranslationUnit() ||
           any_of(Written.parameters(), IsNamesake) ||
           (Template && any_of(*Template, IsNamesake));
  }

  /// Follows \p Value through local copies to something that has a name.
  std::string nameFor(const Expr &Value, bool Varies) const {
    const Expr *Node = &Value;
    for (unsigned Depth = 0; Node && Depth < DeepestDefinition; ++Depth) {
      // A conversion that keeps this build's value may change another's.
      const Expr *Written = Node->IgnoreImpCasts();
      if (!Context.hasSameUnqualifiedType(Written->getType(),
                                          Node->getType()) &&
          Context.getIntWidth(Node->getType()) < 32)
        return "";
      if (std::string Macro = macroFor(*Written, Varies); !Macro.empty())
        return Macro;
      const auto *Ref = dyn_cast<DeclRefExpr>(Written);
      if (!Ref || (Varies && Constants.textMayDiffer(*Ref)))
        return "";
      const auto *Variable = dyn_cast<VarDecl>(Ref->getDecl());
      if (!Variable || !Variable->isLocalVarDecl())
        return Varies ? "" : fullNameOf(*Ref->getDecl());
      if (Varies && usesRedefinedMacro(Ref->getSourceRange()))
        return "";
      Node = Constants.fixedValueOf(*Ref);
    }
    return "";
  }

  /// \p ListMayDiffer: another build may pass more or fewer arguments.
  Launch::Argument read(const Expr &Given, bool ListMayDiffer) const {
    const auto *Default = dyn_cast<CXXDefaultArgExpr>(&Given);
    const Expr &Value = Default ? *Default->getExpr() : Given;
    Launch::Argument Result;
    Result.Value = evaluate(Value, Result.VariesByBuild, 0);
    if (Result.Value && Kernel && !ListMayDiffer)
      Result.Name = nameFor(Value, Result.VariesByBuild);
    Result.VariesByBuild |= ListMayDiffer;
    return Result;
  }

  /// Whether an #if, or a macro that one changes, may shift the arguments.
  bool listMayDiffer(const CUDAKernelCallExpr &Call) const {
    const NameSet Names = Unit.activeNamesIn(Call.getSourceRange());
    const bool HasDefault =
        any_of(Call.arguments(), IsaPred<CXXDefaultArgExpr>);
    return hasDirective(Call.getSourceRange()) ||
           any_of(Names.keys(), [&](StringRef Name) {
             const bool Differs =
                 Unit.isConfigurable(Name) || Unit.isRedefined(Name);
             return Differs && (HasDefault || Call.getRParenLoc().isMacroID());
           });
  }
};

} // namespace

std::vector<Launch::Argument> argumentsOf(const CUDAKernelCallExpr &Call,
                                          const HostConstants &Constants,
                                          const ParsedUnit &Parsed) {
  if (Call.isInstantiationDependent() || Call.containsErrors())
    return {};
  const FunctionDecl *Kernel = Call.getDirectCallee()->getDefinition();
  const ArgumentReader Reader = {Constants, Parsed.Text, Parsed.Context,
                                 Kernel && Kernel->getBody() ? Kernel
                                                             : nullptr};
  const bool ListMayDiffer = Reader.listMayDiffer(Call);
  std::vector<Launch::Argument> Arguments;
  for (const Expr *Each : Call.arguments())
    Arguments.push_back(Reader.read(*Each, ListMayDiffer));
  return Arguments;
}

} // namespace regtrim
