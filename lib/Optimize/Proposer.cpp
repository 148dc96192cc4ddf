// Runs the passes on each view of a function, and keeps what all agree on.
#include "regtrim/Optimize/Proposer.h"

#include "ExemptText.h"
#include "NestedLambdas.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Passes/Caps.h"
#include "regtrim/Support/Parallel.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

/// What the views of one function have said so far about one pass.
struct CommonOffers {
  std::optional<std::vector<Candidate>> Agreed;
  std::set<Refusal> Refusals, IfAllAbstain;
  bool Disagreed = false;

  void add(PassResult Offered) {
    if (Offered.Abstains) {
      IfAllAbstain.insert(Offered.Refusals.begin(), Offered.Refusals.end());
      return;
    }
    Refusals.insert(Offered.Refusals.begin(), Offered.Refusals.end());
    if (!Agreed) {
      Agreed = std::move(Offered.Candidates);
      return;
    }
    const size_t Most = std::max(Agreed->size(), Offered.Candidates.size());
    erase_if(*Agreed, [&](const Candidate &Mine) {
      return none_of(Offered.Candidates, [&](const Candidate &Theirs) {
        return Mine.Id == Theirs.Id && Mine.Edits == Theirs.Edits;
      });
    });
    Disagreed |= Agreed->size() < Most;
  }
};

} // namespace

/// The host need not arrive at the edits of these passes. They are planned for
/// the device's barriers, loops and values, which a library may hide from the
/// host, and change nothing there that the check of the edited text does not
/// see.
static bool isPlannedForDevice(const Pass &Which) {
  return is_contained({"split", "unroll", "remat", "outline"}, Which.Name);
}

struct Proposer::ViewReader {
  const Proposer &Owner;
  const ExcludedVariables &Excluded;
  ExemptText Exempt;
  const Side Seen;
  ViewResult Result = {};

  void refuseAll(const FunctionId &Id, const Location &Where,
                 const std::string &Why) {
    const std::string Reason =
        Owner.Files.Index.Functions.at(Id).Name + " is not edited: " + Why;
    for (const Pass &Each : Owner.Passes)
      Result.ByPass.emplace_back(
          PassKey(Id, Each.Name),
          PassResult{{}, {{Where, Each.Name.str(), Reason, ""}}});
  }

  void ask(const FunctionId &Id, const clang::FunctionDecl &Definition,
           const ParsedUnit &Parsed, CallGraph &Calls) {
    if (Definition.hasAttr<clang::CUDALaunchBoundsAttr>())
      Result.Bounded.insert(Id);
    const ProjectIndex &Index = Owner.Files.Index;
    Legality Editable = Index.Functions.at(Id).Editable;
    if (Editable.isLegal())
      Editable = checkEditable(Definition, Parsed);
    if (Editable.isRefused()) {
      refuseAll(Id, locate(Definition), Editable.reason());
      // A cap does not need the body. Its pass is the last.
      if (Index.Kernels.contains(Id) && takesOnlyCap(Definition, Parsed))
        Result.ByPass.back().second =
            proposeCaps({Definition, Parsed.Text, Id, Index, Owner.Target});
      return;
    }

    const FunctionView Whole(Definition, Parsed.Text, Calls, {});
    if (const std::string Why = Exempt.whyExempt(Whole.Text); !Why.empty()) {
      Result.WhollyExempt[Id] = Why;
      return refuseAll(Id, locate(Definition), Why);
    }
    if (Excluded.empty())
      Result.Bodies[Id].push_back(meaningOf(Whole));
    for (const Local &Variable : Whole.Variables.all()) {
      const clang::QualType Type = Variable.Decl->getType();
      Result.KindsOfType.emplace(Id, Variable.name(), Type->isArithmeticType(),
                                 Type.isConstQualified());
    }
    const NestedLambdas Inner(Whole, Index);
    for (const Pass &Each : Owner.Passes) {
      if (Seen == Side::Host && isPlannedForDevice(Each))
        continue;
      const PassKey Key = {Id, Each.Name.str()};
      auto RunWithout = [&](NameSet Names) {
        if (const auto More = Excluded.find(Key); More != Excluded.end())
          Names.insert_range(More->second.keys());
        std::optional<FunctionView> Narrowed;
        if (!Names.empty())
          Narrowed.emplace(Definition, Parsed.Text, Calls, Names);
        return runPass(Each, Narrowed ? *Narrowed : Whole, Id, Index,
                       Owner.Target);
      };
      Result.ByPass.emplace_back(
          Key, Inner.filter(Exempt.filter(RunWithout({}), Whole, RunWithout)));
    }
  }

