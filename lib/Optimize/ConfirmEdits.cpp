// The part of Proposer that reparses chosen edits, and holds them to the check.
#include "regtrim/Core/Draft.h"
#include "regtrim/Core/TemplateText.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Optimize/Proposer.h"
#include "regtrim/Support/Diff.h"

using namespace llvm;

namespace regtrim {

/// The instance that \p Part was made from, whose name it then takes.
static std::vector<Meaning>::const_iterator
originalOfPart(Meaning &Part, int Parts,
               const std::vector<Meaning> &Instances) {
  const auto Found = find_if(Instances, [&](const Meaning &Each) {
    return any_of(seq(Parts), [&](int Number) {
      return nameOfPart(Each.Instance, Number) == Part.Instance;
    });
  });
  if (Found != Instances.end())
    Part.Instance = Found->Instance;
  return Found;
}

Proposer::Objections
Proposer::check(const Sources &Texts,
                const std::map<FunctionId, Candidate> &Chosen) {
  const Sources Edited = withEdits(Texts, Chosen);
  Objections Found;
  for (const View From : views()) {
    const Meanings &Before = resultOf(From, Texts, {}).Bodies;
    std::set<FunctionId> Wanted;
    for (const FunctionId &Id : make_first_range(Chosen))
      if (Before.contains(Id))
        Wanted.insert(Id);
    if (Wanted.empty())
      continue;
    auto Object = [&](const FunctionId &Id, const std::string &Why) {
      Found[Id].push_back({Before.at(Id).front().BodyOffset, Why});
    };
    // Both parses meet the instantiations in the same order.
    std::map<FunctionId, size_t> Met;
    Error Failed = forEachDefinition(
        From, Edited, Wanted,
        [&](const FunctionId &Id, const clang::FunctionDecl &Definition,
            const ParsedUnit &Parsed, CallGraph &Calls) {
          const int Parts = Chosen.at(Id).Parts;
          const size_t Number = Met[Id]++;
          if (const Legality Read = checkEditable(Definition, Parsed);
              Read.isRefused())
            return Object(Id, "the function could not be read again: " +
                                  Read.reason());
          Meaning After =
              meaningOf(FunctionView(Definition, Parsed.Text, Calls, {}));
          const std::vector<Meaning> &Instances = Before.at(Id);
          const auto Was =
              Parts == 1
                  ? Instances.begin() +
                        static_cast<long>(std::min(Number, Instances.size()))
                  : originalOfPart(After, Parts, Instances);
          if (Was == Instances.end() || Was->Instance != After.Instance)
            return Object(Id, "the function would be instantiated otherwise");
          for (Objection &Each : checkEdit(*Was, After, Chosen.at(Id)))
            Found[Id].push_back(std::move(Each));
        });
    const std::string Why = toString(std::move(Failed));
    if (!Why.empty())
      Files.Warn("edits may have been missed: " + Why);
    for (const FunctionId &Id : Wanted)
      if (!Why.empty() || Met[Id] < Before.at(Id).size() * Chosen.at(Id).Parts)
        Object(Id, "the function could not be read again");
  }
  return Found;
}

std::vector<Refusal>
Proposer::confirm(const Sources &Edited,
                  std::map<FunctionId, Candidate> &Chosen) {
  const Sources Texts = withUnedited(Edited);
  // An annotation touches no statement, and the model of launches judges it.
  std::map<FunctionId, Candidate> Pending;
  for (auto Each = Chosen.begin(); Each != Chosen.end();)
    if (const auto Next = Each++; !Next->second.IsAnnotation)
      Pending.insert(Chosen.extract(Next));

  constexpr int MostAttempts = 4;
  std::vector<Refusal> Refusals;
  ExcludedVariables Excluded;
  for (int Attempt = 1; !Pending.empty(); ++Attempt) {
    // A function is checked with the lambdas in it as they were.
    std::map<unsigned, std::map<FunctionId, Candidate>> ByNesting;
    for (const auto &Each : Pending)
      ByNesting[Files.Index.Functions.at(Each.first).Nesting].insert(Each);
    Objections Found;
    for (const auto &Apart : make_second_range(ByNesting))
      Found.merge(check(Texts, Apart));
    std::map<FunctionId, Step> Retried;
    for (auto &[Id, Change] : std::exchange(Pending, {})) {
      const auto Own = Found.find(Id);
      if (Own == Found.end()) {
        Chosen.emplace(Id, std::move(Change));
        continue;
      }
      const std::string &File = Files.Index.Functions.at(Id).Where.File;
      const StringRef Text = Texts.at(File);
      NameSet &Names = Excluded[{Id, Change.Id.Pass}];
      const size_t Before = Names.size();
      for (const Objection &Each : Own->second)
        Names.insert_range(Each.Variables);
      if (Names.size() > Before && Attempt < MostAttempts)
        Retried[Id] = Change.Id;
      // Later objections mostly follow from the first.
      const Objection &First = Own->second.front();
      const auto Line =
          static_cast<unsigned>(Text.take_front(First.Offset).count('\n') + 1);
      Refusals.push_back(
          {{File, originalLine(Files.Texts.at(File), Text, Line)},
           Change.Id.Pass,
           "the edit fails its check: " + First.Reason,
           ""});
    }
    if (Retried.empty())
      break;
    ExcludedVariables WithDisputed = Excluded;
    Proposals Offers = proposeWithout(views(), Edited, WithDisputed);
    for (const auto &[Id, Wanted] : Retried)
      for (Candidate &Offer : Offers.Candidates[Id])
        if (Offer.Id == Wanted)
          Pending[Id] = std::move(Offer);
  }
  return Refusals;
}

} // namespace regtrim
