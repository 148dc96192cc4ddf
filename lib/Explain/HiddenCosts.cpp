// The PTX instructions that stand for hidden work, and what to say of each.
#include "Analyses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

using Kind = HiddenCost::Kind;
using Cost = std::optional<std::pair<Kind, std::string>>;

Cost costOfArithmetic(const PtxInstruction &Step) {
  const StringRef Type = Step.Opcode.rsplit('.').second;
  const bool Divides = Step.is("div") || Step.is("rem");
  if (Divides && !Type.starts_with("f") && Step.Operands.size() == 3 &&
      Step.Operands[2].starts_with("%"))
    return {{Kind::Division,
             Type.ends_with("64")
                 ? "64-bit integer division by a variable calls a subroutine"
                 : "integer division by a variable has no instruction, and "
                   "goes through floating point"}};
  if (!Step.Opcode.contains(".rn."))
    return std::nullopt;
  const char *Name = Type == "f64" ? "double" : "float";
  if (Divides || Step.is("rcp"))
    return {{Kind::Division,
             formatv("exact {0} division calls a subroutine for hard cases{1}",
                     Name, Type == "f64" ? "" : "; __fdividef does not")}};
  if (Step.is("sqrt"))
    return {{Kind::SquareRoot,
             formatv("an exact {0} square root calls a subroutine for hard "
                     "cases",
                     Name)}};
  return std::nullopt;
}

Cost costOfCall(const PtxInstruction &Step) {
  if (!Step.is("call"))
    return std::nullopt;
  if (Step.Callee == "vprintf")
    return {{Kind::Printf, "printf is a real call, with its arguments in the "
                           "stack frame, even if it never runs"}};
  if (Step.Callee == "__assertfail")
    return {{Kind::Call, "assert is a real call; -DNDEBUG removes it"}};
  if (Step.Callee.empty())
    return {{Kind::Call, "a call through a pointer cannot be inlined"}};
  return {{Kind::Call, describeFunction(Step.Callee) + " is not inlined"}};
}

/// Whether the instruction belongs to the exact reduction of a large angle.
bool reducesAngle(const PtxInstruction &Step) {
  return any_of(Step.Operands, [](StringRef Each) {
    return Each.contains("__cudart_i2opi_f") ||
           Each.contains("__internal_trig_reduction");
  });
}

Cost costOf(const PtxInstruction &Step) {
  if (reducesAngle(Step))
    return {{Kind::Trigonometry,
             "sin, cos and tan have a slow path for large angles, which uses "
             "the stack frame; sinpi and __sinf have none"}};
  const Cost OfCall = costOfCall(Step);
  return OfCall ? OfCall : costOfArithmetic(Step);
}

/// The lines that widen a value to double, and compute with doubles.
std::set<Location> linesThatPromote(ArrayRef<PtxFunction> Functions) {
  std::set<Location> Widen, Compute;
  for (const PtxFunction &Function : Functions)
    for (const PtxInstruction &Step : Function.Code) {
      if (Step.Where.empty() || !Step.Opcode.contains(".f64"))
        continue;
      if (!Step.is("cvt")) {
        if (!Step.is("mov") && !Step.is("st") && !Step.is("ld"))
          Compute.insert(Step.Where.front());
      } else if (Step.Opcode.ends_with("32")) {
        Widen.insert(Step.Where.front());
      }
    }
  // One conversion can serve several lines.
  return Widen.empty() ? Widen : Compute;
}

} // namespace

std::vector<HiddenCost> findHiddenCosts(ArrayRef<PtxFunction> Functions,
                                        const KernelSource &Source) {
  std::set<std::tuple<Location, Kind, std::string>> Found;
  for (const PtxFunction &Function : Functions)
    for (const PtxInstruction &Step : Function.Code)
      if (!Step.Where.empty())
        if (const Cost Each = costOf(Step))
          Found.emplace(Step.Where.front(), Each->first, Each->second);
  for (const Location &Where : linesThatPromote(Functions))
    for (const StatementFacts *Each : Source.at(Where))
      if (!Each->DoubleCause.empty()) {
        Found.emplace(Each->Where, Kind::Double,
                      Each->DoubleCause +
                          " makes this arithmetic double, which takes two "
                          "registers a value");
        break;
      }
  std::vector<HiddenCost> Costs;
  Costs.reserve(Found.size());
  for (const auto &[Where, Is, Message] : Found)
    Costs.push_back({Is, Where, Message});
  return Costs;
}

} // namespace regtrim
