// remat: makes the compiler compute addresses again instead of holding them.
//
//   const int i = threadIdx.x;          int i = threadIdx.x;
//   a[i] = u[i + n] + ...;        ->    a[i] = u[i + n] + ...;
//   b[i] = u[i + n] * ...;              asm volatile("" : "+r"(i));
//                                       b[i] = u[i + n] * ...;
//
// The compiler must take the index for a new value, and so keeps nothing that
// it derived from the old one. Legal because the empty statement leaves the
// value as it is, and because no use can see that the variable lost its const.
#include "ConstantArray.h"
#include "regtrim/Analysis/ElementAccess.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// Where each variable is part of a subscript.
using IndexUses = MapVector<const Local *, std::vector<unsigned>>;

/// Statements that compute their addresses anew.
struct StatementRun {
  const Block *In = nullptr;
  size_t First = 0, Last = 0;
};

bool isDeclaredInEveryBuild(const Local &Variable,
                            const FunctionView &Function) {
  if (!isa<ParmVarDecl>(Variable.Decl))
    return Variable.Piece;
  return !Function.Text.differsByBuild(
      {Function.Text.whole().Begin, Function.Text.body().Begin});
}

/// The word that makes \p Variable const, if it can go.
const RawToken *constOfParameter(const Local &Variable,
                                 const FunctionView &Function) {
  const SourceText &Source = Function.source();
  if (!isa<ParmVarDecl>(Variable.Decl) ||
      Variable.Decl->getLocation().isMacroID() ||
      Variable.Decl->getType().getLocalUnqualifiedType().isConstQualified())
    return nullptr;
  for (const RawToken *Token = &Source.tokenBefore(Variable.Offset);
       Token->isWord() || Token->Text == "::";
       Token = &Source.tokenBefore(Token->Begin))
    if (Token->Text == "const")
      return Token;
  return nullptr;
}

bool canLoseConst(const Local &Variable, const FunctionView &Function) {
  return (Variable.Piece ? Variable.mutableType().has_value()
                         : constOfParameter(Variable, Function) != nullptr) &&
         !Variable.Decl->hasAttrs() &&
         !Function.firstQualifierSensitiveUse(Variable);
}

void removeConst(const Local &Variable, const FunctionView &Function,
                 EditBuilder &Edits) {
  if (Variable.Piece)
    Edits.redeclare(Variable,
                    {*Variable.mutableType() + Variable.name().str()});
  else
    Edits.remove(*constOfParameter(Variable, Function));
}

Legality checkHideable(const Local &Variable, const FunctionView &Function,
                       Origins &Values) {
  const QualType Type = Variable.Decl->getType();
  // A launcher's call is not followed, but it passes the thread's indices.
  if (!isa<ParmVarDecl>(Variable.Decl) &&
      !Values.isKnownOnlyAtRunTime({Variable.Uses.front().Ref, &Function.Decl}))
    return refused("may be a constant, which the compiler should see");
  if (typeVariesByBuild(*Variable.Decl, Function) ||
      Type->getContainedDeducedType())
    return refused("may have another width in another build or instantiation");
  return refusedIf(Type.isConstQualified() && !canLoseConst(Variable, Function),
                   "cannot lose its const");
}

bool canHide(const Local &Variable, PassContext &Ctx, Origins &Values) {
  const FunctionView &Function = Ctx.Function;
  const QualType Type = Variable.Decl->getType();
  // Hiding a constant or a counter would send private arrays to the stack.
  if (!Type->isIntegerType() || Type->isEnumeralType() ||
      !is_contained({32U, 64U}, Function.Context.getTypeSize(Type)) ||
      !Variable.Decl->hasLocalStorage() || !Variable.isInitialised() ||
      Variable.InPack || Variable.isWrittenIn(Function.Text.body()) ||
      !isDeclaredInEveryBuild(Variable, Function))
    return false;
  // Uses by reference, and those of other builds, see the same value. They
  // could see only the loss of a qualifier.
  const bool KeepsDeclaration = !Type.getCanonicalType().hasQualifiers() &&
                                !Variable.Excluded && !Variable.MayBeOtherKind;
  if (!KeepsDeclaration && Ctx.refuseIfUntracked(Variable))
    return false;
  return Ctx.accepts(Variable, checkHideable(Variable, Function, Values));
}

IndexUses findIndices(PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  IndexUses Found;
  forEachExpression(Function, [&](const Expr &Node) {
    SmallVector<const Expr *> Indices;
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Node))
      Indices.push_back(Element->getIdx());
    if (const CXXOperatorCallExpr *Element = asElementAccess(&Node))
      append_range(Indices, drop_begin(Element->arguments()));
    for (const Expr *Index : Indices)
      for (const Local *Variable :
           operandsOf(*Index->IgnoreImplicit(), Function).Variables)
        Found[Variable].push_back(Function.Text.offsetOf(Node.getBeginLoc()));
    return true;
  });
  Origins Values(Function);
  Found.remove_if([&](const auto &Entry) {
    return Entry.second.size() < 2 || !canHide(*Entry.first, Ctx, Values);
  });
  return Found;
}

/// Clang would warn that asm keeps it from unrolling as it is told to.
bool isHinted(const Block &Body, const FunctionView &Function) {
  const Stmt *Node = Body.Braces;
  while (Node && !isa<AttributedStmt>(Node))
    Node = Function.Parents.getParent(Node);
  return Node;
}

