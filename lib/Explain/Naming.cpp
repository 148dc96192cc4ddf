// Guesses what the source calls a value, from the statement that produced it
// and the statements that use it.
#include "Analyses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

using Scalar = StatementFacts::Scalar;
using Names =
    SetVector<std::string, std::vector<std::string>, std::set<std::string>>;

std::string anyOf(const Names &Choices) {
  constexpr size_t Room = 24;
  std::string Text;
  for (const std::string &Each : Choices) {
    if (!Text.empty() && Text.size() + Each.size() > Room)
      return Text + " or others";
    Text += (Text.empty() ? "" : " or ") + Each;
  }
  return Text;
}

class Namer {
public:
  Namer(LiveValue &Value, const ValueEvidence &Evidence,
        const KernelSource &Source)
      : Value(Value), Evidence(Evidence), Source(Source) {}

  void run() {
    if (Value.Kind == ValueKind::Loaded ? nameMergedLoad() || nameLoad()
                                        : nameVariable())
      return;
    Names Bases;
    for (const ParameterField *Each : Evidence.Pointers)
      Bases.insert(Each->Text);
    if (Bases.empty() && Value.Kind == ValueKind::Address)
      for (const StatementFacts *Each : nextUsers())
        for (const StatementFacts::Access &Touched : Each->Accesses)
          Bases.insert(Touched.Base);
    Names Arrays;
    for (const std::string &Each : Bases)
      Arrays.insert(StringRef(Each).ends_with("[]") ? Each : Each + "[]");
    if (Value.Kind == ValueKind::Loaded && !Bases.empty())
      Value.Name = "data from " + anyOf(Arrays);
    else if (Value.Kind == ValueKind::Address && !Bases.empty())
      Value.Name = "pointer into " + anyOf(Arrays);
    else if (Value.Kind == ValueKind::Index && !Bases.empty())
      Value.Name = "offset into " + anyOf(Arrays);
    else if (Value.Kind == ValueKind::Computed)
      nameIntermediate();
    if (!Counter.empty())
      Value.Name +=
          (Value.Name.empty() ? "" : ", ") + ("in step with " + Counter);
  }

private:
  std::vector<const StatementFacts *> nextUsers() const {
    if (Value.NextUse.empty())
      return {};
    return Source.at(Value.NextUse.front());
  }

  bool isUsedAs(const StatementFacts::Target &Variable,
                const StatementFacts &Producer) const {
    return any_of(Evidence.Uses, [&](const InlineChain *Use) {
      return any_of(*Use, [&](const Location &Frame) {
        return any_of(Source.at(Frame), [&](const StatementFacts *User) {
          return (User != &Producer || Evidence.IsCarried) &&
                 User->Mentions.contains(Variable.Variable);
        });
      });
    });
  }

  bool fits(const StatementFacts::Target &Variable) const {
    if (Variable.Type == Scalar::Other)
      return Value.Kind == ValueKind::Computed;
    if ((Variable.Type == Scalar::Pointer) !=
        (Value.Kind == ValueKind::Address))
      return false;
    if (Variable.Type == Scalar::Real ? Evidence.IsInteger : Evidence.IsReal)
      return false;
    return Variable.Type == Scalar::Pointer || Variable.Bytes >= 8 ||
           !Value.IsWide || Evidence.IsInteger;
  }

  /// Returns whether there is any choice.
  bool setName(const Names &Choices, bool AreVariables = true) {
    Value.Name = anyOf(Choices);
    Value.IsVariable = AreVariables && Choices.size() == 1;
    return !Choices.empty();
  }

  /// Calls \p Visit with the statements of the line that produced the value
  /// and, while those only return it, of the call that they are inlined in.
  void forEachProducer(
      function_ref<void(const StatementFacts &, bool IsInnermost)> Visit)
      const {
    for (const Location &Frame : Value.Produced) {
      const auto Statements = Source.at(Frame);
      for (const StatementFacts *Each : Statements)
        Visit(*Each, &Frame == Value.Produced.data());
      if (none_of(Statements, std::mem_fn(&StatementFacts::IsReturn)))
        return;
    }
  }

  bool nameVariable() {
    Names Used;
    forEachProducer([&](const StatementFacts &Each, bool /*IsInnermost*/) {
      for (const StatementFacts::Target &Variable : Each.Targets) {
        if (Variable.Copies || !fits(Variable) || !isUsedAs(Variable, Each))
          continue;
        // The compiler gives each multiple of a loop's counter a register, and
        // puts their steps on the counter's line.
        const bool MayBeMultiple =
            Variable.IsUpdate && Value.Kind == ValueKind::Index;
        if (!MayBeMultiple || (Evidence.IsCompared && !Value.IsInvariant))
          Used.insert(Variable.Text);
        else if (!Value.IsInvariant)
          Counter = Variable.Text;
      }
    });
    return setName(Used);
  }

