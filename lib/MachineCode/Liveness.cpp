// Works out which registers are live at each instruction.
#include "regtrim/MachineCode/Liveness.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace regtrim {
namespace {

/// The registers whose values may yet be read.
class Demand {
public:
  RegisterSet all() const {
    RegisterSet All = Always;
    for (const RegisterSet &Each : make_second_range(OnlyIf))
      All |= Each;
    return All;
  }

  void add(const RegisterSet &Registers) { Always |= Registers; }

  /// Returns whether that has added anything.
  bool add(const Demand &Other) {
    bool Grew = (Other.Always & ~Always).any();
    Always |= Other.Always;
    for (const auto &[When, Registers] : Other.OnlyIf)
      if (const RegisterSet New = Registers & ~Always; New.any()) {
        Grew |= (New & ~OnlyIf[When]).any();
        OnlyIf[When] |= New;
      }
    return Grew;
  }

  /// From just after \p Step to just before it.
  void stepBack(const SassInstruction &Step) {
    std::erase_if(OnlyIf, [&](const auto &Entry) {
      const bool IsRedefined = Step.Writes[Entry.first.first];
      if (IsRedefined)
        Always |= Entry.second;
      return IsRedefined || Entry.second.none();
    });
    if (!Step.Guard) {
      Always = (Always & ~Step.Writes) | Step.Reads;
      for (RegisterSet &Each : make_second_range(OnlyIf))
        Each &= ~Step.Writes;
      return;
    }
    const auto [Predicate, IsNegated] = *Step.Guard;
    OnlyIf[{Predicate, !IsNegated}] |= Always & Step.Writes;
    Always &= ~Step.Writes;
    RegisterSet &Guarded = OnlyIf[{Predicate, IsNegated}];
    Guarded = (Guarded & ~Step.Writes) | Step.Reads;
  }

private:
  RegisterSet Always;
  /// By predicate, and whether it must be false.
  std::map<std::pair<unsigned, bool>, RegisterSet> OnlyIf;
};

class Solver {
public:
  Solver(SassListing &Listing, const BlockGraph &Graph)
      : Code(Listing.Code), Functions(Listing.Functions), Graph(Graph),
        Seen(Functions.size()), Results(Functions.size()),
        Arguments(Functions.size()), Written(Functions.size()) {
    Live.At.resize(Code.size());
    Live.Counts.resize(Code.size());
    Live.Functions.resize(Functions.size());
  }

  Liveness run() {
    for (const size_t Function : seq(Functions.size()))
      summarise(Function);
    // Callers first, as they decide what a function returns.
    for (const size_t Function : reverse(CalleesFirst))
      solve(Function, /*Records=*/true);
    for (const size_t Function : CalleesFirst)
      count(Function);
    for (const size_t Function : reverse(CalleesFirst))
      addCallers(Function);
    return std::move(Live);
  }

private:
  auto instructionsOf(size_t Function) const {
    return seq(Functions[Function].Begin, Functions[Function].End);
  }

  /// Nothing says what a function outside the listing takes, so that is what
  /// has been written for it and not yet read.
  RegisterSet argumentsOfExternal(size_t Call) const {
    RegisterSet Unread;
    for (const size_t Earlier :
         seq(Graph.Blocks[Graph.BlockOf[Call]].Begin, Call))
      Unread = Code[Earlier].isCall()
                   ? RegisterSet()
                   : (Unread & ~Code[Earlier].Reads) | Code[Earlier].Writes;
    return Unread;
  }

  void summarise(size_t Function) {
    if (Seen[Function] || Functions[Function].End <= Functions[Function].Begin)
      return;
    Seen.set(Function);
    for (const size_t Number : instructionsOf(Function)) {
      SassInstruction &Each = Code[Number];
      if (Each.Callee) {
        summarise(*Each.Callee);
        // A recursive call has only the calling convention to go by.
        if (!is_contained(CalleesFirst, *Each.Callee))
          Each.Callee.reset();
      }
      if (Each.Callee) {
        Each.Reads = Arguments[*Each.Callee];
        Each.Writes = Written[*Each.Callee];
      } else if (Each.isCall()) {
        Each.Reads = argumentsOfExternal(Number);
        for (const std::string &Operand : Each.Operands)
          if (const auto Target = SassInstruction::registerIn(Operand))
            Each.Reads.set(*Target).set(*Target + 1);
      }
      Written[Function] |= Each.Writes;
    }
    Arguments[Function] = solve(Function, /*Records=*/false);
    CalleesFirst.push_back(Function);
  }

