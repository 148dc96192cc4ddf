// Follows the frame's addresses through the PTX to their uses.
#include "Analyses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

constexpr const char *LargeAngles = "the slow path of sin, cos or tan";

/// What one function does with the place of one variable.
struct Slot {
  std::vector<const PtxInstruction *> Uses;
  /// The first access at an offset that is known only at run time.
  const PtxInstruction *Indexed = nullptr;
  const PtxInstruction *Passed = nullptr; ///< The first call that gets it.
  const PtxInstruction *Stored = nullptr; ///< The first store of its address.
};

/// Follows the addresses in a function's frame to their uses.
class FrameReader {
public:
  explicit FrameReader(const PtxFunction &Function) {
    // A loop may use an address above the instruction that advances it.
    for (int Pass = 0; Pass < 2; ++Pass)
      for (const PtxInstruction &Step : Function.Code)
        follow(Step);
    for (const PtxInstruction &Step : Function.Code)
      noteUse(Step);
  }

  std::map<int, Slot> Slots; ///< By offset.

private:
  struct Address {
    int Offset = 0;
    bool Varies = false;
  };

  static bool isFrame(StringRef Operand) {
    return Operand == "%SP" || Operand == "%SPL";
  }

  /// Of an operand such as `%rd4+8`.
  std::optional<Address> addressIn(StringRef Operand) const {
    const auto [Base, Offset] = Operand.split('+');
    if (Address Direct; isFrame(Base)) {
      Offset.getAsInteger(10, Direct.Offset);
      const auto After = Slots.upper_bound(Direct.Offset);
      return After == Slots.begin() ? Direct : Address{std::prev(After)->first};
    }
    const auto Found = Addresses.find(Base);
    return Found == Addresses.end() ? std::nullopt
                                    : std::optional(Found->second);
  }

  void follow(const PtxInstruction &Step) {
    const ArrayRef<StringRef> Operands = Step.Operands;
    if (Operands.size() < 2 || isFrame(Operands[0]) ||
        !is_contained({"add", "sub", "or", "mad", "mov", "cvta", "cvt", "selp"},
                      Step.Opcode.split('.').first))
      return;
    if (int Offset = 0; Operands.size() == 3 && isFrame(Operands[1]) &&
                        !Operands[2].getAsInteger(10, Offset)) {
      Slots[Offset];
      Addresses[Operands[0]] = {Offset};
      return;
    }
    const auto Variables = count_if(Operands.drop_front(), [](StringRef Each) {
      return Each.starts_with("%");
    });
    for (const StringRef Each : Operands.drop_front())
      if (auto From = addressIn(Each)) {
        From->Varies |= Variables > 1 || Each == Operands[0] ||
                        Addresses.lookup(Operands[0]).Varies;
        Addresses[Operands[0]] = *From;
        return;
      }
  }

  void noteUse(const PtxInstruction &Step) {
    if (Step.is("call"))
      for (const int Offset : std::exchange(Arguments, {})) {
        Slots[Offset].Uses.push_back(&Step);
        if (!Slots[Offset].Passed)
          Slots[Offset].Passed = &Step;
      }
    if (!Step.is("ld") && !Step.is("st"))
      return;
    for (const auto [Number, Operand] : enumerate(Step.Operands)) {
      const auto Used = addressIn(Operand);
      if (!Used)
        continue;
      Slot &Place = Slots[Used->Offset];
      Place.Uses.push_back(&Step);
      if (Step.Opcode.starts_with("st.param"))
        Arguments.push_back(Used->Offset);
      else if (Step.is("st") && Number)
        Place.Stored = Place.Stored ? Place.Stored : &Step;
      else if (Used->Varies && !Place.Indexed)
        Place.Indexed = &Step;
    }
  }

  StringMap<Address> Addresses; ///< By register.
  std::vector<int> Arguments;   ///< The slots that the next call gets.
};

