// What one parse contributes to the index of functions and kernels.
#include "KernelTraits.h"
#include "LineNumbers.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Frontend/Indexer.h"
#include "regtrim/Frontend/Layouts.h"
#include "regtrim/Source/Annotation.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct Summariser {
  const ParsedUnit &Parsed;
  bool Relocatable;
  UnitSummary Result;
  CallGraph Calls{Parsed.Text};
  /// One text can define several functions, as an included template does.
  std::map<std::pair<std::string, unsigned>, FunctionId> OwnerOfText;
  FixedValues Fixed = {Parsed.Text, Parsed.Context};
  SharedGrowthFinder Growth = SharedGrowthFinder(Parsed);
  MacroSettingFinder Settings = MacroSettingFinder(Parsed);

  bool isInMainFile(const FunctionDecl &Function) const {
    const SourceManager &SM = Parsed.Context.getSourceManager();
    return SM.isInMainFile(SM.getExpansionLoc(Function.getBody()->getEndLoc()));
  }

  bool isPrivate(const FunctionDecl &Function) const {
    return isInMainFile(Function) && (!Function.isExternallyVisible() ||
                                      (!isKernel(Function) && !Relocatable));
  }

  FunctionId addFunction(const FunctionDecl &Function) {
    FunctionId Id = idOf(Function);
    FunctionInfo &Info = Result.Functions[Id];
    Info.Name = Function.getQualifiedNameAsString();
    Info.Stem = Function.getIdentifier() ? Function.getName() : "operator";
    Info.Where = locate(Function);
    Info.IsKernel = isKernel(Function);
    Info.RunsOnHost = runsOnHost(Function);
    if (Info.Editable.isLegal())
      Info.Editable = checkEditable(Function, Parsed);
    if (isPrivate(Function))
      Result.Private.insert(Id);
    if (isInMainFile(Function))
      Result.InMainFile.insert(Id);
    if (Info.Editable.isRefused() || Info.Tokens)
      return Id;

    const FunctionText Text(Function, Parsed.Text);
    Info.Tokens = Text.bodyTokens();
    const auto [Owner, IsNew] =
        OwnerOfText.try_emplace({Info.Where.File, Text.body().Begin}, Id);
    if (!IsNew)
      Info.Editable = Result.Functions[Owner->second].Editable =
          refused("its text defines several functions");
    return Id;
  }

  void addKernel(const FunctionDecl &Kernel) {
    const FunctionId Id = addFunction(Kernel);
    const SourceManager &SM = Parsed.Context.getSourceManager();
    KernelInfo &Info = Result.Kernels[Id];
    Info.Does |= Calls.effectsOf(Kernel);
    const CallGraph::Functions Runs = Calls.reachableFrom(Kernel);
    for (const FunctionDecl *Reached : Runs) {
      if (Reached != &Kernel && SM.isInSystemHeader(Reached->getLocation()))
        continue;
      Info.Reaches.insert(addFunction(*Reached));
    }
    Info.ComputesWithLineNumbers |= computesWithLineNumbers(Runs.getArrayRef());
    if (Kernel.isExternC())
      Result.ExternC.insert(Id);

    UnitSummary::Instance &Added = Result.Instances.emplace_back();
    Added.Name = nameOfKernel(Kernel);
    Added.Kernel = Id;
    Added.Parameters = layoutsOfParameters(Kernel);
    Added.Declared = limitsDeclaredBy(Kernel);
    Added.SynchronisesGrid = synchronisesGrid(Runs.getArrayRef());
    Info.StaticShared =
        std::max(Info.StaticShared, Growth.of(Runs.getArrayRef()));
    if (Result.Functions[Id].Editable.isRefused())
      return;
    Info.MacroSettings.merge(Settings.of(Runs.getArrayRef()));
    readBounds(Kernel, Info, Added);
  }

  /// Marks what \p Root runs, if unknown kernels may run \p Root.
  void addOtherCallers(const FunctionDecl &Root) {
    const std::string Name = Root.getNameAsString();
    const bool Exposed = isVirtual(Root) ||
                         Parsed.Text.occursInInactiveCode(Name) ||
                         Result.Launching.OtherUses.contains(Name);
    if (isKernel(Root) || !Root.hasAttr<CUDADeviceAttr>() ||
        (!Exposed && isPrivate(Root)))
      return;
    const SourceManager &SM = Parsed.Context.getSourceManager();
    for (const FunctionDecl *Reached : Calls.reachableFrom(Root))
      if (!SM.isInSystemHeader(Reached->getLocation()))
        (Exposed ? Result.Exposed : Result.Exported).insert(idOf(*Reached));
  }

  void readBounds(const FunctionDecl &Kernel, KernelInfo &Info,
                  UnitSummary::Instance &Added) {
    const Annotation Written =
        readAnnotation(Kernel, FunctionText(Kernel, Parsed.Text));
    const bool IsBounded = Written.Original.Is == Cap::Kind::LaunchBounds;
    Info.CanBoundBlock = Written.Editable.isLegal() && !Written.hasMaxNReg();
    if (!IsBounded || !Added.Declared.MostThreads)
      return;
    // In this build a tighter number may stand in the place of a number.
    const std::string &Spelling = Written.Original.Arguments.front();
    int Threads = *Added.Declared.MostThreads;
    const bool IsNumber = to_integer(Spelling, Threads, 10);
    const Expr &Value =
        *Kernel.getAttr<CUDALaunchBoundsAttr>()->getMaxThreads();
    Added.WrittenBound = {.Spelling = Spelling,
                          .Values = {Threads},
                          .IsFixed =
                              IsNumber || Fixed.isFixed(Value, Spelling)};
  }
};

} // namespace

UnitSummary summariseUnit(const ParsedUnit &Parsed, bool Relocatable) {
  Summariser Builder = {Parsed, Relocatable};
  for (const FunctionDecl *Each : definitionsIn(Parsed, Within::Everywhere)) {
    Builder.Result.DefinesMain |= Each->isMain();
    if (isKernel(*Each))
      Builder.addKernel(*Each);
  }
  Builder.Result.DeviceVariables = layoutsOfVariables(Parsed.Context);
  Builder.Result.Launching = findLaunches(Parsed);
  for (const FunctionDecl *Each : definitionsIn(Parsed, Within::UserFiles))
    Builder.addOtherCallers(*Each);
  return std::move(Builder.Result);
}

const UnitSummary::Instance *UnitSummary::find(const KernelName &Name) const {
  // nvcc and Clang mangle lambdas and dependent types differently, so fall back
  // on less of the name while that still means one kernel.
  for (const auto Part : {&KernelName::Signature, &KernelName::Instance,
                          &KernelName::Qualified}) {
    const Instance *Match = nullptr;
    for (const Instance &Each : Instances) {
      if (Each.Name.*Part != Name.*Part)
        continue;
      if (Match && Match->Kernel != Each.Kernel)
        return nullptr;
      Match = &Each;
    }
    if (Match)
      return Match;
  }
  return nullptr;
}

} // namespace regtrim
