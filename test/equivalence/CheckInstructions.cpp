// regtrim-check-instructions RESULTS STEM
//
// Runs the PTX and the SASS of each kernel of instructions/Inputs/kernels.cu on
// the CPU, and compares what they compute with what a GPU did. It reads
// STEM.ptx and STEM.cubin, and nvdisasm must be on PATH.
#include "../../lib/Equivalence/Run/Interpreter.h"
#include "CompiledFile.h"
#include "instructions/Inputs/Cases.h"
#include "regtrim/Equivalence/Translate.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace llvm;
using namespace regtrim;
using namespace regtrim::emu;

namespace {

using Words = std::vector<uint64_t>;

constexpr uint64_t OperandsAddress = 100ULL << RegionBits,
                   ResultsAddress = 101ULL << RegionBits;

/// The launch of record.cu, with its memory. The blocks run one at a time.
struct RecordedLaunch {
  explicit RecordedLaunch(const cases::Kind &Of)
      : Operands(cases::makeOperands(Of)) {
    Given.Shape = {.Grid = {cases::Blocks, 1, 1},
                   .Block = {cases::BlockThreads, 1, 1},
                   .DynamicShared = cases::DynamicSharedBytes,
                   .Threads = cases::BlockThreads};
    Given.Chosen[ParameterAddress] = {.Bits = OperandsAddress, .Bytes = 8};
    Given.Chosen[ParameterAddress + 8] = {.Bits = ResultsAddress, .Bytes = 8};
    for (const auto [Index, Word] : enumerate(Operands))
      Given.Chosen[OperandsAddress + 8 * Index] = {.Bits = Word, .Bytes = 8};
  }

  Words Operands;
  Input Given;
  InputKinds Kinds;
  InputMemory Memory{Given, Kinds};
};

Expected<Words> run(const Program &Code, RecordedLaunch &Launch,
                    const cases::Kind &Of) {
  const DenseSet<uint64_t> NoVariables;
  Words Results(cases::Threads);
  for (const uint32_t Block : seq(cases::Blocks)) {
    Launch.Given.Shape.BlockIndex = {Block, 0, 0};
    const Outcome Ran =
        runBlock(Code, Launch.Memory,
                 {.MostWork = 100'000'000, .ZeroVariables = NoVariables});
    if (Ran.Ends != Ending::Finished)
      return failure("it stops at '{0}'",
                     Code.Origins[Code.Code[Ran.EndsAt].Origin].Text);
    for (const StoredWord &Each : Ran.Stores) {
      const uint64_t Offset = Each.Address - ResultsAddress;
      if (Offset / 8 >= Results.size())
        return failure("it stores outside its results");
      Results[Offset / 8] |= uint64_t{Each.Bits} << Offset % 8 * 8;
    }
  }
  for (uint64_t &Each : Results)
    Each = cases::withoutPayloads(Each, Of);
  return Results;
}

double valueOf(uint64_t Bits, const cases::Kind &Of) {
  const fltSemantics &Format = Of.Bits == 64   ? APFloat::IEEEdouble()
                               : Of.Bits == 32 ? APFloat::IEEEsingle()
                                               : APFloat::IEEEhalf();
  return APFloat(Format, APInt(64, Bits).trunc(Of.Bits)).convertToDouble();
}

/// The error is relative, except in subnormal results. Of moderate operands,
/// which the periodic functions take, results below one have an absolute error.
bool isNear(uint64_t Found, uint64_t Wanted, const cases::Kernel &Kernel) {
  const cases::Kind &Of = Kernel.Result;
  const double Least =
      Kernel.Operands.IsModerate ? 1 : valueOf(Of.leastNormal(), Of);
  const double Right = valueOf(Wanted, Of);
  return Kernel.RightBits && std::isfinite(Right) &&
         std::abs(valueOf(Found, Of) - Right) <=
             std::ldexp(std::max(std::abs(Right), Least), -Kernel.RightBits);
}

Error check(Expected<Program> &Code, const cases::Kernel &Kernel,
            RecordedLaunch &Launch, ArrayRef<uint64_t> Recorded) {
  if (!Code)
    return Code.takeError();
  if (Recorded.empty())
    return failure("nothing is recorded for it");
  auto Results = run(*Code, Launch, Kernel.Result);
  if (!Results)
    return Results.takeError();
  if (Recorded.size() == 1)
    return cases::hashOf(*Results) == Recorded.front()
               ? Error::success()
               : failure("its results are not the GPU's");
  std::vector<std::string> Wrong;
  for (const auto [Thread, Pair] : enumerate(zip(*Results, Recorded)))
    if (const auto [Found, Wanted] = Pair;
        Found != Wanted && !isNear(Found, Wanted, Kernel))
      Wrong.push_back(formatv(
          "thread {0} has {1:@[x]} and gives {2:x}, not {3:x}", Thread,
          iterator_range(ArrayRef(Launch.Operands).slice(3 * Thread, 3)), Found,
          Wanted));
  return Wrong.empty()
             ? Error::success()
             : failure("{0} results are not the GPU's\n  {1}", Wrong.size(),
                       join(ArrayRef(Wrong).take_front(3), "\n  "));
}

StringMap<Words> parseResults(StringRef Text) {
  StringMap<Words> Results;
  for (const StringRef Line : split(Text, '\n')) {
    const auto [Name, Values] = Line.split(' ');
    for (const StringRef Each : split(Values, ' '))
      if (uint64_t Value = 0; !Each.getAsInteger(16, Value))
        Results[Name].push_back(Value);
  }
  return Results;
}

} // namespace

int main(int Count, char **Arguments) {
  const ExitOnError Exit("regtrim-check-instructions: ", 2);
  if (Count != 3)
    Exit(failure("name the results and the compiled file"));
  const StringMap<Words> Recorded = parseResults(Exit(readFile(Arguments[1])));
  const CompiledFile File =
      Exit(CompiledFile::read(Arguments[2], /*ReadsSass=*/true));
  const auto NoUserFile = [](StringRef) { return std::string(); };
  const PtxModule Module(File.Ptx, NoUserFile);

  std::map<std::string, RecordedLaunch> Launches;
  unsigned Agree = 0, Disagree = 0;
  for (const cases::Kernel &Kernel : cases::kernelsIn(File.Ptx)) {
    RecordedLaunch &Launch =
        Launches
            .try_emplace(StringRef(Kernel.Name).split('_').first.str(),
                         Kernel.Operands)
            .first->second;
    const auto Report = [&](StringRef Form, Expected<Program> &Code) {
      Error Failed = check(Code, Kernel, Launch, Recorded.lookup(Kernel.Name));
      ++(Failed ? Disagree : Agree);
      if (Failed)
        outs() << formatv("{0}, {1}: {2}\n", Kernel.Name, Form,
                          toString(std::move(Failed)));
    };
    Expected<Program> Ptx = Kernel.HasPtx
                                ? translatePtx(Module, Kernel.Name)
                                : Program{.Parameters = {{0, 8}, {8, 8}}};
    if (Kernel.HasPtx)
      Report("PTX", Ptx);
    if (!Ptx)
      continue;
    auto Sass =
        translateSass(File.Listing, File.Cubin, Kernel.Name, *Ptx, NoUserFile);
    Report("SASS", Sass);
  }
  outs() << formatv("{0} agree with the GPU, and {1} do not\n", Agree,
                    Disagree);
  return Disagree || !Agree;
}
