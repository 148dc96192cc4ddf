// Spells the size of a block for the kernel, with its macros and constants.
#include "BlockSpelling.h"

#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/Spelling.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// Local variables are written out up to this depth and length.
constexpr unsigned DeepestDefinition = 8;
constexpr size_t LongestText = 200;

const FunctionDecl *definitionOf(const FunctionDecl &Kernel) {
  const FunctionDecl *Definition = Kernel.getDefinition();
  return Definition && Definition->getBody() ? Definition : nullptr;
}

struct SizeSpeller {
  HostConstants &Constants;
  const UnitText &Unit;
  ASTContext &Context;
  const FunctionDecl *Kernel; ///< Null if the unit does not define it.
  const DeclRefExpr &Callee;  ///< The kernel's name in the launch.
  SourceLocation LaunchLoc;   ///< Of that launch's configuration.
  /// By the definition of a local variable.
  mutable std::map<const Expr *, bool> RestsOnName = {};

  /// Whether each file that includes the kernel may have its own \p Definition.
  /// Their copies of the kernel must not differ in their bounds.
  bool isIncludersOwn(SourceLocation Definition) const {
    const SourceManager &SM = Context.getSourceManager();
    return SM.isInMainFile(SM.getExpansionLoc(Definition)) &&
           !SM.isInMainFile(SM.getExpansionLoc(Kernel->getLocation()));
  }

  /// Whether an #if may leave out \p Definition with \p Use, but keep the
  /// kernel.
  bool mayGoWithout(SourceLocation Definition, SourceLocation Use) const {
    return any_of(Unit.branchesAround(Definition), [&](const auto *Each) {
      return is_contained(Unit.branchesAround(Use), Each) &&
             !is_contained(Unit.branchesAround(Kernel->getLocation()), Each);
    });
  }