/// The variable that most of the statements which use the slot mention.
const StatementFacts::Object *variableIn(const Slot &Place, int Bytes,
                                         const KernelSource &Source) {
  constexpr int MostPadding = 15;
  std::set<Location> Lines;
  for (const PtxInstruction *Use : Place.Uses)
    Lines.insert(Use->Where.begin(), Use->Where.end());
  std::map<std::pair<Location, StringRef>, int> Mentions;
  const StatementFacts::Object *Best = nullptr;
  std::pair<bool, int> BestScore;
  for (const Location &Where : Lines)
    for (const StatementFacts *Statement : Source.at(Where))
      for (const StatementFacts::Object &Each : Statement->Objects) {
        // Variables that are never live together share a slot.
        const std::pair Score(Each.Bytes + MostPadding >= Bytes,
                              ++Mentions[{Each.Where, Each.Name}]);
        if (Each.Bytes <= Bytes && Score > BestScore) {
          Best = &Each;
          BestScore = Score;
        }
      }
  return Best;
}

/// The reduction of an angle writes and reads its slot within one statement.
bool isTrigonometry(const Slot &Place, const KernelSource &Source) {
  auto Reduces = [](StringRef Callee) {
    Callee.consume_back("f");
    return is_contained({"sin", "cos", "tan", "sincos"}, Callee);
  };
  return all_of(Place.Uses, [&](const PtxInstruction *Use) {
    return !Use->Where.empty() && !Use->Opcode.contains(".f") &&
           any_of(Source.at(Use->Where.front()), [&](const auto *Statement) {
             return any_of(Statement->Callees, Reduces);
           });
  });
}

std::string atLineOf(const PtxInstruction &Step) {
  return Step.Where.empty() ? "" : " at line " + utostr(Step.Where[0].Line);
}

std::string whyInMemory(const Slot &Place) {
  if (Place.Indexed)
    return "is indexed with a run-time value" + atLineOf(*Place.Indexed);
  if (const PtxInstruction *Call = Place.Passed)
    return formatv("has its address passed to {0}{1}",
                   Call->Callee.empty() ? "a function"
                                        : describeFunction(Call->Callee),
                   atLineOf(*Call));
  if (Place.Stored)
    return "has its address stored" + atLineOf(*Place.Stored);
  return "is kept in memory";
}

StackCause causeOf(const Slot &Place, int Bytes, const KernelSource &Source) {
  const PtxInstruction &Use = *(Place.Passed ? Place.Passed : Place.Uses[0]);
  const Location Where = Use.Where.empty() ? Location() : Use.Where.front();
  if (Use.Callee == "vprintf")
    return {Where, "", Bytes, "the arguments of printf"};
  if (Use.Callee.contains("_trig_reduction") || isTrigonometry(Place, Source))
    return {Where, "", Bytes, LargeAngles};
  const StatementFacts::Object *Variable = variableIn(Place, Bytes, Source);
  if (!Variable)
    return {Where, "", Bytes, "an object that " + whyInMemory(Place)};
  return {Variable->Where, Variable->Name, Variable->Bytes,
          (Variable->IsParameter ? "a copy of this parameter " : "it ") +
              whyInMemory(Place)};
}

} // namespace

std::vector<StackCause> findStackCauses(ArrayRef<PtxFunction> Functions,
                                        const KernelSource &Source) {
  std::vector<StackCause> Causes;
  for (const PtxFunction &Function : Functions) {
    if (Function.Symbol.contains("_trig_reduction")) {
      Causes.push_back({{}, "", Function.LocalBytes, LargeAngles});
      continue;
    }
    const FrameReader Frame(Function);
    int End = Function.LocalBytes;
    for (const auto &[Offset, Place] : reverse(Frame.Slots))
      if (const int Bytes = std::exchange(End, Offset) - Offset;
          !Place.Uses.empty())
        Causes.push_back(causeOf(Place, Bytes, Source));
    for (const PtxInstruction &Step : Function.Code)
      if (!Step.Where.empty() &&
          (Step.is("alloca") || Step.Callee == Function.Symbol))
        Causes.push_back({Step.Where.front(), "", 0,
                          Step.is("alloca") ? "alloca" : "recursion"});
  }
  auto Key = [](const StackCause &Each) {
    return std::tuple(-Each.Bytes, Each.Where, Each.Name, Each.Reason);
  };
  std::ranges::sort(Causes, {}, Key);
  Causes.erase(std::ranges::unique(Causes, {}, Key).begin(), Causes.end());
  return Causes;
}

} // namespace regtrim
