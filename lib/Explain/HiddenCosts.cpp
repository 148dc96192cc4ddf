// The PTX instructions that stand for hidden work, and what to say of each.
#include "Analyses.h"
#include "regtrim/Core/ShortName.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

using Kind = HiddenCost::Kind;
/// Its kind, what it is, and its remedy.
using Cost = std::optional<std::tuple<Kind, std::string, std::string>>;

Cost costOfArithmetic(const PtxInstruction &Step) {
  const StringRef Type = Step.Opcode.rsplit('.').second;
  const bool Divides = Step.is("div") || Step.is("rem");
  const bool IsWide = Type.ends_with("64");
  if (Divides && !Type.starts_with("f") && Step.Operands.size() == 3 &&
      Step.Operands[2].starts_with("%")) {
    if (IsWide)
      return {{Kind::Division,
               "64-bit integer division by a variable calls a subroutine",
               "divide 32-bit integers if the values fit, or make the divisor "
               "a compile-time constant"}};
    return {{Kind::Division,
             "integer division by a variable has no instruction, and goes "
             "through floating point",
             "make the divisor a compile-time constant, or take the indices "
             "from a 2D or 3D grid"}};
  }
  if (!Step.Opcode.contains(".rn."))
    return std::nullopt;
  const char *Name = IsWide ? "double" : "float";
  if (Divides || Step.is("rcp"))
    return {
        {Kind::Division,
         formatv("exact {0} division calls a subroutine for hard cases", Name),
         IsWide ? "multiply by a reciprocal that is computed once, which "
                  "changes the last bit"
                : "use __fdividef or -prec-div=false, which change the last "
                  "bits"}};
  if (Step.is("sqrt"))
    return {
        {Kind::SquareRoot,
         formatv("an exact {0} square root calls a subroutine for hard cases",
                 Name),
         IsWide
             ? "compare squares, or use rsqrt where you divide by the root, "
               "which changes the last bit"
             : "use rsqrtf or -prec-sqrt=false, which change the last bits"}};
  return std::nullopt;
}

Cost costOfCall(const PtxInstruction &Step) {
  if (!Step.is("call"))
    return std::nullopt;
  if (Step.Callee == "vprintf")
    return {
        {Kind::Printf,
         "printf is a real call, with its arguments in the "
         "stack frame, even if it never runs",
         "put it behind an #ifdef, or set an error flag that the host prints"}};
  if (Step.Callee == "__assertfail")
    return {{Kind::Call, "assert is a real call", "build with -DNDEBUG"}};
  if (Step.Callee.empty())
    return {
        {Kind::Call, "a call through a pointer cannot be inlined",
         "pass the function as a template argument, or call it from a switch"}};
  const std::string Message =
      shortName(describeFunction(Step.Callee)) + " is not inlined";
  if (Step.Callee == "__internal_accurate_pow")
    return {{Kind::Call, Message,
             "write a small whole power as a product, and a power of 0.5 as "
             "sqrt, which changes the last bits"}};
  if (Step.Callee == "malloc" || Step.Callee == "free")
    return {{Kind::Call, Message, "allocate the memory on the host"}};
  return {{Kind::Call, Message,
           "define it in a header as __forceinline__, or link with -dlto if "
           "another file has it"}};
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
             "the stack frame",
             "use sinpi and cospi for multiples of pi, or __sinf and __cosf, "
             "which are less accurate"}};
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
  std::set<std::pair<Location, Cost::value_type>> Found;
  for (const PtxFunction &Function : Functions)
    for (const PtxInstruction &Step : Function.Code)
      if (!Step.Where.empty())
        if (const Cost Each = costOf(Step))
          Found.emplace(Step.Where.front(), *Each);
  for (const Location &Where : linesThatPromote(Functions))
    for (const StatementFacts *Each : Source.at(Where))
      if (!Each->DoubleCause.empty()) {
        Found.insert({Each->Where,
                      {Kind::Double,
                       Each->DoubleCause +
                           " makes this arithmetic double, which takes two "
                           "registers a value",
                       "write 0.5f for 0.5 and sqrtf for sqrt, as fix --allow "
                       "rounding does"}});
        break;
      }
  std::vector<HiddenCost> Costs;
  Costs.reserve(Found.size());
  for (const auto &[Where, Each] : Found) {
    const auto &[Is, Message, Remedy] = Each;
    Costs.push_back({Is, Where, Message, Remedy});
  }
  return Costs;
}

} // namespace regtrim
