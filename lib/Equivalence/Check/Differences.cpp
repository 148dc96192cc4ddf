// Finds the first store on which two runs differ, and describes it.
#include "Differences.h"

#include "../Run/Memory.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

const StoredWord *wordAt(const Outcome &Run, uint64_t Address) {
  const auto Found = partition_point(Run.Stores, [&](const StoredWord &Each) {
    return Each.Address < Address;
  });
  return Found != Run.Stores.end() && Found->Address == Address ? &*Found
                                                                : nullptr;
}

uint64_t bitsAt(const Outcome &Run, uint64_t Address, unsigned Bytes) {
  auto Word = [&](uint64_t At) {
    return wordAt(Run, At) ? wordAt(Run, At)->Bits : 0;
  };
  return Bytes == 8
             ? Make_64(Word(Address + 4), Word(Address))
             : Word(Address & ~3ULL) >> 8 * (Address % 4) & maxUIntN(8 * Bytes);
}

/// Which NaN comes out depends on the order of operands, which compilers
/// choose.
bool areBothNaN(const Outcome &First, const Outcome &Second,
                const StoredWord &At, bool SecondIsPtx) {
  return any_of(std::array{Type::F64, Type::F32}, [&](Type Of) {
    const unsigned Bytes = bitsOf(Of) / 8;
    const uint64_t Address = alignDown(At.Address, Bytes);
    const uint64_t A = bitsAt(First, Address, Bytes),
                   B = bitsAt(Second, Address, Bytes);
    if (!isNaN(A, Of) || !isNaN(B, Of))
      return false;
    // A negative integer looks like a NaN too. PTX makes only one NaN.
    const uint64_t Made =
        magnitudeOf(evaluateFloat({.Does = Op::Add, .Of = Of}, A, A, 0), Of);
    return magnitudeOf(A, Of) == Made &&
           (!SecondIsPtx ||
            (magnitudeOf(B, Of) == Made && At.Came >= history::FloatData));
  });
}

/// Whether the bytes that only one run stored are those that were there before.
bool storesNothingNew(const StoredWord &Word, uint32_t Mask,
                      const InputMemory &Given) {
  const Cell Initial = Given.cells().lookup(Word.Address & ~7ULL);
  for (unsigned Byte = 0; Byte < 4; ++Byte)
    if (Mask >> 8 * Byte & 1 &&
        !(Initial.Known & byteMask(Word.Address + Byte, 1)))
      return false;
  return !((Word.Bits ^ Lo_32(Initial.Bits >> 8 * (Word.Address % 8))) & Mask);
}

std::string describeAddress(uint64_t Address, const Program &Ptx,
                            const InputMemory &Given, unsigned Depth = 0) {
  const auto Offset =
      static_cast<int64_t>((Address & maxUIntN(RegionBits)) - PointerOffset);
  if (inWindow(Address, ParameterAddress))
    for (const auto [Number, Each] : enumerate(Ptx.Parameters))
      if (const uint32_t Within = Lo_32(Address) - Each.Begin;
          Within < Each.Bytes)
        return (Each.Bytes > 8 ? formatv("byte {0} of ", Within).str() : "") +
               formatv("parameter {0}", Number + 1).str();
  for (const Variable &Each : Ptx.Variables)
    if (inWindow(Address, addressOfVariable(Each.Symbol)))
      return formatv("byte {0} of {1}", Offset, demangle(Each.Symbol));
  if (const auto Pointer = Given.pointerTo(Address); Pointer && Depth < 3)
    return formatv("byte {0} from the pointer in {1}", Offset,
                   describeAddress(*Pointer, Ptx, Given, Depth + 1));
  return formatv("address {0:x}", Address);
}

std::string describeValue(uint64_t Bits, Type Of) {
  if (Of == Type::F64)
    return formatv("{0}", format("%.17g", bit_cast<double>(Bits)));
  if (Of == Type::F32)
    return formatv("{0}", format("%.9g", bit_cast<float>(Lo_32(Bits))));
  if (bitsOf(Of) < 32)
    return formatv("{0:x}", Bits);
  // PTX often stores a constant float as an integer, and then a huge one.
  const Type Float = bitsOf(Of) == 64 ? Type::F64 : Type::F32;
  if (!isIntN(bitsOf(Of) - 3, SignExtend64(Bits, bitsOf(Of))))
    return formatv("{0:x} (as a float, {1})", Bits, describeValue(Bits, Float));
  return std::to_string(SignExtend64(Bits, bitsOf(Of)));
}

} // namespace

Differences compareRuns(const Outcome &First, const Outcome &Second,
                        bool SecondIsPtx, const InputMemory &Given) {
  Differences Found = {.InMessages = First.Messages != Second.Messages,
                       .InSynchronisation =
                           SecondIsPtx &&
                           (First.Synchronisation != Second.Synchronisation ||
                            First.PlainBarriers > Second.PlainBarriers)};
  auto Note = [](std::optional<WordPair> &Earliest, WordPair New) {
    if (!Earliest || std::pair(!New.First, New.either().Time) <
                         std::pair(!Earliest->First, Earliest->either().Time))
      Earliest = New;
  };
  const StoredWord Nothing;
  auto Compare = [&](WordPair Word) {
    const StoredWord &A = Word.First ? *Word.First : Nothing,
                     &B = Word.Second ? *Word.Second : Nothing;
    if (A.Came == history::Undefined)
      return;
    // In SASS, an atomic add of one half is a loop that compares and swaps.
    const bool BitsAgree =
        (A.Addends && SecondIsPtx) || B.Addends
            ? A.Addends == B.Addends
            : (!((A.Bits ^ B.Bits) & A.Mask & B.Mask) &&
               storesNothingNew(A, A.Mask & ~B.Mask, Given) &&
               storesNothingNew(B, B.Mask & ~A.Mask, Given)) ||
                  areBothNaN(First, Second, A, SecondIsPtx);
    if (!BitsAgree)
      Note(Found.InBits, Word);
    else if (SecondIsPtx && history::hashIn(A.Came) != history::hashIn(B.Came))
      Note(Found.InHistory, Word);
  };
  for (auto A = First.Stores.begin(), B = Second.Stores.begin();
       A != First.Stores.end() || B != Second.Stores.end();) {
    const uint64_t Address =
        std::min(A != First.Stores.end() ? A->Address : ~0ULL,
                 B != Second.Stores.end() ? B->Address : ~0ULL);
    Compare(
        {A != First.Stores.end() && A->Address == Address ? &*A++ : nullptr,
         B != Second.Stores.end() && B->Address == Address ? &*B++ : nullptr});
  }
  return Found;
}

