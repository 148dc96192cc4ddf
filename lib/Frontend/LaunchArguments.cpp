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
        Unit.mayGainTerms(Constant.getSourceRange()) ||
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
              Unit.mayGainTerms(Value.getSourceRange()) ||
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
  StringRef macroFor(const Expr &Value, bool Varies) const {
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
    return Macro;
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

  /// Whether a macro, or a constant from outside the function, gives \p Value.
  bool restsOnName(const Expr &Value, unsigned Depth) const {
    const SourceManager &SM = Context.getSourceManager();
    return Depth > DeepestDefinition || anyNode(Value, [&](const Stmt &Node) {
             if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node)) {
               const Expr *Initial = localValueOf(*Ref);
               return !Initial || restsOnName(*Initial, Depth + 1);
             }
             const RawToken *Spelled =
                 tokenAt(SM.getSpellingLoc(Node.getBeginLoc()));
             return Spelled && Spelled->isDirective();
           });
  }

  const Expr *localValueOf(const DeclRefExpr &Ref) const {
    const auto *Variable = dyn_cast<VarDecl>(Ref.getDecl());
    return Variable && Variable->isLocalVarDecl() ? Constants.fixedValueOf(Ref)
                                                  : nullptr;
  }

  /// How a value is written for the kernel.
  struct Writing {
    bool Varies = false;
    /// An operator takes it, so its type matters as well as its value.
    bool KeepsType = false;
    unsigned Depth = 0;
  };

  /// \p Value as it is written, with each local replaced by its definition.
  /// Empty if the kernel cannot say it.
  std::string textOf(const Expr &Value, Writing How) const {
    const Expr &Node = *Value.IgnoreImpCasts();
    if (Unit.mayGainTerms(Node.getSourceRange()))
      return "";
    if (const StringRef Macro = macroFor(Node, How.Varies); !Macro.empty())
      return Macro.str();
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node)) {
      const Expr *Initial = localValueOf(*Ref);
      if (How.Varies && (!Initial || Constants.textMayDiffer(*Ref) ||
                         usesRedefinedMacro(Ref->getSourceRange())))
        return "";
      // A macro that leads to the name may be edited to lead elsewhere.
      if (!objectMacroOf(Node, Context).empty())
        return "";
      ++How.Depth;
      return Initial ? nameFor(*Initial, How) : fullNameOf(*Ref->getDecl());
    }
    if (Node.getExprLoc().isMacroID())
      return "";
    const RawToken *Token = tokenAt(Node.getExprLoc());
    if (isa<IntegerLiteral>(Node))
      return Token && !Token->isWord() ? Token->Text.str() : "";
    auto Around = [&](const Twine &Before, const Expr *Inner,
                      const Twine &After) {
      const std::string Text = textOf(*Inner, {How.Varies, true, How.Depth});
      return Text.empty() ? "" : (Before + Text + After).str();
    };
    if (const auto *Paren = dyn_cast<ParenExpr>(&Node))
      return Paren->getLParen().isFileID()
                 ? Around("(", Paren->getSubExpr(), ")")
                 : "";
    const auto *Binary = dyn_cast<BinaryOperator>(&Node);
    if (!Binary || !(Binary->isAdditiveOp() || Binary->isMultiplicativeOp() ||
                     Binary->isShiftOp()))
      return "";
    const std::string Left =
        Around("", Binary->getLHS(), " " + Binary->getOpcodeStr() + " ");
    return Left.empty() ? "" : Around(Left, Binary->getRHS(), "");
  }

  /// An argument or an initialiser as an operand that the kernel can use.
  std::string nameFor(const Expr &Value, Writing How) const {
    const Expr &Written = *Value.IgnoreImpCasts();
    const QualType From = Written.getType(), To = Value.getType();
    const bool Converts = !Context.hasSameUnqualifiedType(From, To);
    // A conversion that keeps this build's value may change another's.
    if (How.Depth > DeepestDefinition ||
        (Converts && Context.getIntWidth(To) < 32))
      return "";
    const std::string Text = textOf(Written, How);
    if (Text.empty())
      return "";
    // Compilers warn of an int that is compared with an unsigned constant.
    const bool GainsSign = To->isSignedIntegerType() &&
                           !From->isEnumeralType() &&
                           From->isUnsignedIntegerType();
    if (Converts && (How.KeepsType || GainsSign))
      return "static_cast<" +
             To.getCanonicalType().getUnqualifiedType().getAsString() + ">(" +
             Text + ")";
    // A macro may come to hold a sum.
    const bool IsOperand = isa<DeclRefExpr, IntegerLiteral, CXXBoolLiteralExpr,
                               ParenExpr, UnaryOperator>(Written) &&
                           (!(How.Varies || How.KeepsType) ||
                            macroFor(Written, How.Varies).empty());
    return IsOperand ? Text : "(" + Text + ")";
  }

  /// \p ListMayDiffer: another build may pass more or fewer arguments.
  Launch::Argument read(const Expr &Given, bool ListMayDiffer) const {
    const auto *Default = dyn_cast<CXXDefaultArgExpr>(&Given);
    const Expr &Value = Default ? *Default->getExpr() : Given;
    Launch::Argument Result;
    Result.Value = evaluate(Value, Result.VariesByBuild, 0);
    if (!Result.Value)
      return Result;
    // A number would go stale when the constant behind it is edited.
    const bool NeedsName = Result.VariesByBuild || restsOnName(Value, 0);
    if (NeedsName && Kernel && !ListMayDiffer)
      Result.Name = nameFor(Value, {.Varies = Result.VariesByBuild});
    Result.VariesByBuild = NeedsName || ListMayDiffer;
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