  /// Returns what is live at its entry.
  RegisterSet solve(size_t Function, bool Records) {
    const size_t First = Graph.BlockOf[Functions[Function].Begin];
    const size_t End = Graph.BlockOf[Functions[Function].End - 1] + 1;
    std::map<size_t, Demand> AtEntry;
    auto Walk = [&](size_t Block, bool IsFinal) {
      const BlockGraph::Block &Each = Graph.Blocks[Block];
      Demand Wanted;
      for (const size_t Next : Each.Next)
        Wanted.add(AtEntry[Next]);
      if (Code[Each.End - 1].Opcode == "RET")
        Wanted.add(Results[Function]);
      for (const size_t Number : reverse(seq(Each.Begin, Each.End))) {
        if (IsFinal)
          record(Number, Wanted.all());
        Wanted.stepBack(Code[Number]);
      }
      return AtEntry[Block].add(Wanted);
    };
    for (bool Grew = true; std::exchange(Grew, false);)
      for (const size_t Block : reverse(seq(First, End)))
        Grew |= Walk(Block, false);
    if (Records)
      for (const size_t Block : seq(First, End))
        Walk(Block, true);
    if (Records && !Function)
      dropUnwritten(First, End);
    return AtEntry[First].all();
  }

  void record(size_t Number, const RegisterSet &After) {
    const SassInstruction &Each = Code[Number];
    RegisterSet &Here = Live.At[Number];
    if (Each.Callee) {
      Results[*Each.Callee] |= After & Each.Writes;
      Here = After & ~Each.Writes & ~Each.Reads;
      Here.reset(StackPointer);
      Kept.emplace(Number, After & ~Each.Writes & Each.Reads);
      return;
    }
    Here = After | Each.Reads | (Each.isCall() ? RegisterSet() : Each.Writes);
    Here.set(StackPointer);
  }

  /// A variable that only some paths initialise holds nothing before them.
  void dropUnwritten(size_t First, size_t End) {
    std::vector<RegisterSet> AtExit(Graph.Blocks.size());
    auto Walk = [&](size_t Block, bool Drops) {
      const BlockGraph::Block &Each = Graph.Blocks[Block];
      RegisterSet Filled;
      for (const size_t Previous : Each.Previous)
        Filled |= AtExit[Previous];
      for (const size_t Number : seq(Each.Begin, Each.End)) {
        Filled |= Code[Number].Writes;
        if (Drops)
          Live.At[Number] &= Filled | Code[Number].Reads;
      }
      return std::exchange(AtExit[Block], Filled) != Filled;
    };
    for (bool Grew = true; std::exchange(Grew, false);)
      for (const size_t Block : seq(First, End))
        Grew |= Walk(Block, false);
    for (const size_t Block : seq(First, End))
      Walk(Block, true);
  }

  void count(size_t Function) {
    Liveness::OfFunction &Own = Live.Functions[Function];
    for (const size_t Number : instructionsOf(Function)) {
      int &Count = Live.Counts[Number];
      if (const auto Callee = Code[Number].Callee) {
        // An argument that the caller still needs stays live in the callee.
        const Liveness::OfFunction &Inner = Live.Functions[*Callee];
        Live.At[Number] |= Kept[Number] & ~Live.At[Inner.Peak];
        Live.At[Number].reset(StackPointer);
        Count = Inner.Most;
      }
      Count += countGeneral(Live.At[Number]);
      if (Count > Own.Most) {
        Own.Most = Count;
        Own.Peak = Number;
      }
    }
  }

  void addCallers(size_t Function) {
    const int Held = Live.Functions[Function].Held;
    for (const size_t Number : instructionsOf(Function)) {
      Live.Counts[Number] += Held;
      if (const auto Callee = Code[Number].Callee) {
        int &Inner = Live.Functions[*Callee].Held;
        Inner = std::max(Inner, Held + countGeneral(Live.At[Number]));
      }
    }
  }

  std::vector<SassInstruction> &Code;
  const std::vector<SassFunction> &Functions;
  const BlockGraph &Graph;
  BitVector Seen;
  std::vector<size_t> CalleesFirst;
  std::vector<RegisterSet> Results, Arguments, Written; ///< By function.
  /// By call: what the callee reads, and the caller needs afterwards.
  std::map<size_t, RegisterSet> Kept;
  Liveness Live;
};

} // namespace

Liveness computeLiveness(SassListing &Listing, const BlockGraph &Graph) {
  return Solver(Listing, Graph).run();
}

} // namespace regtrim
