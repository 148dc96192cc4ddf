// Cuts a declaration into its specifiers and its declarators.
#include "regtrim/Source/Declaration.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool isIndirection(const RawToken &Token) {
  return is_contained({"*", "&", "&&"}, Token.Text);
}

static bool isQualifier(const RawToken &Token) {
  return is_contained({"const", "volatile", "__restrict__", "__restrict"},
                      Token.Text);
}

/// The tokens of the declarator around \p Name, without its initialiser.
static ArrayRef<RawToken> headAround(const RawToken *Name,
                                     ArrayRef<RawToken> Tokens) {
  const RawToken *Begin = Name;
  for (const RawToken *At = Name;
       At != Tokens.begin() && (isIndirection(At[-1]) || isQualifier(At[-1]));)
    if (isIndirection(*--At))
      Begin = At;
  const RawToken *End = Name + 1;
  for (int Depth = 0; End + 1 < Tokens.end() && (Depth || End->Text == "[");
       ++End)
    Depth += (End->Text == "[") - (End->Text == "]");
  return {Begin, End};
}

/// Whether the type is a pointer or an array only if the declarator shows it.
/// A macro for `float *` would otherwise be repeated for the wrong variable.
static bool showsItsShape(const Declarator &One) {
  const Type *Written =
      One.Variable->getTypeSourceInfo()->getType().getTypePtr();
  if (isa<ArrayType>(Written))
    return One.Name != &One.Head.back();
  return !isa<PointerType, ReferenceType, ParenType>(Written) ||
         One.isIndirect();
}

std::optional<Declaration> Declaration::parse(const Item &Statement,
                                              const FunctionText &Text) {
  const auto *Node = Statement.only<DeclStmt>();
  const ArrayRef<RawToken> Tokens = Text.source().tokens(Statement);
  if (!Node || Node->getEndLoc().isMacroID() ||
      Text.offsetOf(Node->getEndLoc()) != Tokens.back().Begin)
    return std::nullopt;

  Declaration Parsed;
  static_cast<Span &>(Parsed) = Statement;
  for (const Decl *Each : Node->decls()) {
    const auto *Variable = dyn_cast<VarDecl>(Each);
    if (!Variable || isa<DecompositionDecl>(Variable) ||
        Variable->getLocation().isMacroID())
      return std::nullopt;
    Declarator One;
    One.Variable = Variable;
    One.Name = Text.spelledToken(Variable->getLocation());
    One.Head = headAround(One.Name, Tokens);
    One.Begin = One.Head.front().Begin;
    One.End = Tokens.drop_back().back().End;
    const StringRef Next = One.Head.end()->Text;
    if (Next == "=")
      One.Initialiser = Declarator::Style::Equals;
    else if (Next == "(" || Next == "{")
      One.Initialiser = Declarator::Style::Direct;
    else if (Next != "," && Next != ";")
      return std::nullopt;
    if (!showsItsShape(One))
      return std::nullopt;

    if (Parsed.Declarators.empty()) {
      Parsed.Specifiers = {Tokens.begin(), One.Head.begin()};
    } else {
      const RawToken *Comma = One.Head.begin() - 1;
      if (Comma->Text != ",")
        return std::nullopt;
      Parsed.Declarators.back().End = Comma[-1].End;
    }
    // Writing the type and the name anew would lose a comment among them.
    if (Text.source().hasComment({Parsed.Declarators.empty()
                                      ? Parsed.Begin
                                      : Parsed.Declarators.back().End,
                                  One.headEnd()}))
      return std::nullopt;
    Parsed.Declarators.push_back(One);
  }
  if (Parsed.Specifiers.empty())
    return std::nullopt;
  return Parsed;
}

/// The specifiers and \p Head, spaced as written, without \p Omitted.
static std::string join(ArrayRef<RawToken> Specifiers, ArrayRef<RawToken> Head,
                        const RawToken *Omitted) {
  std::vector<RawToken> Kept;
  for (const RawToken &Token : concat<const RawToken>(Specifiers, Head))
    if (&Token != Omitted && Token.Text != "register")
      Kept.push_back(Token);
  return spell(Kept);
}

std::string Declaration::typeAndName(const Declarator &One) const {
  return join(Specifiers, One.Head, nullptr);
}

const RawToken *Declaration::ownConst(const Declarator &One) const {
  const ArrayRef<RawToken> Before =
      One.isIndirect() ? ArrayRef(One.Head.begin(), One.Name) : Specifiers;
  for (const RawToken &Token : reverse(Before)) {
    if (Token.Text == "const")
      return &Token;
    if (isIndirection(Token))
      break;
  }
  return nullptr;
}

std::optional<std::string>
Declaration::mutableType(const Declarator &One) const {
  const VarDecl &Variable = *One.Variable;
  const RawToken *Const = ownConst(One);
  const QualType Element =
      Variable.getASTContext().getBaseElementType(Variable.getType());
  const bool ConstByOtherMeans =
      Element.isConstQualified() &&
      (!Const || Element.getLocalUnqualifiedType().isConstQualified());
  const bool Deduced = any_of(Specifiers, [](const RawToken &Token) {
    return is_contained({"auto", "decltype", "typeof", "__typeof__"},
                        Token.Text);
  });
  if (ConstByOtherMeans || Deduced || Variable.isConstexpr() ||
      Variable.getType()->getContainedDeducedType())
    return std::nullopt;
  std::string Type =
      join(Specifiers, ArrayRef(One.Head.begin(), One.Name + 1), Const);
  Type.resize(Type.size() - One.Name->Text.size());
  return Type;
}

} // namespace regtrim
