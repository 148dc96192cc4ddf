// What a kernel's own text says about how it can be launched and built.
#pragma once

#include "regtrim/Analysis/FixedValues.h"
#include "regtrim/Core/ProjectIndex.h"
#include "regtrim/Frontend/Parser.h"

namespace regtrim {

/// The definitions that a kernel may run, itself first.
using ReachedFunctions = llvm::ArrayRef<const clang::FunctionDecl *>;

DeclaredLimits limitsDeclaredBy(const clang::FunctionDecl &Kernel);

/// Whether it has a barrier for the whole grid, which only a cooperative launch
/// allows.
bool synchronisesGrid(ReachedFunctions Reached);

/// See KernelInfo::MacroSettings.
class MacroSettingFinder {
public:
  explicit MacroSettingFinder(const ParsedUnit &Parsed);
  std::set<std::string> of(ReachedFunctions Reached) const;

private:
  const ParsedUnit &Parsed;
  /// The mentions that write out template arguments, by what they name.
  std::multimap<const clang::Decl *, const clang::DeclRefExpr *> Instantiations;
};

/// Tells whether the kernels of a unit may have more static shared memory in
/// another build.
class SharedGrowthFinder {
public:
  explicit SharedGrowthFinder(const ParsedUnit &Parsed);
  SharedGrowth of(ReachedFunctions Reached);

private:
  bool mayGainVariables(const clang::FunctionDecl &Function) const;

  const ParsedUnit &Parsed;
  FixedValues AsInstantiated, ForAnyArguments;
  /// The names by which code may reach a shared variable declared elsewhere.
  NameSet NamesOfShared;
};

} // namespace regtrim
