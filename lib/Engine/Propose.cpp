#include "Propose.h"

#include "ExemptText.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Passes/Passes.h"
#include "clang/AST/Attr.h"

using namespace llvm;

namespace regtrim {
namespace {

using PassKey = std::pair<FunctionId, std::string>;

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

struct Poll {
  Project &Files;
  const Sources &Texts;
  const std::set<FunctionId> &Functions;
  std::vector<Pass> Passes;
  const TargetFacts &Target;
  ExemptText Exempt = ExemptText(Texts);
  std::map<FunctionId, std::string> WhollyExempt;
  /// Variables that a pass must leave alone because some view refused them.
  std::map<PassKey, NameSet> Distrusted;
  std::map<PassKey, Consensus> Votes;
  std::set<FunctionId> Bounded;
  /// Whether each function's variables were numbers, and const, in each view.
  std::map<FunctionId, StringMap<std::set<std::pair<bool, bool>>>> KindsOfType;

  void veto(const FunctionId &Id, const Location &Where,
            const std::string &Why) {
    for (const Pass &Each : Passes)
      Votes[{Id, Each.Name.str()}].add(
          {{},
           {{Where, Each.Name.str(),
             Files.Index.Functions.at(Id).Name + " is not edited: " + Why,
             ""}}});
  }

  void ask(const clang::FunctionDecl &Definition, const ParsedUnit &Parsed,
           CallGraph &Calls) {
    const FunctionId Id = idOf(Definition);
    if (!Functions.contains(Id))
      return;
    if (Definition.hasAttr<clang::CUDALaunchBoundsAttr>())
      Bounded.insert(Id);
    std::string Why = Files.Index.Functions.at(Id).NotEditable;
    if (Why.empty())
      Why = whyNotEditable(Definition, Parsed);
    if (!Why.empty())
      return veto(Id, locate(Definition), Why);

    const FunctionView Trusting(Definition, Parsed.Text, Calls, {});
    if (Why = Exempt.whyExempt(Trusting.Text); !Why.empty()) {
      WhollyExempt[Id] = Why;
      return veto(Id, locate(Definition), Why);
    }
    for (const Local &Variable : Trusting.Variables.all()) {
      const clang::QualType Type = Variable.Decl->getType();
      KindsOfType[Id][Variable.name()].emplace(Type->isArithmeticType(),
                                               Type.isConstQualified());
    }
    for (const Pass &Each : Passes) {
      const PassKey Key = {Id, Each.Name.str()};
      auto RunWithout = [&](NameSet Names) {
        if (const auto More = Distrusted.find(Key); More != Distrusted.end())
          Names.insert_range(More->second.keys());
        std::optional<FunctionView> Wary;
        if (!Names.empty())
          Wary.emplace(Definition, Parsed.Text, Calls, Names);
        return runPass(Each, Wary ? *Wary : Trusting, Id, Files.Index, Target);
      };
      Votes[Key].add(Exempt.filter(RunWithout({}), Trusting, RunWithout));
    }
  }

  void askUnit(const Unit &Source, Side Pass) {
    auto IsSeen = [&](const FunctionId &Id) {
      const FunctionInfo &Info = Files.Index.Functions.at(Id);
      return Source.UserFiles.contains(Info.Where.File) &&
             (Pass == Side::Device ||
              (Info.RunsOnHost && Info.NotEditable.empty()));
    };
    if (none_of(Functions, IsSeen))
      return;
    Error Failed =
        Files.Clang.parse(Source, Pass, Texts, [&](const ParsedUnit &Parsed) {
          CallGraph Calls;
          for (const auto *Each : definitionsIn(Parsed, Search::UserFiles))
            if (Pass == Side::Device || runsOnHost(*Each))
              ask(*Each, Parsed, Calls);
        });
    if (!Failed)
      return;
    const std::string Why = toString(std::move(Failed));
    for (const FunctionId &Id : make_filter_range(Functions, IsSeen))
      veto(Id, Files.Index.Functions.at(Id).Where, Why);
  }

  void run() {
    Votes.clear();
    for (const Unit &Source : Files.Units) {
      askUnit(Source, Side::Device);
      if (Files.isFirstOfItsCommand(Source))
        askUnit(Source, Side::Host);
    }
  }

  /// Returns whether asking again could bring agreement.
  bool distrustDisputed() {
    for (const auto &[Key, Vote] : Votes) {
      if (!Vote.Disagreed)
        continue;
      for (const Refusal &Each : Vote.Refusals)
        if (!Each.Variable.empty())
          Distrusted[Key].insert(Each.Variable);
      for (const auto &[Name, Kinds] : KindsOfType[Key.first])
        if (Kinds.size() > 1)
          Distrusted[Key].insert(Name);
    }
    return !Distrusted.empty();
  }
};

} // namespace

Proposals proposeEverywhere(Project &Files, const Sources &Edited,
                            const std::set<FunctionId> &Functions,
                            ArrayRef<std::string> Passes,
                            const TargetFacts &Target) {
  Files.announce("looking for edits");
  Sources Texts = Edited;
  Texts.insert(Files.Texts.begin(), Files.Texts.end());
  Poll Views = {Files, Texts, Functions, {}, Target};
  // Caps are the yardstick, and other passes' edits may need launch bounds.
  copy_if(allPasses(), std::back_inserter(Views.Passes), [&](const Pass &Each) {
    return Each.Name == "bounds" || is_contained(Passes, Each.Name);
  });
  Views.run();
  if (Views.distrustDisputed())
    Views.run();

  // For the report to give as its reason. Only edited texts are asked about on
  // several threads.
  if (Edited.empty())
    for (auto &[Id, Why] : Views.WhollyExempt)
      Files.Index.Functions.at(Id).NotEditable = std::move(Why);

  Proposals Result;
  Result.BoundedKernels = std::move(Views.Bounded);
  for (auto &[Key, Vote] : Views.Votes) {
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
