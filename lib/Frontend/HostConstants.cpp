#include "HostConstants.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

bool HostConstants::isConfigurable(SourceLocation Loc) const {
  const SourceManager &SM = Parsed.Context.getSourceManager();
  if (Loc.isFileID())
    return false;
  if (SM.isMacroArgExpansion(Loc))
    return isConfigurable(SM.getImmediateSpellingLoc(Loc));
  return Parsed.Text.isConfigurable(Lexer::getImmediateMacroName(
             Loc, SM, Parsed.Context.getLangOpts())) ||
         isConfigurable(SM.getImmediateExpansionRange(Loc).getBegin());
}

bool HostConstants::textMayDiffer(const Stmt &Node) const {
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

bool HostConstants::hasOnlyLiteralArguments(const Decl &Template) const {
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
              : any_of(Rest.take_until([](const RawToken &Each) {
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

bool HostConstants::variesByBuild(const Stmt &Node, unsigned Depth) const {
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

bool HostConstants::isRedeclaredElsewhere(const ValueDecl &Constant) const {
  return Parsed.Text.isDeclaredInInactiveCode(Constant.getName());
}

const Expr *HostConstants::fixedValueOf(const Expr &Node) const {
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

std::optional<int64_t> HostConstants::integer(const Expr &Value) const {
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

std::optional<int> HostConstants::small(const Expr &Value) const {
  const auto Number = integer(Value);
  if (!Number || !isUInt<20>(*Number))
    return std::nullopt;
  return static_cast<int>(*Number);
}

std::optional<int> HostConstants::threads(const Expr &Block) const {
  const Expr *Node = Block.IgnoreImplicit()->IgnoreParens();
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Node))
    return threads(*Cast->getSubExpr());
  if (const Expr *Initial = fixedValueOf(*Node))
    return threads(*Initial);
  const auto *Construct = dyn_cast<CXXConstructExpr>(Node);
  if (!Construct || (Construct->getNumArgs() > 1 && textMayDiffer(*Construct)))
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

} // namespace regtrim
