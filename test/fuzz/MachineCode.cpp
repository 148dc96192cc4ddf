// libFuzzer's entry to the readers of PTX and SASS, and to the interpreter.
// $REGTRIM_PARSER is `ptx`, `sass` or `cubin`. The other two parts of the build
// come from seed.ptx, seed.sass and seed.cubin in the working directory.
#include "../../lib/Equivalence/Run/Interpreter.h"
#include "regtrim/Equivalence/Translate.h"
#include "regtrim/Support/Files.h"

using namespace llvm;
using namespace regtrim;
using namespace regtrim::emu;

static void runBriefly(const Program &Code, bool IsPtx) {
  InputKinds Kinds;
  const Input Given = {
      .Shape = {.Block = {40, 1, 1}, .Threads = 40},
      .Ranges = {.Settings = {1, 9}, .Elements = {0, 9}, .Exponents = {-2, 2}}};
  InputMemory Memory(Given, Kinds);
  const DenseSet<uint64_t> NoZeros;
  FusionLog Sums;
  RunOptions Options = {
      .MostWork = 50'000, .ZeroVariables = NoZeros, .Sums = &Sums};
  if (IsPtx)
    Options.Ptx.emplace(
        PtxTracking{.Kinds = Kinds, .FirstSlot = Kinds.addSlots(Code)});
  runBlock(Code, Memory, Options);
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  auto Part = [&](StringRef Name) {
    return Name == std::getenv("REGTRIM_PARSER")
               ? std::string(Data, Data + Size)
               : cantFail(readFile("seed." + Name.str()));
  };
  const std::string Ptx = Part("ptx"), Sass = Part("sass"),
                    Cubin = Part("cubin");
  auto UserFile = [](StringRef Path) { return Path.str(); };
  const auto OfPtx =
      expectedToOptional(translatePtx(PtxModule(Ptx, UserFile), "kernel"));
  if (!OfPtx)
    return 0;
  if (StringRef(std::getenv("REGTRIM_PARSER")) == "ptx")
    runBriefly(*OfPtx, /*IsPtx=*/true);
  else if (const auto OfSass = expectedToOptional(
               translateSass(Sass, Cubin, "kernel", *OfPtx, UserFile)))
    runBriefly(*OfSass, /*IsPtx=*/false);
  return 0;
}
