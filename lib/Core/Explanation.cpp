#include "regtrim/Core/Explanation.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

const char *nameOf(ValueKind Kind) {
  constexpr const char *Names[] = {"address",  "loaded",  "index",
                                   "computed", "uniform", "convention"};
  return Names[static_cast<size_t>(Kind)];
}

const char *nameOf(HiddenCost::Kind Is) {
  constexpr const char *Names[] = {"double",       "division", "square root",
                                   "trigonometry", "printf",   "call"};
  return Names[static_cast<size_t>(Is)];
}

static int countRegisters(const Peak &Busiest,
                          function_ref<bool(const LiveValue &)> Counts) {
  size_t Total = 0;
  for (const LiveValue &Each : Busiest.Values)
    if (Counts(Each))
      Total += Each.Registers.size();
  return static_cast<int>(Total);
}

int Peak::registersOf(ValueKind Kind) const {
  return countRegisters(
      *this, [&](const LiveValue &Each) { return Each.Kind == Kind; });
}

int Peak::wideRegisters() const {
  return countRegisters(*this, std::mem_fn(&LiveValue::IsWide));
}

int Peak::invariantRegisters() const {
  return countRegisters(*this, std::mem_fn(&LiveValue::IsInvariant));
}

const LineUse *KernelExplanation::lineAt(const Location &Where) const {
  const auto Found = partition_point(
      Lines, [&](const LineUse &Each) { return Each.Where < Where; });
  return Found != Lines.end() && Found->Where == Where ? &*Found : nullptr;
}

} // namespace regtrim
