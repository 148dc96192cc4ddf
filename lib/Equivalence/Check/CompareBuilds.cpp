// Makes sure that two builds can be given the same inputs, and compares them.
#include "FusionTrace.h"
#include "InputSearch.h"
#include "regtrim/MachineCode/Symbol.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim::emu {

static ResultsCheck undecided(std::string Reason) {
  return {.Reason = std::move(Reason)};
}

/// These are not modelled, but do the same whatever ptxas makes of the code
/// around them.
static bool isLeftAloneByPtxas(const Origin &Source) {
  return is_contained({"tex", "tld4", "txq", "suld", "sust", "sured", "suq",
                       "mma", "wmma", "wgmma", "ldmatrix", "stmatrix",
                       "movmatrix", "cp", "mbarrier"},
                      Source.withoutGuard().split('.').first);
}

static bool haveEqualPtx(const Program &Before, const Program &After) {
  auto AreEqual = [&](const Instruction &Was, const Instruction &Is) {
    const Origin &Source = Before.Origins[Was.Origin];
    return Source.Text == After.Origins[Is.Origin].Text &&
           Was.Target == Is.Target &&
           (Was.Does != Op::NotModelled || isLeftAloneByPtxas(Source));
  };
  auto Layout = [](const Program &Of) {
    return std::tie(Of.SharedArrays, Of.LocalArrays, Of.DynamicShared);
  };
  return std::ranges::equal(Before.Code, After.Code, AreEqual) &&
         std::ranges::equal(Before.Origins, After.Origins, {}, &Origin::Text,
                            &Origin::Text) &&
         std::ranges::equal(Before.Variables, After.Variables, {},
                            &Variable::Bytes, &Variable::Bytes) &&
         Layout(Before) == Layout(After) && haveEqualVariables(Before, After);
}

/// An address follows from the name without its file.
static bool hasNamesakes(const Program &Of) {
  DenseMap<uint64_t, StringRef> Symbols;
  return any_of(Of.Variables, [&](const Variable &Each) {
    return Symbols.try_emplace(addressOfVariable(Each.Symbol), Each.Symbol)
               .first->second != Each.Symbol;
  });
}

static ResultsCheck
runBuilds(const TranslatedBuild &Original, const TranslatedBuild &Edited,
          const LaunchFacts &Known,
          function_ref<ResultsCheck(Runner &, Launches)> Search) {
  if (Original.Ptx.Parameters != Edited.Ptx.Parameters)
    return undecided("the kernels have different parameters");

  if (hasNamesakes(Original.Ptx) || hasNamesakes(Edited.Ptx))
    return undecided("it uses static variables of one name from several files");

  DenseSet<uint64_t> ZeroVariables;
  for (const auto &[One, Other] :
       {std::pair(&Original, &Edited), std::pair(&Edited, &Original)})
    for (const Variable &Each : One->Ptx.Variables) {
      const uint64_t Address = addressOfVariable(Each.Symbol);
      if (Each.Initial)
        continue;
      if (Known.StaysZero && Known.StaysZero(Each.Symbol))
        ZeroVariables.insert(Address);
      else if (none_of(Other->Ptx.Variables, [&](const Variable &Theirs) {
                 return !Theirs.Initial &&
                        addressOfVariable(Theirs.Symbol) == Address;
               }))
        return {.Reason =
                    formatv("only one build uses what the host puts in '{0}'",
                            stableName(Each.Symbol)),
                .IsOwedToEdit = true};
    }

  Launches Shapes(Original.Ptx, Edited.Ptx, Known);
  if (Shapes.Blocks.empty())
    return undecided("no block suits the launch bounds of both builds");
  Runner Runs(Original, Edited, std::move(ZeroVariables), Known);
  return Search(Runs, std::move(Shapes));
}

static ResultsCheck compare(const TranslatedBuild &Original,
                            const TranslatedBuild &Edited,
                            const LaunchFacts &Known, Strictness Compares) {
  return runBuilds(Original, Edited, Known, [&](Runner &Runs, Launches Shapes) {
    return searchInputs(Runs, std::move(Shapes), Compares,
                        Known.PointersMayOverlap);
  });
}

