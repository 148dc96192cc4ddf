// What the names in a kernel's PTX stand for. Each register gets a number, and
// each variable an address, when it is first used.
#pragma once

#include "Syntax.h"
#include "regtrim/MachineCode/PtxModule.h"

namespace regtrim::emu::ptx {

class Names {
public:
  Names(const PtxModule &Module, Program &Into);

  /// A function is a scope, and so is each pair of braces in it.
  void open() { Scopes.emplace_back(); }
  void close() { Scopes.pop_back(); }
  void declare(const Declaration &New);
  /// Declares a variable that already has its address.
  void declareAt(const Declaration &New, uint64_t Address);

  /// A register, or the address of a variable as an immediate.
  std::optional<Operand> find(llvm::StringRef Name);
  /// The size of the variable \p Name; 0 for any other name.
  uint64_t bytesOf(llvm::StringRef Name) const;
  /// For a name that find() has been given.
  bool isPredicate(llvm::StringRef Name) const;

  Operand newRegister(bool IsWide);
  /// Returns its generic address.
  uint64_t newLocal(uint64_t Bytes);
  bool isTooLarge() const { return IsTooLarge; }

private:
  struct Entry {
    Declaration As;
    std::optional<Operand> Is;
  };
  using Scope = llvm::StringMap<Entry>;

  const Declaration *declarationOf(llvm::StringRef Name) const;
  Operand place(Entry &Which);
  std::string initialBytes(const Declaration &Of);
  uint64_t evaluateInitialiser(llvm::StringRef Text, Type Of);

  Program &Into;
  std::vector<Scope> Scopes;
  uint64_t NextLocal = 0, NextShared = 0;
  /// Variables that have an address but no contents yet, by their number.
  std::vector<std::pair<size_t, Declaration>> Uninitialised;
  bool IsInitialising = false, IsTooLarge = false;
};

} // namespace regtrim::emu::ptx
