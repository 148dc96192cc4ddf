// Takes the guards of a split out again. Legal because nothing but the guards
// names their array, so that it is all zeros.
#include "Unsplit.h"

#include "../ConstantArray.h"
#include "regtrim/Analysis/Chunks.h"
#include "regtrim/Source/Comments.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

const VarDecl *guardArrayOf(const Item &Statement,
                            const FunctionView &Function) {
  const auto *If = Statement.Statements.size() == 1
                       ? dyn_cast<IfStmt>(Statement.Statements.front())
                       : nullptr;
  if (!If || If->getElse() || Statement.Blocks.size() != 1)
    return nullptr;
  const ArrayRef<RawToken> Head =
      Function.source().tokens({Statement.Begin, Statement.Blocks[0]->Begin});
  if (Head.size() != 9 || Head[4].Kind != tok::numeric_constant ||
      Head[6].Text != "==" || Head[7].Text != "0")
    return nullptr;
  const auto *Test = dyn_cast<BinaryOperator>(If->getCond());
  const auto *Element =
      Test ? dyn_cast<ArraySubscriptExpr>(Test->getLHS()->IgnoreImpCasts())
           : nullptr;
  const VarDecl *Array =
      Element ? variableIn(*Element->getBase()->IgnoreImpCasts()) : nullptr;
  return Array &&
                 (Array->hasAttr<CUDAConstantAttr>()
                      ? !Array->hasInit()
                      : Array->getType().isConstQualified()) &&
                 Array->getStorageClass() == SC_Static &&
                 Array->getName().contains(ZeroSuffix)
             ? Array
             : nullptr;
}

static size_t countMentions(StringRef Name, const UnitText &Unit) {
  size_t Count = 0;
  auto Matches = [&](const RawToken &Token) { return Token.Text == Name; };
  for (const UnitText::File &File : make_second_range(Unit.files()))
    for (const RawToken &Token : File.Source.tokens())
      Count += Matches(Token) + count_if(Token.Parts, Matches);
  return Count;
}

/// The declarations of \p Array, one for each side if the host sees it too.
/// Absent unless they are as the pass writes them.
static std::optional<Span> declarationsOf(const VarDecl &Array,
                                          const PassContext &Ctx) {
  const SourceText &Source = Ctx.Function.source();
  const auto *Type =
      Ctx.Function.Context.getAsConstantArrayType(Array.getType());
  if (!Type || Ctx.Function.Text.unit().textOf(Array.getSourceRange()).first !=
                   Ctx.Function.Text.unit()
                       .textOf(Ctx.Function.Decl.getBody()->getSourceRange())
                       .first)
    return std::nullopt;
  const std::string Written = declareHiddenZeros(
      Ctx, formatv("{0}[{1}]", Array.getName(), Type->getZExtSize()).str());
  const SourceText Model("", Written, Ctx.Function.Context.getLangOpts());
  const ArrayRef<RawToken> Wanted = Model.tokens();
  auto IsAlike = [](const RawToken &One, const RawToken &Other) {
    return One.isDirective() ? spell(One.Parts) == spell(Other.Parts)
                             : One.Text == Other.Text;
  };
  const ArrayRef<RawToken> All = Source.tokens();
  const auto Found = std::ranges::search(All, Wanted, IsAlike);
  if (Found.empty())
    return std::nullopt;
  const Span Text = {Found.front().Begin, Found.back().End};
  return Text.contains(Ctx.Function.Text.offsetOf(Array.getLocation()))
             ? std::optional(Text)
             : std::nullopt;
}

