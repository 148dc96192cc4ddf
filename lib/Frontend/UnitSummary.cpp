// What one parse contributes to the index of functions and kernels.
#include "Callables.h"
#include "IndirectCallees.h"
#include "Launchers.h"
#include "Launches/KokkosBlocks.h"
#include "LineNumbers.h"
#include "UnseenCalls.h"
#include "regtrim/Core/TemplateText.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Frontend/Indexer.h"
#include "regtrim/Frontend/Layouts.h"
#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Source/Annotation.h"
#include "regtrim/Source/Lambdas.h"
#include "clang/Basic/CharInfo.h"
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
  std::map<const FunctionDecl *, FunctionId> Ids = {};
  KokkosBlocks Kokkos = KokkosBlocks(Parsed);
  UnseenCalls Unseen = UnseenCalls(Parsed.Context, Parsed.Text);
  std::optional<std::map<const Decl *, std::string>> Labels = {};
  /// Where the body of each lambda starts, and the functions around it.
  std::map<FunctionId, unsigned> StartOfLambda = {};
  std::multimap<FunctionId, FunctionId> AroundSmallLambda = {};

  bool isInMainFile(const FunctionDecl &Function) const {
    const SourceManager &SM = Parsed.Context.getSourceManager();
    return SM.isInMainFile(SM.getExpansionLoc(Function.getBody()->getEndLoc()));
  }

  bool isPrivate(const FunctionDecl &Function) const {
    return isInMainFile(Function) && (!Function.isExternallyVisible() ||
                                      (!isKernel(Function) && !Relocatable));
  }

  void nameLambda(const FunctionDecl &Lambda, FunctionInfo &Info) {
    if (!Labels)
      Labels = labelsOfLambdas(Parsed);
    // The names go into code and its comments.
    std::string Label = (*Labels)[cast<Decl>(Lambda.getParent())];
    std::ranges::replace_if(Label, std::not_fn(isAlnum), '_');
    SmallVector<StringRef> Words;
    SplitString(Label, Words, "_");
    const std::string Owner = ownerOf(Lambda), Plain = join(Words, "_");
    Info.Name = "the lambda" + (Plain.empty() ? "" : " " + Plain) +
                (Owner.empty() ? "" : " in " + Owner);
    const std::string Function = Owner.substr(Owner.rfind(':') + 1);
    constexpr size_t LongestLabel = 32;
    if (isValidAsciiIdentifier(Plain) && Plain.size() <= LongestLabel)
      Info.Stem = Plain;
    else
      Info.Stem = isValidAsciiIdentifier(Function) ? Function : "lambda";
  }

  void describeLambda(const FunctionDecl &Lambda, const FunctionId &Id,
                      FunctionInfo &Info) {
    nameLambda(Lambda, Info);
    // Code that this build leaves out may give it to any kernel.
    Result.Exposed.insert(Id);
    const bool IsSmall =
        tokensIn(*Lambda.getBody(), Parsed.Text) < SmallestOwnLambda;
    Info.Nesting = 0;
    for (const FunctionDecl *Around = functionAround(Lambda); Around;
         Around = functionAround(*Around)) {
      Info.Nesting += isKernel(*Around) || Around->hasAttr<CUDADeviceAttr>();
      if (IsSmall)
        AroundSmallLambda.emplace(Id, idOf(*Around, Parsed.Text));
    }
    const unsigned Start =
        Parsed.Text.textOf(Lambda.getBody()->getSourceRange()).second.Begin;
    if (StartOfLambda.try_emplace(Id, Start).first->second != Start)
      Info.Editable = refused("it cannot be told from another lambda");
  }

  /// Each piece of text has one function that may edit it.
  void leaveSmallLambdas() {
    for (const auto &[Lambda, Around] : AroundSmallLambda)
      if (const auto Outer = Result.Functions.find(Around);
          Outer != Result.Functions.end() && Outer->second.Editable.isLegal())
        Result.Functions[Lambda].Editable =
            refused("it is small, and moves with the code around it");
  }

  FunctionId addFunction(const FunctionDecl &Function) {
    const auto [Known, IsNewDefinition] = Ids.try_emplace(&Function);
    if (!IsNewDefinition)
      return Known->second;
    FunctionId Id = Known->second = idOf(Function, Parsed.Text);
    FunctionInfo &Info = Result.Functions[Id];
    Info.Name = Function.getQualifiedNameAsString();
    const NamedDecl *Named = &Function;
    if (isa<CXXMethodDecl>(Function) && !Function.getIdentifier())
      Named = cast<CXXMethodDecl>(Function).getParent();
    if (const CXXRecordDecl *Tag = tagOf(Function);
        Tag && Tag->hasDefinition() && Tag->isEmpty())
      Named = Tag;
    Info.Stem = Named->getIdentifier() ? Named->getName() : "operator";
    if (isLambdaCallOperator(&Function))
      describeLambda(Function, Id, Info);
    Info.LastLine = lastLineOf(Function);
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
    const SourceManager &SM = Parsed.Context.getSourceManager();
    const CallGraph::Functions Runs = Calls.reachableFrom(Kernel);
    const FunctionDecl *Body = bodyLaunchedBy(Runs.getArrayRef(), Parsed.Text);
    const FunctionId Id = addFunction(Body ? *Body : Kernel);
    KernelInfo &Info = Result.Kernels[Id];
    Info.Does |= Calls.effectsOf(Kernel);
    Info.Reaches.insert(Id);
    for (const FunctionDecl *Reached : drop_begin(Runs))
      if (!SM.isInSystemHeader(Reached->getLocation()))
        Info.Reaches.insert(addFunction(*Reached));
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
    if (Body)
      return addLauncher(Kernel, *Body, Added);
    if (!Parsed.Text.textOf(Kernel.getLocation()).first)
      return;
    Info.MacroSettings.merge(Settings.of(Runs.getArrayRef()));
    readBounds(Kernel, Info, Added);
  }

  void addLauncher(const FunctionDecl &Kernel, const FunctionDecl &Body,
                   UnitSummary::Instance &Added) {
    Added.Launcher = locate(Kernel);
    Result.Kernels[Added.Kernel].CapFiles.insert(locate(Body).File);
    Added.LaunchedType =
        demangledNameOf(*cast<CXXMethodDecl>(Body).getParent());
    Added.UsualBlock = Kokkos.of(Kernel, Body);
    Result.Functions[addFunction(Kernel)].Editable =
        refused("it is a launcher, which all that it is given would share");
  }

  /// Marks what \p Root runs, if unknown kernels may run \p Root.
  void addOtherCallers(const FunctionDecl &Root) {
    const std::string Name = Root.getNameAsString();
    const bool Exposed = isVirtual(Root) || Unseen.mayReach(Root) ||
                         Parsed.Text.occursInInactiveCode(Name) ||
                         Result.Launching.OtherUses.contains(Name);
    if (isKernel(Root) || isLambdaCallOperator(&Root) ||
        !Root.hasAttr<CUDADeviceAttr>() || (!Exposed && isPrivate(Root)))
      return;
    const SourceManager &SM = Parsed.Context.getSourceManager();
    for (const FunctionDecl *Reached : Calls.reachableFrom(Root))
      if (!SM.isInSystemHeader(Reached->getLocation()))
        // No unit lists what its kernels run through the link.
        (Exposed || Relocatable ? Result.Exposed : Result.Exported)
            .insert(idOf(*Reached, Parsed.Text));
  }

  /// An inline function or a template is compiled by each unit that calls it,
  /// unless that sees only a declaration.
  bool isCalledThroughLink(const FunctionDecl &Function) const {
    if (!Relocatable || isKernel(Function) ||
        !Function.hasAttr<CUDADeviceAttr>())
      return false;
    const FunctionDecl &Written = writtenAs(Function);
    auto FileOf = [&](const FunctionDecl *Each) {
      return Parsed.Text.textOf(Each->getLocation()).first;
    };
    return Function.isExternallyVisible() &&
           (!isDiscardableGVALinkage(
                Parsed.Context.GetGVALinkageForFunction(&Function)) ||
            !all_equal(map_range(Written.redecls(), FileOf)));
  }

  /// Marks what \p Entry runs, as any kernel of the program may call it.
  void addEntry(const FunctionDecl &Entry) {
    for (const FunctionDecl *Reached : Calls.reachableFrom(Entry))
      if (Parsed.Text.textOf(Reached->getLocation()).first) {
        const FunctionId Id = idOf(*Reached, Parsed.Text);
        Result.Exposed.insert(Id);
        if (Relocatable)
          Result.RunThroughLink.insert(Id);
      }
  }

  void readBounds(const FunctionDecl &Kernel, KernelInfo &Info,
                  UnitSummary::Instance &Added) {
    const Annotation Written = readAnnotation(Kernel, Parsed.Text, {{}, {}});
    for (const Annotation::Place &Each : Written.Places)
      Info.CapFiles.insert(Each.File->Source.path());
    Info.CanBoundBlock = Result.Functions[Added.Kernel].Editable.isLegal() &&
                         Written.Editable.isLegal() && !Written.MayDiffer &&
                         !Written.hasMaxNReg();
    if (Written.Original.Is != Cap::Kind::LaunchBounds || Written.MayDiffer ||
        !Added.Declared.MostThreads)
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
    if (Builder.isCalledThroughLink(*Each))
      Builder.addEntry(*Each);
  }
  Builder.leaveSmallLambdas();
  Builder.Result.DeviceVariables = layoutsOfVariables(Parsed.Context);
  Builder.Result.SettableVariables = settableVariables(Parsed.Context);
  for (const UnitText::File &Each : make_second_range(Parsed.Text.files()))
    if (!Each.IsSkipped)
      Builder.Result.Files.insert(Each.Source.path());
  Builder.Result.Launching = findLaunches(Parsed);
  for (const FunctionDecl *Each : definitionsIn(Parsed, Within::UserFiles))
    Builder.addOtherCallers(*Each);
  for (const FunctionDecl *Each : indirectCallees(Parsed.Context))
    Builder.addEntry(*Each);
  return std::move(Builder.Result);
}

