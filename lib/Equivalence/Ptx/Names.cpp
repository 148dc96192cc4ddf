// Lays out a kernel's registers and variables.
#include "Names.h"

#include "../Run/Arithmetic.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim::emu::ptx {
namespace {

// Arrays lie far apart, so that an index out of one does not land in the next.
constexpr uint64_t LocalGap = 256, SharedGap = 1 << 20;
constexpr uint64_t MostInitialBytes = 1 << 26;

} // namespace

Names::Names(const PtxModule &Module, Program &Into) : Into(Into), Scopes(1) {
  for (const StringRef Text : Module.variables())
    for (const Declaration &Each : parseDeclarations(Text))
      declare(Each);
}

void Names::declare(const Declaration &New) {
  Scopes.back()[(New.Name + (New.IsFamily ? "<" : "")).str()] = {New};
}

void Names::declareAt(const Declaration &New, uint64_t Address) {
  Scopes.back()[New.Name] = {New, Operand::immediate(Address)};
}

Operand Names::newRegister(bool IsWide) {
  const uint32_t First =
      std::exchange(Into.Registers, Into.Registers + 1 + IsWide);
  return IsWide ? Operand::pair(First) : Operand::reg(First);
}

uint64_t Names::newLocal(uint64_t Bytes) {
  const uint64_t Begin = alignTo(NextLocal + LocalGap, LocalGap);
  IsTooLarge |= Bytes > LocalBytes || Begin + Bytes > LocalBytes;
  if (!IsTooLarge) {
    Into.LocalArrays.push_back({Lo_32(Begin), Lo_32(Bytes)});
    NextLocal = Begin + Bytes;
  }
  return LocalWindow + Begin;
}

uint64_t Names::evaluateInitialiser(StringRef Text, Type Of) {
  if (const auto Number = parseLiteral(Text, Of))
    return *Number;
  // `0xFF00(generic(a)+4)` is the second byte of an address.
  uint64_t Mask = ~0ULL;
  if (Text.starts_with("0x"))
    Text.consumeInteger(0, Mask);
  Text = Text.ltrim('(');
  Text.consume_front("generic(");
  const auto [Name, Rest] = Text.split('+');
  const auto Address = find(Name.rtrim(')'));
  const uint64_t Sum = (Address ? Address->Value : 0) +
                       parseLiteral(Rest.rtrim(')'), Type::U64).value_or(0);
  return Mask ? (Sum & Mask) >> countr_zero(Mask) : 0;
}

std::string Names::initialBytes(const Declaration &Of) {
  std::string Bytes;
  SmallVector<StringRef> Elements;
  SplitString(Of.Initialiser, Elements, "{}, \t");
  for (const StringRef Each : Elements) {
    const uint64_t Bits = evaluateInitialiser(Each, Of.Of);
    for (unsigned Shift = 0; Shift < bitsOf(Of.Of); Shift += 8)
      Bytes += static_cast<char>(Bits >> Shift);
  }
  IsTooLarge |= Bytes.size() > MostInitialBytes;
  return Bytes;
}

Operand Names::place(Entry &Which) {
  const Declaration As = Which.As;
  if (Which.Is)
    return *Which.Is;
  if (As.Space == "reg")
    return *(Which.Is = newRegister(bitsOf(As.Of) == 64));
  if (As.Space == "local" || As.Space == "param")
    return *(Which.Is = Operand::immediate(newLocal(alignTo(As.Bytes, 4))));
  if (As.Space == "shared") {
    // All arrays with no size are the one that the launch gives.
    if (!As.Bytes && Into.DynamicShared)
      return *(Which.Is = Operand::immediate(*Into.DynamicShared));
    NextShared += SharedGap;
    IsTooLarge |= As.Bytes > SharedGap / 2 || NextShared > INT32_MAX;
    if (As.Bytes)
      Into.SharedArrays.push_back({Lo_32(NextShared), Lo_32(As.Bytes)});
    else
      Into.DynamicShared = NextShared;
    return *(Which.Is = Operand::immediate(NextShared));
  }

  const Operand Address = Operand::immediate(addressOfVariable(As.Name));
  Which.Is = Address;
  if (!As.Initialiser.empty())
    Uninitialised.emplace_back(Into.Variables.size(), As);
  Into.Variables.push_back({.Symbol = As.Name.str(),
                            .Bytes = As.Bytes,
                            .IsConstant = As.Space == "const"});
  // An initialiser may name other variables, to any depth.
  if (!std::exchange(IsInitialising, true)) {
    while (!Uninitialised.empty()) {
      const auto [Number, Declared] = Uninitialised.back();
      Uninitialised.pop_back();
      std::string Bytes = initialBytes(Declared);
      Into.Variables[Number].Initial = std::move(Bytes);
    }
    IsInitialising = false;
  }
  return Address;
}

std::optional<Operand> Names::find(StringRef Name) {
  const std::string Family = (Name.rtrim("0123456789") + "<").str();
  for (Scope &Each : reverse(Scopes)) {
    if (const auto Found = Each.find(Name); Found != Each.end())
      return place(Found->second);
    if (const auto Found = Each.find(Family);
        Found != Each.end() && Family.size() <= Name.size())
      return place(Each[Name] = Entry(Found->second));
  }
  return std::nullopt;
}

const Declaration *Names::declarationOf(StringRef Name) const {
  for (const Scope &Each : reverse(Scopes))
    if (const auto Found = Each.find(Name); Found != Each.end())
      return &Found->second.As;
  return nullptr;
}

uint64_t Names::bytesOf(StringRef Name) const {
  const Declaration *Found = declarationOf(Name);
  return Found && Found->Space != "reg" ? Found->Bytes : 0;
}

bool Names::isPredicate(StringRef Name) const {
  const Declaration *Found = declarationOf(Name);
  return Found && Found->Space == "reg" && Found->Of == Type::U8;
}

} // namespace regtrim::emu::ptx
