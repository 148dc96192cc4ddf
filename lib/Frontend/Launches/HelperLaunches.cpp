// Carries kernels and sizes from each call down to the launch.
#include "HelperLaunches.h"

#include "RuntimeCalls.h"
#include "regtrim/Analysis/LaunchShape.h"
#include "regtrim/Source/AstQueries.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

const FunctionDecl *HelperLaunches::kernelIn(const Expr &Pointer,
                                             const Arguments &Given) const {
  if (const DeclRefExpr *Named = asKernel(Pointer, Fixed))
    return cast<FunctionDecl>(Named->getDecl());
  const Expr *Node = Pointer.IgnoreParenCasts();
  // As in `(*kernel)<<<...>>>` and `std::forward<K>(kernel)`.
  if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
    return kernelIn(*Unary->getSubExpr(), Given);
  if (const auto *Call = dyn_cast<CallExpr>(Node);
      Call && Call->getNumArgs() == 1 && Call->getBuiltinCallee())
    return kernelIn(*Call->getArg(0), Given);
  const auto Found = Given.Kernels.find(variableIn(*Node));
  return Found == Given.Kernels.end() ? nullptr : Found->second;
}

HelperLaunches::Arguments HelperLaunches::readCall(const CallExpr &Call,
                                                   const FunctionDecl &Caller,
                                                   const Arguments &Outer) {
  const FunctionDecl &Callee = *Call.getDirectCallee()->getDefinition();
  const FunctionView *Inside = ViewOf(Callee);
  Fixed.Host = ViewOf(Caller);
  HostConstants Constants(Fixed, Context, Outer.Sizes);
  const bool PassesObject =
      isa<CXXOperatorCallExpr>(Call) && isa<CXXMethodDecl>(Callee);
  Arguments Passed;
  for (const auto [Parameter, Written] :
       zip(Callee.parameters(), drop_begin(Call.arguments(), PassesObject))) {
    const Local *Variable =
        Inside ? Inside->Variables.find(Parameter) : nullptr;
    if (!Variable || Variable->isWrittenIn(Inside->Text.body()))
      continue;
    const auto *Default = dyn_cast<CXXDefaultArgExpr>(Written);
    const Expr &Value = Default ? *Default->getExpr() : *Written;
    if (const FunctionDecl *Kernel = kernelIn(Value, Outer))
      Passed.Kernels[Parameter] = Kernel;
    else if (isDim3(Value.getType()))
      Passed.Sizes[Parameter] = Constants.shape(Value).Lengths;
    else
      Passed.Sizes[Parameter].X = Constants.integer(*Value.IgnoreImplicit());
  }
  return Passed;
}

const std::vector<HelperLaunches::Arguments> &
HelperLaunches::argumentsOf(const FunctionDecl &Function) {
  constexpr unsigned DeepestCall = 8;
  constexpr size_t MostChains = 1024;
  // A function that nothing calls, or that calls itself, is given nothing.
  const auto [Entry, IsNew] = Known.try_emplace(&Function, 1);
  if (!IsNew || Depth > DeepestCall)
    return Entry->second;
  const SaveAndRestore Deeper(Depth, Depth + 1);
  std::vector<Arguments> Found;
  for (const auto &[Call, Caller] : make_second_range(
           make_range(Callers.equal_range(Function.getCanonicalDecl())))) {
    // Each call counts, however many chains lead to the earlier ones.
    const size_t Room = MostChains - std::min(Found.size(), MostChains - 1);
    for (const Arguments &Outer :
         ArrayRef(argumentsOf(*Caller)).take_front(Room))
      Found.push_back(readCall(*Call, *Caller, Outer));
  }
  if (!Found.empty())
    Entry->second = std::move(Found);
  return Entry->second;
}

std::vector<SeenBlock> HelperLaunches::blocksOf(const CallExpr &Launch,
                                                const FunctionDecl &Helper) {
  std::set<std::pair<const FunctionDecl *, int64_t>> Distinct;
  std::vector<SeenBlock> Found;
  for (const Arguments &Given : argumentsOf(Helper)) {
    Fixed.Host = ViewOf(Helper);
    const FunctionDecl *Kernel = kernelIn(kernelOperandOf(Launch), Given);
    HostConstants Constants(Fixed, Context, Given.Sizes);
    const int64_t Threads = threadsOf(Launch, Constants).value_or(0);
    if (Kernel && Distinct.emplace(Kernel, Threads).second)
      Found.push_back({.Signature = nameOfKernel(*Kernel).Signature,
                       .Place = placeOfLaunch(Launch, Context),
                       .Threads = Threads});
  }
  return Found;
}

} // namespace regtrim