/// Has the values of the variables that the host may set made up, like those
/// with no initialiser.
static TranslatedBuild withoutDefaults(TranslatedBuild Build,
                                       const LaunchFacts &Known) {
  for (Program *Code : {&Build.Ptx, Build.Sass ? &*Build.Sass : &Build.Ptx})
    for (Variable &Each : Code->Variables)
      if (Known.MayBeSet(Each.Symbol))
        Each.Initial.reset();
  return Build;
}

ResultsCheck compareBuilds(const TranslatedBuild &Before,
                           const TranslatedBuild &After,
                           const LaunchFacts &Known) {
  if (haveEqualPtx(Before.Ptx, After.Ptx))
    return compare(Before, After, Known, Strictness::OnlyFusion);
  ResultsCheck AsInitialised =
      compare(Before, After, Known, Strictness::EveryBit);
  auto HasDefault = [&](const Variable &Each) {
    return Each.Initial && Known.MayBeSet && Known.MayBeSet(Each.Symbol);
  };
  if (AsInitialised.Found == ResultsCheck::Verdict::Differs ||
      none_of(concat<const Variable>(Before.Ptx.Variables, After.Ptx.Variables),
              HasDefault))
    return AsInitialised;
  // A default of 1 would hide what is done with it. Made-up values may not
  // reach all the code, but the real ones have.
  ResultsCheck AsSet =
      compare(withoutDefaults(Before, Known), withoutDefaults(After, Known),
              Known, Strictness::EveryBit);
  const bool IsOnlyAGap =
      AsSet.Found == ResultsCheck::Verdict::Undecided && !AsSet.IsOwedToEdit;
  return AsSet.Found > AsInitialised.Found && !IsOnlyAGap ? AsSet
                                                          : AsInitialised;
}

ResultsCheck compareWithinTolerance(const TranslatedBuild &Before,
                                    const TranslatedBuild &After,
                                    const LaunchFacts &Known) {
  return compare(Before, After, Known, Strictness::WithinTolerance);
}

ResultsCheck countWork(const TranslatedBuild &Before,
                       const TranslatedBuild &After, const LaunchFacts &Known) {
  return runBuilds(Before, After, Known, [](Runner &Runs, Launches Shapes) {
    return ResultsCheck{.Executed = countOnFewInputs(Runs, std::move(Shapes))};
  });
}

SumFusions traceFusion(const TranslatedBuild &Traced,
                       const TranslatedBuild &Labelled,
                       const LaunchFacts &Known) {
  DenseSet<uint64_t> ZeroVariables;
  for (const TranslatedBuild *Build : {&Traced, &Labelled})
    for (const Variable &Each : Build->Ptx.Variables)
      if (!Each.Initial && Known.StaysZero && Known.StaysZero(Each.Symbol))
        ZeroVariables.insert(addressOfVariable(Each.Symbol));
  Launches Shapes(Traced.Ptx, Labelled.Ptx, Known);
  if (!Traced.Sass || Shapes.Blocks.empty() ||
      Traced.Ptx.Parameters != Labelled.Ptx.Parameters)
    return {};
  Runner Runs(Traced, Labelled, std::move(ZeroVariables), Known);
  return traceLabelledSums(Runs, findCoveringInputs(Runs, std::move(Shapes)));
}

bool haveEqualVariables(const Program &Before, const Program &After) {
  auto Contents = [](const Program &Of) {
    std::map<uint64_t, std::optional<std::string>> ByAddress;
    for (const Variable &Each : Of.Variables)
      ByAddress[addressOfVariable(Each.Symbol)] =
          Each.Initial && Each.Symbol.find("$str") != std::string::npos
              ? withoutSourcePaths(*Each.Initial)
              : Each.Initial;
    return ByAddress;
  };
  return Contents(Before) == Contents(After);
}

} // namespace regtrim::emu
