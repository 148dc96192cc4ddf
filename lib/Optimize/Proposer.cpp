#include "regtrim/Optimize/Proposer.h"

#include "ExemptText.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Support/Parallel.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

/// What the views of one function have said so far about one pass.
struct Consensus {
  std::optional<std::vector<Candidate>> Agreed;
  std::set<Refusal> Refusals;
  bool Disagreed = false;

  void add(PassResult Vote) {
    Refusals.insert(Vote.Refusals.begin(), Vote.Refusals.end());
    if (!Agreed) {
      Agreed = std::move(Vote.Candidates);
      return;
    }
    const size_t Most = std::max(Agreed->size(), Vote.Candidates.size());
    erase_if(*Agreed, [&](const Candidate &Mine) {
      return none_of(Vote.Candidates, [&](const Candidate &Theirs) {
        return Mine.Id == Theirs.Id && Mine.Edits == Theirs.Edits;
      });
    });
    Disagreed |= Agreed->size() < Most;
  }
};

} // namespace

struct Proposer::Voter {
  const Proposer &Asking;
  const ExcludedVariables &Excluded;
  ExemptText Exempt;
  Ballot Result = {};

  void veto(const FunctionId &Id, const Location &Where,
            const std::string &Why) {
    const std::string Reason =
        Asking.Files.Index.Functions.at(Id).Name + " is not edited: " + Why;
    for (const Pass &Each : Asking.Passes)
      Result.Votes.emplace_back(
          PassKey(Id, Each.Name),
          PassResult{{}, {{Where, Each.Name.str(), Reason, ""}}});
  }

  void ask(const FunctionId &Id, const clang::FunctionDecl &Definition,
           const ParsedUnit &Parsed, CallGraph &Calls) {
    if (Definition.hasAttr<clang::CUDALaunchBoundsAttr>())
      Result.Bounded.insert(Id);
    const ProjectIndex &Index = Asking.Files.Index;
    std::string Why = Index.Functions.at(Id).NotEditable;
    if (Why.empty())
      Why = whyNotEditable(Definition, Parsed);
    if (!Why.empty())
      return veto(Id, locate(Definition), Why);

    const FunctionView Trusting(Definition, Parsed.Text, Calls, {});
    if (Why = Exempt.whyExempt(Trusting.Text); !Why.empty()) {
      Result.WhollyExempt[Id] = Why;
      return veto(Id, locate(Definition), Why);
    }
    if (Excluded.empty())
      Result.Bodies[Id].push_back(meaningOf(Trusting));
    for (const Local &Variable : Trusting.Variables.all()) {
      const clang::QualType Type = Variable.Decl->getType();
      Result.KindsOfType.emplace(Id, Variable.name(), Type->isArithmeticType(),
                                 Type.isConstQualified());
    }
    for (const Pass &Each : Asking.Passes) {
      const PassKey Key = {Id, Each.Name.str()};
      auto RunWithout = [&](NameSet Names) {
        if (const auto More = Excluded.find(Key); More != Excluded.end())
          Names.insert_range(More->second.keys());
        std::optional<FunctionView> Wary;
        if (!Names.empty())
          Wary.emplace(Definition, Parsed.Text, Calls, Names);
        return runPass(Each, Wary ? *Wary : Trusting, Id, Index, Asking.Target);
      };
      Result.Votes.emplace_back(
          Key, Exempt.filter(RunWithout({}), Trusting, RunWithout));
    }
  }

  void askUnit(View From, const Sources &Texts) {
    Error Failed = Asking.forEachDefinition(From, Texts, Asking.Functions,
                                            std::bind_front(&Voter::ask, this));
    if (!Failed)
      return;
    const std::string Why = toString(std::move(Failed));
    Asking.Files.Warn("edits may have been missed: " + Why);
    for (const FunctionId &Id : Asking.Functions)
      if (Asking.sees(From, Id))
        veto(Id, Asking.Files.Index.Functions.at(Id).Where, Why);
  }
};

/// The ballots of all the units, put together.
struct Proposer::Tally {
  std::map<PassKey, Consensus> Votes;
  std::map<FunctionId, std::string> WhollyExempt;
  std::set<FunctionId> Bounded;
  std::map<FunctionId, StringMap<std::set<std::pair<bool, bool>>>> KindsOfType;

