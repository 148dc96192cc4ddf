// Finds the indices that collapse-index can rewrite.
#include "IndexSites.h"

#include "regtrim/Source/FixedClasses.h"
#include "llvm/ADT/MapVector.h"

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
  // Parentheses that the user wrote stay.
  const bool InOwnParentheses =
      isa<ParenExpr>(Node) && Text.spelledToken(Node.getBeginLoc());
  if (isa<ImplicitCastExpr>(Node) || InOwnParentheses ||
      !multipliesInMacro(Written, Function) ||
      Found.Index->isIntegerConstantExpr(Function.Context))
    return std::nullopt;

  std::optional<Span> Replaced = Text.writtenSpanOf(Written.getSourceRange());
  if (Element) {
    const auto Name = spellOperand(*Element->getBase(), Function.Text);
    if (!Name || Element->getBase() != Element->getLHS())
      return std::nullopt;
    Found.Array = Element->getBase();
    Found.ArrayText = *Name;
    Found.Access = Text.writtenSpanOf(Node.getSourceRange());
    if (!Replaced)
      Replaced = Found.Access;
  }
  if (!Replaced || Function.source().hasComment(*Replaced))
    return std::nullopt;
  Found.Text = *Replaced;
  return Found;
}

/// Whether the expansion that this build sees is the only one.
Legality checkFixed(const IndexSite &Found, const IndexExpansion &Algebra,
                    const FixedTypes &Types, const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  if (Function.Text.usesVaryingMacro(
          Function.Text.coverOf(Found.Index->getSourceRange())) ||
      Function.Text.differsByBuild(Found.Text) ||
      any_of(Function.source().tokens(Found.Text), [&](const RawToken &Token) {
        return Token.isWord() && Unit.isMacro(Token.Text) &&
               Function.source().tokenAt(Token.End).Text == "(" &&
               Unit.isConfigurable(Token.Text);
      }))
    return refused("the index macro has another definition in another build");
  for (const auto &[Number, Node] : Found.Expanded.Occurrences)
    if (!Types.holdBelow(*Node) ||
        any_of(Algebra[Number].Value.Variables, [&](const Local *Variable) {
          return typeVariesByBuild(*Variable->Decl, Function);
        }))
      return refused(
          "the type of the index depends on the build or a template");
  return legal();
}

/// Another build may have a class there, with a subscript of its own.
bool isAlwaysBuiltIn(const Expr &Array, const FixedTypes &Types,
                     const FunctionView &Function) {
  if (Types.holdBelow(Array))
    return true;
  // The type of its elements may vary.
  if (const auto *Row = dyn_cast<ArraySubscriptExpr>(&Array))
    return isa<ArrayType, clang::PointerType>(Row->getType()) &&
           isAlwaysBuiltIn(*Row->getBase()->IgnoreParenImpCasts(), Types,
                           Function);
  const UnitText &Unit = Function.Text.unit();
  const auto *Named =
      dyn_cast_or_null<DeclaratorDecl>(Array.getReferencedDeclOfCallee());
  const auto *Member = dyn_cast<MemberExpr>(&Array);
  return Named &&
         Unit.isCompiledWith(Named->getLocation(), Array.getExprLoc()) &&
         (!Member ||
          FixedClasses(Function.Decl, Unit).isAlwaysFound(*Member)) &&
         (isa<ArrayType>(Named->getType()) ||
          (isa<clang::PointerType>(Named->getType()) &&
           isAlwaysDeclared(*Named, {"*"}, Unit)));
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

/// In source order, and once even if a macro expands it several times.
static std::map<Span, IndexSite> findSites(PassContext &Ctx,
                                           IndexExpansion &Algebra) {
  const FunctionView &Function = Ctx.Function;
  std::map<Span, IndexSite> Sites;
  std::set<Span> Ambiguous;
  const FixedTypes Types(Function);
  forEachExpression(Function, [&](const Expr &Node) {
    std::optional<IndexSite> Found = siteAt(Node, Function);
    if (!Found)
      return true;
    const unsigned Offset = Found->Text.Begin;
    auto Expanded = Algebra.expand(*Found->Index);
    if (!Expanded ||
        Function.Context.getIntWidth(Found->Index->getType()) > 64) {
      Ctx.refuse(Offset, "the index has side effects, or is no polynomial that "
                         "can be written out");
      Ambiguous.insert(Found->Text);
      return false;
    }
    Found->Expanded = std::move(*Expanded);
    Found->IsBuiltIn =
        Found->Array &&
        isAlwaysBuiltIn(*Found->Array->IgnoreParenImpCasts(), Types, Function);
    Found->IsPointer =
        Found->IsBuiltIn &&
        Found->Array->IgnoreImpCasts()->getType()->isPointerType();
    const bool IsFixed =
        Ctx.accepts(checkFixed(*Found, Algebra, Types, Function), Offset);
    const IndexSite &First =
        Sites.try_emplace(Found->Text, *Found).first->second;
    if (!IsFixed || First.Expanded.Value != Found->Expanded.Value ||
        First.ArrayText != Found->ArrayText)
      Ambiguous.insert(Found->Text);
    return false;
  });
  // One expansion of an argument may be part of a larger index than another.
  for (auto Next = Sites.begin(); Next != Sites.end(); ++Next)
    for (auto Later = std::next(Next);
         Later != Sites.end() && Later->first.overlaps(Next->first); ++Later)
      Ambiguous.insert({Next->first, Later->first});
  for (const Span Text : Ambiguous)
    Sites.erase(Text);
  return Sites;
}

std::vector<IndexFamily> findIndexFamilies(PassContext &Ctx,
                                           IndexExpansion &Algebra) {
  const FunctionView &Function = Ctx.Function;
  using Key = std::tuple<unsigned, std::string, const Type *>;
  auto KeyOf = [&](const IndexSite &Each, bool ByArray) {
    return Key(regionOf(Each.Text, Function).Begin,
               ByArray ? Each.ArrayText + "[]"
                       : Function.source().tokenAt(Each.Text.Begin).Text.str(),
               Each.Index->getType().getCanonicalType().getTypePtr());
  };
  const std::map<Span, IndexSite> Sites = findSites(Ctx, Algebra);
  std::map<Key, unsigned> Accesses;
  for (const IndexSite &Each : make_second_range(Sites))
    Accesses[KeyOf(Each, /*ByArray=*/true)] += Each.Array != nullptr;

  MapVector<Key, IndexFamily, std::map<Key, unsigned>> Grouped;
  for (const IndexSite &Each : make_second_range(Sites))
    if (Function.Text.branchAt(Each.Text.Begin) ==
        Function.Text.branchAt(regionOf(Each.Text, Function).Begin))
      Grouped[KeyOf(Each, Accesses[KeyOf(Each, /*ByArray=*/true)] > 1)]
          .push_back(Each);
  std::vector<IndexFamily> Families;
  append_range(Families, make_second_range(Grouped));
  std::ranges::stable_partition(
      Families, [](const IndexFamily &Each) { return Each.size() > 1; });
  return Families;
}

} // namespace regtrim