  void askUnit(View From, const Sources &Texts) {
    Error Failed = Owner.forEachDefinition(
        From, Texts, Owner.Functions, std::bind_front(&ViewReader::ask, this));
    if (!Failed)
      return;
    const std::string Why = toString(std::move(Failed));
    Owner.Files.Warn("edits may have been missed: " + Why);
    for (const FunctionId &Id : Owner.Functions)
      if (Owner.sees(From, Id))
        refuseAll(Id, Owner.Files.Index.Functions.at(Id).Where, Why);
  }
};

/// The results of all the views, put together.
struct Proposer::MergedResults {
  std::map<PassKey, CommonOffers> ByPass;
  std::map<FunctionId, std::string> WhollyExempt;
  std::set<FunctionId> Bounded;
  std::map<FunctionId, StringMap<std::set<std::pair<bool, bool>>>> KindsOfType;

  void add(const ViewResult &Next) {
    for (const auto &[Key, Offered] : Next.ByPass)
      ByPass[Key].add(Offered);
    WhollyExempt.insert(Next.WhollyExempt.begin(), Next.WhollyExempt.end());
    Bounded.insert(Next.Bounded.begin(), Next.Bounded.end());
    for (const auto &[Id, Name, IsNumber, IsConst] : Next.KindsOfType)
      KindsOfType[Id][Name].emplace(IsNumber, IsConst);
  }

  /// The variables without which asking again could bring agreement.
  ExcludedVariables disputed() {
    ExcludedVariables Found;
    for (const auto &[Key, Offered] : ByPass) {
      if (!Offered.Disagreed)
        continue;
      for (const Refusal &Each : Offered.Refusals)
        if (!Each.Variable.empty())
          Found[Key].insert(Each.Variable);
      for (const auto &[Name, Kinds] : KindsOfType[Key.first])
        if (Kinds.size() > 1)
          Found[Key].insert(Name);
    }
    return Found;
  }
};

Proposer::Proposer(ParsableSources Files, std::set<FunctionId> Functions,
                   ArrayRef<std::string> Passes, const TargetFacts &Target)
    : Files(std::move(Files)), Functions(std::move(Functions)), Target(Target) {
  // Every rewrite is compared with caps, and other passes' edits may need
  // launch bounds.
  copy_if(allPasses(), std::back_inserter(this->Passes), [&](const Pass &Each) {
    return Each.Name == "bounds" || is_contained(Passes, Each.Name);
  });
}

bool Proposer::sees(View From, const FunctionId &Id) const {
  const FunctionInfo &Info = Files.Index.Functions.at(Id);
  return From.Source->UserFiles.contains(Info.Where.File) &&
         (From.Pass == Side::Device ||
          (Info.RunsOnHost && Info.Editable.isLegal()));
}

std::vector<Proposer::View> Proposer::views() const {
  std::vector<View> Found;
  for (const Unit &Source : Files.Units)
    for (const Side Pass : {Side::Device, Side::Host})
      if ((Pass == Side::Device || Files.HasOwnHostSide(Source)) &&
          any_of(Functions, [&](const FunctionId &Id) {
            return sees({&Source, Pass}, Id);
          }))
        Found.push_back({&Source, Pass});
  return Found;
}

std::vector<Proposer::View>
Proposer::deviceViewsOf(const std::set<size_t> &Few) const {
  std::vector<View> Found = views();
  erase_if(Found, [&](View Each) {
    return Each.Pass == Side::Host ||
           !Few.contains(Each.Source - Files.Units.data());
  });
  return Found;
}

Sources Proposer::withUnedited(Sources Edited) const {
  Edited.insert(Files.Texts.begin(), Files.Texts.end());
  return Edited;
}

Error Proposer::forEachDefinition(
    View From, const Sources &Texts, const std::set<FunctionId> &Wanted,
    function_ref<void(const FunctionId &, const clang::FunctionDecl &,
                      const ParsedUnit &, CallGraph &)>
        Visit) const {
  return Files.Clang.parse(
      *From.Source, From.Pass, Texts, [&](const ParsedUnit &Parsed) {
        CallGraph Calls(Parsed.Text);
        for (const auto *Each : definitionsIn(Parsed, Within::UserFiles))
          if (From.Pass == Side::Device || runsOnHost(*Each))
            if (const FunctionId Id = idOf(*Each, Parsed.Text);
                Wanted.contains(Id))
              Visit(Id, *Each, Parsed, Calls);
      });
}

