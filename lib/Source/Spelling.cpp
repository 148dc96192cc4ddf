#include "regtrim/Source/Spelling.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

StringRef tokenAt(SourceLocation Loc, const ASTContext &Context) {
  const SourceManager &SM = Context.getSourceManager();
  return Lexer::getSourceText(
      CharSourceRange::getTokenRange(SM.getSpellingLoc(Loc)), SM,
      Context.getLangOpts());
}

bool isPrimary(const Expr &Node) {
  return isa<ParenExpr, DeclRefExpr, IntegerLiteral, MemberExpr, CallExpr,
             ArraySubscriptExpr, PseudoObjectExpr, SubstNonTypeTemplateParmExpr,
             CXXNamedCastExpr, CXXFunctionalCastExpr>(Node);
}

/// Prints with `?` in place of whatever it cannot.
struct Printer {
  const FunctionView &Function;
  bool Faithful = true;

  /// The text of a node that the body spells, perhaps as a macro's argument.
  std::optional<std::string> written(const Expr &Node) const {
    const SourceManager &SM = Function.Context.getSourceManager();
    const CharSourceRange Range = Lexer::makeFileCharRange(
        CharSourceRange::getTokenRange(Node.getSourceRange()), SM,
        Function.Context.getLangOpts());
    if (Range.isInvalid() || !Function.Text.spelledToken(Range.getBegin()))
      return std::nullopt;
    const ArrayRef<RawToken> Tokens = Function.source().tokens(
        {SM.getFileOffset(Range.getBegin()), SM.getFileOffset(Range.getEnd())});
    if (any_of(Tokens, [](const RawToken &Each) { return Each.isDirective(); }))
      return std::nullopt;
    return spell(Tokens);
  }

  std::string word(SourceLocation Loc) {
    const StringRef Text = tokenAt(Loc, Function.Context);
    Faithful &= !Function.Text.unit().isObjectLikeMacro(Text);
    return Text.str();
  }

  std::string print(const Expr *Converted) {
    const Expr *Node = Converted->IgnoreImpCasts();
    // IgnoreImpCasts looks through a template parameter to its value.
    if (auto Text = written(*Converted))
      return *Text;
    if (const StringRef Macro = objectMacroOf(*Converted, Function.Context);
        !Macro.empty())
      return Macro.str();
    if (Converted->getBeginLoc() == Converted->getEndLoc() &&
        !isa<MemberExpr>(Node))
      return word(Converted->getBeginLoc());
    if (const auto *Paren = dyn_cast<ParenExpr>(Node)) {
      const Expr *Inner = Paren->getSubExpr();
      return isPrimary(*Inner->IgnoreImpCasts()) ? print(Inner)
                                                 : "(" + print(Inner) + ")";
    }
    if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
      return print(Binary->getLHS()) + " " + Binary->getOpcodeStr().str() +
             " " + print(Binary->getRHS());
    if (const auto *Unary = dyn_cast<UnaryOperator>(Node);
        Unary && !isa<UnaryOperator>(Unary->getSubExpr()->IgnoreImpCasts()))
      return UnaryOperator::getOpcodeStr(Unary->getOpcode()).str() +
             print(Unary->getSubExpr());
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Node))
      return print(Choice->getCond()) + " ? " + print(Choice->getLHS()) +
             " : " + print(Choice->getRHS());
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node))
      return print(Element->getLHS()) + "[" + print(Element->getRHS()) + "]";
    if (const auto *Member = dyn_cast<MemberExpr>(Node);
        Member && !Member->hasQualifier())
      return (Member->isImplicitAccess()
                  ? ""
                  : print(Member->getBase()) +
                        (Member->isArrow() ? "->" : ".")) +
             word(Member->getMemberLoc());
    if (const auto *Property = dyn_cast<PseudoObjectExpr>(Node))
      return word(Property->getBeginLoc()) + "." + word(Property->getEndLoc());
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Node);
        Cast && Cast->getType()->isIntegerType() &&
        isa<BuiltinType, TypedefType>(Cast->getTypeAsWritten()))
      return "static_cast<" +
             Cast->getTypeAsWritten().getAsString(
                 Function.Context.getPrintingPolicy()) +
             ">(" + print(Cast->getSubExprAsWritten()) + ")";
    Faithful = false;
    return "?";
  }
};

} // namespace

