// Writes an expression out as the user spelled it.
#include "regtrim/Source/Spelling.h"

#include "regtrim/Source/AstQueries.h"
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
  const FunctionText &Function;
  bool Faithful = true;

  /// The text of a node that the body spells, perhaps as a macro's argument.
  std::optional<std::string> written(const Expr &Node) const {
    const SourceManager &SM = Function.context().getSourceManager();
    const CharSourceRange Range = Lexer::makeFileCharRange(
        CharSourceRange::getTokenRange(Node.getSourceRange()), SM,
        Function.context().getLangOpts());
    if (Range.isInvalid() || !Function.spelledToken(Range.getBegin()))
      return std::nullopt;
    const ArrayRef<RawToken> Tokens = Function.source().tokens(
        {SM.getFileOffset(Range.getBegin()), SM.getFileOffset(Range.getEnd())});
    if (hasDirective(Tokens))
      return std::nullopt;
    return spell(Tokens);
  }

  std::string word(SourceLocation Loc) {
    const StringRef Text = tokenAt(Loc, Function.context());
    Faithful &= !Function.unit().isObjectLikeMacro(Text);
    return Text.str();
  }

  std::string print(const Expr *Converted) {
    const Expr *Node = Converted->IgnoreImpCasts();
    // IgnoreImpCasts looks through a template parameter to its value.
    if (auto Text = written(*Converted))
      return *Text;
    if (const StringRef Macro = objectMacroOf(*Converted, Function.context());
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
                 Function.context().getPrintingPolicy()) +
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
                                        const FunctionText &Function) {
  Printer Out = {Function};
  const std::string Text = Out.print(&Node);
  if (!Out.Faithful)
    return std::nullopt;
  return isPrimary(*Node.IgnoreImpCasts()) ||
                 Node.getBeginLoc() == Node.getEndLoc()
             ? Text
             : "(" + Text + ")";
}

} // namespace regtrim
