// The runtime's functions that bear on launches, and what their arguments mean.
#include "RuntimeCalls.h"

#include "BlockSpelling.h"
#include "regtrim/Analysis/LaunchShape.h"
#include "regtrim/Frontend/Functions.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

RuntimeCall classifyCall(const CallExpr &Call) {
  if (isa<CUDAKernelCallExpr>(Call))
    return RuntimeCall::Launch;
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Callee->getIdentifier() ||
      !Callee->getASTContext().getSourceManager().isInSystemHeader(
          Callee->getLocation()) ||
      !Callee->getDeclContext()->getRedeclContext()->isTranslationUnit())
    return RuntimeCall::Other;
  StringRef Name = Callee->getName();
  // The name under --default-stream per-thread.
  Name.consume_back("_ptsz");
  return StringSwitch<RuntimeCall>(Name)
      .Case("cudaLaunchKernel", RuntimeCall::LaunchKernel)
      .Case("cudaLaunchCooperativeKernel", RuntimeCall::LaunchCooperativeKernel)
      .Cases({"cudaLaunchKernelEx", "cudaLaunchKernelExC"},
             RuntimeCall::LaunchKernelEx)
      .Case("cudaFuncSetAttribute", RuntimeCall::SetAttribute)
      .Case("cudaFuncSetCacheConfig", RuntimeCall::SetCacheConfig)
      .Cases({"cudaDeviceSetCacheConfig", "cudaThreadSetCacheConfig"},
             RuntimeCall::SetDeviceCacheConfig)
      .Cases({"cudaFuncGetAttributes", "cudaFuncGetName",
              "cudaFuncGetParamInfo", "cudaFuncSetSharedMemConfig"},
             RuntimeCall::Inspect)
      .StartsWith("cudaOccupancyMax", RuntimeCall::Inspect)
      .Case("cudaOccupancyAvailableDynamicSMemPerBlock", RuntimeCall::Inspect)
      .Default(RuntimeCall::Other);
}

static const Expr &withoutAddress(const Expr &Pointer) {
  const Expr *Node = Pointer.IgnoreParenCasts();
  const auto *Address = dyn_cast<UnaryOperator>(Node);
  return Address && Address->getOpcode() == UO_AddrOf
             ? *Address->getSubExpr()->IgnoreParenCasts()
             : *Node;
}

const DeclRefExpr *asKernel(const Expr &Pointer, const FixedValues &Fixed) {
  const Expr *Node = &withoutAddress(Pointer);
  if (const Expr *Initial = Fixed.initialiserOf(*Node))
    Node = &withoutAddress(*Initial);
  const auto *Ref = dyn_cast<DeclRefExpr>(Node);
  const auto *Function = Ref ? dyn_cast<FunctionDecl>(Ref->getDecl()) : nullptr;
  return Function && isKernel(*Function) ? Ref : nullptr;
}

const Expr &kernelOperandOf(const CallExpr &Call) {
  const RuntimeCall Kind = classifyCall(Call);
  return Kind == RuntimeCall::Launch
             ? *Call.getCallee()
             : *Call.getArg(Kind == RuntimeCall::LaunchKernelEx);
}

const DeclRefExpr *kernelNamedIn(const CallExpr &Call,
                                 const FixedValues &Fixed) {
  switch (classifyCall(Call)) {
  case RuntimeCall::Inspect:
    for (const Expr *Each : Call.arguments())
      if (const DeclRefExpr *Kernel = asKernel(*Each, Fixed))
        return Kernel;
    return nullptr;
  case RuntimeCall::SetDeviceCacheConfig:
  case RuntimeCall::Other:
    return nullptr;
  default:
    return asKernel(kernelOperandOf(Call), Fixed);
  }
}

namespace {

/// Each is null if it cannot be found.
struct LaunchOperands {
  const Expr *Grid = nullptr, *Block = nullptr, *Shared = nullptr;
};

} // namespace

