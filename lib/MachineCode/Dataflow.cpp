// Connects each read of a register to the writes that it may see.
#include "regtrim/MachineCode/Dataflow.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace regtrim {

constexpr unsigned WordBytes = 4;

/// The operand that a move passes on. Multiplying zero by zero and adding it is
/// one, as is CS2R of the zero register.
static std::optional<StringRef> movedOperand(const SassInstruction &Step) {
  const std::vector<std::string> &Operands = Step.Operands;
  if (Operands.size() < 2)
    return std::nullopt;
  if (is_contained({"MOV", "UMOV", "MOV32I", "R2UR", "LDC", "ULDC", "LDCU"},
                   Step.Opcode) ||
      Operands[1] == "SRZ")
    return Operands[1];
  if (is_contained({"IMAD", "HFMA2"}, Step.Opcode) && !Step.has("X") &&
      Operands.size() >= 4 && StringRef(Operands[1]).ltrim('-') == "RZ" &&
      Operands[2] == "RZ")
    return Operands[3];
  return std::nullopt;
}

/// Its place among the registers that the instruction writes.
static unsigned rankOf(const SassInstruction &Step, unsigned Register) {
  return Register - membersOf(Step.Writes).front();
}

Dataflow::Dataflow(const SassListing &Listing, const BlockGraph &Graph,
                   ArrayRef<ParameterField> Parameters,
                   unsigned ParameterOffset)
    : Code(Listing.Code), Graph(Graph), Parameters(Parameters),
      ParameterOffset(ParameterOffset), Writers(FirstPredicate) {
  for (const auto [Number, Each] : enumerate(Code)) {
    for (const unsigned Register : membersOf(Each.Writes))
      Writers[Register].push_back(Number);
    if (const auto Offset = Each.frameOffset();
        Offset && Each.IsSpill && Each.isStore())
      if (const auto First = SassInstruction::registerIn(Each.Operands.back()))
        for (const unsigned Word : seq(Each.bytes() / WordBytes))
          Spills[(*Offset / WordBytes) + Word].push_back(
              {Number, *First + Word});
  }
  findReaders();
  findPointers();
}

std::optional<size_t> Dataflow::lastWriter(size_t Begin, size_t End,
                                           unsigned Register) const {
  const auto After = lower_bound(Writers[Register], End);
  if (After == Writers[Register].begin() || *std::prev(After) < Begin)
    return std::nullopt;
  return *std::prev(After);
}

ArrayRef<size_t> Dataflow::writersAtEntry(size_t Block,
                                          unsigned Register) const {
  const auto [Entry, IsNew] = AtEntry.try_emplace({Block, Register});
  if (!IsNew)
    return Entry->second;
  std::set<size_t> Found;
  BitVector Seen(Graph.Blocks.size());
  auto Pending = to_vector(Graph.Blocks[Block].Previous);
  while (!Pending.empty()) {
    const size_t Number = Pending.pop_back_val();
    if (Seen[Number])
      continue;
    Seen.set(Number);
    const BlockGraph::Block &Each = Graph.Blocks[Number];
    const auto Known = AtEntry.find({Number, Register});
    if (const auto Last = lastWriter(Each.Begin, Each.End, Register))
      Found.insert(*Last);
    else if (Known != AtEntry.end())
      Found.insert(Known->second.begin(), Known->second.end());
    else
      append_range(Pending, Each.Previous);
  }
  return Entry->second = {Found.begin(), Found.end()};
}

// A write under a predicate is taken to hide the earlier ones: it is the later
// value that a reader of the source would name.
SmallVector<size_t, 2> Dataflow::writersOf(Touch Read) const {
  const size_t Block = Graph.BlockOf[Read.Step];
  if (const auto Last =
          lastWriter(Graph.Blocks[Block].Begin, Read.Step, Read.Register))
    return {*Last};
  return SmallVector<size_t, 2>(writersAtEntry(Block, Read.Register));
}

ArrayRef<size_t> Dataflow::readersOf(Touch Written) const {
  const auto Found = Readers.find(Written);
  return Found == Readers.end() ? ArrayRef<size_t>() : ArrayRef(Found->second);
}

std::optional<Touch> Dataflow::sourceOf(Touch Written) const {
  const SassInstruction &Step = Code[Written.Step];
  if (const auto Offset = Step.frameOffset(); Offset && Step.IsSpill) {
    const auto Slot =
        Spills.find((*Offset / WordBytes) + rankOf(Step, Written.Register));
    if (Slot == Spills.end())
      return std::nullopt;
    const auto After = lower_bound(Slot->second, Touch{Written.Step, 0});
    return After == Slot->second.begin() ? *After : *std::prev(After);
  }
  const auto Moved = movedOperand(Step);
  const auto From = Moved && !Moved->starts_with("-")
                        ? SassInstruction::registerIn(*Moved)
                        : std::nullopt;
  if (!From)
    return std::nullopt;
  return Touch{Written.Step, *From + rankOf(Step, Written.Register)};
}

