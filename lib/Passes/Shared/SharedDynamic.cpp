// shared-dynamic: moves private arrays that static shared memory cannot hold.
//
//   float a[64];       ->   extern __shared__ unsigned char k_slots[];
//                           auto& a = *reinterpret_cast<
//                               volatile float (*)[64][256]>(k_slots);
//   k<<<n, 256>>>();   ->   cudaFuncSetAttribute(k, ..., 64 * 1024);
//                           k<<<n, 256, 64 * 1024>>>();
//
// The slots are those of `shared`, and legal for the same reasons. Nothing else
// uses the kernel's dynamic shared memory, and a static_assert keeps each array
// within its part. The comment that it writes states the rest: every launch
// passes the bytes, and the GPU has them.
#include "SharedSlots.h"
#include "regtrim/Rewrite/LaunchEdits.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr int KiB = 1024;
constexpr int MostStaticShared = DefaultSharedLimit;
constexpr int SlotAlignment = 16;

/// What a block can opt in to. The macro may be that of older PTX than the GPU,
/// so the largest GPUs of a generation are told by their threads.
int mostSharedOn(const TargetFacts::Architecture &Arch) {
  const bool IsLarge = Arch.MaxThreads >= 2048;
  if (Arch.Macro >= 800)
    return (!IsLarge ? 99 : Arch.Macro >= 900 ? 227 : 163) * KiB;
  return Arch.Macro >= 700 ? 64 * KiB : MostStaticShared;
}

/// This instantiation and those that are launched: one edit must suit them all.
CallGraph::Functions instantiationsOf(const FunctionView &Kernel) {
  CallGraph::Functions Found;
  Found.insert(&Kernel.Decl);
  for (const CallGraph::CallSite &Launch : Kernel.Calls.callsOf(Kernel.Decl))
    if (const FunctionDecl *Body = nullptr;
        Launch.Call->getDirectCallee()->hasBody(Body))
      Found.insert(Body);
  return Found;
}

/// What the largest instantiation has.
int64_t staticSharedOf(const FunctionView &Kernel) {
  const ASTContext &Context = Kernel.Context;
  int64_t Most = 0;
  for (const FunctionDecl *Instance : instantiationsOf(Kernel)) {
    std::set<const VarDecl *> Variables;
    for (const FunctionDecl *Each : Kernel.Calls.reachableFrom(*Instance))
      forEachNode(*Each->getBody(), [&](const Stmt &Node) {
        const VarDecl *Variable = variableIn(Node);
        if (Variable && Variable->hasAttr<CUDASharedAttr>())
          Variables.insert(Variable);
      });
    int64_t Bytes = 0;
    for (const VarDecl *Each : Variables)
      if (const auto Size = Context.getTypeSizeInCharsIfKnown(Each->getType()))
        Bytes += (*Size + Context.getDeclAlign(Each)).getQuantity();
    Most = std::max(Most, Bytes);
  }
  return Most;
}

struct Array {
  const Local *Variable = nullptr;
  int64_t Bytes = 0; ///< For the whole block.
};

/// Those that hold the most for each mention come first.
std::vector<Array> findArrays(ArrayRef<SharedValue> Values, int Threads,
                              const FunctionView &Function) {
  std::map<SourceLocation, int> Largest;
  for (const FunctionDecl *Instance : instantiationsOf(Function))
    forEachNode(*Instance->getBody(), [&](const Stmt &Node) {
      for (const VarDecl *Variable : variablesOf(Node))
        if (Variable->getType()->isConstantArrayType() &&
            !Variable->getType()->isDependentType()) {
          int &Bytes = Largest[Variable->getLocation()];
          Bytes = std::max(Bytes, largestSizeOf(*Variable, Function));
        }
    });
  std::vector<Array> Arrays;
  for (const SharedValue &Value : Values) {
    const int64_t One = Largest[Value.Variable->Decl->getLocation()];
    Arrays.push_back({Value.Variable, static_cast<int64_t>(alignTo(
                                          One * Threads, SlotAlignment))});
  }
  sort(Arrays, [](const Array &A, const Array &B) {
    return std::pair(A.Bytes * B.Variable->Uses.size(), B.Variable->Offset) >
           std::pair(B.Bytes * A.Variable->Uses.size(), A.Variable->Offset);
  });
  return Arrays;
}

int64_t bytesOf(ArrayRef<Array> Arrays) {
  int64_t Total = 0;
  for (const Array &Each : Arrays)
    Total += Each.Bytes;
  return static_cast<int64_t>(alignTo(Total, KiB));
}

/// As many as fit in \p Budget, in the order of their declarations.
std::vector<Array> choose(ArrayRef<Array> Arrays, int64_t Budget) {
  std::vector<Array> Chosen;
  for (const Array &Each : Arrays) {
    Chosen.push_back(Each);
    if (bytesOf(Chosen) > Budget)
      Chosen.pop_back();
  }
  sort(Chosen, [](const Array &A, const Array &B) {
    return A.Variable->Offset < B.Variable->Offset;
  });
  return Chosen;
}