/// The member with this \p Name and \p Index of the cudaLaunchConfig_t that
/// \p Config points to.
static const Expr *memberOf(const Expr &Config, StringRef Name, unsigned Index,
                            const HostConstants &Constants) {
  const auto *Object = dyn_cast<DeclRefExpr>(&withoutAddress(Config));
  if (!Object || Object->getType()->isPointerType())
    return nullptr;
  const std::optional<const Expr *> Last =
      Constants.lastAssigned(*Object, Name);
  if (!Last || *Last)
    return Last.value_or(nullptr);
  const Expr *Initial = cast<VarDecl>(Object->getDecl())->getInit();
  const auto *List =
      Initial ? dyn_cast<InitListExpr>(Initial->IgnoreImplicit()) : nullptr;
  return List && Index < List->getNumInits() ? List->getInit(Index) : nullptr;
}

static LaunchOperands operandsOf(const CallExpr &Call,
                                 const HostConstants &Constants) {
  if (Call.containsErrors())
    return {};
  if (const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(&Call)) {
    const ArrayRef<const Expr *> Shape = shapeOf(*Chevrons);
    if (Shape.size() < 3 || Chevrons->getConfig()->isInstantiationDependent())
      return {};
    return {Shape[0], Shape[1], Shape[2]};
  }
  if (classifyCall(Call) != RuntimeCall::LaunchKernelEx)
    return {Call.getArg(1), Call.getArg(2), Call.getArg(4)};
  const Expr &Config = *Call.getArg(0);
  return {memberOf(Config, "gridDim", 0, Constants),
          memberOf(Config, "blockDim", 1, Constants),
          memberOf(Config, "dynamicSmemBytes", 2, Constants)};
}

std::optional<int64_t> threadsOf(const CallExpr &Call,
                                 HostConstants &Constants) {
  const Expr *Block = operandsOf(Call, Constants).Block;
  return Block ? Constants.shape(*Block).Lengths.volume() : std::nullopt;
}

std::string placeOfLaunch(const CallExpr &Call, const ASTContext &Context) {
  const Location Where = locate(Call.getBeginLoc(), Context);
  return formatv("{0}:{1}", displayPath(Where.File), Where.Line);
}

Launch readLaunch(const CallExpr &Call, const DeclRefExpr &Kernel,
                  const Guards &Before, HostConstants &Constants,
                  const ParsedUnit &Parsed) {
  const SourceManager &SM = Parsed.Context.getSourceManager();
  const auto &Function = cast<FunctionDecl>(*Kernel.getDecl());
  const RuntimeCall Kind = classifyCall(Call);
  Launch Found;
  Found.Signature = nameOfKernel(Function).Signature;
  Found.BareName = Function.getNameAsString();
  Found.Where = locate(Call.getBeginLoc(), Parsed.Context);
  Found.Offset = SM.getFileOffset(SM.getExpansionLoc(Call.getBeginLoc()));
  Found.Request.Place = placeOfLaunch(Call, Parsed.Context);
  Found.IsCooperative = Kind == RuntimeCall::LaunchCooperativeKernel;
  Found.HasAttributes = Kind == RuntimeCall::LaunchKernelEx;
  if (isa<CUDAKernelCallExpr>(Call) && !Call.isInstantiationDependent() &&
      !Call.containsErrors())
    for (const Expr *Each : Call.arguments()) {
      const auto *Default = dyn_cast<CXXDefaultArgExpr>(Each);
      Found.Arguments.push_back(
          Constants.integer(Default ? *Default->getExpr() : *Each));
    }

  const auto [Grid, Block, Shared] = operandsOf(Call, Constants);
  // Another build may assign the members of a configuration anywhere.
  auto IsFixed = [&](const Expr &Operand) {
    return !Found.HasAttributes && Constants.Fixed.isFixed(Operand);
  };
  if (Grid)
    Found.Request.Grid = Constants.shape(*Grid).Lengths;
  if (Block) {
    const HostConstants::Shape Threads = Constants.shape(*Block);
    Found.Request.Block = Threads.Lengths;
    if (Threads.Lengths.volume()) {
      Found.BlockIsFixed = IsFixed(*Block);
      const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(&Call);
      Found.BlockSpelling =
          spellBlock(Threads, Kernel,
                     (Chevrons ? *Chevrons->getConfig() : Call).getRParenLoc(),
                     Constants, Parsed);
    }
  }
  if (Shared) {
    Found.Request.DynamicShared = Constants.integer(*Shared);
    Found.SharedIsFixed = Found.Request.DynamicShared && IsFixed(*Shared);
  }

  Found.IsReachable = Before.isReachable();
  Found.Unguarded.Place = Found.Request.Place;
  if (!Found.IsReachable || Before.asksForSizes())
    return Found;
  if (Grid && !Before.mayLimit(*Grid))
    Found.Unguarded.Grid = Found.Request.Grid;
  if (Block && !Before.mayLimit(*Block))
    Found.Unguarded.Block = Found.Request.Block;
  if (Shared && !Before.mayLimit(*Shared) && !Before.asksDevice())
    Found.Unguarded.DynamicShared = Found.Request.DynamicShared;
  return Found;
}

