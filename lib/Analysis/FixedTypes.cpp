// Follows types through typedefs, macros and `auto`.
#include "regtrim/Analysis/FixedTypes.h"

#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/Spelling.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

bool holdsIntegerPower(const Expr &Root) {
  return anyNode(Root, [](const Stmt &Node) {
    const auto *Call = dyn_cast<CallExpr>(&Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    return Callee && Callee->getIdentifier() && Callee->getName() == "pow" &&
           Call->getNumArgs() == 2 &&
           Call->getType()->isSpecificBuiltinType(BuiltinType::Float) &&
           Call->getArg(1)->getType()->isIntegerType();
  });
}

/// As in `Config::index`, where another build chooses another Config.
static bool scopeVariesByBuild(NestedNameSpecifier Scope,
                               const FunctionView &Function) {
  if (Scope.getKind() != NestedNameSpecifier::Kind::Type)
    return false;
  const CXXRecordDecl *Class = Scope.getAsRecordDecl();
  const auto *Instance =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class);
  return typeVariesByBuild(QualType(Scope.getAsType(), 0), Function) ||
         (Class && Function.Text.unit().mayBeOtherTypeInInactiveCode(
                       Class->getName())) ||
         // Other arguments may choose other members.
         (Instance &&
          Function.Text.unit().textOf(Instance->getLocation()).first);
}

FixedTypes::FixedTypes(const FunctionView &Function) : Function(Function) {
  forEachNode(*writtenAs(Function.Decl).getBody(), [&](const Stmt &Node) {
    const auto *Value = dyn_cast<Expr>(&Node);
    if (Value && Value->isTypeDependent() && Value->getBeginLoc().isValid())
      Dependent.push_back(Function.Text.coverOf(Value->getSourceRange()));
  });
}

/// Whether no build can redefine the word at \p Type.
bool FixedTypes::isSpelledAlike(SourceLocation Type) const {
  const SourceManager &SM = Function.Context.getSourceManager();
  const UnitText &Unit = Function.Text.unit();
  const auto [Id, Offset] = SM.getDecomposedExpansionLoc(Type);
  const UnitText::File *File = Unit.fileOf(Id);
  return !File || !Unit.mayDiffer(File->Source.tokenAt(Offset).Text);
}

bool FixedTypes::holdFor(const ValueDecl &Named) const {
  const auto *Declared = dyn_cast<DeclaratorDecl>(&Named);
  const auto *Callee = dyn_cast<FunctionDecl>(&Named);
  if (!Declared || (Callee && isFromToolkit(*Callee)))
    return true;
  if (const Local *Own = Function.Variables.find(&Named)) {
    // Another build may declare it otherwise.
    if (Function.Text.branchAt(Own->Offset) ||
        (Own->HasUnknownUses &&
         Function.Text.unit().isDeclaredInInactiveCode(Own->name())))
      return false;
  } else if (Named.getIdentifier() &&
             Function.Text.unit().isDeclaredInInactiveCode(Named.getName())) {
    return false;
  }
  const QualType Type = Callee ? Callee->getReturnType() : Named.getType();
  const auto *Variable = dyn_cast<VarDecl>(&Named);
  if (Type->getContainedAutoType()) {
    if (!Variable || !Variable->hasInit())
      return false;
    if (Deduced.try_emplace(Variable, false).second) {
      const bool Holds = !holdsIntegerPower(*Variable->getInit()) &&
                         holdBelow(*Variable->getInit());
      Deduced[Variable] = Holds;
    }
    if (!Deduced[Variable])
      return false;
  }
  return !typeVariesByBuild(Type, Function) &&
         isSpelledAlike(Declared->getTypeSpecStartLoc());
}

bool FixedTypes::holdBelow(const Stmt &Node) const {
  if (isa<PseudoObjectExpr, SubstNonTypeTemplateParmExpr>(Node))
    return true;
  if (const auto *Value = dyn_cast<Expr>(&Node);
      Value && typeVariesByBuild(Value->getType(), Function))
    return false;
  if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
    return holdFor(*Ref->getDecl()) &&
           !scopeVariesByBuild(Ref->getQualifier(), Function);
  // Another build may set the macro to an integer.
  if (const auto *Literal = dyn_cast<FloatingLiteral>(&Node))
    return !Function.Text.unit().mayDiffer(
        objectMacroOf(*Literal, Function.Context));
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Node))
    return holdBelow(*Element->getBase());
  if (const auto *Member = dyn_cast<MemberExpr>(&Node);
      Member && !holdFor(*Member->getMemberDecl()))
    return false;
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(&Node);
      Cast &&
      !isSpelledAlike(Cast->getTypeInfoAsWritten()->getTypeLoc().getBeginLoc()))
    return false;
  return all_of(Node.children(),
                [&](const Stmt *Child) { return !Child || holdBelow(*Child); });
}