  void add(const Ballot &Cast) {
    for (const auto &[Key, Vote] : Cast.Votes)
      Votes[Key].add(Vote);
    WhollyExempt.insert(Cast.WhollyExempt.begin(), Cast.WhollyExempt.end());
    Bounded.insert(Cast.Bounded.begin(), Cast.Bounded.end());
    for (const auto &[Id, Name, IsNumber, IsConst] : Cast.KindsOfType)
      KindsOfType[Id][Name].emplace(IsNumber, IsConst);
  }

  /// The variables without which asking again could bring agreement.
  ExcludedVariables disputed() {
    ExcludedVariables Found;
    for (const auto &[Key, Vote] : Votes) {
      if (!Vote.Disagreed)
        continue;
      for (const Refusal &Each : Vote.Refusals)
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
  // Caps are the yardstick, and other passes' edits may need launch bounds.
  copy_if(allPasses(), std::back_inserter(this->Passes), [&](const Pass &Each) {
    return Each.Name == "bounds" || is_contained(Passes, Each.Name);
  });
}

bool Proposer::sees(View From, const FunctionId &Id) const {
  const FunctionInfo &Info = Files.Index.Functions.at(Id);
  return From.Source->UserFiles.contains(Info.Where.File) &&
         (From.Pass == Side::Device ||
          (Info.RunsOnHost && Info.NotEditable.empty()));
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
        for (const auto *Each : definitionsIn(Parsed, Search::UserFiles))
          if (From.Pass == Side::Device || runsOnHost(*Each))
            if (const FunctionId Id = idOf(*Each); Wanted.contains(Id))
              Visit(Id, *Each, Parsed, Calls);
      });
}

const Proposer::Ballot &Proposer::ballotOf(View From, const Sources &Texts,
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
  return Ballots.get(State.hex(), [&] {
    Voter Reader = {*this, Seen, ExemptText(Texts)};
    Reader.askUnit(From, Texts);
    return std::move(Reader.Result);
  });
}

Proposer::Tally Proposer::poll(const Sources &Texts,
                               const ExcludedVariables &Excluded,
                               unsigned Jobs) {
  const std::vector<View> Views = views();
  std::vector<const Ballot *> Cast(Views.size());
  forEachInParallel(Jobs, Views.size(), [&](size_t Number) {
    Cast[Number] = &ballotOf(Views[Number], Texts, Excluded);
  });
  Tally Count;
  for (const Ballot *Each : Cast)
    Count.add(*Each);
  return Count;
}

Proposals Proposer::propose(const Sources &Edited) {
  return proposeWithout(Edited, {});
}

Proposals Proposer::proposeWithout(const Sources &Edited,
                                   ExcludedVariables Excluded) {
  Files.Announce("looking for edits");
  const Sources Texts = withUnedited(Edited);
  // Only this question is not asked on several threads at once.
  const bool IsFirst = Edited.empty() && Excluded.empty();
  const unsigned Jobs = IsFirst ? Files.Jobs : 1;
  Tally Count = poll(Texts, Excluded, Jobs);
  if (const ExcludedVariables Disputed = Count.disputed(); !Disputed.empty()) {
    for (const auto &[Key, Names] : Disputed)
      Excluded[Key].insert_range(Names.keys());
    Count = poll(Texts, Excluded, Jobs);
  }

  // For the report to give as its reason.
  if (IsFirst)
    for (auto &[Id, Why] : Count.WhollyExempt)
      Files.Index.Functions.at(Id).NotEditable = std::move(Why);

  Proposals Result;
  Result.BoundedKernels = std::move(Count.Bounded);
  for (auto &[Key, Vote] : Count.Votes) {
    const auto &[Id, PassName] = Key;
    append_range(Result.Candidates[Id],
                 Vote.Agreed.value_or(std::vector<Candidate>()));
    append_range(Result.Refusals[Id], Vote.Refusals);
    if (Vote.Disagreed && (!Vote.Agreed || Vote.Agreed->empty()))
      Result.Refusals[Id].push_back(
          {Files.Index.Functions.at(Id).Where, PassName,
           "no one edit suits every instantiation, architecture and file that "
           "sees the function",
           ""});
  }
  return Result;
}

} // namespace regtrim