  /// What \p Use may take from memory: directly, or as a variable's value.
  std::set<std::string> loadsSeenBy(const InlineChain &Use) const {
    std::set<std::string> Seen, Mentions;
    for (const Location &Frame : Use)
      for (const StatementFacts *User : Source.at(Frame)) {
        Mentions.insert(User->Mentions.begin(), User->Mentions.end());
        for (const StatementFacts::Access &Each : User->Accesses)
          if (Each.IsRead)
            Seen.insert(Each.Text);
      }
    for (const StatementFacts &Each : Source.Statements)
      for (const StatementFacts::Target &Variable : Each.Targets)
        if (Variable.Copies && Mentions.contains(Variable.Variable))
          Seen.insert(Variable.Text);
    return Seen;
  }

  /// One instruction can load neighbours that several statements read, and has
  /// the line of the first. The others' values are known by their uses.
  bool nameMergedLoad() {
    if (!Evidence.IsInWideLoad || Value.Produced.empty())
      return false;
    bool IsProducers =
        is_contained(make_pointee_range(Evidence.Uses), Value.Produced);
    forEachProducer([&](const StatementFacts &Each, bool /*IsInnermost*/) {
      IsProducers |= any_of(Each.Targets, [&](const auto &Variable) {
        return isUsedAs(Variable, Each);
      });
    });
    if (IsProducers)
      return false;
    std::map<std::string, size_t> Votes;
    for (const InlineChain *Use : Evidence.Uses)
      for (const std::string &Each : loadsSeenBy(*Use))
        ++Votes[Each];
    Names Common;
    for (const auto &[Name, Count] : Votes)
      if (Count == Evidence.Uses.size())
        Common.insert(Name);
    return setName(Common, none_of(Common, [](StringRef Each) {
                     return Each.contains('[');
                   }));
  }

  bool nameLoad() {
    struct Choice {
      std::string Text;
      bool IsVariable, HasBase, IsUsed, IsWide;
      auto rank() const { return std::pair(HasBase, IsUsed); }
    };
    std::vector<Choice> Choices;
    Names Callers;
    forEachProducer([&](const StatementFacts &Each, bool IsInnermost) {
      if (!IsInnermost) {
        for (const StatementFacts::Target &Variable : Each.Targets)
          if (isUsedAs(Variable, Each))
            Callers.insert(Variable.Text);
        return;
      }
      for (const auto [Number, Read] : enumerate(Each.Accesses)) {
        if (!Read.IsRead)
          continue;
        const auto Variable = find_if(Each.Targets, [&](const auto &Target) {
          return Target.Copies == Number;
        });
        const bool IsCopied = Variable != Each.Targets.end();
        Choices.push_back({.Text = IsCopied ? Variable->Text : Read.Text,
                           .IsVariable = IsCopied,
                           .HasBase = any_of(Evidence.Pointers,
                                             [&](const auto *From) {
                                               return From->Name == Read.Base;
                                             }),
                           .IsUsed = IsCopied && isUsedAs(*Variable, Each),
                           .IsWide = IsCopied &&
                                     Variable->Type != Scalar::Other &&
                                     Variable->Bytes == 8});
      }
    });
    if (setName(Callers) || Choices.empty())
      return !Callers.empty();
    const auto Best = std::ranges::max(Choices, {}, &Choice::rank).rank();
    Names Likeliest;
    bool AreVariables = true, AreWide = true;
    for (const Choice &Each : Choices)
      if (Each.rank() == Best) {
        Likeliest.insert(Each.Text);
        AreVariables &= Each.IsVariable;
        AreWide &= Each.IsWide;
      }
    // The machine code of a copy is the same for a double and for two floats.
    Value.IsWide |= AreWide;
    return setName(Likeliest, AreVariables);
  }

  void addResults(const StatementFacts &Statement, Names &Results) const {
    const size_t Known = Results.size();
    for (const StatementFacts::Target &Variable : Statement.Targets)
      if (!Variable.Copies &&
          !(Variable.IsUpdate && Variable.Type == Scalar::Integer &&
            Evidence.IsReal))
        Results.insert(Variable.Text);
    if (Results.size() == Known)
      for (const StatementFacts::Access &Stored : Statement.Accesses)
        if (!Stored.IsRead)
          Results.insert(Stored.Text);
  }

  void nameIntermediate() {
    Names Results;
    forEachProducer([&](const StatementFacts &Each, bool /*IsInnermost*/) {
      addResults(Each, Results);
    });
    if (Results.empty())
      for (const StatementFacts *Each : nextUsers())
        addResults(*Each, Results);
    if (!Results.empty())
      Value.Name = (isOutParameter() ? "" : "part of ") + anyOf(Results);
  }

  /// An inlined function stores it through a pointer, yet no store is left.
  bool isOutParameter() const {
    if (Value.Produced.size() < 2)
      return false;
    const auto Producers = Source.at(Value.Produced.front());
    return Producers.size() == 1 && Producers[0]->Targets.empty() &&
           !all_of(Producers[0]->Accesses,
                   std::mem_fn(&StatementFacts::Access::IsRead)) &&
           none_of(Evidence.Uses, [&](const InlineChain *Use) {
             return *Use == Value.Produced;
           });
  }

  LiveValue &Value;
  const ValueEvidence &Evidence;
  const KernelSource &Source;
  std::string Counter; ///< The variable that it follows without being it.
};

} // namespace

void nameValue(LiveValue &Value, const ValueEvidence &Evidence,
               const KernelSource &Source) {
  Namer(Value, Evidence, Source).run();
}

} // namespace regtrim