const Proposer::ViewResult &
Proposer::resultOf(View From, const Sources &Texts,
                   const ExcludedVariables &Excluded) {
  Digest State;
  State.add(itostr(From.Source - Files.Units.data()));
  State.add(From.Pass == Side::Device ? "device" : "host");
  for (const std::string &File : From.Source->UserFiles)
    State.add(Texts.at(File));
  ExcludedVariables Seen;
  for (const auto &[Key, Names] : Excluded)
    if (sees(From, Key.first)) {
      State.add(Key.first).add(Key.second).add(join(Names.keys(), " "));
      Seen.emplace(Key, Names);
    }
  return ResultsOfViews.get(State.hex(), [&] {
    ViewReader Reader = {*this, Seen, ExemptText(Texts), From.Pass};
    Reader.askUnit(From, Texts);
    return std::move(Reader.Result);
  });
}

Proposer::MergedResults Proposer::ask(ArrayRef<View> Views,
                                      const Sources &Texts,
                                      const ExcludedVariables &Excluded) {
  std::vector<const ViewResult *> OfViews(Views.size());
  forEachInParallel(Files.Jobs, Views.size(), [&](size_t Number) {
    OfViews[Number] = &resultOf(Views[Number], Texts, Excluded);
  });
  MergedResults Merged;
  for (const ViewResult *Each : OfViews)
    Merged.add(*Each);
  return Merged;
}

Proposals Proposer::propose(const Sources &Edited) {
  ExcludedVariables Excluded;
  Proposals Result = proposeWithout(views(), Edited, Excluded);
  // For the report to give as its reason. Only the first question is asked by
  // one thread alone, and so may write.
  if (Edited.empty())
    for (auto &[Id, Why] : ask(views(), Files.Texts, {}).WhollyExempt)
      Files.Index.Functions.at(Id).Editable = refused(Why);
  return Result;
}

Proposals Proposer::proposeIn(const std::set<size_t> &Few,
                              const Sources &Edited) {
  ExcludedVariables Excluded;
  return proposeWithout(deviceViewsOf(Few), Edited, Excluded);
}

Proposals Proposer::proposeRoughly(const std::set<size_t> &Few,
                                   const Sources &Start,
                                   const Sources &Edited) {
  const std::vector<View> All = views(), Some = deviceViewsOf(Few);
  if (Some.size() == All.size())
    return propose(Edited);
  ExcludedVariables Excluded;
  Proposals Agreed = proposeWithout(All, Start, Excluded);
  Proposals Offered = proposeWithout(Some, Start, Excluded);
  Proposals Result = proposeWithout(Some, Edited, Excluded);
  for (auto &[Id, Own] : Result.Candidates)
    erase_if(Own, [&](const Candidate &Each) {
      auto IsIn = [&](Proposals &Offers) {
        return is_contained(
            map_range(Offers.Candidates[Id], std::mem_fn(&Candidate::Id)),
            Each.Id);
      };
      return IsIn(Offered) && !IsIn(Agreed);
    });
  return Result;
}

Proposals Proposer::proposeWithout(ArrayRef<View> Views, const Sources &Edited,
                                   ExcludedVariables &Excluded) {
  Files.Announce("looking for edits");
  const Sources Texts = withUnedited(Edited);
  MergedResults Merged = ask(Views, Texts, Excluded);
  if (const ExcludedVariables Disputed = Merged.disputed(); !Disputed.empty()) {
    for (const auto &[Key, Names] : Disputed)
      Excluded[Key].insert_range(Names.keys());
    Merged = ask(Views, Texts, Excluded);
  }

  Proposals Result;
  Result.BoundedKernels = std::move(Merged.Bounded);
  for (auto &[Key, Offered] : Merged.ByPass) {
    const auto &[Id, PassName] = Key;
    append_range(Result.Candidates[Id],
                 Offered.Agreed.value_or(std::vector<Candidate>()));
    append_range(Result.Refusals[Id],
                 Offered.Agreed ? Offered.Refusals : Offered.IfAllAbstain);
    if (Offered.Disagreed && (!Offered.Agreed || Offered.Agreed->empty()))
      Result.Refusals[Id].push_back(
          {Files.Index.Functions.at(Id).Where, PassName,
           "no one edit suits every instantiation, architecture and file that "
           "sees the function",
           ""});
  }
  return Result;
}

} // namespace regtrim
