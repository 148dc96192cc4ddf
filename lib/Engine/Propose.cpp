#include "Propose.h"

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

  void add(PassResult View) {
    Refusals.insert(View.Refusals.begin(), View.Refusals.end());
    if (!Agreed) {
      Agreed = std::move(View.Candidates);
      return;
    }
    const size_t Most = std::max(Agreed->size(), View.Candidates.size());
    erase_if(*Agreed, [&](const Candidate &Mine) {
      return none_of(View.Candidates, [&](const Candidate &Theirs) {
        return Mine.Id == Theirs.Id && Mine.Edits == Theirs.Edits;
      });
    });
    Disagreed |= Agreed->size() < Most;
  }
};

} // namespace

struct Proposer::Voter {
  const Proposer &Asking;
  const Distrust &Distrusted;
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

  void ask(const clang::FunctionDecl &Definition, const ParsedUnit &Parsed,
           CallGraph &Calls) {
    const FunctionId Id = idOf(Definition);
    if (!Asking.Functions.contains(Id))
      return;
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
    for (const Local &Variable : Trusting.Variables.all()) {
      const clang::QualType Type = Variable.Decl->getType();
      Result.KindsOfType.emplace(Id, Variable.name(), Type->isArithmeticType(),
                                 Type.isConstQualified());
    }
    for (const Pass &Each : Asking.Passes) {
      const PassKey Key = {Id, Each.Name.str()};
      auto RunWithout = [&](NameSet Names) {
        if (const auto More = Distrusted.find(Key); More != Distrusted.end())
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

  void askUnit(const Unit &Source, Side Pass, const Sources &Texts) {
    Error Failed = Asking.Files.Clang.parse(
        Source, Pass, Texts, [&](const ParsedUnit &Parsed) {
          CallGraph Calls;
          for (const auto *Each : definitionsIn(Parsed, Search::UserFiles))
            if (Pass == Side::Device || runsOnHost(*Each))
              ask(*Each, Parsed, Calls);
        });
    if (!Failed)
      return;
    const std::string Why = toString(std::move(Failed));
    Asking.Files.warn("edits may have been missed: " + Why);
    for (const FunctionId &Id : Asking.Functions)
      if (Asking.sees(Source, Pass, Id))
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
    for (const auto &[Key, View] : Cast.Votes)
      Votes[Key].add(View);
    WhollyExempt.insert(Cast.WhollyExempt.begin(), Cast.WhollyExempt.end());
    Bounded.insert(Cast.Bounded.begin(), Cast.Bounded.end());
    for (const auto &[Id, Name, IsNumber, IsConst] : Cast.KindsOfType)
      KindsOfType[Id][Name].emplace(IsNumber, IsConst);
  }

  /// The variables without which asking again could bring agreement.
  Distrust disputed() {
    Distrust Found;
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

Proposer::Proposer(Project &Files, std::set<FunctionId> Functions,
                   ArrayRef<std::string> Passes, const TargetFacts &Target)
    : Files(Files), Functions(std::move(Functions)), Target(Target) {
  // Caps are the yardstick, and other passes' edits may need launch bounds.
  copy_if(allPasses(), std::back_inserter(this->Passes), [&](const Pass &Each) {
    return Each.Name == "bounds" || is_contained(Passes, Each.Name);
  });
}

bool Proposer::sees(const Unit &Source, Side Pass, const FunctionId &Id) const {
  const FunctionInfo &Info = Files.Index.Functions.at(Id);
  return Source.UserFiles.contains(Info.Where.File) &&
         (Pass == Side::Device ||
          (Info.RunsOnHost && Info.NotEditable.empty()));
}

const Proposer::Ballot &Proposer::ballotOf(const Unit &Source, Side Pass,
                                           const Sources &Texts,
                                           const Distrust &Distrusted) {
  Digest State;
  State.add(itostr(&Source - Files.Units.data()));
  State.add(Pass == Side::Device ? "device" : "host");
  for (const std::string &File : Source.UserFiles)
    State.add(Texts.at(File));
  for (const auto &[Key, Names] : Distrusted)
    if (sees(Source, Pass, Key.first))
      State.add(Key.first).add(Key.second).add(join(Names.keys(), " "));
  return Ballots.get(State.hex(), [&] {
    Voter View = {*this, Distrusted, ExemptText(Texts)};
    View.askUnit(Source, Pass, Texts);
    return std::move(View.Result);
  });
}

Proposer::Tally Proposer::poll(const Sources &Texts, const Distrust &Distrusted,
                               unsigned Jobs) {
  std::vector<std::pair<const Unit *, Side>> Views;
  for (const Unit &Source : Files.Units)
    for (const Side Pass : {Side::Device, Side::Host})
      if ((Pass == Side::Device || Files.isFirstOfItsCommand(Source)) &&
          any_of(Functions,
                 [&](const FunctionId &Id) { return sees(Source, Pass, Id); }))
        Views.emplace_back(&Source, Pass);
  std::vector<const Ballot *> Cast(Views.size());
  forEachInParallel(Jobs, Views.size(), [&](size_t Number) {
    const auto &[Source, Pass] = Views[Number];
    Cast[Number] = &ballotOf(*Source, Pass, Texts, Distrusted);
  });
  Tally Count;
  for (const Ballot *Each : Cast)
    Count.add(*Each);
  return Count;
}

Proposals Proposer::propose(const Sources &Edited) {
  Files.announce("looking for edits");
  Sources Texts = Edited;
  Texts.insert(Files.Texts.begin(), Files.Texts.end());
  // Only edited texts are asked about on several threads.
  const unsigned Jobs = Edited.empty() ? Files.Common.Jobs : 1;
  Tally Count = poll(Texts, {}, Jobs);
  if (const Distrust Disputed = Count.disputed(); !Disputed.empty())
    Count = poll(Texts, Disputed, Jobs);

  // For the report to give as its reason.
  if (Edited.empty())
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
