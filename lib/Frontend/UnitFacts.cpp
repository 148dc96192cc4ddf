// Reads a unit once, and keeps the result in the cache.
#include "regtrim/Frontend/UnitFacts.h"

#include "Launches/HostSide.h"
#include "regtrim/Core/Fields.h"
#include "regtrim/Support/Files.h"
#include "clang/AST/ASTContext.h"

using namespace llvm;

namespace regtrim {

REGTRIM_FIELDS(Effects, Synchronises, Exits, Communicates, Prints, CallsUnknown,
               Recurses, UsesDynamicShared, UsesTextures, SetsRegisterCount,
               WritesMemory, UsesGlobals, ReadsThread, ReadsLaunch, ReadsClock,
               DefeatsConst, TestsConstness, RunsAsm)
REGTRIM_FIELDS(FunctionInfo, Name, Where, LastLine, Stem, Nesting, IsKernel,
               RunsOnHost, CallersKnown, Editable, Tokens, Kernels)
REGTRIM_FIELDS(CommonArgument, Value, IsVariable, IsAlike)
REGTRIM_FIELDS(KernelLaunches, AllKnown, Places, IsInspected, Arguments)
REGTRIM_FIELDS(Extents, X, Y, Z)
REGTRIM_FIELDS(LaunchRequest, Place, Grid, Block, DynamicShared)
REGTRIM_FIELDS(DeclaredLimits, MostThreads, MostClusterBlocks, Block, Cluster)
REGTRIM_FIELDS(HostSettings, DynamicSharedLimit, MayRaiseSharedLimit,
               MayAllowLargeClusters, CarveOut)
REGTRIM_FIELDS(LaunchModel, Block, DynamicShared, Requests, MostBlocks,
               Declared, Host, MayBeCooperative, SetsRegisterCount,
               WhyNoMoreShared)
REGTRIM_FIELDS(BlockBound, Spelling, Values, IsFixed, Exists)
REGTRIM_FIELDS(KernelInfo, Reaches, Does, ComputesWithLineNumbers, Launch,
               LaunchOfInstance, Bound, BoundThreads, CanBoundBlock,
               DynamicSharedIsKnown, StaticShared, MacroSettings, CapFiles,
               Launches)
REGTRIM_FIELDS(ValueLayout, Size, Element, Pointers)
REGTRIM_FIELDS(ValueLayout::Pointer, Offset, Path, Target)
REGTRIM_FIELDS(KernelName, Bare, Qualified, Instance, Signature)
REGTRIM_FIELDS(Launch, Signature, BareName, Where, Offset, Request, Unguarded,
               BlockIsFixed, SharedIsFixed, BlockSpelling, IsCooperative,
               HasAttributes, IsReachable, Arguments)
REGTRIM_FIELDS(KernelSetting, Signature, Sets, LimitMayDiffer, ChoosesCarveOut,
               MayShrinkCarveOut)
REGTRIM_FIELDS(SeenBlock, Signature, Place, Threads)
REGTRIM_FIELDS(UnitLaunches, Launches, Settings, ThroughHelpers,
               UsesCooperation, OtherUses, Inspected)
REGTRIM_FIELDS(UnitSummary::Instance, Name, Kernel, Launcher, LaunchedType,
               UsualBlock, Declared, WrittenBound, SynchronisesGrid, Parameters)
REGTRIM_FIELDS(UnitSummary, DeviceVariables, SettableVariables, Files,
               Instances, Functions, Kernels, Private, ExternC, InMainFile,
               Exposed, Exported, RunThroughLink, Launching, DefinesMain, Arch)
REGTRIM_FIELDS(Callable, Type, Tag, Where, FirstLine, LastLine, IsLambda,
               Identity, Owner)
REGTRIM_FIELDS(HeaderRequest, Name, Includer)
REGTRIM_FIELDS(UnitFacts, Summary, Callables, KernelBodies, Templates,
               LostLaunch, Skipped, OtherIncludes, StateOfOtherIncludes,
               HasErrors, Fatal, Searchable)

static UnitFacts::Words skippedWords(const ParsedUnit &Parsed,
                                     const Sources &Texts) {
  UnitFacts::Words Words;
  StringSet<> Seen;
  auto Add = [&](const SourceText &Source, ArrayRef<RawToken> Tokens) {
    unsigned Line = 1, Counted = 0;
    for (const RawToken &Outer : Tokens)
      for (const RawToken &Token : Outer.Is == Directive::Define
                                       ? ArrayRef(Outer.Parts)
                                       : ArrayRef(Outer)) {
        if (!Token.isWord() || !Seen.insert(Token.Text).second)
          continue;
        Line += Source.text({std::exchange(Counted, Token.Begin), Token.Begin})
                    .count('\n');
        Words[Source.path()].emplace_back(Token.Text, Line);
      }
  };
  StringSet<> Entered;
  for (const UnitText::File &File : make_second_range(Parsed.Text.files())) {
    Entered.insert(File.Source.path());
    for (const Span Part : File.Inactive)
      Add(File.Source, File.Source.tokens(Part));
  }
  // Such as a header that only the host pass includes.
  for (const auto &[Path, Text] : Texts)
    if (!Entered.contains(Path)) {
      const SourceText Source(Path, Text, Parsed.Context.getLangOpts());
      Add(Source, Source.tokens());
    }
  return Words;
}

static std::string stateOf(ArrayRef<HeaderRequest> Includes,
                           const Unit &Source) {
  Digest State;
  for (const HeaderRequest &Each : Includes)
    State.add(stampOf(Source.findOwnHeader(Each.Name, Each.Includer)));
  return State.hex();
}

Expected<UnitFacts> readUnit(Parser &Clang, const Unit &Source,
                             const Cache &Results) {
  // The texts in a summary name files relative to the working directory.
  const std::string Key = Digest()
                              .add(stampOf("/proc/self/exe"))
                              .add(realPath("."))
                              .add(Source.Fingerprint)
                              .hex();
  if (auto Stored = unarchive<UnitFacts>(Results.load(Key).value_or(""));
      Stored &&
      stateOf(Stored->OtherIncludes, Source) == Stored->StateOfOtherIncludes)
    return std::move(*Stored);

  Sources Texts;
  for (const std::string &File : Source.UserFiles)
    if (Error Failed = Source.read(File).moveInto(Texts[File]))
      return Failed;
  UnitFacts Result;
  bool ReadsHost = false;
  auto Keep = [&](const ParsedUnit &Parsed) {
    Result.Summary = summariseUnit(Parsed, Source.Compiler.Flags.Relocatable);
    Result.Summary.Arch = Source.Arch.Real;
    ReadsHost = hostMayDiffer(Parsed, Result.Summary.Launching);
    Result.Callables = findCallables(Parsed);
    Result.KernelBodies = hashKernelBodies(Parsed);
    Result.Templates = findInstantiations(Parsed);
    Result.LostLaunch = findLostLaunch(Parsed);
    Result.Skipped = skippedWords(Parsed, Texts);
    Result.OtherIncludes = Parsed.OtherIncludes;
    Result.StateOfOtherIncludes = stateOf(Parsed.OtherIncludes, Source);
    Result.Searchable = checkSizes(Parsed);
    Result.HasErrors = !Parsed.Errors.empty();
    for (const ParseError &Each : Parsed.Errors)
      if (Each.Fatal && Result.Fatal.empty())
        Result.Fatal = Each.Message;
  };
  if (Error Failed = Clang.parse(Source, Side::Device, Texts, Keep))
    return Failed;
  auto KeepHost = [&](const ParsedUnit &Parsed) {
    takeHostValues(Result.Summary.Launching, findLaunches(Parsed));
  };
  if (ReadsHost)
    if (Error Failed = Clang.parse(Source, Side::Host, Texts, KeepHost))
      return Failed;
  if (Source.isUnchanged())
    Results.store(Key, archive(Result));
  return Result;
}

} // namespace regtrim
