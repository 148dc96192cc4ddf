// unroll: tells the compiler how far to unroll each loop.
//
//   float sums[64];                       float sums[64];
//   for (int i = 0; i < 64; ++i)    ->    #pragma unroll
//     sums[i] = in[i];                    for (int i = 0; i < 64; ++i)
//                                           sums[i] = in[i];
//
// A private array stays in registers only if every index is a constant; a small
// factor on another loop keeps fewer loads in flight. Legal because the pragma
// is only a hint, unless it decides whether `__sinf(i)` is folded. What remains
// is to put it directly before its loop, and where no compiler warns of it.
#include "UnrollMacros.h"
#include "regtrim/Analysis/CountedLoops.h"
#include "regtrim/Analysis/FoldedMath.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr StringRef FactorComment =
    "// Unrolling further would cost registers.";
constexpr int Factors[] = {1, 2, 4};
constexpr int LargestFactor = 4;
/// No array that a longer loop walks fits in registers, and a nest with more
/// copies of its body takes minutes to compile.
constexpr int64_t MostTrips = 256, MostCopies = 4096;

/// Where the pragma of one loop is, or can go.
struct PragmaPlace {
  unsigned Offset = 0; ///< Of the loop.
  /// The pragma, if there is one that may be replaced.
  const RawToken *Present = nullptr;
  int64_t Factor = 0; ///< What that asks for; 0 for a full unroll.
  Legality Editable = legal();
};

std::string pragmaFor(StringRef Factor) {
  return ("#pragma unroll" + Twine(Factor.empty() ? "" : " ") + Factor).str();
}

class UnrollPass {
public:
  explicit UnrollPass(PassContext &Ctx)
      : Ctx(Ctx), Function(Ctx.Function), Source(Function.source()),
        Values(Function), Loops(loopsOf(Function, Values)) {}

  void run() {
    for (const Loop &Each : Loops)
      if (indexesPrivateArray(Each))
        chooseForArray(Each);
    Choice Full;
    for (const Loop &Each : Loops)
      if (ForArrays.contains(&Each))
        if (const PragmaPlace Where = pragmaOf(Each);
            canUnrollFully(Each, Where))
          Full.emplace_back(&Each, Where);
    offer("arrays", "", Full, "full unroll of ");

    for (const int Factor : Factors) {
      Choice Limited;
      for (const Loop &Each : Loops)
        if (isWorthLimiting(Each))
          if (const PragmaPlace Where = pragmaOf(Each);
              canLimit(Each, Where, Factor))
            Limited.emplace_back(&Each, Where);
      offer(itostr(Factor), itostr(Factor), Limited,
            "unroll " + itostr(Factor) + " on ");
    }
  }

private:
  using Choice = std::vector<std::pair<const Loop *, PragmaPlace>>;

  unsigned offsetOf(const Stmt &Node) const {
    return Function.Text.offsetOf(Node.getBeginLoc());
  }

  /// Whether \p Node reads \p Counter, or a variable that \p Body sets from it.
  bool follows(const Stmt &Node, const VarDecl *Counter, Span Body,
               std::set<const VarDecl *> &Seen) {
    return anyNode(Node, [&](const Stmt &Part) {
      const auto *Ref = dyn_cast<DeclRefExpr>(&Part);
      const Local *Own =
          Ref ? Function.Variables.find(Ref->getDecl()) : nullptr;
      if (!Own || Own->Decl == Counter)
        return Own != nullptr;
      if (!Own->Decl->getType()->isIntegerType() ||
          !Seen.insert(Own->Decl).second)
        return false;
      const Origins::Definitions All = Values.definitionsOf(*Own->Decl);
      return any_of(
          concat<const Origins::Value>(All.Initial, All.Assigned, All.Added),
          [&](const Origins::Value &Each) {
            return Each.In == &Function.Decl &&
                   Body.contains(offsetOf(*Each.Node)) &&
                   follows(*Each.Node, Counter, Body, Seen);
          });
    });
  }

