// Compares the kernels of two compiled files, with no source and no Clang:
//
//   regtrim-emulate [--kernel SYMBOL] [--block X,Y,Z] [--overlap] [--no-sass]
//   BEFORE [AFTER]
//
// BEFORE.ptx and BEFORE.cubin are read, and likewise AFTER's. With one file,
// its machine code is checked against its own PTX. nvdisasm must be on PATH.
#include "CompiledFile.h"
#include "regtrim/Equivalence/CompareBuilds.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <ctime>

using namespace llvm;
using namespace regtrim;

static void print(StringRef Kernel, const ResultsCheck &Found, double Seconds) {
  const ResultsCheck::Coverage &Covered = Found.Covered;
  outs() << formatv("{0} {1} {2:f2}s inputs={3} reached={4}/{5} forced={6}",
                    nameOf(Found.Found), Kernel, Seconds, Covered.Inputs,
                    Covered.InstructionsReached, Covered.Instructions,
                    Covered.InstructionsForced);
  if (const auto &Ran = Found.Executed)
    outs() << formatv(" executed={0}/{1} global={2}/{3}",
                      Ran->Before.Instructions, Ran->After.Instructions,
                      Ran->Before.GlobalAccesses, Ran->After.GlobalAccesses);
  if (!Found.Reason.empty())
    outs() << ": " << Found.Reason;
  if (const auto &Store = Found.FirstDifference)
    outs() << formatv(" [line {0}, thread {1}, {2}: {3} -> {4}]",
                      Store->Where.Line, Store->Thread[0], Store->Address,
                      Store->Before, Store->After);
  outs() << "\n";
  outs().flush();
}

int main(int Count, char **Words) {
  const ExitOnError Check("regtrim-emulate: ");
  emu::LaunchFacts Known = {
      .StaysZero = [](StringRef Symbol) { return Symbol.contains("_zero"); }};
  std::vector<std::string> Stems, Kernels;
  bool ReadsSass = true;
  for (int Number = 1; Number < Count; ++Number) {
    const StringRef Word = Words[Number];
    if (Word == "--kernel" && Number + 1 < Count) {
      Kernels.emplace_back(Words[++Number]);
    } else if (Word == "--block" && Number + 1 < Count) {
      Known.BlocksAreAll = true;
      auto &Block = Known.Blocks.emplace_back(std::array<uint32_t, 3>{1, 1, 1});
      for (const auto [Size, Text] :
           zip(Block, to_vector(split(Words[++Number], ','))))
        Text.getAsInteger(10, Size);
    } else if (Word == "--overlap") {
      Known.PointersMayOverlap = true;
    } else if (Word == "--no-sass") {
      ReadsSass = false;
    } else {
      Stems.emplace_back(Word);
    }
  }
  if (Stems.empty())
    Check(createStringError("name one or two compiled files"));

  const CompiledFile Before =
      Check(CompiledFile::read(Stems.front(), ReadsSass));
  const CompiledFile After =
      Stems.size() > 1 ? Check(CompiledFile::read(Stems.back(), ReadsSass))
                       : Before;
  for (const std::string &Kernel :
       Kernels.empty() ? Before.kernels() : Kernels) {
    const std::clock_t Start = std::clock();
    auto Was = Before.translate(Kernel), Is = After.translate(Kernel);
    ResultsCheck Found;
    if (Error Failed = joinErrors(Was.takeError(), Is.takeError()))
      Found.Reason = StringRef(toString(std::move(Failed))).split('\n').first;
    else
      Found = emu::compareBuilds(*Was, *Is, Known);
    print(Kernel, Found,
          static_cast<double>(std::clock() - Start) / CLOCKS_PER_SEC);
  }
}
