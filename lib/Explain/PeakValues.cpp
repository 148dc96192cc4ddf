// Traces each register at the peak to the instruction that produced it.
#include "Analyses.h"
#include "regtrim/MachineCode/Dataflow.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim {
namespace {

bool computesDouble(const SassInstruction &Step) {
  return is_contained({"DADD", "DMUL", "DFMA", "DMMA", "DMNMX", "DSETP"},
                      Step.Opcode);
}

bool computesReal(const SassInstruction &Step) {
  return computesDouble(Step) ||
         is_contained({"FADD", "FMUL", "FFMA", "FSEL", "FMNMX", "FRND", "F2F",
                       "I2F", "I2FP", "MUFU", "HADD2", "HMUL2", "HMMA"},
                      Step.Opcode);
}

/// `threadIdx.x` for SR_TID.X; empty for what is no such register.
std::string builtInName(StringRef Operand) {
  const auto [Name, Axis] = Operand.split('.');
  const StringRef Variable = StringSwitch<StringRef>(Name)
                                 .Case("SR_TID", "threadIdx")
                                 .Case("SR_CTAID", "blockIdx")
                                 .Default("");
  return Variable.empty() ? "" : Variable.str() + "." + Axis.lower();
}

class PeakReader {
public:
  PeakReader(const SassListing &Listing, const BlockGraph &Graph,
             const KernelSource &Source, unsigned ParameterOffset)
      : Listing(Listing), Code(Listing.Code), Graph(Graph), Source(Source),
        Flow(Listing, Graph, Source.Parameters, ParameterOffset) {}

  /// Adds what one function holds at one of its instructions.
  void addFrame(size_t Step, const RegisterSet &Live) {
    const SassFunction &Function = Listing.Functions[Code[Step].Function];
    const BitVector Loop = Graph.loopAround(Graph.BlockOf[Step]);
    RegisterSet Changing;
    for (const size_t Block : Loop.set_bits())
      for (const size_t Each :
           seq(Graph.Blocks[Block].Begin, Graph.Blocks[Block].End))
        Changing |= Code[Each].Writes;

    const InlineChain Call = Result.Where;
    Result.Where.insert(Result.Where.begin(), Code[Step].Where.begin(),
                        Code[Step].Where.end());
    Result.Offset = Code[Step].Offset;
    Result.Function = Code[Step].Function ? Function.Name : "";
    Result.IsInLoop |= Loop.any() && !Function.IsInternal;
    for (const unsigned Register : membersOf(Live, FirstUniform)) {
      LiveValue Value;
      Value.Kind = ValueKind::Convention;
      if (Register == StackPointer) {
        Value.Name = "the stack pointer";
      } else if (Function.IsInternal) {
        Value.Name = Function.Name;
        Value.Produced = Call;
      } else if (const auto Origin = originAt({Step, Register})) {
        Value.IsInvariant = Loop.any() && !Changing[Register];
        describe(*Origin, Step, Value);
      } else if (Code[Step].Function) {
        Value.Name = "what the call of " + Function.Name + " passes";
        Value.Produced = Call;
      }
      add(Register, std::move(Value));
    }
  }

  Peak finish(int Live) {
    Result.Live = Live;
    stable_sort(Result.Values, [](const LiveValue &A, const LiveValue &B) {
      return std::forward_as_tuple(B.Registers.size(), A.Produced) <
             std::forward_as_tuple(A.Registers.size(), B.Produced);
    });
    return std::move(Result);
  }

private:
  void add(unsigned Register, LiveValue Value) {
    auto Key = [](const LiveValue &Each) {
      return std::tie(Each.Produced, Each.Kind, Each.Name, Each.IsVariable,
                      Each.IsWide, Each.IsInvariant);
    };
    auto Known = std::ranges::find(Result.Values, Key(Value), Key);
    if (Known == Result.Values.end())
      Known = Result.Values.insert(Known, std::move(Value));
    Known->Registers.push_back(static_cast<int>(Register));
  }

  bool isWide(Touch Origin, ArrayRef<Touch> Uses) const {
    const SassInstruction &Step = Code[Origin.Step];
    const bool WritesPair = countGeneral(Step.Writes) == 2;
    const bool WritesCarry = (Step.Writes >> FirstPredicate).any();
    if (computesDouble(Step) || Step.has("WIDE") ||
        (WritesPair && !Step.isLoad() && !Step.isCall() &&
         !Flow.isUniform(Origin) && !StringRef(Step.Opcode).ends_with("MMA")))
      return true;
    if (is_contained({"IADD3", "LEA", "IMAD", "UIADD3", "ULEA"}, Step.Opcode) &&
        (Step.has("X") || WritesCarry))
      return true;
    // The sign of a 32-bit value, which widens it.
    if (Step.Opcode == "SHF" && (Step.has("U64") || Step.has("S64") ||
                                 (Step.has("S32") && Step.Operands.size() > 2 &&
                                  Step.Operands[2] == "0x1f")))
      return true;
    return any_of(Uses, [&](Touch Use) {
      const SassInstruction &User = Code[Use.Step];
      const RegisterSet Address = User.addressRegisters();
      return computesDouble(User) ||
             (Address[Use.Register] && Address[Use.Register ^ 1]);
    });
  }

