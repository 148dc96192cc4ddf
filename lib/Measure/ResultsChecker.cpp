// Gets the PTX and the machine code of each build, and compares the pairs.
#include "regtrim/Measure/ResultsChecker.h"

#include "LaunchFacts.h"
#include "LinkedCallees.h"
#include "regtrim/Equivalence/Relaunch.h"
#include "regtrim/Equivalence/Translate.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Parallel.h"
#include "regtrim/Toolchain/Disassembly.h"
#include "regtrim/Toolchain/Hints.h"
#include "regtrim/Toolchain/KernelLookup.h"

using namespace llvm;

namespace regtrim {

static Expected<emu::Program> asLaunched(std::vector<emu::Program> Parts,
                                         BlockCut Cut) {
  auto Whole = Parts.size() == 1
                   ? Expected<emu::Program>(std::move(Parts.front()))
                   : emu::inSequence(Parts);
  if (!Whole || Cut.pieces() == 1)
    return Whole;
  return emu::inSmallerBlocks(std::move(*Whole), Cut);
}

/// One text of one unit, with the listings of some of its kernels.
class ResultsChecker::CompiledUnit {
public:
  CompiledUnit(ArrayRef<const KernelBuild *> Kernels, CodeSource From)
      : Source(Kernels.front()->Files.unitOf(Kernels.front()->Number)) {
    Problem = toString(From == CodeSource::Measured
                           ? readKept(Kernels)
                           : compile(Kernels, LineInformation::With));
    // Line information can change the code, and then it must go.
    if (Problem.empty() && any_of(Kernels, [&](const KernelBuild *Each) {
          return find(*Each)->CodeHash != Each->Built.Used.CodeHash;
        }))
      Problem = toString(compile(Kernels, LineInformation::Without));
    if (!Problem.empty())
      return;
    Ptx.emplace(Build.Ptx,
                [&](StringRef Path) { return Build.userFile(Path, Source); });
    std::set<std::string> Symbols;
    for (const KernelBuild *Each : Kernels)
      for (const std::string &Symbol : symbolsOf(*Each))
        Symbols.insert(Symbol);
    // If that fails, a kernel that reaches such a call is undecided for it.
    consumeError(
        Callees.add(*Kernels.front(), to_vector(Symbols), *Ptx, Build.Cubin));

    const std::string Nvdisasm = findNvdisasm(
        Source.ToolDirectory, Kernels.front()->Files.Common.HelperDirectory);
    WhyNoListings =
        Nvdisasm.empty()
            ? "nvdisasm was not found, so fusion is unknown: install the "
              "conda-forge package cuda-nvdisasm"
            : toString(
                  disassemble(Nvdisasm, Build.Cubin, Symbols,
                              Kernels.front()->Files.Tools.Results,
                              {.HasRanges = false,
                               .HasCallees = Source.Debug ||
                                             Source.Compiler.Flags.Relocatable,
                               .HasPtxLines = true})
                      .moveInto(Listings));
  }

  Expected<emu::TranslatedBuild> translate(const KernelBuild &Kernel) const {
    if (!Problem.empty())
      return failure("{0}", StringRef(Problem).split('\n').first);
    std::vector<emu::Program> InPtx, InSass;
    emu::TranslatedBuild Made;
    for (const std::string &Symbol : symbolsOf(Kernel)) {
      auto Part = translate(Symbol);
      if (!Part)
        return Part;
      InPtx.push_back(std::move(Part->Ptx));
      if (Part->Sass)
        InSass.push_back(std::move(*Part->Sass));
      else
        Made.WhyNoSass = Part->WhyNoSass;
    }
    const BlockCut Cut = Kernel.Built.Used.Cut;
    if (InSass.size() == InPtx.size())
      Made.WhyNoSass =
          toString(asLaunched(std::move(InSass), Cut).moveInto(Made.Sass));
    if (Error Failed = asLaunched(std::move(InPtx), Cut).moveInto(Made.Ptx))
      return Failed;
    return Made;
  }

private:
  Expected<emu::TranslatedBuild> translate(const std::string &Symbol) const {
    emu::TranslatedBuild Made = {.WhyNoSass = WhyNoListings};
    if (Error Failed = emu::translatePtx(*Ptx, Symbol).moveInto(Made.Ptx))
      return Failed;
    if (const auto Listing = Listings.find(Symbol); Listing != Listings.end())
      Made.WhyNoSass = toString(
          emu::translateSass(
              Listing->second.WithLines, Build.Cubin, Symbol, Made.Ptx,
              [&](StringRef Path) { return Build.userFile(Path, Source); })
              .moveInto(Made.Sass));
    else if (Made.WhyNoSass.empty())
      Made.WhyNoSass = "nvdisasm did not list it";
    return Made;
  }