  bool indexesPrivateArray(const Loop &Each) {
    auto ObjectOf = [&](const Expr *Place) {
      return Place ? Values.privateObjectOf({Place, &Function.Decl}) : nullptr;
    };
    if (const auto *For = dyn_cast<CXXForRangeStmt>(Each.Node))
      return ObjectOf(For->getRangeInit());
    if (!Each.Counter)
      return false;
    const Span Body = Function.Text.coverOf(Each.Node->getSourceRange());
    auto Varies = [&](const Stmt *Index) {
      std::set<const VarDecl *> Seen;
      const Expr *Value = cast<Expr>(Index);
      return Value->getType()->isIntegerType() &&
             follows(*Value, Each.Counter, Body, Seen);
    };
    auto IsArray = [&](const Expr *Place) {
      const VarDecl *Object = ObjectOf(Place);
      return Object && holdsArray(Object->getType());
    };
    return anyNode(*Each.Node, [&](const Stmt &Node) {
      if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Node))
        return ObjectOf(Element) && Varies(Element->getIdx());
      if (const auto *Sum = dyn_cast<BinaryOperator>(&Node))
        return ObjectOf(Sum) && any_of(Sum->children(), Varies);
      const auto *Call = dyn_cast<CallExpr>(&Node);
      const auto *Member = dyn_cast<CXXMemberCallExpr>(&Node);
      return Call &&
             (any_of(Call->arguments(), IsArray) ||
              (Member && IsArray(Member->getImplicitObjectArgument()))) &&
             any_of(Call->arguments(), Varies);
    });
  }

  void chooseForArray(const Loop &Each) {
    if (!Each.Trips)
      return Ctx.refuse(offsetOf(*Each.Node),
                        "this loop indexes a private array, but its trip count "
                        "is not a constant");
    std::set<const Loop *> Wanted = {&Each};
    int64_t Copies = 1;
    for (const Loop *Around = &Each; Around; Around = Around->Outer) {
      if (Wanted.contains(Around))
        Wanted.insert(Around->Needs.begin(), Around->Needs.end());
      else if (!ForArrays.contains(Around))
        continue;
      Copies *= std::max<int64_t>(*Around->Trips, 1);
      if (*Around->Trips > MostTrips || Copies > MostCopies)
        return Ctx.refuse(offsetOf(*Each.Node),
                          "this loop is too long to unroll fully");
    }
    ForArrays.merge(Wanted);
  }

  bool feedsFoldableMath(const Loop &Each) {
    if (!Folded)
      Folded = inputsOfFoldableMath(Ctx.Function, Ctx.Target);
    const Span Whole = Function.Text.coverOf(Each.Node->getSourceRange());
    return any_of(Function.Variables.all(), [&](const Local &Variable) {
      return Folded->contains(Variable.Decl) &&
             (Whole.contains(Variable.Offset) || Variable.isWrittenIn(Whole));
    });
  }

  Legality checkLoop(const Loop &Each, const PragmaPlace &Where) {
    if (Where.Editable.isRefused())
      return Where.Editable;
    return refusedIf(feedsFoldableMath(Each),
                     "unrolling may decide whether approximate math gets a "
                     "constant, which can change its last bits");
  }

  /// Clang keeps a copy of a helper that is not inlined, and another build may
  /// have a variable for the bound.
  bool mayFailInClang(const Loop &Each) const {
    return Each.NeedsInlining ||
           (isConvergent(Each) &&
            Function.Text.unit().mayDiffer(Source.text(Function.Text.body())));
  }

  bool canUnrollFully(const Loop &Each, const PragmaPlace &Where) {
    if (!Ctx.accepts(checkLoop(Each, Where), Where.Offset) ||
        any_of(Each.Needs, [&](const Loop *Outer) {
          return checkLoop(*Outer, pragmaOf(*Outer)).isRefused();
        }))
      return false;
    return !Where.Present || (Where.Factor && Where.Factor < *Each.Trips &&
                              !mayFailInClang(Each));
  }

  bool isWorthLimiting(const Loop &Each) {
    return Each.Innermost && !ForArrays.contains(&Each) &&
           isa<ForStmt>(Each.Node) && Each.Counter &&
           Each.Trips.value_or(MostTrips) > LargestFactor &&
           anyNode(*Each.Node, [](const Stmt &Node) {
             const auto *Unary = dyn_cast<UnaryOperator>(&Node);
             return isa<ArraySubscriptExpr, CallExpr>(Node) ||
                    (Unary && Unary->getOpcode() == UO_Deref);
           });
  }

  /// What Clang takes to be convergent, and will not give a remainder loop.
  bool isConvergent(const Loop &Each) const {
    const Effects Does = Function.Calls.effectsOf(*Each.Node, Function.Context);
    return Does.Synchronises || Does.Recurses || Does.Prints ||
           Does.UsesTextures || Does.RunsAsm;
  }

  /// A small factor is someone's tuning, perhaps this pass's, and stays.
  bool canLimit(const Loop &Each, const PragmaPlace &Where, int Factor) {
    if (!Ctx.accepts(checkLoop(Each, Where), Where.Offset) ||
        (Where.Factor && Where.Factor <= LargestFactor))
      return false;
    const Span Whole = Function.Text.coverOf(Each.Node->getSourceRange());
    if (Factor == 1 ||
        (!isConvergent(Each) && !Function.Text.differsByBuild(Whole)))
      return true;
    Ctx.refuse(Where.Offset,
               "Clang would warn that it cannot unroll this loop by a factor, "
               "as it may hold a barrier, asm or an unknown call");
    return false;
  }

  /// Whether \p Before is plain code, and not a macro that may be a pragma.
  bool endsStatementOrHead(const RawToken &Before, const Stmt *Parent) const {
    const SourceLocation Close = endOfHead(Parent);
    return is_contained({";", "{", "}", ":", "else", "do"}, Before.Text) ||
           (Close.isValid() && Function.Text.coverOf(Close).End == Before.End &&
            !Function.Text.usesVaryingMacro(Function.Text.coverOf(Close)));
  }

  /// GCC takes that for misleading indentation once the loop starts the line.
  bool sharesLineWithNext(const Loop &Each) const {
    const RawToken *Next =
        &Source.tokenAt(Function.Text.coverOf(Each.Node->getSourceRange()).End);
    Next += Next->Text == ";";
    return Next->Text != "}" && !Source.startsLine(Next->Begin);
  }

  PragmaPlace pragmaOf(const Loop &Each) const {
    PragmaPlace Where = {offsetOf(*Each.Node)};
    auto Blocked = [&](StringRef Why) {
      return PragmaPlace{.Offset = Where.Offset, .Editable = refused(Why)};
    };
    const SourceLocation Begin = Each.Node->getBeginLoc();
    if (Begin.isMacroID() &&
        (!Lexer::isAtStartOfMacroExpansion(Begin,
                                           Function.Context.getSourceManager(),
                                           Function.Context.getLangOpts()) ||
         Function.Text.usesVaryingMacro({Where.Offset, Where.Offset + 1})))
      return Blocked("a macro leaves no room for a pragma before this loop");

    const RawToken *First = &Source.tokenAt(Where.Offset);
    const RawToken *Before = First - 1;
    for (; Before->isDirective(); --Before)
      if (Before->Is == Directive::Unroll || Before->Is == Directive::Other) {
        if (Before != First - 1 || Before->Is != Directive::Unroll)
          return Blocked("this loop has another pragma, or one behind an #if");
        Where.Present = Before;
      }
    const Stmt *Parent = Function.Parents.getParent(Each.Node);
    const bool HasHint = isa<AttributedStmt>(Parent);
    if (HasHint)
      Parent = Function.Parents.getParent(Parent);
    if ((HasHint && !Where.Present) || !endsStatementOrHead(*Before, Parent) ||
        Source.text({First[-1].End, First->End}).contains("\\"))
      return Blocked(
          "a macro or an attribute before this loop may be a pragma");
    if (!Source.startsLine(Where.Offset) && sharesLineWithNext(Each))
      return Blocked(
          "this loop has statements before and after it on its line");
    if (!Where.Present)
      return Where;

    const ArrayRef<RawToken> Parts = Where.Present->Parts;
    const std::string Factor = spell(Parts.drop_front(2));
    if (Parts[1].Text != "unroll" ||
        (!Factor.empty() &&
         StringRef(Factor).trim("( )").getAsInteger(10, Where.Factor)))
      return Blocked("this loop's unroll factor is not a plain number");
    if (Where.Factor && !Source.endsLine(Where.Present->End))
      return Blocked("a comment explains this loop's unroll factor");
    return Where;
  }

  /// Whether the file indents its pragmas, or starts lines with them.
  bool indentsPragmas() const {
    const RawToken *Model = find_if(Source.tokens(), [](const RawToken &Each) {
      return Each.Is == Directive::Unroll;
    });
    return Model != Source.tokens().end() &&
           !Source.indentAt(Model->Begin).empty();
  }

  /// g++ can read a header of device functions, unless it names threadIdx.
  bool hostMayRead() const {
    return Ctx.mayRunOnHost() ||
           (!Ctx.Info.IsKernel &&
            !Function.Context.getSourceManager().isInMainFile(
                Function.Decl.getBody()->getBeginLoc()) &&
            none_of(Source.tokens(), [](const RawToken &Each) {
              return Each.Text == "threadIdx";
            }));
  }

  /// A host compiler warns of the pragma. So does Clang, if it cannot obey.
  StringRef guardFor(const Loop &Each, bool Fully) const {
    if (!Fully || !mayFailInClang(Each))
      return hostMayRead() ? "#ifdef __CUDA_ARCH__" : "";
    return hostMayRead() ? "#if defined(__NVCC__) && defined(__CUDA_ARCH__)"
                         : "#ifdef __NVCC__";
  }

  /// The project's own macro, if the file uses it or if it saves a guard.
  const UnrollMacro *macroFor(const Loop &Each, bool Fully) {
    // GCC warns of its own pragma on a loop whose condition branches.
    const auto *For = dyn_cast<ForStmt>(Each.Node);
    if ((Fully && mayFailInClang(Each)) || !For || !For->getCond() ||
        anyNode(*For->getCond(), [](const Stmt &Node) {
          const auto *Binary = dyn_cast<BinaryOperator>(&Node);
          return isa<CallExpr, AbstractConditionalOperator>(Node) ||
                 (Binary && Binary->isLogicalOp());
        }))
      return nullptr;
    // A pragma that the host sees would break up an `omp for collapse(2)`.
    for (const Loop *Outer = Each.Outer; Outer; Outer = Outer->Outer)
      if (pragmaOf(*Outer).Editable.isRefused())
        return nullptr;
    if (!Macros)
      Macros = findUnrollMacros(Ctx);
    const auto Found = find_if(*Macros, [&](const UnrollMacro &Macro) {
      return Macro.TakesFactor != Fully &&
             (Macro.IsUsedInFile || hostMayRead());
    });
    return Found == Macros->end() ? nullptr : &*Found;
  }

  /// The lines that go above a loop. An empty \p Factor unrolls it fully.
  std::string linesFor(const Loop &Each, StringRef Factor, StringRef Indent) {
    if (const UnrollMacro *Macro = macroFor(Each, Factor.empty()))
      return formatv("{0}{1}{2}\n", Indent, Macro->Name,
                     Factor.empty() ? "" : ("(" + Factor + ")").str());
    std::string Line =
        formatv("{0}{1}\n", indentsPragmas() ? Indent : "", pragmaFor(Factor));
    const StringRef Guard = guardFor(Each, Factor.empty());
    if (Guard.empty())
      return Line;
    return formatv("{0}{1}\n{2}#endif\n", Guard,
                   Guard.contains("__NVCC__")
                       ? " // Clang warns if it cannot unroll."
                       : "",
                   Line);
  }

  void offer(StringRef Variant, StringRef Factor, const Choice &Chosen,
             const std::string &Summary) {
    EditBuilder Edits(Function);
    bool IsExplained = Factor.empty() || Function.Text.bodyHolds(FactorComment);
    // The indentation of each loop that moves to a line of its own.
    std::map<const Loop *, std::string> Moved;
    for (const auto &[Each, Where] : Chosen) {
      if (Where.Present) {
        Edits.replace(*Where.Present, pragmaFor(Factor));
        continue;
      }
      const unsigned Line = Source.lineStart(Where.Offset);
      std::string Indent = Source.indentAt(Where.Offset).str();
      if (!Source.startsLine(Where.Offset)) {
        if (Moved.contains(Each->Outer) && offsetOf(*Each->Outer->Node) >= Line)
          Indent = Moved[Each->Outer];
        // A body on later lines is already indented for a loop on this one.
        const unsigned Last =
            Function.Text.coverOf(Each->Node->getSourceRange()).End - 1;
        if (Source.tokenBefore(Where.Offset).Text != ";" &&
            Source.lineStart(Last) == Line)
          Indent += Edits.indentStep();
        Moved[Each] = Indent;
      }
      std::string Lines = linesFor(*Each, Factor, Indent);
      if (!std::exchange(IsExplained, true))
        Lines = formatv("{0}{1}\n{2}", Indent, FactorComment, Lines);
      const StringRef Lead = Source.text({Line, Where.Offset}).rtrim();
      if (Lead.empty())
        Edits.insert(Line, Lines);
      else
        Edits.replace({Line + static_cast<unsigned>(Lead.size()), Where.Offset},
                      Twine("\n") + Lines + Indent);
    }
    Ctx.propose(Variant, Summary + counted(Chosen.size(), "loop"), Edits,
                {.IsDefault = Factor.empty(), .SavesWork = Factor.empty()});
  }

  PassContext &Ctx;
  const FunctionView &Function;
  const SourceText &Source;
  Origins Values;
  const std::deque<Loop> Loops;
  std::set<const Loop *> ForArrays;
  std::optional<std::set<const Decl *>> Folded;
  std::optional<std::vector<UnrollMacro>> Macros;
};

} // namespace

void proposeUnroll(PassContext &Ctx) { UnrollPass(Ctx).run(); }

} // namespace regtrim