bool FixedTypes::holdIn(const Expr &Node) const {
  const Span Text = Function.Text.coverOf(Node.getSourceRange());
  return !Function.Text.differsByBuild(Text) &&
         !Function.Text.usesVaryingMacro(Text) &&
         none_of(Dependent, [&](Span Each) { return Each.overlaps(Text); }) &&
         holdBelow(Node);
}

static bool isConfigurableMacro(StringRef Word, const UnitText &Unit) {
  return Unit.isAnyConfigurable(Unit.expansionsOf(Word));
}

/// Whether another build may find another declaration by the alias's name.
static bool mayNameOtherType(const TypedefNameDecl &Alias,
                             const UnitText &Unit) {
  const DeclContext &Scope = *Alias.getDeclContext()->getRedeclContext();
  const bool Redirects = Unit.redirectsNamespacesInInactiveCode();
  return Unit.mayBeOtherTypeInInactiveCode(Alias.getName()) ||
         (Redirects && Scope.isNamespace()) ||
         ((Redirects || Scope.isRecord()) &&
          Unit.occursInInactiveCode(Alias.getName()));
}

bool typeVariesByBuild(QualType Type, const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  const SourceManager &SM = Function.Context.getSourceManager();
  while (const auto *Alias = Type->getAs<TypedefType>()) {
    const TypedefNameDecl *Named = Alias->getDecl();
    const SourceLocation Loc = SM.getExpansionLoc(Named->getLocation());
    if (const UnitText::File *File = Unit.fileOf(SM.getFileID(Loc))) {
      const unsigned Begin =
          SM.getFileOffset(SM.getExpansionLoc(Named->getBeginLoc()));
      const unsigned End = File->Source.nextLine(SM.getFileOffset(Loc));
      if (mayNameOtherType(*Named, Unit) ||
          !Unit.isCompiledWith(Loc, Function.Decl.getBody()->getBeginLoc()) ||
          any_of(File->Source.tokens({Begin, End}), [&](const RawToken &Each) {
            return Each.isDirective() ||
                   (Each.isWord() && isConfigurableMacro(Each.Text, Unit));
          }))
        return true;
    }
    if (scopeVariesByBuild(Alias->getQualifier(), Function))
      return true;
    Type = Alias->desugar();
  }
  return Type->getAs<SubstTemplateTypeParmType>();
}

bool typeVariesByBuild(const VarDecl &Variable, const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  NameSet Names = Unit.activeNamesIn(
      {Variable.getTypeSpecStartLoc(), Variable.getLocation()});
  // An empty macro comes before the start that Clang records.
  if (const auto [File, Start] = Unit.textOf(Variable.getBeginLoc()); File)
    for (const RawToken *Token = &File->Source.tokenBefore(Start.Begin);
         Token->isWord() && Unit.isMacro(Token->Text);
         Token = &File->Source.tokenBefore(Token->Begin))
      Unit.addExpansions(Token->Text, Names);
  return typeVariesByBuild(Variable.getType(), Function) ||
         Unit.isAnyConfigurable(Names);
}

bool isAlwaysDeclared(const NamedDecl &Named, ArrayRef<StringRef> Tokens,
                      const UnitText &Unit) {
  const auto [File, Name] = Unit.textOf(Named.getLocation());
  if (!File)
    return true;
  const bool IsParameter = isa<ParmVarDecl>(Named);
  for (const RawToken &Token :
       reverse(File->Source.tokens({0, Name.Begin + 1}))) {
    if ((is_contained({";", "{", "}"}, Token.Text) ||
         (IsParameter && Token.Text == ",")) &&
        !File->isInactive(Token.Begin))
      break;
    const NameSet Words = Unit.expansionsOf(Token.Text);
    if (any_of(Tokens, [&](StringRef Each) { return Words.contains(Each); }) &&
        !Unit.isAnyConfigurable(Words) &&
        all_of(File->Branches, [&](Span Each) {
          return !Each.contains(Token.Begin) || Each.contains(Name.Begin);
        }))
      return true;
  }
  return false;
}

bool mayBeHalf(const VarDecl &Variable, const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  NameSet Words;
  const NameSet Written = Unit.activeNamesIn(
      {Variable.getTypeSpecStartLoc(), Variable.getLocation()});
  for (const StringRef Word : Written.keys())
    Unit.addOtherMeanings(Word, Words);
  const QualType Element =
      Function.Context.getBaseElementType(Variable.getType());
  auto MayBe = [&](StringRef Name) {
    return Words.contains(Name) || Unit.occursInInactiveCode(Name);
  };
  return (typeVariesByBuild(Variable, Function) ||
          typeVariesByBuild(Element, Function)) &&
         any_of(HalfTypes, MayBe);
}

} // namespace regtrim