/// The name of the enumerator that \p Argument is in this build, or empty.
static StringRef enumeratorOf(const Expr &Argument, HostConstants &Constants) {
  const std::optional<int64_t> Value = Constants.integer(Argument);
  if (const EnumDecl *Enum = Argument.getType()->getAsEnumDecl(); Enum && Value)
    for (const EnumConstantDecl *Each : Enum->enumerators())
      if (Each->getInitVal() == *Value)
        return Each->getName();
  return "";
}

KernelSetting readSetting(const CallExpr &Call, HostConstants &Constants) {
  KernelSetting Found;
  HostSettings &Sets = Found.Sets;
  const Expr &Last = *Call.getArg(Call.getNumArgs() - 1);
  if (classifyCall(Call) != RuntimeCall::SetAttribute) {
    const StringRef Config = enumeratorOf(Last, Constants);
    Sets.CarveOut = StringSwitch<std::optional<int>>(Config)
                        .Case("cudaFuncCachePreferL1", 0)
                        .Case("cudaFuncCachePreferEqual", 50)
                        .Default(std::nullopt);
    Found.MayShrinkCarveOut =
        Sets.CarveOut || Config.empty() ||
        Constants.Fixed.Unit.textMayDiffer(Last.getSourceRange());
    Found.ChoosesCarveOut = Config != "cudaFuncCachePreferNone";
    return Found;
  }

  const StringRef Attribute = enumeratorOf(*Call.getArg(1), Constants);
  const std::optional<int64_t> Value = Constants.integer(Last);
  auto MayBe = [&](StringRef Name) {
    return Attribute.empty() || Attribute == Name;
  };
  if (MayBe("cudaFuncAttributeMaxDynamicSharedMemorySize")) {
    if (!Attribute.empty())
      Sets.DynamicSharedLimit = Value;
    Sets.MayRaiseSharedLimit = !Sets.DynamicSharedLimit;
    Found.LimitMayDiffer =
        Sets.MayRaiseSharedLimit || !Constants.Fixed.isFixed(Last);
  }
  if (MayBe("cudaFuncAttributePreferredSharedMemoryCarveout")) {
    constexpr int Default = -1, AllShared = 100;
    if (!Attribute.empty() && Value > Default && Value < AllShared)
      Sets.CarveOut = static_cast<int>(*Value);
    Found.MayShrinkCarveOut =
        Attribute.empty() || (Value != Default && Value != AllShared) ||
        Constants.Fixed.Unit.textMayDiffer(Last.getSourceRange());
    Found.ChoosesCarveOut = Value != Default;
  }
  Sets.MayAllowLargeClusters =
      MayBe("cudaFuncAttributeNonPortableClusterSizeAllowed");
  return Found;
}

} // namespace regtrim