  ValueKind kindOf(Touch Origin, ArrayRef<Touch> Uses) const {
    const SassInstruction &Step = Code[Origin.Step];
    if (Flow.isUniform(Origin)) {
      const ParameterField *Read = Flow.parameterOf(Origin);
      return Read && Read->IsPointer ? ValueKind::Address : ValueKind::Uniform;
    }
    if (Step.isLoad())
      return ValueKind::Loaded;
    if (!Step.isIntegerArithmetic())
      return ValueKind::Computed;
    if (Flow.basesOf(Origin.Step).any() || any_of(Uses, [&](Touch Use) {
          return Code[Use.Step].addressRegisters()[Use.Register];
        }))
      return ValueKind::Address;
    return Flow.indexedBy(Origin.Step).any() ? ValueKind::Index
                                             : ValueKind::Computed;
  }

  ValueEvidence evidenceOf(Touch Origin, ArrayRef<Touch> Uses,
                           ValueKind Kind) const {
    const SassInstruction &Step = Code[Origin.Step];
    ValueEvidence Evidence;
    Evidence.IsReal = computesReal(Step);
    Evidence.IsInWideLoad = Step.isLoad() && countGeneral(Step.Writes) > 1;
    // Bit operations and selections also serve floating-point code.
    Evidence.IsInteger =
        Kind == ValueKind::Index ||
        is_contained({"IADD3", "VIADD", "IMAD", "LEA", "F2I"}, Step.Opcode);
    for (const unsigned Number :
         (Kind == ValueKind::Index ? Flow.indexedBy(Origin.Step)
                                   : Flow.basesOf(Origin.Step))
             .set_bits())
      if (Number < Source.Parameters.size())
        Evidence.Pointers.push_back(&Source.Parameters[Number]);
    for (const Touch Use : Uses) {
      Evidence.Uses.push_back(&Code[Use.Step].Where);
      Evidence.IsCompared |= Code[Use.Step].Opcode == "ISETP";
      // Around a loop, or from one unrolled turn to the next in place.
      Evidence.IsCarried |=
          Use.Step <= Origin.Step ||
          (Code[Use.Step].Opcode == Step.Opcode &&
           Code[Use.Step].Writes[Use.Register] && Step.Reads[Origin.Register]);
    }
    return Evidence;
  }

  /// Absent if no instruction of this function writes it.
  std::optional<Touch> originAt(Touch Live) const {
    const SassInstruction &Here = Code[Live.Step];
    const auto Writers =
        Here.Writes[Live.Register] && !Here.Reads[Live.Register]
            ? SmallVector<size_t, 2>{Live.Step}
            : Flow.writersOf(Live);
    return Flow.originOf(Writers, Live.Register);
  }

  void describe(Touch Origin, size_t Now, LiveValue &Value) const {
    const SassInstruction &Step = Code[Origin.Step];
    const std::vector<Touch> Uses = Flow.usesOf(Origin);
    Value.Produced = Step.Where;
    Value.Instruction = Step.Text;
    Value.Kind = kindOf(Origin, Uses);
    Value.IsWide = isWide(Origin, Uses);
    // The difference wraps, so a use in the loop's next turn comes last.
    auto Distance = [&](Touch Use) { return Use.Step - Now; };
    if (!Uses.empty())
      Value.NextUse = Code[std::ranges::min(Uses, {}, Distance).Step].Where;

    if (!Flow.isUniform(Origin)) {
      nameValue(Value, evidenceOf(Origin, Uses, Value.Kind), Source);
      if (!Value.IsVariable && Step.Operands.size() == 2)
        if (std::string Name = builtInName(Step.Operands[1]); !Name.empty())
          Value.Name = std::move(Name);
    } else if (const ParameterField *Read = Flow.parameterOf(Origin)) {
      Value.Name = Read->Text;
      Value.IsVariable = true;
      Value.IsWide |= Read->IsPointer;
    } else {
      Value.Name = "a constant";
    }
  }

  const SassListing &Listing;
  const std::vector<SassInstruction> &Code;
  const BlockGraph &Graph;
  const KernelSource &Source;
  const Dataflow Flow;
  Peak Result;
};

} // namespace

Peak describePeak(const SassListing &Listing, const BlockGraph &Graph,
                  const Liveness &Live, const KernelSource &Source,
                  unsigned ParameterOffset) {
  PeakReader Reader(Listing, Graph, Source, ParameterOffset);
  for (std::optional<size_t> Function = 0; Function;) {
    const size_t Step = Live.Functions[*Function].Peak;
    Reader.addFrame(Step, Live.At[Step]);
    Function = Listing.Code[Step].Callee;
  }
  return Reader.finish(Live.Functions.front().Most);
}

} // namespace regtrim