  std::optional<Resources> find(const KernelBuild &Kernel) const {
    const InstanceDetail &Detail = Kernel.Files.Details[Kernel.Number];
    KernelLookup Lookup(Build.Kernels);
    const auto *Found = Lookup.find(Detail.Symbol, Detail.Name.Signature);
    if (!Found)
      return std::nullopt;
    Resources Used = Found->second;
    Used.Symbol = Found->first;
    return Used;
  }

  std::vector<std::string> symbolsOf(const KernelBuild &Kernel) const {
    Resources Used = *find(Kernel);
    Used.LaterSymbols.insert(Used.LaterSymbols.begin(), Used.Symbol);
    return Used.LaterSymbols;
  }

  Error readKept(ArrayRef<const KernelBuild *> Kernels) {
    for (const KernelBuild *Each : Kernels)
      Build.Kernels[Each->Built.Used.Symbol] = Each->Built.Used;
    const Resources &Used = Kernels.front()->Built.Used;
    return joinErrors(readFile(Used.PtxPath).moveInto(Build.Ptx),
                      readFile(Used.AssembledPath).moveInto(Build.Cubin));
  }

  Error compile(ArrayRef<const KernelBuild *> Kernels, LineInformation Lines) {
    const KernelBuild &First = *Kernels.front();
    if (Error Failed = compileForReading(Source, First.Edited,
                                         First.Files.Tools.Results, Lines)
                           .moveInto(Build))
      return Failed;
    if (any_of(Kernels, [&](const KernelBuild *Each) { return !find(*Each); }))
      return failure("a kernel of '{0}' is gone when it is compiled again",
                     Source.Name);
    return Error::success();
  }