const UnitSummary::Instance *UnitSummary::find(const KernelName &Name) const {
  auto ArgumentsOf = [](const KernelName &Kernel) {
    return StringRef(Kernel.Instance).substr(Kernel.Qualified.size());
  };
  // Kokkos chooses its launcher by the size of a lambda, on which the two
  // compilers may disagree.
  auto IsNamesake = [&](const Instance &Each) {
    constexpr StringRef Launchers = "Kokkos::Impl::cuda_parallel_launch_";
    return Each.Name.Qualified == Name.Qualified ||
           (Each.Name.Qualified.starts_with(Launchers) &&
            Name.Qualified.starts_with(Launchers));
  };
  // nvcc and Clang mangle lambdas and dependent types differently, so fall back
  // on less of the name while that still means one kernel.
  const std::function<bool(const Instance &)> Tests[] = {
      [&](const Instance &Each) {
        return Each.Name.Signature == Name.Signature;
      },
      [&](const Instance &Each) {
        return IsNamesake(Each) &&
               isSameInstance(ArgumentsOf(Each.Name), ArgumentsOf(Name));
      },
      [&](const Instance &Each) {
        return IsNamesake(Each) &&
               hasArgument(Name.Instance, Each.LaunchedType);
      },
      [&](const Instance &Each) {
        return Each.Name.Qualified == Name.Qualified &&
               (Each.LaunchedType.empty() ||
                StringRef(Name.Instance).contains("'lambda"));
      }};
  for (const auto &Matches : Tests) {
    auto Found = make_filter_range(Instances, Matches);
    if (!Found.empty())
      return all_equal(map_range(Found, std::mem_fn(&Instance::Kernel)))
                 ? &*Found.begin()
                 : nullptr;
  }
  return nullptr;
}

} // namespace regtrim