Differences compareLoosely(PtxRun First, PtxRun Second) {
  // Cancellation, or a branch that goes the other way, spoils the odd value.
  constexpr double Tolerance = 1e-3, MostOutliers = 0.2;
  auto Number = [](const Outcome &Run, uint64_t Address, Type Of) {
    const unsigned Bytes = bitsOf(Of) / 8;
    const uint64_t Bits = bitsAt(Run, alignDown(Address, Bytes), Bytes);
    return Of == Type::F64 ? bit_cast<double>(Bits)
                           : bit_cast<float>(Lo_32(Bits));
  };
  struct Tally {
    size_t Words = 0, Outliers = 0;
    WordPair Example;
  };
  std::map<uint32_t, Tally> ByStore;
  for (const StoredWord &Each : First.Did.Stores) {
    const StoredWord *Other = wordAt(Second.Did, Each.Address);
    const Type Stored = First.Ptx.Code[Each.Last.At].Of;
    const Type Of = bitsOf(Stored) == 64 ? Type::F64 : Type::F32;
    const double A = Number(First.Did, Each.Address, Of),
                 B = Number(Second.Did, Each.Address, Of);
    const bool IsFloat = isFloat(Stored) || Each.Came >= history::FloatData;
    // What a double can hold may be out of the range of a float.
    const bool IsExtreme = !(std::abs(A) > 1e-30 && std::abs(A) < 1e30);
    Tally &Own = ByStore[Each.Last.At];
    ++Own.Words;
    if (Other && (Other->Bits == Each.Bits ||
                  (IsFloat &&
                   (IsExtreme || std::abs(A - B) <= Tolerance * std::abs(A)))))
      continue;
    if (!Own.Outliers++)
      Own.Example = {&Each, Other};
  }
  for (const Tally &Each : make_second_range(ByStore))
    if (Each.Outliers > 2 + MostOutliers * Each.Words)
      return {.InBits = Each.Example};
  return {};
}

Location locate(const Program &Code, uint32_t At) {
  const InlineChain &Where = Code.Origins[Code.Code[At].Origin].Where;
  return Where.empty() ? Location() : Where.front();
}

std::string atPlaceOf(const Program &Code, uint32_t At) {
  const Origin &From = Code.Origins[Code.Code[At].Origin];
  const Location Where = locate(Code, At);
  if (!Where.Line)
    return formatv(" at '{0}'", From.Text);
  // A helper may be in another file than its kernel.
  if (Where.File != From.Where.back().File)
    return formatv(" at {0}:{1}", displayPath(Where.File), Where.Line);
  return formatv(" at line {0}", Where.Line);
}

const char *describe(Hazard Which) {
  switch (Which) {
  case Hazard::SharedRace:
    return "has a race in shared memory";
  case Hazard::GlobalRace:
    return "has a race in global memory";
  case Hazard::UninitialisedUse:
    return "uses a value that was never set";
  case Hazard::OutsideArray:
    return "goes outside an array";
  case Hazard::Misaligned:
    return "uses a misaligned address";
  case Hazard::DivisionByZero:
    return "divides an integer by zero";
  case Hazard::OverflowInAddress:
    return "uses an index that has overflowed";
  case Hazard::WriteToReadOnly:
    return "writes memory that it reads as read-only";
  }
  llvm_unreachable("every hazard is handled");
}

ResultsCheck::Store describeStore(WordPair Word, PtxRun Before, PtxRun After,
                                  const InputMemory &Given) {
  const StoredWord &Which = Word.either();
  const Program &Ptx = Word.First ? Before.Ptx : After.Ptx;
  Type Of = Ptx.Code[Which.Last.At].Of;
  if (Which.Came >= history::FloatData && !isFloat(Of) && bitsOf(Of) >= 32)
    Of = bitsOf(Of) == 64 ? Type::F64 : Type::F32;
  // Narrow stores are shown a word at a time.
  const unsigned Bytes = std::max(bitsOf(Of) / 8, 4U);
  const uint64_t Address = alignDown(Which.Address, Bytes);
  auto Stored = [&](const StoredWord *Has, const Outcome &Run) {
    return Has ? describeValue(bitsAt(Run, Address, Bytes), Of) : "";
  };
  const Launch &Shape = Given.Given.Shape;
  ResultsCheck::Store Described = {
      .Where = locate(Ptx, Which.Last.At),
      .Block = {Shape.BlockIndex.begin(), Shape.BlockIndex.end()},
      .Address = describeAddress(Address, Ptx, Given),
      .Before = Stored(Word.First, Before.Did),
      .After = Stored(Word.Second, After.Did)};
  for (const unsigned Axis : {0, 1, 2})
    Described.Thread.push_back(
        Shape.registerValue(ThreadIdx + Axis, Which.Last.Thread));
  return Described;
}

} // namespace regtrim::emu
