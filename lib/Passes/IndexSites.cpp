#include "IndexSites.h"

#include "regtrim/Analysis/Spelling.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// Whether a product in the arithmetic of \p Node is spelled in a macro.
bool multipliesInMacro(const Expr &Node, const FunctionView &Function) {
  const Expr *Bare = Node.IgnoreImpCasts();
  if (!objectMacroOf(*Bare, Function.Context).empty())
    return false;
  if (const auto *Paren = dyn_cast<ParenExpr>(Bare))
    return multipliesInMacro(*Paren->getSubExpr(), Function);
  if (!isIndexArithmetic(*Bare))
    return false;
  const auto &Binary = cast<BinaryOperator>(*Bare);
  return (Binary.getOpcode() == BO_Mul &&
          !Function.Text.spelledToken(Binary.getOperatorLoc())) ||
         multipliesInMacro(*Binary.getLHS(), Function) ||
         multipliesInMacro(*Binary.getRHS(), Function);
}

std::optional<IndexSite> siteAt(const Expr &Node,
                                const FunctionView &Function) {
  const FunctionText &Text = Function.Text;
  IndexSite Found;
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Node.IgnoreParens());
  const Expr &Written = Element ? *Element->getIdx() : Node;
  Found.Index = Written.IgnoreParenImpCasts();
  if (isa<ImplicitCastExpr>(Node) || !multipliesInMacro(Written, Function) ||
      Found.Index->isIntegerConstantExpr(Function.Context))
    return std::nullopt;

  std::optional<Span> Replaced = Text.exactSpanOf(Written.getSourceRange());
  if (Element) {
    const auto Name = spellOperand(*Element->getBase(), Function);
    if (!Name || Element->getBase() != Element->getLHS())
      return std::nullopt;
    Found.Array = Element->getBase();
    Found.ArrayText = *Name;
    Found.Access = Text.exactSpanOf(Node.getSourceRange());
    if (!Replaced)
      Replaced = Found.Access;
  }
  if (!Replaced)
    return std::nullopt;
  Found.Text = *Replaced;
  return Found;
}

/// Why the expansion that this build sees may not be the only one, or empty.
StringRef whyNotFixed(const IndexSite &Found, const IndexExpansion &Algebra,
                      const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  if (Function.Text.usesVaryingMacro(Found.Text) ||
      Function.Text.differsByBuild(Found.Text) ||
      any_of(Function.source().tokens(Found.Text), [&](const RawToken &Token) {
        return Token.isWord() && Unit.isMacro(Token.Text) &&
               Function.source().tokenAt(Token.End).Text == "(" &&
               Unit.isConfigurable(Token.Text);
      }))
    return "the index macro has another definition in another build";
  for (const unsigned Number : make_first_range(Found.Expanded.Occurrences))
    if (typeVariesByBuild(Algebra[Number].Type, Function) ||
        any_of(Algebra[Number].Value.Variables, [&](const Local *Variable) {
          return typeVariesByBuild(*Variable->Decl, Function);
        }))
      return "the type of the index depends on the build or a template";
  return "";
}

/// The innermost block that a loop repeats, or that an #if sets apart.
const Block &regionOf(Span Text, const FunctionView &Function) {
  const Block *Around = &Function.Blocks.innermostAround(Text);
  while (Around->Parent && !Around->Repeats &&
         Function.Text.branchAt(Around->Begin) ==
             Function.Text.branchAt(Around->Parent->Begin))
    Around = Around->Parent;
  return *Around;
}

} // namespace

std::vector<IndexFamily> findIndexFamilies(Site &At, IndexExpansion &Algebra) {
  const FunctionView &Function = At.Function;
  const ASTContext &Context = Function.Context;
  std::vector<IndexFamily> Families;
  std::map<std::tuple<unsigned, std::string, const Type *>, size_t> Numbers;

  forEachExpression(Function, [&](const Expr &Node) {
    std::optional<IndexSite> Found = siteAt(Node, Function);
    if (!Found)
      return true;
    const unsigned Offset = Found->Text.Begin;
    auto Expanded = Algebra.expand(*Found->Index);
    if (!Expanded || Context.getIntWidth(Found->Index->getType()) > 64) {
      At.refuse(Offset, "the index has side effects, or is no polynomial that "
                        "can be written out");
      return false;
    }
    Found->Expanded = std::move(*Expanded);
    if (const StringRef Why = whyNotFixed(*Found, Algebra, Function);
        !Why.empty()) {
      At.refuse(Offset, Why);
      return false;
    }
    const Block &Region = regionOf(Found->Text, Function);
    if (Function.Text.branchAt(Offset) != Function.Text.branchAt(Region.Begin))
      return false;

    const auto [Entry, IsNew] = Numbers.try_emplace(
        {Region.Begin,
         Found->Array ? Found->ArrayText
                      : Function.source().tokenAt(Offset).Text.str(),
         Found->Index->getType().getCanonicalType().getTypePtr()},
        Families.size());
    if (IsNew)
      Families.emplace_back();
    Families[Entry->second].push_back(std::move(*Found));
    return false;
  });
  for (IndexFamily &Family : Families)
    sort(Family, [](const auto &A, const auto &B) { return A.Text < B.Text; });
  sort(Families,
       [](const auto &A, const auto &B) { return A[0].Text < B[0].Text; });
  return Families;
}

} // namespace regtrim
