// specialise: tells the compiler the arguments that every launch passes alike.
//
//   void k(float* out, int n) {
//     __builtin_assume(n == 8);          k<<<grid, block>>>(out, 8);
//
// Loops can then be unrolled, divisions simplified and branches dropped, while
// the kernel keeps its signature. Legal under the fact in the comment that it
// writes, which holds for all the launches of the given files.
#include "regtrim/Analysis/FoldedMath.h"
#include "regtrim/Passes/PassContext.h"
#include "regtrim/Rewrite/LaunchEdits.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool isAlreadyAssumed(const Local &Parameter,
                             const FunctionView &Function) {
  return any_of(Parameter.Uses, [&](const Use &Each) {
    for (const Stmt *Node = Each.Ref; Node;
         Node = Function.Parents.getParent(Node))
      if (isAssumption(*Node))
        return true;
    return false;
  });
}

/// Whether, in another build, the launch may change the value in converting it.
static bool mayBeConverted(const VarDecl &Parameter,
                           const CommonArgument &Argument,
                           const FunctionView &Function) {
  const QualType Type = Parameter.getType();
  if (Type->isEnumeralType() ||
      (Argument.Name.empty() && isUInt<1>(Argument.Value)))
    return false;
  // A plain char is unsigned on some hosts.
  return typeVariesByBuild(Parameter, Function) ||
         (Type->isCharType() && !isUInt<7>(Argument.Value)) ||
         (Function.Context.getIntWidth(Type) < 32 &&
          Function.Text.unit().mayDiffer(Argument.Name));
}

static std::string conditionOn(const Local &Parameter,
                               const CommonArgument &Argument,
                               const FunctionView &Function) {
  const QualType Type = Parameter.Decl->getType();
  const StringRef Name = Parameter.name();
  if (mayBeConverted(*Parameter.Decl, Argument, Function))
    return formatv(
        "{0} == static_cast<{1}>({2})", Name,
        spell(Function.source().tokens(
            Function.Text.coverOf({Parameter.Decl->getTypeSpecStartLoc(),
                                   Parameter.Decl->getTypeSpecEndLoc()}))),
        Argument.Name.empty() ? itostr(Argument.Value) : Argument.Name);
  if (!Argument.Name.empty())
    return formatv("{0} == {1}", Name, Argument.Name);
  if (Type->isBooleanType())
    return ((Argument.Value ? "" : "!") + Name).str();
  if (Type->isEnumeralType())
    return formatv("static_cast<{0}>({1}) == {2}",
                   isInt<32>(Argument.Value) ? "int" : "long long", Name,
                   Argument.Value);
  return formatv("{0} == {1}", Name, Argument.Value);
}

/// The used parameters to which each launch passes some constant.
static std::vector<std::pair<const Local *, CommonArgument>>
constantParameters(const FunctionView &Function,
                   ArrayRef<CommonArgument> Arguments) {
  std::vector<std::pair<const Local *, CommonArgument>> Found;
  for (const auto [Parameter, Argument] :
       zip(Function.Decl.parameters(), Arguments)) {
    const Local *Variable = Function.Variables.find(Parameter);
    if (Variable && Variable->InPack)
      break;
    if (Variable && !Argument.IsVariable && !Variable->Uses.empty() &&
        Parameter->getType()->isIntegralOrEnumerationType() &&
        !Parameter->getType().isVolatileQualified() &&
        !isAlreadyAssumed(*Variable, Function))
      Found.emplace_back(Variable, Argument);
  }
  return Found;
}

/// \p Argument is for the last of \p Chosen.
static Legality checkAssumable(const CommonArgument &Argument,
                               ArrayRef<const Local *> Chosen,
                               const PassContext &Ctx) {
  if (Argument.Alike.isRefused())
    return Argument.Alike;
  if (!Chosen.back()->Decl->getLocation().isFileID())
    return refused("is named by a macro");
  if (Argument.Value == INT64_MIN)
    return refused("gets a value that no literal can spell");
  return refusedIf(mayFoldMathGiven(Ctx.Function, Ctx.Target, Chosen),
                   "may bring a constant to approximate math");
}

void proposeSpecialise(PassContext &Ctx) {
  if (!Ctx.Info.IsKernel)
    return;
  const FunctionView &Function = Ctx.Function;
  const KernelLaunches &Launches = Ctx.kernel().Launches;
  const auto Constants = constantParameters(Function, Launches.Arguments);
  if (Constants.empty())
    return;
  if (!Ctx.accepts(Launches.AllKnown, Function.Text.whole().Begin,
                   "not every launch is known: ") ||
      !Ctx.accepts(checkNameIsUnique(Ctx.Id, Ctx.Index)))
    return;
  if (Function.Text.hasDirectiveInHead())
    return Ctx.refuse("its head differs between builds");
  if (Ctx.Target.CudaVersion < 1102)
    return Ctx.refuse("__builtin_assume needs CUDA 11.2");
  if (mayFoldMathGiven(Ctx.Function, Ctx.Target, {}))
    return Ctx.refuse(
        "a known loop bound or branch may bring a constant to its "
        "approximate math");

  std::vector<const Local *> Chosen;
  std::string Lines;
  for (const auto &[Parameter, Argument] : Constants) {
    Chosen.push_back(Parameter);
    if (Ctx.accepts(*Parameter, checkAssumable(Argument, Chosen, Ctx)))
      Lines += "\n__builtin_assume(" +
               conditionOn(*Parameter, Argument, Function) + ");";
    else
      Chosen.pop_back();
  }
  if (Chosen.empty())
    return;
  EditBuilder Edits(Function);
  Edits.insertAssumption(
      formatv("Assumes that every launch passes {0} for {1}.",
              Chosen.size() > 1 ? "these values" : "this value",
              listNames(Chosen)),
      Lines);
  Ctx.propose("all", counted(Chosen.size(), "argument") + " assumed constant",
              Edits);
}

} // namespace regtrim