  const Unit &Source;
  std::string Problem, WhyNoListings;
  ReadableBuild Build;
  LinkedCallees Callees;
  std::optional<PtxModule> Ptx;
  std::map<std::string, Disassembly> Listings;
};

ResultsChecker::ResultsChecker() = default;
ResultsChecker::~ResultsChecker() = default;

static bool haveOneText(const KernelBuild &One, const KernelBuild &Other) {
  // A screened rewrite has a module for each kernel.
  return &One.Edited == &Other.Edited &&
         One.Built.Used.PtxPath == Other.Built.Used.PtxPath &&
         &One.Files.unitOf(One.Number) == &Other.Files.unitOf(Other.Number);
}

static Digest &addBuild(Digest &Key, const KernelBuild &Build) {
  for (const int Pieces : Build.Built.Used.Cut.byAxis())
    Key.add(std::to_string(Pieces));
  return Key.add(Build.Files.unitOf(Build.Number).Fingerprint)
      .add(std::to_string(Build.Number))
      .add(Build.Built.Used.CodeHash)
      .add(std::to_string(Build.Built.Used.Shared))
      .add(Build.Built.Used.InitialData);
}

const ResultsChecker::CompiledUnit &
ResultsChecker::compiled(const KernelBuild &Of,
                         ArrayRef<const KernelBuild *> All, CodeSource From) {
  const auto Together = to_vector(make_filter_range(
      All, [&](const KernelBuild *Each) { return haveOneText(Of, *Each); }));
  Digest Key;
  Key.add(From == CodeSource::Measured ? "" : "lines");
  for (const KernelBuild *Each : Together)
    addBuild(Key, *Each);
  return *Units.get(Key.hex(), [&] {
    return std::make_shared<const CompiledUnit>(Together, From);
  });
}

static bool haveOneCode(const KernelPair &Pair) {
  const Resources &Was = Pair.Before.Built.Used, &Is = Pair.After.Built.Used;
  // The size of a shared array need not show in the instructions.
  return Was.CodeHash == Is.CodeHash && Was.Shared == Is.Shared &&
         Was.Cut == Is.Cut;
}

static bool differOnlyInHints(const KernelPair &Pair) {
  auto Hash = [](const KernelBuild &Of) {
    return expectedToOptional(
        hashWithoutHints(Of.Files.unitOf(Of.Number), Of.Edited));
  };
  const std::optional<std::string> Before = Hash(Pair.Before);
  return Before && Before == Hash(Pair.After);
}

static Expected<ResultsCheck> compare(const KernelPair &Pair,
                                      Expected<emu::TranslatedBuild> Was,
                                      Expected<emu::TranslatedBuild> Is,
                                      bool OnlyCounts) {
  if (Error Failed = joinErrors(Was.takeError(), Is.takeError()))
    return failure("{0}",
                   StringRef(toString(std::move(Failed))).split('\n').first);
  // The initial values that have changed may be another kernel's.
  if (haveOneCode(Pair) && emu::haveEqualVariables(Was->Ptx, Is->Ptx))
    return ResultsCheck::ofEqualCode();
  auto Known = launchFactsOf(Pair);
  if (!Known)
    return Known.takeError();
  ResultsCheck Exact =
      (OnlyCounts ? emu::countWork : emu::compareBuilds)(*Was, *Is, *Known);
  if (!OnlyCounts && Exact.IsOwedToEdit && differOnlyInHints(Pair)) {
    Known->DiffersOnlyInHints = true;
    Exact = emu::compareBuilds(*Was, *Is, *Known);
  }
  if (!Pair.WithinTolerance ||
      (OnlyCounts ? Exact.Executed.has_value()
                  : Exact.Found <= ResultsCheck::Verdict::Contraction))
    return Exact;
  return emu::compareWithinTolerance(*Was, *Is, *Known);
}

void ResultsChecker::run(ArrayRef<KernelPair> Pairs, ArrayRef<size_t> Wanted,
                         CodeSource From, Need For,
                         std::vector<ResultsCheck> &Found) {
  if (Wanted.empty())
    return;
  std::vector<const KernelBuild *> Builds, Distinct;
  for (const size_t Number : Wanted)
    append_values(Builds, &Pairs[Number].Before, &Pairs[Number].After);
  auto PlaceOf = [&](const KernelBuild &Build) -> size_t {
    return find_if(Distinct,
                   [&](const KernelBuild *Known) {
                     return haveOneText(*Known, Build);
                   }) -
           Distinct.begin();
  };
  for (const KernelBuild *Each : Builds)
    if (PlaceOf(*Each) == Distinct.size())
      Distinct.push_back(Each);
  const UnitSet &Files = Pairs.front().Before.Files;
  Files.announce("reading machine code");
  std::vector<const CompiledUnit *> Compiled(Distinct.size());
  forEachInParallel(Files.Common.Jobs, Distinct.size(), [&](size_t Number) {
    Compiled[Number] = &compiled(*Distinct[Number], Builds, From);
  });
  auto Translate = [&](const KernelBuild &Build) {
    return Compiled[PlaceOf(Build)]->translate(Build);
  };
  forEachInParallel(Files.Common.Jobs, Wanted.size(), [&](size_t Number) {
    const KernelPair &Each = Pairs[Wanted[Number]];
    Files.announce("checking the results of " +
                   Each.Before.Files.Details[Each.Before.Number].Name.Instance);
    auto Result = compare(Each, Translate(Each.Before), Translate(Each.After),
                          For == Need::Counts);
    Found[Wanted[Number]] =
        Result ? *Result : ResultsCheck{.Reason = toString(Result.takeError())};
  });
}

static std::string keyOf(const KernelPair &Pair) {
  Digest Inputs;
  return addBuild(addBuild(Inputs, Pair.Before), Pair.After)
      .add(Pair.WithinTolerance ? "close" : "")
      .hex();
}

/// Whether the code that was measured is still there to be read.
static bool isKept(const KernelPair &Pair) {
  return !Pair.Before.Built.Used.AssembledPath.empty() &&
         !Pair.After.Built.Used.AssembledPath.empty();
}

std::vector<ResultsCheck> ResultsChecker::check(ArrayRef<KernelPair> Pairs) {
  std::vector<ResultsCheck> Found(Pairs.size());
  std::map<size_t, std::string> NewKeys;
  for (const auto [Number, Each] : enumerate(Pairs)) {
    const std::string Key = keyOf(Each);
    if (Each.Before.Built.Used.ImportsHash != Each.After.Built.Used.ImportsHash)
      Found[Number] = {.Reason = "code or data that it takes from another file "
                                 "has changed, and the check cannot run that",
                       .IsOwedToEdit = true};
    else if (haveOneCode(Each) && Each.Before.Built.Used.InitialData ==
                                      Each.After.Built.Used.InitialData)
      Found[Number] = ResultsCheck::ofEqualCode();
    else if (Verdicts.contains(Key))
      Found[Number] = Verdicts[Key];
    else
      NewKeys[Number] = Key;
  }
  auto Those = [&](auto IsWanted) {
    return to_vector(make_filter_range(make_first_range(NewKeys), IsWanted));
  };
  // Only a verdict that needs explaining is worth two more compiles.
  auto NeedsLines = [&](size_t Number) {
    return !is_contained(
        {ResultsCheck::Verdict::Same, ResultsCheck::Verdict::Rounding},
        Found[Number].Found);
  };
  run(Pairs, Those([&](size_t Number) { return isKept(Pairs[Number]); }),
      CodeSource::Measured, Need::Verdict, Found);
  run(Pairs, Those(NeedsLines), CodeSource::WithLines, Need::Verdict, Found);
  for (const auto &[Number, Key] : NewKeys)
    Verdicts[Key] = Found[Number];
  return Found;
}

std::vector<std::optional<ResultsCheck::ExecutedCounts>>
ResultsChecker::count(ArrayRef<KernelPair> Pairs) {
  std::vector<size_t> Kept, Others;
  for (const auto [Number, Each] : enumerate(Pairs))
    if (!haveOneCode(Each) && !Counts.contains(keyOf(Each)) &&
        Each.Before.Built.Used.ImportsHash == Each.After.Built.Used.ImportsHash)
      (isKept(Each) ? Kept : Others).push_back(Number);
  std::vector<ResultsCheck> Found(Pairs.size());
  run(Pairs, Kept, CodeSource::Measured, Need::Counts, Found);
  run(Pairs, Others, CodeSource::WithLines, Need::Counts, Found);
  std::vector<std::optional<ResultsCheck::ExecutedCounts>> Executed;
  for (const auto [Each, Check] : zip(Pairs, Found))
    Executed.push_back(
        Counts.try_emplace(keyOf(Each), Check.Executed).first->second);
  return Executed;
}

SumFusions ResultsChecker::traceFusion(const KernelPair &Pair) {
  auto Translate = [&](const KernelBuild &Build) {
    return expectedToOptional(compiled(Build, {&Build},
                                       Build.Built.Used.AssembledPath.empty()
                                           ? CodeSource::WithLines
                                           : CodeSource::Measured)
                                  .translate(Build));
  };
  const auto Traced = Translate(Pair.Before), Labelled = Translate(Pair.After);
  const auto Known = expectedToOptional(launchFactsOf(Pair));
  return Traced && Labelled && Known
             ? emu::traceFusion(*Traced, *Labelled, *Known)
             : SumFusions();
}

void settleByReplay(const OutputCheck &Replayed, ResultsCheck &Found) {
  if (Found.Found != ResultsCheck::Verdict::Undecided)
    return;
  if (Replayed.Is == OutputCheck::Kind::Identical)
    Found = {.Found = ResultsCheck::Verdict::Same,
             .By = ResultsCheck::Evidence::Replay};
  else if (Replayed.Is == OutputCheck::Kind::Differs)
    Found = {.Found = Replayed.MatchesUnfused == true
                          ? ResultsCheck::Verdict::Contraction
                          : ResultsCheck::Verdict::Differs,
             .By = ResultsCheck::Evidence::Replay,
             .Reason = Replayed.MatchesUnfused == true
                           ? ""
                           : "the outputs of the recorded launches differ"};
}

} // namespace regtrim
