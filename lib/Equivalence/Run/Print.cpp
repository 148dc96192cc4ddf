// printf in a kernel. What a thread would print goes into a hash.
#include "Warp.h"
#include "regtrim/MachineCode/Symbol.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regtrim::emu {

void Warp::print(uint32_t At) {
  constexpr size_t LongestText = 1000;
  for (unsigned Place = 0; Place < Count; ++Place) {
    const Event By = {At, threadOf(LaneAt[Place])};
    uint64_t &Hash = Block.Result.Messages[By.Thread];
    auto Load = [&](uint64_t Address, Type Of) {
      const Instruction Step = {.Does = Op::Load, .Of = Of};
      Block.Result.Work += 4;
      return Block.Space.load(
          {.Step = Step,
           .By = By,
           .Address = Block.Space.resolve(Step, Address, By),
           .BlockPhase = Block.Phase,
           .WarpPhase = Phase});
    };
    auto TakeText = [&](uint64_t Address) {
      std::string Text;
      while (Text.size() < LongestText && Load(Address, Type::U8).Bits)
        Text += static_cast<char>(Load(Address++, Type::U8).Bits);
      Hash = mix(Hash, xxh3_64bits(withoutSourcePaths(Text)));
      return Text;
    };
    const std::string Format = TakeText(In[0][Place]);
    uint64_t Next = In[1][Place];
    for (StringRef Rest = Format; !(Rest = Rest.split('%').second).empty();) {
      const StringRef Flags =
          Rest.substr(0, Rest.find_first_not_of("0123456789.+-# *hlzjtL"));
      const StringRef Conversion = Rest.substr(Flags.size(), 1);
      Rest = Rest.substr(Flags.size() + 1);
      if (Conversion == "%")
        continue;
      for (size_t Stars = Flags.count('*'); Stars; --Stars, Next += 4)
        Hash = mix(Hash, Load(Next, Type::U32).Bits);
      const bool IsWide = StringRef("aAeEfFgGps").contains(Conversion) ||
                          Flags.find_first_of("lzjt") != StringRef::npos;
      Next = alignTo(Next, IsWide ? 8 : 4);
      const Value Printed = Load(Next, IsWide ? Type::U64 : Type::U32);
      Next += IsWide ? 8 : 4;
      if (Conversion == "s")
        TakeText(Printed.Bits);
      else if (!Ptx || !Ptx->HidesPrintedConstants || IsWide ||
               Printed.Came.whole() != history::Fixed)
        Hash = mix(Hash, Printed.Bits);
    }
    Out[Place] = 0;
    OutCame[Place] = {};
  }
}

} // namespace regtrim::emu