StringRef objectMacroOf(const Expr &Node, const ASTContext &Context) {
  const SourceManager &SM = Context.getSourceManager();
  SourceLocation Begin = Node.getBeginLoc(), End = Node.getEndLoc();
  StringRef Name;
  while (Begin.isMacroID() && End.isMacroID()) {
    SourceLocation From, To;
    const bool BeginsInArgument = SM.isMacroArgExpansion(Begin, &From);
    const bool EndsInArgument = SM.isMacroArgExpansion(End, &To);
    if (BeginsInArgument && EndsInArgument && From == To) {
      Begin = SM.getImmediateSpellingLoc(Begin);
      End = SM.getImmediateSpellingLoc(End);
      continue;
    }
    const auto Length = static_cast<int>(tokenAt(End, Context).size());
    if (BeginsInArgument || EndsInArgument ||
        !SM.isAtStartOfImmediateMacroExpansion(Begin, &From) ||
        !SM.isAtEndOfImmediateMacroExpansion(End.getLocWithOffset(Length),
                                             &To) ||
        From != To)
      break;
    Name = tokenAt(From, Context);
    Begin = End = From;
  }
  return Name;
}

StringRef placeMacroOf(const Expr &Node, const ASTContext &Context) {
  const SourceManager &SM = Context.getSourceManager();
  SourceLocation Loc =
      isa<IntegerLiteral>(Node) ? Node.getBeginLoc() : SourceLocation();
  while (SM.isMacroArgExpansion(Loc))
    Loc = SM.getImmediateSpellingLoc(Loc);
  const StringRef Name =
      Loc.isMacroID()
          ? tokenAt(SM.getImmediateExpansionRange(Loc).getBegin(), Context)
          : "";
  return Name == "__LINE__" || Name == "__COUNTER__" ? Name : "";
}

std::optional<std::string> spellOperand(const Expr &Node,
                                        const FunctionView &Function) {
  Printer Out = {Function};
  const std::string Text = Out.print(&Node);
  if (!Out.Faithful)
    return std::nullopt;
  return isPrimary(*Node.IgnoreImpCasts()) ||
                 Node.getBeginLoc() == Node.getEndLoc()
             ? Text
             : "(" + Text + ")";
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
      if (Unit.occursInInactiveCode(Named->getName()) ||
          !Unit.isCompiledWith(Loc, Function.Decl.getBody()->getBeginLoc()) ||
          any_of(File->Source.tokens({Begin, End}), [&](const RawToken &Each) {
            return Each.isWord() && Unit.isConfigurable(Each.Text);
          }))
        return true;
    }
    // As in `Config::index`, where another build chooses another Config.
    if (const NestedNameSpecifier Scope = Alias->getQualifier();
        Scope.getKind() == NestedNameSpecifier::Kind::Type &&
        typeVariesByBuild(QualType(Scope.getAsType(), 0), Function))
      return true;
    Type = Alias->desugar();
  }
  return Type->getAs<SubstTemplateTypeParmType>();
}

bool typeVariesByBuild(const VarDecl &Variable, const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  const NameSet Names = Unit.activeNamesIn(
      {Variable.getTypeSpecStartLoc(), Variable.getLocation()});
  return typeVariesByBuild(Variable.getType(), Function) ||
         any_of(Names.keys(),
                [&](StringRef Name) { return Unit.isConfigurable(Name); });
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
  return (typeVariesByBuild(Variable, Function) ||
          typeVariesByBuild(Element, Function)) &&
         any_of(ArrayRef<StringRef>{"half", "__half", "nv_bfloat16",
                                    "__nv_bfloat16"},
                [&](StringRef Name) {
                  return Words.contains(Name) ||
                         Unit.occursInInactiveCode(Name);
                });
}

} // namespace regtrim