/// Whether what \p Inner declares could join the block around it unnoticed.
static bool needsNoBraces(const Block &Inner, const FunctionView &Function) {
  const Span Around =
      Inner.Parent->Parent ? Span(*Inner.Parent) : Function.Text.whole();
  return all_of(Inner.Items, [&](const Item &Statement) {
    return canGoInBraces(Statement) &&
           all_of(Function.Variables.declaredBy(Statement),
                  [&](const Local *Each) {
                    const StringRef Name = Each->name();
                    return !Each->HasUnknownUses && !Each->runsCodeAtEnd() &&
                           !Function.Variables.isDeclaredIn(Name, Around,
                                                            Each->Decl) &&
                           !Function.Variables.meansOtherIn(Name, Around,
                                                            Each->Decl);
                  });
  });
}

/// Turns `T x = 0;` above the guard and `x = value;` in it back into one.
static void foldLifted(const Block &Inner, const FunctionView &Function,
                       EditBuilder &Edits) {
  const Block &Around = *Inner.Parent;
  for (size_t Index = Around.indexAt(Inner.Begin); Index-- > 0;) {
    const auto Declared = Function.Variables.declaredBy(Around.Items[Index]);
    if (Declared.empty())
      return;
    for (const Local *Variable : Declared) {
      if (!Variable->Piece || !Variable->isTracked() ||
          !Variable->mutableType() || Variable->Uses.empty() ||
          !Inner.contains(Variable->Uses.front().Offset))
        continue;
      const std::string Initialiser = spell(Function.source().tokens(
          {Variable->Piece->headEnd(), Variable->Piece->End}));
      const Item &First = Inner.itemAt(Variable->Uses.front().Offset);
      const std::string Declaration = Variable->typeAndName();
      if (!is_contained({"", "= 0", "= {}", "= nullptr"},
                        StringRef(Initialiser)) ||
          !asDefinition(First.only(), *Variable, Function) ||
          !Function.readsTheSame(*Variable->mutableType(), Variable->Piece->End,
                                 First.Begin))
        continue;
      Edits.redeclare(*Variable, {});
      Edits.replace(Function.source().tokenAt(First.Begin), Declaration);
    }
  }
}

static void removeGuard(const Item &Guard, const FunctionView &Function,
                        EditBuilder &Edits) {
  const Block &Inner = *Guard.Blocks.front();
  if (Function.Blocks.unstructuredAt() || Inner.Parent->HasLabels ||
      !needsNoBraces(Inner, Function))
    return Edits.replace({Guard.Begin, Inner.Begin}, "");
  foldLifted(Inner, Function, Edits);
  const SourceText &Source = Function.source();
  Edits.remove({Guard.Begin, Inner.Begin + 1});
  if (Source.endsLine(Inner.Begin + 1) && Source.startsLine(Inner.End - 1))
    Edits.unindent(
        {Source.nextLine(Inner.Begin), Source.lineStart(Inner.End - 1)});
  Edits.remove({Inner.End - 1, Inner.End});
}

bool proposeUnsplit(PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  const VarDecl *Array = nullptr;
  std::vector<const Item *> Guards;
  for (const Block &In : Function.Blocks.blocks())
    for (const Item &Statement : In.Items)
      if (const VarDecl *Found = guardArrayOf(Statement, Function);
          Found && (!Array || Found == Array)) {
        Array = Found;
        Guards.push_back(&Statement);
      }
  if (!Array)
    return false;

  std::optional<Span> Declared = declarationsOf(*Array, Ctx);
  if (Declared)
    Declared = linesWithComment(Function.source(), ZeroComment, *Declared);
  if (!Declared || countMentions(Array->getName(), Function.Text.unit()) !=
                       Guards.size() + (Ctx.mayRunOnHost() ? 2 : 1)) {
    Ctx.refuse(Guards.front()->Begin, "it is split, and other code names '" +
                                          Array->getName() +
                                          "' or its declaration has changed");
    return true;
  }
  EditBuilder Edits(Function);
  Edits.replace(*Declared, "");
  for (const Item *Guard : Guards)
    removeGuard(*Guard, Function, Edits);
  Ctx.propose("remove", counted(Guards.size(), "guard") + " removed", Edits,
              {.Undoes = true});
  return true;
}

} // namespace regtrim