void offer(PassContext &Ctx, StringRef Variant, ArrayRef<Array> Chosen,
           const SharedSpace &Space, ArrayRef<EditableLaunch> Launches) {
  const auto Bytes = static_cast<int>(bytesOf(Chosen));
  SlotWriter Writer(Ctx.Function, Space);
  // All extern __shared__ arrays of one name must have one type.
  const std::string Buffer =
      Writer.Edits.freshGlobalName(Ctx.stem() + "_slots");
  Writer.Edits.insertAssumption(
      formatv("Assumes that every launch passes {0} KB of dynamic "
              "shared memory, and that the GPU gives a block that "
              "much.",
              Bytes / KiB),
      formatv("\nextern __shared__ __align__({0}) unsigned char {1}[];\n",
              SlotAlignment, Buffer)
          .str());
  std::vector<const Local *> Moved;
  int Offset = 0;
  for (const Array &Each : Chosen) {
    Writer.moveInto(*Each.Variable, Buffer, Offset,
                    static_cast<int>(Each.Bytes));
    Offset += static_cast<int>(Each.Bytes);
    Moved.push_back(Each.Variable);
  }
  Candidate Traits = {.IsDefault = true,
                      .NeedsBoundedBlock = true,
                      .DynamicSharedBytes = Bytes};
  for (const EditableLaunch &Each : Launches)
    append_range(Traits.Edits, giveDynamicShared(Each, Bytes / KiB));
  Ctx.propose(Variant,
              formatv("{0} in {1} KB of dynamic shared memory",
                      Moved.size() > 3 ? counted(Moved.size(), "array")
                                       : listNames(Moved),
                      Bytes / KiB),
              Writer.Edits, std::move(Traits));
}

} // namespace

void proposeSharedDynamic(PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  if (!Ctx.Info.IsKernel || Ctx.Target.Architectures.empty() ||
      none_of(Function.Variables.all(), [](const Local &Each) {
        return Each.Decl->hasLocalStorage() &&
               Each.Decl->getType()->isArrayType();
      }))
    return;
  if (Ctx.kernel().Does.UsesDynamicShared ||
      Function.Calls.effectsOf(Function.Decl).UsesDynamicShared)
    return Ctx.refuse("it already uses dynamic shared memory");
  if (Function.Text.bodyHolds("enable_smem_spilling"))
    return Ctx.refuse("it spills to shared memory, which rules out dynamic "
                      "shared memory");
  if (!Ctx.accepts(checkFitForSlots(Ctx)))
    return;
  std::vector<SharedValue> Values = findSharedValues(Ctx, /*OnlyArrays=*/true);
  dropResizable(Values, Ctx);
  const std::optional<SharedSpace> Space =
      Values.empty() ? std::nullopt : findSharedSpace(Ctx);
  if (!Space || !Space->Threads)
    return;

  const std::vector<Array> Arrays =
      findArrays(Values, Space->Threads, Function);
  const KernelInfo &Kernel = Ctx.kernel();
  if (Kernel.Launch.MayBeCooperative)
    return Ctx.refuse("a cooperative launch needs room for all its blocks");
  const int64_t Static = staticSharedOf(Function);
  const bool StaticMayGrow = Kernel.StaticShared == SharedGrowth::OtherBuilds;
  if (Static + bytesOf(Arrays) <= MostStaticShared)
    return Ctx.refuse("its arrays would fit in static shared memory");
  const int Limit = *min_element(
      to_vector(map_range(Ctx.Target.Architectures, mostSharedOn)));
  const int64_t Most = Limit - (StaticMayGrow ? MostStaticShared : Static);
  for (const Array &Each : Arrays)
    if (bytesOf(Each) > Most)
      Ctx.refuse(
          Each.Variable->Offset,
          formatv("'{0}' needs {1} KB, and a block can have {2} in all{3}",
                  Each.Variable->name(), bytesOf(Each) / KiB, Limit / KiB,
                  StaticMayGrow ? ", of which another build may make 48 static"
                                : ""));
  std::vector<EditableLaunch> Launches;
  if (!Ctx.accepts(findEditableLaunches(Function, Ctx.Id, Ctx.Index, Launches)))
    return;

  for (const auto &[Variant, Blocks] :
       {std::pair("all", 1), std::pair("half", 2), std::pair("third", 3)}) {
    // The runtime sets a kilobyte aside for each block.
    const int Share = (Limit + KiB) / Blocks - KiB;
    const std::vector<Array> Chosen =
        choose(Arrays, std::min(Share - Static, Most));
    if (Static + bytesOf(Chosen) > MostStaticShared && !Chosen.empty())
      offer(Ctx, Variant, Chosen, *Space, Launches);
  }
}

} // namespace regtrim