void Dataflow::findReaders() {
  for (const auto [Number, Each] : enumerate(Code)) {
    for (const unsigned Register : membersOf(Each.Reads))
      for (const size_t Writer : writersOf({Number, Register}))
        Readers[{Writer, Register}].push_back(Number);
    for (const unsigned Register : membersOf(Each.Writes))
      if (const auto Source = sourceOf({Number, Register}))
        Copies[*Source].push_back({Number, Register});
  }
}

bool Dataflow::isUniform(Touch Written) const {
  const SassInstruction &Step = Code[Written.Step];
  return movedOperand(Step) && membersOf(Step.Reads).empty();
}

std::optional<Touch> Dataflow::originOf(ArrayRef<size_t> Candidates,
                                        unsigned Register) const {
  std::set<Touch> Seen;
  std::vector<Touch> Pending;
  for (const size_t Each : Candidates)
    Pending.push_back({Each, Register});
  std::optional<Touch> Best;
  auto Rank = [&](Touch Each) { return std::pair(!isUniform(Each), Each); };
  while (!Pending.empty()) {
    const Touch Written = Pending.back();
    Pending.pop_back();
    if (!Seen.insert(Written).second)
      continue;
    const auto Source = sourceOf(Written);
    const auto Earlier = Source ? writersOf(*Source) : SmallVector<size_t, 2>();
    for (const size_t Each : Earlier)
      Pending.push_back({Each, Source->Register});
    if (Earlier.empty() && (!Best || Rank(Written) > Rank(*Best)))
      Best = Written;
  }
  return Best;
}

std::vector<Touch> Dataflow::usesOf(Touch Written) const {
  std::vector<Touch> Uses, Pending = {Written};
  for (std::set<Touch> Seen; !Pending.empty();) {
    const Touch Value = Pending.back();
    Pending.pop_back();
    if (!Seen.insert(Value).second)
      continue;
    for (const size_t Reader : readersOf(Value))
      if (const auto Made = Copies.find({Reader, Value.Register});
          Made != Copies.end())
        append_range(Pending, Made->second);
      else
        Uses.push_back({Reader, Value.Register});
  }
  return Uses;
}

const ParameterField *Dataflow::parameterAt(unsigned Offset) const {
  const auto *Found = find_if(Parameters, [&](const ParameterField &Each) {
    return Offset - ParameterOffset - Each.Offset < Each.Bytes;
  });
  return Found == Parameters.end() ? nullptr : Found;
}

const ParameterField *Dataflow::parameterOf(Touch Written) const {
  const SassInstruction &Step = Code[Written.Step];
  const auto Offset = Step.constantOffset();
  return Offset ? parameterAt(*Offset +
                              (WordBytes * rankOf(Step, Written.Register)))
                : nullptr;
}

void Dataflow::findPointers() {
  // Pairs of instructions: the second computes with the result of the first, or
  // has it for an address.
  std::vector<std::pair<size_t, size_t>> Feeds, Addresses;
  Bases.assign(Code.size(), Pointers(Parameters.size() + 1));
  Indexed = Bases;
  for (const auto [Number, Each] : enumerate(Code)) {
    const bool IsMemory = Each.isLoad() || Each.isStore();
    if (IsMemory ? Each.IsSpill
                 : !Each.isIntegerArithmetic() || movedOperand(Each))
      continue;
    if (const auto Offset = Each.constantOffset())
      if (const ParameterField *Read = parameterAt(*Offset);
          Read && Read->IsPointer)
        Bases[Number].set(Read - Parameters.begin());
    for (const unsigned Register :
         membersOf(IsMemory ? Each.addressRegisters() : Each.Reads))
      for (const size_t Writer : writersOf({Number, Register})) {
        const auto Origin = originOf(Writer, Register);
        if (!Origin)
          continue;
        if (const ParameterField *Read =
                isUniform(*Origin) ? parameterOf(*Origin) : nullptr;
            Read && Read->IsPointer)
          Bases[Number].set(Read - Parameters.begin());
        else if (Code[Origin->Step].isIntegerArithmetic())
          (IsMemory ? Addresses : Feeds).emplace_back(Origin->Step, Number);
      }
  }

  auto Join = [](Pointers &Into, const Pointers &From) {
    const bool Grows = From.test(Into);
    Into |= From;
    return Grows;
  };
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const auto &[From, To] : Feeds)
      Grew |= Join(Bases[To], Bases[From]);
  for (const auto &[From, To] : Addresses)
    Bases[To] |= Bases[From];
  for (const auto &[From, To] : Addresses) {
    Indexed[From] |= Bases[To];
    if (Bases[To].none())
      Indexed[From].set(Parameters.size());
  }
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const auto &[From, To] : reverse(Feeds))
      Grew |= Join(Indexed[From], Indexed[To]);
}

} // namespace regtrim