  /// The macro that \p Value is, if it stands for the same numbers in the
  /// kernel. With one definition, the host and the device agree on it too.
  StringRef macroFor(const Expr &Value) const {
    const StringRef Macro = objectMacroOf(Value, Context);
    if (Macro.empty() || anyNode(Value, [&](const Stmt &Node) {
          if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
            return fullNameOf(*Ref) != Ref->getDecl()->getName();
          return isa<UnaryExprOrTypeTraitExpr, ExplicitCastExpr>(Node);
        }))
      return "";
    const NameSet Names = Unit.expansionsOf(Macro);
    for (const StringRef Name : Names.keys())
      if (Name.starts_with("__") ||
          (Unit.isMacro(Name) &&
           (Unit.isRedefined(Name) ||
            any_of(Unit.placesOfMacro(Name),
                   [&](SourceLocation Place) {
                     return isIncludersOwn(Place) ||
                            mayGoWithout(Place, Value.getBeginLoc());
                   }) ||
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
  std::string fullNameOf(const DeclRefExpr &Ref) const {
    const ValueDecl &Constant = *Ref.getDecl();
    const SourceManager &SM = Context.getSourceManager();
    const DeclContext *Scope = Constant.getDeclContext();
    if (isa<EnumDecl>(Scope))
      Scope = Scope->getParent();
    const auto *Variable = dyn_cast<VarDecl>(&Constant);
    const Expr *Initial = Variable ? Variable->getAnyInitializer() : nullptr;
    // A bound may also name a public member of a plain class.
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
        Class && Class->getIdentifier() && Constant.getAccess() == AS_public &&
        !isa<ClassTemplateSpecializationDecl>(Class))
      Scope = Class->getDeclContext();
    if (!Scope->getRedeclContext()->isFileContext() ||
        isa<VarTemplateSpecializationDecl>(Constant) ||
        isIncludersOwn(Constant.getLocation()) ||
        mayGoWithout(Constant.getLocation(), Ref.getLocation()) ||
        (Variable &&
         (!Initial || !Variable->isUsableInConstantExpressions(Context))) ||
        !SM.isBeforeInTranslationUnit(
            SM.getExpansionLoc(Initial ? Initial->getEndLoc()
                                       : Constant.getLocation()),
            Kernel->getBody()->getBeginLoc()))
      return "";
    PrintingPolicy Policy = Context.getPrintingPolicy();
    Policy.SuppressUnwrittenScope = true;
    std::string Name;
    raw_string_ostream Out(Name);
    Constant.printQualifiedName(Out, Policy);
    // Without its unnamed namespace, the name may be another's.
    if (Constant.isInAnonymousNamespace() &&
        (Name != Constant.getName() || !Context.getTranslationUnitDecl()
                                            ->lookup(Constant.getDeclName())
                                            .empty()))
      return "";
    if (Scope->getRedeclContext()->Equals(
            Kernel->getDeclContext()->getRedeclContext()) &&
        Constant.getDeclContext()->getRedeclContext()->isFileContext() &&
        !isParameter(Constant.getName()))
      return Constant.getName().str();
    return mayHide(StringRef(Name).split("::").first) ? "::" + Name : Name;
  }

  bool isParameter(StringRef Name) const {
    auto IsNamesake = [&](const NamedDecl *Each) {
      return Each->getIdentifier() && Each->getName() == Name;
    };
    const FunctionDecl &Written = writtenAs(*Kernel);
    const TemplateParameterList *Template =
        Written.getDescribedTemplateParams();
    return any_of(Written.parameters(), IsNamesake) ||
           (Template && any_of(*Template, IsNamesake));
  }

  /// Whether \p Global may mean something else at the top of the kernel.
  bool mayHide(StringRef Global) const {
    return !Kernel->getDeclContext()->getRedeclContext()->isTranslationUnit() ||
           isParameter(Global);
  }

  /// Whether a macro, a constant or a template's parameter gives \p Value.
  bool restsOnName(const Expr &Value) const {
    const SourceManager &SM = Context.getSourceManager();
    // A number in the macro that holds the launch has no name of its own.
    const RawToken *LaunchText = tokenAt(SM.getSpellingLoc(LaunchLoc));
    return anyNode(Value, [&](const Stmt &Node) {
      if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node)) {
        const Expr *Initial = localValueOf(*Ref);
        return !Initial || isLocalConstant(*Ref) ||
               definitionRestsOnName(*Initial);
      }
      if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(&Node))
        return !isa<BuiltinType>(Size->getTypeOfArgument().getTypePtr());
      const RawToken *Spelled = tokenAt(SM.getSpellingLoc(Node.getBeginLoc()));
      return isa<SubstNonTypeTemplateParmExpr>(Node) ||
             (Spelled && Spelled->isDirective() && Spelled != LaunchText);
    });
  }

  bool definitionRestsOnName(const Expr &Initial) const {
    if (const auto [Known, IsNew] = RestsOnName.try_emplace(&Initial, true);
        !IsNew)
      return Known->second;
    const bool Result = restsOnName(Initial);
    return RestsOnName[&Initial] = Result;
  }

  static bool isLocalConstant(const DeclRefExpr &Ref) {
    return !isa<ParmVarDecl>(Ref.getDecl()) && Ref.getType().isConstQualified();
  }

  const Expr *localValueOf(const DeclRefExpr &Ref) const {
    const auto *Variable = dyn_cast<VarDecl>(Ref.getDecl());
    return Variable && Variable->isLocalVarDeclOrParm()
               ? Constants.definitionOf(Ref)
               : nullptr;
  }

  /// The kernel's template parameter that the launch gives \p Value, or empty.
  StringRef parameterGiven(const Expr &Value) const {
    const TemplateParameterList *Parameters =
        writtenAs(*Kernel).getDescribedTemplateParams();
    if (!Parameters || Parameters->hasParameterPack())
      return "";
    auto WordOf = [&](const Expr &Node) {
      const SourceManager &SM = Context.getSourceManager();
      const RawToken *Token = tokenAt(Node.getBeginLoc());
      const CharSourceRange Text = SM.getExpansionRange(Node.getSourceRange());
      return Token && Token->isWord() && Text.getBegin() == Text.getEnd() &&
                     (Node.getBeginLoc().isFileID() ||
                      !objectMacroOf(Node, Context).empty())
                 ? Token->Text
                 : "";
    };
    for (const auto [Parameter, Argument] :
         zip(*Parameters, Callee.template_arguments()))
      if (Argument.getArgument().getKind() == TemplateArgument::Expression &&
          !WordOf(Value).empty() &&
          WordOf(Value) == WordOf(*Argument.getSourceExpression()) &&
          Constants.integer(Value) ==
              Constants.integer(*Argument.getSourceExpression()) &&
          cast<NonTypeTemplateParmDecl>(Parameter)->getType()->isIntegerType())
        return Parameter->getName();
    return "";
  }