/// Another build may make it the body of a lambda, which has the index as a
/// constant.
bool mayGetOtherHead(const Block &Body, const FunctionView &Function) {
  const RawToken &Before = Function.source().tokenBefore(Body.Begin);
  return Before.isDirective() ||
         Function.Text.usesVaryingMacro({Before.Begin, Before.End});
}

/// Cuts \p In into runs of about \p Tokens.
void cut(const Block &In, unsigned Tokens, const FunctionView &Function,
         std::vector<StatementRun> &Out) {
  if (In.HasLabels)
    return;
  unsigned Taken = Tokens;
  for (const auto [Index, Statement] : enumerate(In.Items)) {
    if (Statement.Tokens > 2 * Tokens && !Statement.Blocks.empty()) {
      for (const Block *Inner : Statement.Blocks)
        if (Inner->Repeats ? !(Statement.Opaque || isHinted(*Inner, Function))
                           : !mayGetOtherHead(*Inner, Function))
          cut(*Inner, Tokens, Function, Out);
      Taken = Tokens;
      continue;
    }
    const bool Continues =
        !Out.empty() && Out.back().In == &In && Out.back().Last + 1 == Index;
    if (Taken >= Tokens && Function.source().startsLine(Statement.Begin)) {
      Out.push_back({&In, Index, Index});
      Taken = 0;
    } else if (Continues) {
      Out.back().Last = Index;
    }
    Taken += Statement.Tokens;
  }
}

/// Another build may declare the name again, but not in the variable's own
/// block.
bool isNamedInEveryBuild(const Local &Variable, const Block &In) {
  return !Variable.HasUnknownUses ||
         (isa<ParmVarDecl>(Variable.Decl) ? !In.Parent : Variable.Scope == &In);
}

/// The indices that \p Part shares with code that ran before it, the most used
/// first.
std::vector<const Local *> sharedIndices(const StatementRun &Part,
                                         const IndexUses &Indices,
                                         const FunctionView &Function) {
  constexpr size_t MostPerRun = 3;
  const Span Text = Part.In->spanOf(Part.First, Part.Last);
  auto UsesOf = [&](const Local *Variable) {
    return count_if(Indices.find(Variable)->second,
                    [&](unsigned Offset) { return Text.contains(Offset); });
  };
  std::vector<const Local *> Shared;
  for (const auto &[Variable, Offsets] : Indices) {
    // What a loop does not change is computed ahead of it.
    bool InLoop = false;
    for (const Block *Around = Part.In;
         Around && !Around->contains(Variable->Offset); Around = Around->Parent)
      InLoop |= Around->Repeats;
    if (Variable->Offset < Text.Begin && UsesOf(Variable) &&
        (*min_element(Offsets) < Text.Begin || (InLoop && !Part.First)) &&
        !Function.Variables.isDeclaredIn(
            Variable->name(), {Variable->Offset, Text.Begin}, Variable->Decl) &&
        !Function.Text.unit().isMacro(Variable->name()) &&
        isNamedInEveryBuild(*Variable, *Part.In))
      Shared.push_back(Variable);
  }
  stable_sort(Shared, [&](const Local *A, const Local *B) {
    return UsesOf(A) > UsesOf(B);
  });
  Shared.resize(std::min(Shared.size(), MostPerRun));
  return Shared;
}

void offer(unsigned Parts, const IndexUses &Indices, PassContext &Ctx) {
  constexpr unsigned FewestTokens = 24;
  const FunctionView &Function = Ctx.Function;

  std::vector<StatementRun> Runs;
  cut(Function.Blocks.root(),
      std::max(Function.Text.bodyTokens() / Parts, FewestTokens), Function,
      Runs);

  EditBuilder Edits(Function);
  std::set<const Local *> Hidden;
  size_t Places = 0;
  for (const StatementRun &Part : Runs) {
    SmallVector<std::string> Lines, Outputs;
    if (Hidden.empty())
      Lines.emplace_back("// An empty asm hides an index, so that addresses "
                         "are recomputed and not held.");
    for (const Local *Variable : sharedIndices(Part, Indices, Function)) {
      const QualType Type = Variable->Decl->getType();
      Outputs.push_back(
          formatv(R"("+{0}"({1}))",
                  Function.Context.getTypeSize(Type) == 32 ? 'r' : 'l',
                  Variable->name()));
      if (Hidden.insert(Variable).second && Type.isConstQualified())
        removeConst(*Variable, Function, Edits);
    }
    if (Outputs.empty())
      continue;
    Lines.push_back(R"(asm volatile("" : )" + join(Outputs, ", ") + ");");
    if (Ctx.mayRunOnHost()) {
      Lines.insert(Lines.begin(), IfOnDevice.str());
      Lines.emplace_back("#endif");
    }
    Edits.insertAbove(*Part.In, Part.First, join(Lines, "\n"));
    ++Places;
  }
  Ctx.propose("by-" + utostr(Parts),
              counted(Hidden.size(), "index", "indices") + " hidden in " +
                  counted(Places, "place"),
              Edits);
}

} // namespace

void proposeRemat(PassContext &Ctx) {
  // A helper may be inlined into a loop that has an unroll factor.
  if (!Ctx.isKernelBody())
    return;
  if (anyNode(*Ctx.Function.Decl.getBody(), [](const Stmt &Node) {
        const auto *Asm = dyn_cast<GCCAsmStmt>(&Node);
        return Asm && Asm->getAsmString().empty() && Asm->getNumOutputs();
      }))
    return Ctx.refuse("it already hides a value from the compiler");
  const IndexUses Indices = findIndices(Ctx);
  for (const unsigned Parts : {4, 16, 2, 8})
    offer(Parts, Indices, Ctx);
}

} // namespace regtrim
