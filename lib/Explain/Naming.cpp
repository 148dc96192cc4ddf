#include "Naming.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

using Scalar = StatementFacts::Scalar;
using Names = SetVector<std::string, std::vector<std::string>,
                        std::set<std::string>>;

std::string anyOf(const Names &Choices) {
  constexpr size_t MostShown = 3;
  return join(Choices.getArrayRef().take_front(MostShown), " or ") +
         (Choices.size() > MostShown ? " or others" : "");
}

class Namer {
public:
  Namer(LiveValue &Value, const ValueEvidence &Evidence,
        const KernelSource &Source)
      : Value(Value), Evidence(Evidence), Source(Source) {}

  void run() {
    if (Value.Kind == ValueKind::Loaded ? nameLoad() : nameVariable())
      return;
    Names Bases;
    for (const ParameterField *Each : Evidence.Pointers)
      Bases.insert(Each->Text);
    if (Value.Kind == ValueKind::Loaded && !Bases.empty())
      Value.Name = "data from " + anyOf(Bases);
    else if (Value.Kind == ValueKind::Address && !Bases.empty())
      Value.Name = "address in " + anyOf(Bases);
    else if (Value.Kind == ValueKind::Index && !Bases.empty())
      Value.Name = "offset into " + anyOf(Bases);
    else if (Value.Kind == ValueKind::Computed)
      nameIntermediate();
  }

private:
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
    if ((Variable.Type == Scalar::Pointer) != (Value.Kind == ValueKind::Address))
      return false;
    if (Variable.Type == Scalar::Real ? Evidence.IsInteger : Evidence.IsReal)
      return false;
    return Variable.Type == Scalar::Pointer || Variable.Bytes >= 8 ||
           !Value.IsWide || Evidence.IsInteger;
  }

  bool settle(const Names &Choices, bool AreVariables) {
    Value.Name = anyOf(Choices);
    Value.IsVariable = AreVariables && Choices.size() == 1;
    return !Choices.empty();
  }

  /// Calls \p Visit with the statements of the line that produced the value
  /// and, while those only return it, of the call that they are inlined in.
  void forEachProducer(
      function_ref<void(const StatementFacts &, bool IsInnermost)> Visit) const {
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
      for (const StatementFacts::Target &Variable : Each.Targets)
        if (!Variable.Copies && fits(Variable) && isUsedAs(Variable, Each))
          Used.insert(Variable.Text);
    });
    return settle(Used, true);
  }

  bool nameLoad() {
    struct Choice {
      std::string Text;
      bool IsVariable, HasBase, IsUsed;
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
        Choices.push_back(
            {IsCopied ? Variable->Text : Read.Text, IsCopied,
             any_of(Evidence.Pointers,
                    [&](const auto *From) { return From->Name == Read.Base; }),
             IsCopied && isUsedAs(*Variable, Each)});
      }
    });
    if (settle(Callers, true) || Choices.empty())
      return !Callers.empty();
    const auto Best = max_element(Choices, [](const auto &A, const auto &B) {
                        return A.rank() < B.rank();
                      })->rank();
    Names Likeliest;
    bool AreVariables = true;
    for (const Choice &Each : Choices)
      if (Each.rank() == Best) {
        Likeliest.insert(Each.Text);
        AreVariables &= Each.IsVariable;
      }
    return settle(Likeliest, AreVariables);
  }

  void nameIntermediate() {
    Names Results;
    forEachProducer([&](const StatementFacts &Each, bool /*IsInnermost*/) {
      const size_t Known = Results.size();
      for (const StatementFacts::Target &Variable : Each.Targets)
        if (!Variable.Copies)
          Results.insert(Variable.Text);
      if (Results.size() == Known)
        for (const StatementFacts::Access &Stored : Each.Accesses)
          if (!Stored.IsRead)
            Results.insert(Stored.Text);
    });
    if (!Results.empty())
      Value.Name = "part of " + anyOf(Results);
  }

  LiveValue &Value;
  const ValueEvidence &Evidence;
  const KernelSource &Source;
};

} // namespace

void nameValue(LiveValue &Value, const ValueEvidence &Evidence,
               const KernelSource &Source) {
  Namer(Value, Evidence, Source).run();
}

} // namespace regtrim