  /// How a value is written for the kernel.
  struct Writing {
    /// An operator takes it, so its type matters as well as its value.
    bool KeepsType = false;
    unsigned Depth = 0;
  };

  /// \p Value as it is written, with each local replaced by its definition.
  /// Empty if the kernel cannot say it.
  std::string textOf(const Expr &Value, Writing How) const {
    if (const StringRef Parameter = parameterGiven(Value); !Parameter.empty())
      return Parameter.str();
    const Expr &Node = *Value.IgnoreImpCasts();
    if (Unit.mayGainTerms(Node.getSourceRange()))
      return "";
    if (const StringRef Macro = macroFor(Node); !Macro.empty())
      return Macro.str();
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node)) {
      const Expr *Initial = localValueOf(*Ref);
      // A number would go stale when the local constant is edited.
      if (Initial && isLocalConstant(*Ref) && !restsOnName(*Initial))
        return "";
      // A macro that leads to the name may be edited to lead elsewhere.
      if (!objectMacroOf(Node, Context).empty())
        return "";
      ++How.Depth;
      return Initial ? nameFor(*Initial, How) : fullNameOf(*Ref);
    }
    if (Node.getExprLoc().isMacroID())
      return "";
    const RawToken *Token = tokenAt(Node.getExprLoc());
    if (isa<IntegerLiteral>(Node))
      return Token && !Token->isWord() ? Token->Text.str() : "";
    auto Around = [&](const Twine &Before, const Expr *Inner,
                      const Twine &After) {
      const std::string Text =
          textOf(*Inner, {.KeepsType = true, .Depth = How.Depth});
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

  /// An initialiser as an operand that the kernel can use.
  std::string nameFor(const Expr &Value, Writing How) const {
    const Expr &Written = *Value.IgnoreImpCasts();
    const QualType From = Written.getType(), To = Value.getType();
    const bool Converts = !Context.hasSameUnqualifiedType(From, To);
    // A conversion that keeps this build's value may change another's.
    if (How.Depth > DeepestDefinition ||
        (Converts && Context.getIntWidth(To) < 32))
      return "";
    const std::string Text = textOf(Value, How);
    if (Text.empty() || Text.size() > LongestText)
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
                           (!How.KeepsType || macroFor(Written).empty());
    return IsOperand ? Text : "(" + Text + ")";
  }
};

} // namespace

std::optional<std::string> spellBlock(const HostConstants::Shape &Block,
                                      const DeclRefExpr &Callee,
                                      SourceLocation LaunchLoc,
                                      HostConstants &Constants,
                                      const ParsedUnit &Parsed) {
  const std::optional<int64_t> Threads = Block.Lengths.volume();
  assert(Threads && "the size is known");
  const SizeSpeller Speller = {
      Constants,      Parsed.Text,
      Parsed.Context, definitionOf(cast<FunctionDecl>(*Callee.getDecl())),
      Callee,         LaunchLoc};
  SmallVector<const Expr *> Factors;
  bool HasName = false;
  for (const Expr *Each : Block.Factors) {
    const bool IsNamed = Speller.restsOnName(*Each);
    HasName |= IsNamed;
    if (IsNamed || Constants.integer(*Each) != 1)
      Factors.push_back(Each);
  }
  if (!HasName)
    return itostr(Threads.value_or(0));
  if (!Speller.Kernel)
    return std::nullopt;
  SmallVector<std::string> Parts;
  for (const Expr *Each : Factors) {
    const std::string Text = Speller.textOf(*Each, {});
    if (Text.empty())
      return std::nullopt;
    const bool IsOperand =
        !isa<BinaryOperator, ConditionalOperator>(Each->IgnoreImpCasts());
    Parts.push_back(IsOperand || Factors.size() == 1 ? Text : "(" + Text + ")");
  }
  return join(Parts, " * ");
}

} // namespace regtrim
